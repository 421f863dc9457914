/* Arithmetic on integers of several i64 limbs. The code for each operation grows about in step
 * with the number of limbs. */
#include "read/import/number.h"

/* Products of more limbs than this are made in a loop, a row at a time. */
enum { UNROLLED_PRODUCT_LIMBS = 8 };

static Value as_limb(Builder *builder, Value carry) {
    return build_resize(builder, TYPE_I64, carry, false);
}

Integer wide_add(Importer *importer, Opcode opcode, Integer left, Integer right) {
    Builder *builder = importer->builder;
    uint32_t count = limb_count(left.bits);
    unsigned wrapped = opcode == OP_ADD ? IF_LESS : IF_GREATER;
    Value *limbs = new_parts(importer, count);
    Value carry = build_constant(builder, TYPE_I1, 0);
    for (uint32_t i = 0; i < count; i++) {
        Value partial = build_binary(builder, opcode, left.limbs[i], right.limbs[i]);
        limbs[i] = build_binary(builder, opcode, partial, as_limb(builder, carry));
        if (i == count - 1)
            break;
        Value first = build_compare(builder, wrapped, partial, left.limbs[i]);
        Value second = build_compare(builder, wrapped, limbs[i], partial);
        carry = build_binary(builder, OP_OR, first, second);
    }
    return integer_trimmed(importer, left.bits, limbs);
}

/* Adds `addend` to `*sum`, and what that carries to `*high`. */
static void add_carrying(Builder *builder, Value *sum, Value addend, Value *high) {
    *sum = build_binary(builder, OP_ADD, *sum, addend);
    Value carry = as_limb(builder, build_compare(builder, IF_LESS, *sum, addend));
    *high = build_binary(builder, OP_ADD, *high, carry);
}

/* Adds `row` times `factor` to `sum`, in `count` limbs. */
static void add_row(Builder *builder, Value *sum, const Value *row, Value factor, uint32_t count) {
    Value carry = build_constant(builder, TYPE_I64, 0);
    for (uint32_t i = 0; i < count; i++) {
        Value high = build_binary(builder, OP_UMULHI, row[i], factor);
        add_carrying(builder, &sum[i], build_binary(builder, OP_MUL, row[i], factor), &high);
        add_carrying(builder, &sum[i], carry, &high);
        carry = high;
    }
}

/* Enters a loop whose parameters start as `state`, and puts them in its place. */
static Label enter_loop(Builder *builder, Value *state, uint32_t count) {
    Label loop = builder_label(builder);
    build_jump(builder, destination(loop, state, count));
    builder_enter_loop(builder, loop);
    builder_set_unroll(builder, loop, UNROLL_NEVER);
    for (uint32_t i = 0; i < count; i++)
        state[i] = builder_parameter(builder, i);
    return loop;
}

/* Counts down the i32 that ends `state`, and goes round again unless it was zero. */
static void close_loop(Builder *builder, Label loop, Value *state, uint32_t count) {
    Value goes_on = build_compare_immediate(builder, IF_NOT_EQUAL, state[count - 1], 0);
    state[count - 1] = build_immediate(builder, OP_SUB, state[count - 1], 1);
    Label done = builder_label(builder);
    build_branch(builder, goes_on, destination(loop, state, count), destination(done, NULL, 0));
    builder_enter(builder, done);
}

/* Horner's rule over the limbs of `right`, highest first. */
static void multiply_in_loop(Importer *importer, Value *product, Integer left, Integer right) {
    Builder *builder = importer->builder;
    uint32_t count = limb_count(left.bits);
    Value zero = build_constant(builder, TYPE_I64, 0);
    Value *state = new_parts(importer, 2 * count + 1);
    copy_parts(state, product, count);
    copy_parts(state + count, right.limbs, count);
    state[2 * count] = build_constant(builder, TYPE_I32, count - 1);
    Label loop = enter_loop(builder, state, 2 * count + 1);

    Value factor = state[2 * count - 1];
    memmove(state + 1, state, (2 * count - 1) * sizeof *state);
    state[0] = state[count] = zero;
    add_row(builder, state, left.limbs, factor, count);
    close_loop(builder, loop, state, 2 * count + 1);
    copy_parts(product, state, count);
}

/* Whether a 128-bit integer is the sign extension of its low limb. */
static bool is_signed_limb(Builder *builder, Integer integer) {
    return integer.limbs[1] == build_immediate(builder, OP_ASHR, integer.limbs[0], 63);
}

