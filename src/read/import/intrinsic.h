/* A call of an intrinsic, as the code that lowers it sees it: arguments that are already values of
 * our IR, and room for the results.
 *
 * A value of LLVM's is a list of parts, each a value of ours:
 *   - An integer of up to 64 bits is one part of the narrowest type that holds it, zero-extended.
 *     A wider one is i64 limbs, lowest first.
 *   - A pointer is one part: an i32 in address spaces 3, 6 and 7, and an i64 in all others.
 *   - A vector, array or struct is the parts of its members, in order. So a <2 x half> is two f16
 *     parts: see pack_parts and unpack_parts. */
#ifndef READ_IMPORT_INTRINSIC_H
#define READ_IMPORT_INTRINSIC_H

#include "ir/builder.h"
#include "read/body.h"

typedef struct Operand {
    LlvmType type;
    uint32_t count;
    const Value *parts;
} Operand;

typedef struct IntrinsicCall {
    struct Importer *importer;
    LlvmContext *llvm;
    Builder *builder; /* its place is set; its `function` is the caller, with the launch bounds */
    const Options *options;
    String name; /* the whole of it, with any suffixes */
    Position position;
    const Operand *arguments; /* metadata and tokens have no parts */
    uint32_t argument_count;
    const LlvmInstruction *instruction;
    const LlvmAttributes *attributes; /* the call's own */
    /* What a plain f32 operation would get here: FLAG_FLUSH, FLAG_CONTRACT and the promises. */
    unsigned float_flags;
    /* The leading zeros that the call's !range or range attribute promises for its result. */
    unsigned leading_zeros;
    LlvmType result_type;
    uint32_t result_count;
    const uint8_t *result_types; /* the Type of each part */
    Value *results;              /* to be filled, all `result_count` of them */
} IntrinsicCall;

/* The Space that a pointer argument's type names. Fails for an address space that has none. */
Space intrinsic_space(const IntrinsicCall *call, uint32_t argument);

/* A pointer argument, converted to an address in `space`. */
Value intrinsic_address(const IntrinsicCall *call, uint32_t argument, Space space);

/* An argument that must be a constant integer, zero-extended. Fails if it is not. */
uint64_t intrinsic_immediate(const IntrinsicCall *call, uint32_t argument);

/* The symbol of the global that an argument names, through casts or as metadata; else zero. */
SymbolId intrinsic_symbol(const IntrinsicCall *call, uint32_t argument);

/* FLAG_APPROXIMATE or FLAG_FULL_RANGE, if the options or the IR allow one for an f32 OP_FDIV or
 * OP_FSQRT in the call's place, together with `float_flags`. */
unsigned intrinsic_precision_flags(const IntrinsicCall *call, Opcode opcode);

/* Calls a function of libdevice, such as "__nv_sinf", whose parameters and result are i32, i64, f32
 * or f64. Fails, naming the intrinsic, if no module defines it with those types. */
Value intrinsic_call_library(const IntrinsicCall *call, const char *function, Type result,
                             ValueList arguments);

/* Joins 1, 2, 4 or 8 parts of one type, lowest first, into a value of `type`, which has their total
 * width; and the reverse. The builder cancels one against the other. */
Value pack_parts(Builder *builder, Type type, const Value *parts, uint32_t count);
void unpack_parts(Builder *builder, Value whole, Type part_type, Value *parts);

/* ---- What read/nvvm/ provides ---- */

typedef struct NvvmIntrinsic NvvmIntrinsic;

/* Called once for each declaration that is called and whose name begins with "llvm.nvvm." or
 * "llvm.cuda.", other than llvm.nvvm.reflect. Returns null if the name is unknown or the declared
 * type does not suit it. What it returns must last: it may lie in `program->arena`. */
const NvvmIntrinsic *nvvm_find_intrinsic(Program *program, LlvmContext *llvm,
                                         const LlvmGlobal *declaration);

/* Builds one call and fills its results. It may add blocks, but must leave one open. A fault in the
 * call is for `fail`, with the call's position. */
void nvvm_lower_intrinsic(const NvvmIntrinsic *intrinsic, const IntrinsicCall *call);

#endif
