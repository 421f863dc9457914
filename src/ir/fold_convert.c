/* Rules for conversions from integers, and for bit casts. */
#include "ir/fold.h"

static bool truncates_freely(const Builder *builder, Value value) {
    const Instruction *instruction = built(builder, value);
    return instruction->opcode == OP_CONSTANT || instruction->opcode == OP_PACK ||
           is_extension(instruction);
}

/* The low half of a 64-bit operation depends on its operands' low halves alone. */
static Value narrow_operation(const Fold *fold) {
    Builder *builder = fold->builder;
    const Instruction *wide = &fold->left;
    Opcode opcode = wide->opcode;
    if (!(opcode >= OP_ADD && opcode <= OP_MUL) && !(opcode >= OP_AND && opcode <= OP_XOR) &&
        opcode != OP_SHL)
        return 0;
    if (!truncates_freely(builder, wide->operands[0]) ||
        (opcode != OP_SHL && !truncates_freely(builder, wide->operands[1])))
        return 0;
    Value left = build_resize(builder, TYPE_I32, wide->operands[0], false);
    Value right = build_resize(builder, TYPE_I32, wide->operands[1], false);
    return build_resize(builder, fold->type, build_binary(builder, opcode, left, right), false);
}

static Value fold_truncation(const Fold *fold) {
    Builder *builder = fold->builder;
    const Instruction *wide = &fold->left;
    uint64_t mask = type_mask(fold->type);
    uint64_t bits = 0;
    if (is_extension(wide) || wide->opcode == OP_TRUNCATE || wide->opcode == OP_PACK)
        return build_resize(builder, fold->type, wide->operands[0], wide->opcode == OP_SIGN_EXTEND);
    if ((left_has_immediate(fold, OP_AND, &bits) && (bits & mask) == mask) ||
        (left_has_immediate(fold, OP_OR, &bits) && !(bits & mask)))
        return build_resize(builder, fold->type, wide->operands[0], false);
    if (wide->type >= TYPE_I32 && fold->type == wide->type - 1U &&
        (left_has_immediate(fold, OP_LSHR, &bits) || left_has_immediate(fold, OP_ASHR, &bits)) &&
        bits == type_width(fold->type))
        return build_unary(builder, OP_HIGH, fold->type, wide->operands[0]);
    if (wide->opcode == OP_SELECT && is_constant(builder, wide->operands[1]) &&
        is_constant(builder, wide->operands[2])) {
        Value if_true = build_resize(builder, fold->type, wide->operands[1], false);
        return build_select(builder, wide->operands[0], if_true,
                            build_resize(builder, fold->type, wide->operands[2], false));
    }
    return wide->type == TYPE_I64 ? narrow_operation(fold) : 0;
}

/* Whether a value is the sign extension of its own narrow part. */
static bool repeats_sign(const Body *body, Value value, Type narrow, unsigned depth) {
    const Instruction *instruction = instruction_at(body, value);
    const Value *sources = instruction->operands + (instruction->opcode == OP_SELECT);
    if (instruction->opcode != OP_SELECT && instruction->opcode != OP_SMIN &&
        instruction->opcode != OP_SMAX)
        return fits_in(body, value, narrow, true);
    return depth && repeats_sign(body, sources[0], narrow, depth - 1) &&
           repeats_sign(body, sources[1], narrow, depth - 1);
}

/* Extends a byte or a 16-bit integer that was cut from a wider one straight out of that, since the
 * GPU computes in 32 bits. */
static Value extend_field(const Fold *fold, bool is_signed) {
    Builder *builder = fold->builder;
    unsigned width = type_width(fold->left.type);
    unsigned start = 0;
    Value whole = fold->a;
    while (type_of(builder, whole) < TYPE_I32) {
        const Instruction *part = built(builder, whole);
        if (part->opcode != OP_TRUNCATE && part->opcode != OP_HIGH)
            return 0;
        start += part->opcode == OP_HIGH ? type_width(part->type) : 0;
        whole = part->operands[0];
    }
    if (is_signed && start == 0)
        return 0;
    Value field = build_resize(builder, TYPE_I32, whole, false);
    if (is_signed)
        field = build_immediate(builder, OP_ASHR,
                                build_immediate(builder, OP_SHL, field, 32 - start - width),
                                32 - width);
    else
        field = build_immediate(builder, OP_AND, build_immediate(builder, OP_LSHR, field, start),
                                low_mask(width));
    return build_resize(builder, fold->type, field, is_signed);
}