Integer wide_multiply(Importer *importer, Integer left, Integer right) {
    Builder *builder = importer->builder;
    uint32_t count = limb_count(left.bits);
    Value *product = new_parts(importer, count);
    copy_parts(product, integer_constant(importer, left.bits, 0).limbs, count);
    if (left.bits == 128 && is_signed_limb(builder, left) && is_signed_limb(builder, right)) {
        product[0] = build_binary(builder, OP_MUL, left.limbs[0], right.limbs[0]);
        product[1] = build_binary(builder, OP_SMULHI, left.limbs[0], right.limbs[0]);
    } else if (count > UNROLLED_PRODUCT_LIMBS) {
        multiply_in_loop(importer, product, left, right);
    } else {
        for (uint32_t i = 0; i < count; i++)
            add_row(builder, product + i, left.limbs, right.limbs[i], count - i);
    }
    return integer_trimmed(importer, left.bits, product);
}

Integer wide_shift(Importer *importer, Opcode opcode, Integer integer, Value amount) {
    Builder *builder = importer->builder;
    uint32_t count = limb_count(integer.bits);
    bool is_left = opcode == OP_SHL;

    /* The limbs are ordered so that they move toward index zero, with a filler after them. */
    Value *limbs = new_parts(importer, count + 1);
    for (uint32_t i = 0; i < count; i++)
        limbs[i] = integer.limbs[is_left ? count - 1 - i : i];
    limbs[count] = build_constant(builder, TYPE_I64, 0);
    if (opcode == OP_ASHR) {
        limbs[count - 1] = signed_top_limb(importer, integer);
        limbs[count] = build_immediate(builder, OP_ASHR, limbs[count - 1], 63);
    }
    for (uint32_t step = 1; step <= count; step *= 2) {
        Value bit = build_immediate(builder, OP_AND, amount, 64 * step);
        Value moves = build_compare_immediate(builder, IF_NOT_EQUAL, bit, 0);
        for (uint32_t i = 0; i < count; i++)
            limbs[i] = build_select(builder, moves, limbs[min_u32(i + step, count)], limbs[i]);
    }

    Value near = build_immediate(builder, OP_AND, amount, 63);
    Value far = build_binary(builder, OP_SUB, build_constant(builder, TYPE_I32, 64), near);
    Value *results = new_parts(importer, count);
    for (uint32_t i = 0; i < count - 1; i++) {
        Value own = build_binary(builder, is_left ? OP_SHL : OP_LSHR, limbs[i], near);
        Value next = build_binary(builder, is_left ? OP_LSHR : OP_SHL, limbs[i + 1], far);
        results[is_left ? count - 1 - i : i] = build_binary(builder, OP_OR, own, next);
    }
    results[is_left ? 0 : count - 1] = build_binary(builder, opcode, limbs[count - 1], near);
    return integer_trimmed(importer, integer.bits, results);
}

/* ---- Division ---- */

static void return_pair(Importer *importer, Integer quotient, Integer remainder) {
    uint32_t count = limb_count(quotient.bits);
    Value *results = new_parts(importer, 2 * count);
    copy_parts(results, quotient.limbs, count);
    copy_parts(results + count, remainder.limbs, count);
    build_return(importer->builder, (ValueList){results, 2 * count});
}

/* Enters a block that runs if `condition` holds, and returns the label of the one for otherwise. */
static Label enter_if(Builder *builder, Value condition) {
    Label then = builder_label(builder);
    Label otherwise = builder_label(builder);
    build_branch(builder, condition, destination(then, NULL, 0), destination(otherwise, NULL, 0));
    builder_enter(builder, then);
    return otherwise;
}

/* Long division, with one step for each bit that the quotient can have. */
static void divide_by_bits(Importer *importer, Integer dividend, Integer divisor) {
    Builder *builder = importer->builder;
    uint32_t bits = dividend.bits;
    uint32_t count = limb_count(bits);
    Value divisor_zeros = integer_leading_zeros(importer, divisor);
    Value dividend_zeros = integer_leading_zeros(importer, dividend);
    Value gap =
        build_binary(builder, OP_SUB, build_binary(builder, OP_UMAX, divisor_zeros, dividend_zeros),
                     dividend_zeros);

    Value *state = new_parts(importer, 3 * count + 1);
    copy_parts(state, integer_constant(importer, bits, 0).limbs, count);
    copy_parts(state + count, dividend.limbs, count);
    copy_parts(state + 2 * count, wide_shift(importer, OP_SHL, divisor, gap).limbs, count);
    state[3 * count] = gap;
    Label loop = enter_loop(builder, state, 3 * count + 1);

    Integer quotient = integer_shift_by(importer, OP_SHL, (Integer){bits, state}, 1);
    Integer remainder = {bits, state + count};
    Integer multiple = {bits, state + 2 * count};
    Value fits = integer_compare(importer, IF_GREATER | IF_EQUAL, remainder, multiple);
    Integer reduced = wide_add(importer, OP_SUB, remainder, multiple);
    copy_parts(state, quotient.limbs, count);
    state[0] = build_binary(builder, OP_OR, state[0], as_limb(builder, fits));
    copy_parts(state + count, integer_select(importer, fits, reduced, remainder).limbs, count);
    copy_parts(state + 2 * count, integer_shift_by(importer, OP_LSHR, multiple, 1).limbs, count);
    close_loop(builder, loop, state, 3 * count + 1);
    return_pair(importer, (Integer){bits, state}, remainder);
}

