#include "read/constants.h"

#include "read/check.h"

LlvmValue constant_add(LlvmContext *context, LlvmConstant constant) {
    ARRAY_PUSH(context->arena, &context->constants, constant);
    return LLVM_CONSTANT_BIT | (context->constants.count - 1);
}

LlvmValue constant_integer(LlvmContext *context, LlvmType type, const uint64_t *words,
                           uint32_t count) {
    uint32_t width = llvm_type(context, type)->bits;
    if (width <= 64)
        return constant_simple(context, LLVM_CONSTANT_INTEGER, type, words[0] & low_mask(width));

    /* Equal integers get equal words: as few as will sign-extend to the value. */
    count = min_u32(count, (width + 63) / 64);
    uint64_t *kept = arena_copy(context->arena, words, count * sizeof *words);
    if (64 * count > width)
        kept[count - 1] = (uint64_t)sign_extend(kept[count - 1], width % 64);
    while (count > 1 && kept[count - 1] == 0 - (kept[count - 2] >> 63))
        count--;
    return constant_add(context, (LlvmConstant){.kind = LLVM_CONSTANT_WIDE_INTEGER,
                                                .type = type,
                                                .count = count,
                                                .words = kept});
}

LlvmValue constant_assembly(LlvmContext *context, const LlvmAssembly *assembly) {
    return constant_add(
        context,
        (LlvmConstant){.kind = LLVM_CONSTANT_ASSEMBLY, .type = LLVM_POINTER, .assembly = assembly});
}

LlvmValue constant_metadata(LlvmContext *context, LlvmMetadata metadata) {
    return constant_add(context, (LlvmConstant){.kind = LLVM_CONSTANT_METADATA,
                                                .type = LLVM_METADATA,
                                                .metadata = metadata});
}

static LlvmValue make_filler(LlvmContext *context, LlvmConstantKind kind, LlvmType type) {
    LlvmTypeKind type_kind = llvm_type(context, type)->kind;
    if (kind == LLVM_CONSTANT_ZERO && type_kind == LLVM_TYPE_INTEGER)
        return constant_integer(context, type, &(uint64_t){0}, 1);
    if (kind == LLVM_CONSTANT_ZERO && type_kind == LLVM_TYPE_FLOAT)
        kind = LLVM_CONSTANT_FLOAT;
    return constant_simple(context, kind, type, 0);
}

LlvmValue constant_filler(Reader *reader, LlvmConstantKind kind, LlvmType type, Position position) {
    if (!reader_type(reader, type)->is_sized && type != LLVM_TOKEN) {
        reader_refuse_foreign(reader, type, position);
        READER_FAULT(reader, position, "there is no constant of the type '%s'",
                     reader_type_name(reader, type));
    }
    return make_filler(reader->context, kind, type);
}

/* Pops the parts of `constant`, and sets its depth from theirs. */
static LlvmValue *pop_parts(Reader *reader, uint32_t base, LlvmConstant *constant,
                            Position position) {
    uint32_t count = reader->operands.count - base;
    LlvmValue *parts = ALLOCATE_RAW(reader->arena, LlvmValue, count);
    for (uint32_t i = 0; i < count; i++) {
        parts[i] = reader->operands.items[base + i].value;
        uint32_t depth = llvm_constant(reader->context, parts[i])->depth;
        constant->depth = (uint16_t)max_u32(constant->depth, depth + 1);
    }
    if (constant->depth > LLVM_NESTING_LIMIT)
        READER_FAULT(reader, position, "a constant is nested deeper than the limit of %d levels",
                     LLVM_NESTING_LIMIT);
    reader->operands.count = base;
    return parts;
}

static void check_element(Reader *reader, LlvmType type, uint32_t index, LlvmType element,
                          Position position) {
    LlvmType wanted = llvm_member_type(reader_type(reader, type), index);
    if (element != wanted)
        READER_FAULT(reader, position, "element %u of this constant has the type '%s', not '%s'",
                     index, reader_type_name(reader, element), reader_type_name(reader, wanted));
}

