/* Makes constants. Those that take a reader check what they are given, and fault. */
#ifndef READ_CONSTANTS_H
#define READ_CONSTANTS_H

#include "read/reader.h"

LlvmValue constant_add(LlvmContext *context, LlvmConstant constant);

/* A constant that its kind, type and bits describe fully. Most repeats get the same id. */
static inline LlvmValue constant_simple(LlvmContext *context, LlvmConstantKind kind, LlvmType type,
                                        uint64_t bits) {
    uint64_t key = bits + ((uint64_t)type << 20) + ((uint64_t)kind << 16);
    LlvmValue *recent = &context->recent_constants[(key * 0x9E3779B97F4A7C15U) >> 56];
    const LlvmConstant *known = &context->constants.items[*recent & ~LLVM_CONSTANT_BIT];
    if (known->bits != bits || known->type != type || known->kind != kind)
        *recent = constant_add(context, (LlvmConstant){.kind = kind, .type = type, .bits = bits});
    return *recent;
}

/* An integer of any width from `count` words in two's complement, which are sign-extended or cut
 * to the type's width. */
LlvmValue constant_integer(LlvmContext *context, LlvmType type, const uint64_t *words,
                           uint32_t count);

LlvmValue constant_assembly(LlvmContext *context, const LlvmAssembly *assembly);
LlvmValue constant_metadata(LlvmContext *context, LlvmMetadata metadata);

/* ZERO, UNDEF or POISON. The zero of a number is a number. */
LlvmValue constant_filler(Reader *reader, LlvmConstantKind kind, LlvmType type, Position position);

/* Each pops its operands, those above `base`, from the reader's stack. */
LlvmValue constant_aggregate(Reader *reader, LlvmType type, uint32_t base, Position position);
LlvmValue constant_expression(Reader *reader, LlvmInstruction expression, uint32_t base);

LlvmValue constant_splat(Reader *reader, LlvmType type, TypedValue element, Position position);

/* The size of an element of `type`, if that can be a DATA constant's type; else zero. */
uint32_t constant_data_element_size(const LlvmContext *context, LlvmType type);

#endif