static Value fold_extension(const Fold *fold) {
    Builder *builder = fold->builder;
    const Instruction *narrow = &fold->left;
    bool is_signed = fold->instruction->opcode == OP_SIGN_EXTEND;
    if (is_signed && is_nonnegative(narrow))
        return build_resize(builder, fold->type, fold->a, false);
    if (narrow->opcode == OP_ZERO_EXTEND || (is_signed && narrow->opcode == OP_SIGN_EXTEND))
        return build_resize(builder, fold->type, narrow->operands[0],
                            narrow->opcode == OP_SIGN_EXTEND);
    if (!is_signed && narrow->opcode == OP_TRUNCATE &&
        upper_bound(built(builder, narrow->operands[0])) <= type_mask(narrow->type))
        return build_resize(builder, fold->type, narrow->operands[0], false);
    if (is_signed && narrow->opcode == OP_TRUNCATE &&
        repeats_sign(&builder->body, narrow->operands[0], narrow->type, 3))
        return build_resize(builder, fold->type, narrow->operands[0], true);
    bool is_field = narrow->type == TYPE_I8 || narrow->type == TYPE_I16;
    return is_field && fold->type >= TYPE_I32 ? extend_field(fold, is_signed) : 0;
}

static Value fold_pack(const Fold *fold) {
    const Instruction *low = &fold->left;
    const Instruction *high = &fold->right;
    if (low->opcode == OP_TRUNCATE && high->opcode == OP_HIGH) {
        /* The whole may itself be the low part of what `low` was cut from. */
        const Instruction *whole = built(fold->builder, high->operands[0]);
        if (low->operands[0] == high->operands[0] ||
            (whole->opcode == OP_TRUNCATE && whole->operands[0] == low->operands[0]))
            return high->operands[0];
    }
    if (fold->has_constant && fold->constant == 0)
        return build_resize(fold->builder, fold->type, fold->a, false);
    return 0;
}

static Value fold_high(const Fold *fold) {
    uint64_t amount = 0;
    if (fold->left.opcode == OP_PACK)
        return fold->left.operands[1];
    if (left_has_immediate(fold, OP_SHL, &amount) && amount == type_width(fold->type))
        return build_resize(fold->builder, fold->type, fold->left.operands[0], false);
    return 0;
}

static Value fold_integer_to_float(const Fold *fold) {
    Builder *builder = fold->builder;
    Instruction narrower = *fold->instruction;
    const Instruction *source = &fold->left;
    if (source->opcode == OP_SIGN_EXTEND && narrower.opcode == OP_UNSIGNED_TO_FLOAT)
        return 0;
    if (is_extension(source) && type_of(builder, source->operands[0]) == TYPE_I1)
        narrower.operands[0] = source->operands[0];
    else if (is_extension(source) && source->type == TYPE_I64)
        narrower.operands[0] = build_resize(builder, TYPE_I32, fold->a, false);
    else
        return 0;
    if (source->opcode == OP_ZERO_EXTEND)
        narrower.opcode = OP_UNSIGNED_TO_FLOAT;
    return build(builder, narrower);
}

Value fold_conversion(const Fold *fold) {
    switch (fold->instruction->opcode) {
    case OP_TRUNCATE:
        return fold_truncation(fold);
    case OP_ZERO_EXTEND:
    case OP_SIGN_EXTEND:
        return fold_extension(fold);
    case OP_HIGH:
        return fold_high(fold);
    case OP_PACK:
        return fold_pack(fold);
    case OP_BITCAST:
        if (fold->left.opcode != OP_BITCAST)
            return 0;
        return build_unary(fold->builder, OP_BITCAST, fold->type, fold->left.operands[0]);
    case OP_SIGNED_TO_FLOAT:
    case OP_UNSIGNED_TO_FLOAT:
        return fold_integer_to_float(fold);
    case OP_FREEZE:
        return is_floating(&fold->left) || fold->left.opcode == OP_FREEZE ? fold->a : 0;
    default:
        return 0;
    }
}
