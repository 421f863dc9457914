#include "read/import/number.h"

Integer integer_from(Importer *importer, Value value) {
    return (Integer){type_width(type_of(importer->builder, value)), one_part(importer, value)};
}

/* How many bits of the highest limb lie above the integer's width. */
static uint32_t padding_bits(uint32_t bits) {
    return limb_count(bits) * type_width(limb_type(bits)) - bits;
}

Integer integer_trimmed(Importer *importer, uint32_t bits, Value *limbs) {
    Value *top = &limbs[limb_count(bits) - 1];
    if (padding_bits(bits))
        *top = build_immediate(importer->builder, OP_AND, *top, low_mask(bits % 64));
    return (Integer){bits, limbs};
}

static Integer narrow_trimmed(Importer *importer, uint32_t bits, Value value) {
    Value *limb = new_parts(importer, 1);
    *limb = value;
    return integer_trimmed(importer, bits, limb);
}

Value signed_top_limb(Importer *importer, Integer integer) {
    Value top = integer.limbs[limb_count(integer.bits) - 1];
    uint32_t padding = padding_bits(integer.bits);
    if (!padding)
        return top;
    top = build_immediate(importer->builder, OP_SHL, top, padding);
    return build_immediate(importer->builder, OP_ASHR, top, padding);
}

Integer integer_constant(Importer *importer, uint32_t bits, int64_t number) {
    Value *limbs = new_parts(importer, limb_count(bits));
    for (uint32_t i = 0; i < limb_count(bits); i++) {
        uint64_t word = (uint64_t)(i ? number >> 63 : number) & low_mask(bits - 64 * i);
        limbs[i] = build_constant(importer->builder, limb_type(bits), word);
    }
    return (Integer){bits, limbs};
}

Integer integer_least(Importer *importer, uint32_t bits) {
    return integer_shift_by(importer, OP_SHL, integer_constant(importer, bits, 1), bits - 1);
}

Integer integer_greatest(Importer *importer, uint32_t bits) {
    return integer_shift_by(importer, OP_LSHR, integer_constant(importer, bits, -1), 1);
}

Integer integer_resize(Importer *importer, Integer integer, uint32_t bits, bool is_signed) {
    if (bits == integer.bits)
        return integer;
    Builder *builder = importer->builder;
    uint32_t old_count = limb_count(integer.bits);
    is_signed &= bits > integer.bits;
    Value *limbs = new_parts(importer, limb_count(bits));
    for (uint32_t i = 0; i < limb_count(bits); i++) {
        if (i < old_count) {
            bool has_sign = is_signed && i == old_count - 1;
            Value limb = has_sign ? signed_top_limb(importer, integer) : integer.limbs[i];
            limbs[i] = build_resize(builder, limb_type(bits), limb, is_signed);
        } else if (is_signed) {
            limbs[i] = build_immediate(builder, OP_ASHR, limbs[old_count - 1], 63);
        } else {
            limbs[i] = build_constant(builder, TYPE_I64, 0);
        }
    }
    return integer_trimmed(importer, bits, limbs);
}

Value integer_as_count(Importer *importer, Integer integer) {
    return build_resize(importer->builder, TYPE_I32, integer.limbs[0], false);
}

Integer integer_shift(Importer *importer, Opcode opcode, Integer integer, Value amount) {
    if (integer.bits > 64)
        return wide_shift(importer, opcode, integer, amount);
    Value limb = opcode == OP_ASHR ? signed_top_limb(importer, integer) : integer.limbs[0];
    return narrow_trimmed(importer, integer.bits,
                          build_binary(importer->builder, opcode, limb, amount));
}

Integer integer_shift_by(Importer *importer, Opcode opcode, Integer integer, uint32_t amount) {
    return integer_shift(importer, opcode, integer,
                         build_constant(importer->builder, TYPE_I32, amount));
}

static Integer wide_binary(Importer *importer, Opcode opcode, Integer left, Integer right) {
    if (opcode == OP_ADD || opcode == OP_SUB)
        return wide_add(importer, opcode, left, right);
    if (opcode == OP_MUL)
        return wide_multiply(importer, left, right);
    if (opcode >= OP_UDIV && opcode <= OP_SREM)
        return wide_divide(importer, opcode, left, right);
    if (opcode >= OP_UMIN && opcode <= OP_SMAX) {
        unsigned condition = (opcode == OP_UMIN || opcode == OP_SMIN ? IF_LESS : IF_GREATER) |
                             (opcode == OP_SMIN || opcode == OP_SMAX ? IF_SIGNED : 0);
        return integer_select(importer, integer_compare(importer, condition, left, right), left,
                              right);
    }
    Value *limbs = new_parts(importer, limb_count(left.bits));
    for (uint32_t i = 0; i < limb_count(left.bits); i++)
        limbs[i] = build_binary(importer->builder, opcode, left.limbs[i], right.limbs[i]);
    return (Integer){left.bits, limbs};
}

