/* Rules for floating point. Unless a flag allows more, each gives the same bits for every operand;
 * only which NaN comes out may differ. */
#include "ir/fold.h"

#include "ir/soft_float.h"

static bool has_flag(const Fold *fold, unsigned flag) {
    return fold->instruction->flags & flag;
}

static bool constant_is(const Fold *fold, uint64_t magnitude, bool is_negative) {
    return fold->has_constant &&
           fold->constant == float_from_integer(fold->type, magnitude, is_negative);
}

static Value rebuild(const Fold *fold, Opcode opcode, Value left, Value right) {
    unsigned flags = fold->instruction->flags & ~(unsigned)(FLAG_APPROXIMATE | FLAG_FULL_RANGE);
    return build_flagged(fold->builder, opcode, flags, left, right);
}

static Value fold_sum(const Fold *fold, bool is_subtraction) {
    bool ignores_sign = has_flag(fold, FLAG_NO_SIGNED_ZERO);
    if (fold->right.opcode == OP_FNEG)
        return rebuild(fold, is_subtraction ? OP_FADD : OP_FSUB, fold->a, fold->right.operands[0]);
    if (!is_subtraction && fold->left.opcode == OP_FNEG && !fold->has_constant)
        return rebuild(fold, OP_FSUB, fold->b, fold->left.operands[0]);
    if (has_flag(fold, FLAG_FLUSH))
        return 0;
    if (constant_is(fold, 0, !is_subtraction) ||
        (ignores_sign && constant_is(fold, 0, is_subtraction)))
        return fold->a;
    if (is_subtraction && (is_constant_of(fold->builder, fold->a, float_sign_bit(fold->type)) ||
                           (ignores_sign && is_constant_of(fold->builder, fold->a, 0))))
        return build_unary(fold->builder, OP_FNEG, fold->type, fold->b);
    return 0;
}

static Value fold_product(const Fold *fold) {
    if (fold->left.opcode == OP_FNEG && fold->right.opcode == OP_FNEG)
        return rebuild(fold, OP_FMUL, fold->left.operands[0], fold->right.operands[0]);
    if (has_flag(fold, FLAG_NO_NANS) && has_flag(fold, FLAG_NO_SIGNED_ZERO) &&
        constant_is(fold, 0, false))
        return fold->b;
    if (has_flag(fold, FLAG_FLUSH))
        return 0;
    if (constant_is(fold, 1, true))
        return build_unary(fold->builder, OP_FNEG, fold->type, fold->a);
    return constant_is(fold, 1, false) ? fold->a : 0;
}

static Value fold_quotient(const Fold *fold) {
    Type type = fold->type;
    uint64_t divisor = fold->constant;
    if (!fold->has_constant || !float_is_finite(type, divisor) || float_is_tiny(type, divisor) ||
        !(divisor & ~float_sign_bit(type)))
        return 0;
    uint64_t reciprocal = float_divide(type, float_from_integer(type, 1, false), divisor);
    if (!float_is_finite(type, reciprocal) || float_is_tiny(type, reciprocal))
        return 0;
    bool is_exact =
        float_multiply_add(type, reciprocal, divisor, float_from_integer(type, 1, true)) == 0;
    if (!is_exact && !has_flag(fold, FLAG_RECIPROCAL))
        return 0;
    return rebuild(fold, OP_FMUL, fold->a, fold_to_constant(fold, reciprocal));
}

/* The f32 that an f64 was widened from, or that holds a constant exactly; else zero. */
static Value single_precision_source(Builder *builder, Value value) {
    Instruction wide = *built(builder, value);
    if (wide.opcode == OP_FCONVERT && !(wide.flags & FLAG_FLUSH) &&
        type_of(builder, wide.operands[0]) == TYPE_F32)
        return wide.operands[0];
    uint64_t bits = constant_bits(&wide);
    if (wide.opcode != OP_CONSTANT || float_is_nan(TYPE_F64, bits))
        return 0;
    uint64_t narrow = float_convert(TYPE_F32, TYPE_F64, bits);
    bool is_exact = float_convert(TYPE_F64, TYPE_F32, narrow) == bits;
    return is_exact ? build_constant(builder, TYPE_F32, narrow) : 0;
}

/* Builds an f64 instruction in f32 instead, if its operands are widened f32s. */
static Value build_in_single_precision(Builder *builder, Instruction instruction) {
    for (unsigned i = 0; i < opcode_info[instruction.opcode].operand_count; i++) {
        instruction.operands[i] = single_precision_source(builder, instruction.operands[i]);
        if (!instruction.operands[i])
            return 0;
    }
    instruction.flags = 0;
    if (instruction.type == TYPE_F64)
        instruction.type = TYPE_F32;
    return build(builder, instruction);
}

static Value fold_float_conversion(const Fold *fold) {
    const Instruction *source = &fold->left;
    if (has_flag(fold, FLAG_FLUSH))
        return 0;
    if (source->opcode == OP_FCONVERT && !(source->flags & FLAG_FLUSH)) {
        Type original = type_of(fold->builder, source->operands[0]);
        if (original == fold->type && type_width(original) < type_width(source->type))
            return source->operands[0];
    }
    /* An f64 has over twice an f32's digits, so rounding these twice is as good as rounding once.
     */
    Opcode opcode = source->opcode;
    bool rounds_alike = (opcode >= OP_FADD && opcode <= OP_FROUND) && opcode != OP_FMA;
    if (fold->type == TYPE_F32 && source->type == TYPE_F64 && rounds_alike)
        return build_in_single_precision(fold->builder, *source);
    return 0;
}

static Value fold_float_comparison(const Fold *fold) {
    unsigned possible = IF_ORDERED | IF_UNORDERED;
    if (fold->a == fold->b)
        possible = IF_EQUAL | IF_UNORDERED;
    if (has_flag(fold, FLAG_NO_NANS))
        possible &= IF_ORDERED;
    unsigned accepted = fold->instruction->detail & possible;
    if (!accepted || accepted == possible)
        return fold_to_constant(fold, accepted != 0);
    if (fold->left.type == TYPE_F64)
        return build_in_single_precision(fold->builder, *fold->instruction);
    return 0;
}

Value fold_float(const Fold *fold) {
    Opcode inner = fold->left.opcode;
    if (!type_is_scalar_float(fold->left.type))
        return 0;
    switch (fold->instruction->opcode) {
    case OP_FADD:
    case OP_FSUB:
        return fold_sum(fold, fold->instruction->opcode == OP_FSUB);
    case OP_FMUL:
        return fold_product(fold);
    case OP_FDIV:
        return fold_quotient(fold);
    case OP_FNEG:
        return inner == OP_FNEG ? fold->left.operands[0] : 0;
    case OP_FABS:
        if (inner != OP_FNEG && inner != OP_FABS)
            return 0;
        return build_unary(fold->builder, OP_FABS, fold->type, fold->left.operands[0]);
    case OP_FMIN:
    case OP_FMAX:
        return fold->a == fold->b && !has_flag(fold, FLAG_FLUSH) ? fold->a : 0;
    case OP_FCOMPARE:
        return fold_float_comparison(fold);
    case OP_FCONVERT:
        return fold_float_conversion(fold);
    default:
        return 0;
    }
}
