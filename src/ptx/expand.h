/* What the parts of the legalizer share. */
#ifndef PTX_EXPAND_H
#define PTX_EXPAND_H

#include "ir/builder.h"
#include "ptx/target.h"

/* Builds legal code that does the work of an instruction, whose operands are the builder's. */
typedef Value Expander(Builder *builder, Instruction instruction);

/* Each returns how to expand an instruction of its kind, or null if the target has it. `source` is
 * the type of the first operand. */
Expander *float_expander(Target target, const Instruction *instruction, Type source);
Expander *atomic_expander(Target target, const Instruction *instruction);

/* For an atomic operation whose generic address may be on the stack, where `atom` faults. */
Expander build_guarded_atomic;

/* Builds an instruction, or its expansion. Each expansion is in terms of simpler instructions, so
 * this goes only a few levels deep. */
Value build_legal(Builder *builder, Instruction instruction);

static inline Value build_legal_unary(Builder *builder, Opcode opcode, Type type, Value operand) {
    return build_legal(builder,
                       (Instruction){.opcode = opcode, .type = type, .operands = {operand}});
}

/* These two change nothing if the value has the type already. */
Value build_bitcast(Builder *builder, Type type, Value value);
Value build_extension(Builder *builder, Type type, Value value, bool is_signed);

#endif