/* From an unsigned dividend and divisor to their quotient and remainder. */
static void build_division_helper(Importer *importer, ValueList parameters) {
    Builder *builder = importer->builder;
    uint32_t count = parameters.count / 2;
    Integer dividend = {64 * count, parameters.items};
    Integer divisor = {64 * count, parameters.items + count};

    Integer both = integer_binary(importer, OP_OR, dividend, divisor);
    Integer high = {both.bits - 64, both.limbs + 1};
    Integer zero = integer_constant(importer, high.bits, 0);
    Label wide = enter_if(builder, integer_compare(importer, IF_EQUAL, high, zero));
    Value quotient = build_binary(builder, OP_UDIV, dividend.limbs[0], divisor.limbs[0]);
    Value product = build_binary(builder, OP_MUL, quotient, divisor.limbs[0]);
    Value remainder = build_binary(builder, OP_SUB, dividend.limbs[0], product);
    return_pair(importer, integer_resize(importer, (Integer){64, &quotient}, both.bits, false),
                integer_resize(importer, (Integer){64, &remainder}, both.bits, false));

    builder_enter(builder, wide);
    divide_by_bits(importer, dividend, divisor);
}

/* The exponent of a constant power of two, or else -1. */
static int64_t known_exponent(const Builder *builder, Integer integer) {
    int64_t exponent = -1;
    for (uint32_t i = 0; i < limb_count(integer.bits); i++) {
        if (!is_constant(builder, integer.limbs[i]))
            return -1;
        uint64_t word = constant_bits(built(builder, integer.limbs[i]));
        if (word && (exponent >= 0 || !is_power_of_two(word)))
            return -1;
        if (word)
            exponent = 64 * i + trailing_zeros(word);
    }
    return exponent;
}

static Integer divide_unsigned(Importer *importer, Integer left, Integer right,
                               bool wants_remainder) {
    int64_t exponent = known_exponent(importer->builder, right);
    if (exponent >= 0 && wants_remainder) {
        Integer mask = wide_add(importer, OP_SUB, right, integer_constant(importer, left.bits, 1));
        return integer_binary(importer, OP_AND, left, mask);
    }
    if (exponent >= 0)
        return integer_shift_by(importer, OP_LSHR, left, (uint32_t)exponent);

    uint32_t count = limb_count(left.bits);
    Value *limbs = new_parts(importer, 2 * count);
    copy_parts(limbs, left.limbs, count);
    copy_parts(limbs + count, right.limbs, count);
    Value first = call_helper(importer, "__llptx_divide", build_division_helper,
                              (ValueList){limbs, 2 * count}, 2 * count);
    for (uint32_t i = 0; i < count; i++)
        limbs[i] = first + (wants_remainder ? count : 0) + i;
    return integer_trimmed(importer, left.bits, limbs);
}

Integer wide_divide(Importer *importer, Opcode opcode, Integer left, Integer right) {
    bool wants_remainder = opcode == OP_UREM || opcode == OP_SREM;
    if (opcode == OP_UDIV || opcode == OP_UREM)
        return divide_unsigned(importer, left, right, wants_remainder);
    Value is_negative = integer_is_negative(importer, left);
    Value divisor_is_negative = integer_is_negative(importer, right);
    left = integer_negate_if(importer, is_negative, left);
    right = integer_negate_if(importer, divisor_is_negative, right);
    if (!wants_remainder)
        is_negative = build_binary(importer->builder, OP_XOR, is_negative, divisor_is_negative);
    return integer_negate_if(importer, is_negative,
                             divide_unsigned(importer, left, right, wants_remainder));
}