Integer integer_flagged(Importer *importer, Opcode opcode, unsigned flags, Integer left,
                        Integer right) {
    Value second = is_shift(opcode) ? integer_as_count(importer, right) : right.limbs[0];
    if (left.bits <= 64 && !padding_bits(left.bits)) {
        Value result = build_flagged(importer->builder, opcode, flags, left.limbs[0], second);
        return (Integer){left.bits, one_part(importer, result)};
    }
    if (is_shift(opcode))
        return integer_shift(importer, opcode, left, second);
    if (left.bits > 64)
        return wide_binary(importer, opcode, left, right);

    Value first = left.limbs[0];
    if (opcode == OP_SDIV || opcode == OP_SREM || opcode == OP_SMIN || opcode == OP_SMAX) {
        first = signed_top_limb(importer, left);
        second = signed_top_limb(importer, right);
    }
    return narrow_trimmed(importer, left.bits,
                          build_binary(importer->builder, opcode, first, second));
}

static Value wide_equality(Builder *builder, unsigned condition, Integer left, Integer right) {
    Value difference = build_constant(builder, TYPE_I64, 0);
    for (uint32_t i = 0; i < limb_count(left.bits); i++) {
        Value bits = build_binary(builder, OP_XOR, left.limbs[i], right.limbs[i]);
        difference = build_binary(builder, OP_OR, difference, bits);
    }
    return build_compare_immediate(builder, condition, difference, 0);
}

Value integer_compare(Importer *importer, unsigned condition, Integer left, Integer right) {
    Builder *builder = importer->builder;
    if (left.bits > 64 && (condition == IF_EQUAL || condition == IF_NOT_EQUAL))
        return wide_equality(builder, condition, left, right);

    /* The highest limbs that differ decide. */
    uint32_t count = limb_count(left.bits);
    Value result = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_signed = condition & IF_SIGNED && i == count - 1;
        Value first = is_signed ? signed_top_limb(importer, left) : left.limbs[i];
        Value second = is_signed ? signed_top_limb(importer, right) : right.limbs[i];
        Value here =
            build_compare(builder, is_signed ? condition : condition & IF_ORDERED, first, second);
        if (result)
            here = build_select(builder, build_compare(builder, IF_EQUAL, first, second), result,
                                here);
        result = here;
    }
    return result;
}

Value integer_is_negative(Importer *importer, Integer integer) {
    return build_compare_immediate(importer->builder, IF_LESS | IF_SIGNED,
                                   signed_top_limb(importer, integer), 0);
}

Integer integer_select(Importer *importer, Value condition, Integer if_true, Integer if_false) {
    Value *limbs = new_parts(importer, limb_count(if_true.bits));
    for (uint32_t i = 0; i < limb_count(if_true.bits); i++)
        limbs[i] = build_select(importer->builder, condition, if_true.limbs[i], if_false.limbs[i]);
    return (Integer){if_true.bits, limbs};
}

Integer integer_negate_if(Importer *importer, Value condition, Integer integer) {
    Integer zero = integer_constant(importer, integer.bits, 0);
    return integer_select(importer, condition, integer_binary(importer, OP_SUB, zero, integer),
                          integer);
}

Value integer_leading_zeros(Importer *importer, Integer integer) {
    Builder *builder = importer->builder;
    Type type = integer.bits > 32 ? TYPE_I64 : TYPE_I32;
    uint32_t count = limb_count(integer.bits);
    Value zeros = 0;
    for (uint32_t i = 0; i < count; i++) {
        Value limb = build_resize(builder, type, integer.limbs[i], false);
        Value here = build_unary(builder, OP_CLZ, TYPE_I32, limb);
        if (zeros) {
            Value is_zero = build_compare_immediate(builder, IF_EQUAL, limb, 0);
            here =
                build_select(builder, is_zero, build_immediate(builder, OP_ADD, zeros, 64), here);
        }
        zeros = here;
    }
    return build_immediate(builder, OP_SUB, zeros, count * type_width(type) - integer.bits);
}