LlvmValue constant_aggregate(Reader *reader, LlvmType type, uint32_t base, Position position) {
    const LlvmTypeInfo *info = reader_type(reader, type);
    uint32_t count = reader->operands.count - base;
    if (count != info->count)
        READER_FAULT(reader, position, "this constant has %u elements, but its type '%s' has %llu",
                     count, reader_type_name(reader, type), (unsigned long long)info->count);
    if (count == 0)
        return constant_filler(reader, LLVM_CONSTANT_ZERO, type, position);
    for (uint32_t i = 0; i < count; i++)
        check_element(reader, type, i, reader->operands.items[base + i].type, position);
    LlvmConstant constant = {.kind = LLVM_CONSTANT_AGGREGATE, .type = type, .count = count};
    constant.elements = pop_parts(reader, base, &constant, position);
    return constant_add(reader->context, constant);
}

LlvmValue constant_expression(Reader *reader, LlvmInstruction expression, uint32_t base) {
    expression.operand_count = reader->operands.count - base;
    check_instruction(reader, &expression, reader->operands.items + base);
    LlvmConstant constant = {.kind = LLVM_CONSTANT_EXPRESSION, .type = expression.type};
    expression.operands = pop_parts(reader, base, &constant, expression.position);
    constant.expression = arena_copy(reader->arena, &expression, sizeof expression);
    return constant_add(reader->context, constant);
}

LlvmValue constant_splat(Reader *reader, LlvmType type, TypedValue element, Position position) {
    check_element(reader, type, 0, element.type, position);
    LlvmConstant constant = {.kind = LLVM_CONSTANT_SPLAT, .type = type};
    reader_push_operand(reader, element.value, element.type);
    constant.element = *pop_parts(reader, reader->operands.count - 1, &constant, position);
    return constant_add(reader->context, constant);
}

uint32_t constant_data_element_size(const LlvmContext *context, LlvmType type) {
    const LlvmTypeInfo *info = llvm_type(context, type);
    if ((info->kind != LLVM_TYPE_ARRAY && info->kind != LLVM_TYPE_VECTOR) ||
        info->element < LLVM_I8 || info->element > LLVM_DOUBLE)
        return 0;
    const LlvmTypeInfo *element = llvm_type(context, info->element);
    return element->size == element->bits / 8 ? element->bits / 8 : 0;
}

LlvmValue llvm_constant_element(LlvmContext *context, LlvmValue aggregate, uint64_t index) {
    const LlvmConstant *constant = llvm_constant(context, aggregate);
    LlvmType type = llvm_member_type(llvm_type(context, constant->type), index);
    switch (constant->kind) {
    case LLVM_CONSTANT_AGGREGATE:
        return constant->elements[index];
    case LLVM_CONSTANT_SPLAT:
        return constant->element;
    case LLVM_CONSTANT_DATA: {
        const LlvmTypeInfo *element = llvm_type(context, type);
        uint64_t bits = 0;
        for (uint64_t i = element->size; i-- > 0;)
            bits = bits << 8 | constant->bytes[index * element->size + i];
        bool is_float = element->kind == LLVM_TYPE_FLOAT;
        return constant_simple(context, is_float ? LLVM_CONSTANT_FLOAT : LLVM_CONSTANT_INTEGER,
                               type, bits);
    }
    default:
        return make_filler(context, constant->kind, type);
    }
}

LlvmGlobal *llvm_strip_casts(const LlvmContext *context, LlvmValue value) {
    const LlvmConstant *constant = llvm_constant(context, value);
    while (constant->kind == LLVM_CONSTANT_EXPRESSION &&
           (constant->expression->opcode == LLVM_OP_BITCAST ||
            constant->expression->opcode == LLVM_OP_ADDRSPACECAST))
        constant = llvm_constant(context, constant->expression->operands[0]);
    return constant->kind == LLVM_CONSTANT_GLOBAL ? constant->global : NULL;
}
