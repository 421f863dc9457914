/* Integer division, for which the GPU has no instruction.
 *
 * Division by a constant becomes a multiplication by its reciprocal, after Granlund and
 * Montgomery. A 64-bit division, a hundred instructions long, first tests whether its operands fit
 * in 32 bits. A remainder shares the quotient of the same operands. */
#include "ir/fold.h"
#include "opt/passes.h"

__extension__ typedef unsigned __int128 Wide;

typedef struct Division {
    Value quotient;
    Value remainder;
} Division;

typedef struct Divider {
    Work *work;
    IntegerMap has_quotient; /* the keys of the divisions in the old body */
    IntegerMap done_ids;     /* by key: a 64-bit division that has been built */
    ARRAY(Division) done;
} Divider;

static bool is_division(const Instruction *instruction) {
    return instruction->opcode >= OP_UDIV && instruction->opcode <= OP_SREM;
}

static bool is_signed_division(const Instruction *division) {
    return division->opcode == OP_SDIV || division->opcode == OP_SREM;
}

static uint64_t key_of(const Instruction *division) {
    return constant_bits(division) << 1 | is_signed_division(division);
}

/* The least multiplier m, with its shift s, such that x / divisor is x * m >> (width + s) for all x
 * below 2^bits. It may need one bit more than the width. */
static Wide find_multiplier(uint64_t divisor, unsigned width, unsigned bits, unsigned *shift) {
    for (*shift = 0;; ++*shift) {
        Wide power = (Wide)1 << (width + *shift);
        Wide excess = divisor - power % divisor;
        if (excess <= power >> bits)
            return power / divisor + 1;
    }
}

static Value divide_unsigned(Builder *builder, Value x, uint64_t divisor) {
    Type type = type_of(builder, x);
    unsigned width = type_width(type);
    unsigned bits = width - built(builder, x)->leading_zeros;
    if (is_power_of_two(divisor))
        return build_immediate(builder, OP_LSHR, x, trailing_zeros(divisor));
    if (divisor > type_mask(type) >> 1)
        return build_resize(builder, type,
                            build_compare_immediate(builder, IF_GREATER | IF_EQUAL, x, divisor),
                            false);
    unsigned shift = 0;
    Wide multiplier = find_multiplier(divisor, width, bits, &shift);
    if (multiplier > type_mask(type) && divisor % 2 == 0) {
        unsigned zeros = trailing_zeros(divisor);
        x = build_immediate(builder, OP_LSHR, x, zeros);
        multiplier = find_multiplier(divisor >> zeros, width, bits - zeros, &shift);
    }
    Value high = build_immediate(builder, OP_UMULHI, x, (uint64_t)multiplier);
    if (multiplier <= type_mask(type))
        return build_immediate(builder, OP_LSHR, high, shift);
    Value half = build_immediate(builder, OP_LSHR, build_binary(builder, OP_SUB, x, high), 1);
    return build_immediate(builder, OP_LSHR, build_binary(builder, OP_ADD, half, high), shift - 1);
}

static Value divide_signed(Builder *builder, Value x, int64_t divisor) {
    Type type = type_of(builder, x);
    unsigned width = type_width(type);
    uint64_t magnitude = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
    Value quotient = 0;
    if (is_power_of_two(magnitude)) {
        unsigned shift = trailing_zeros(magnitude);
        Value sign = build_immediate(builder, OP_ASHR, x, width - 1);
        Value bias = build_immediate(builder, OP_LSHR, sign, width - shift);
        quotient = build_immediate(builder, OP_ASHR, build_binary(builder, OP_ADD, x, bias), shift);
    } else {
        unsigned shift = 0;
        uint64_t multiplier = (uint64_t)find_multiplier(magnitude, width, width - 1, &shift);
        Value high = build_immediate(builder, OP_SMULHI, x, multiplier);
        if (sign_extend(multiplier, width) < 0)
            high = build_binary(builder, OP_ADD, high, x);
        high = build_immediate(builder, OP_ASHR, high, shift);
        quotient =
            build_binary(builder, OP_ADD, high, build_immediate(builder, OP_LSHR, x, width - 1));
    }
    return divisor < 0 ? build_binary(builder, OP_SUB, build_constant(builder, type, 0), quotient)
                       : quotient;
}

static Division with_remainder(Builder *builder, Value x, Value y, Value quotient) {
    return (Division){quotient,
                      build_binary(builder, OP_SUB, x, build_binary(builder, OP_MUL, quotient, y))};
}

/* Divides in 32 bits, or in 64 with no test. */
static Division divide_directly(Builder *builder, Value x, Value y, bool is_signed) {
    const Instruction *divisor = built(builder, y);
    Value quotient = 0;
    if (divisor->opcode != OP_CONSTANT || !constant_bits(divisor))
        quotient = build_binary(builder, is_signed ? OP_SDIV : OP_UDIV, x, y);
    else if (is_signed)
        quotient = divide_signed(builder, x, constant_signed(divisor));
    else
        quotient = divide_unsigned(builder, x, constant_bits(divisor));
    return with_remainder(builder, x, y, quotient);
}

static Division divide_in_32_bits(Builder *builder, Value x, Value y, bool is_signed) {
    Type type = type_of(builder, x);
    x = build_resize(builder, TYPE_I32, x, is_signed);
    y = build_resize(builder, TYPE_I32, y, is_signed);
    Division narrow = divide_directly(builder, x, y, is_signed);
    narrow.quotient = build_resize(builder, type, narrow.quotient, is_signed);
    narrow.remainder = build_resize(builder, type, narrow.remainder, is_signed);
    return narrow;
}

static Division divide_with_bypass(Builder *builder, Value x, Value y, bool is_signed,
                                   bool needs_quotient) {
    Label sides[2] = {builder_label(builder), builder_label(builder)};
    Label done = builder_label(builder);
    Value high = build_unary(builder, OP_HIGH, TYPE_I32, build_binary(builder, OP_OR, x, y));
    build_branch(builder, build_compare_immediate(builder, IF_EQUAL, high, 0),
                 destination(sides[0], NULL, 0), destination(sides[1], NULL, 0));
    for (unsigned side = 0; side < 2; side++) {
        if (!builder_enter(builder, sides[side]))
            continue;
        Division division = side ? divide_directly(builder, x, y, is_signed)
                                 : divide_in_32_bits(builder, x, y, false);
        if (!needs_quotient) {
            Type type = side ? TYPE_I64 : TYPE_I32;
            Value dividend = build_resize(builder, type, x, false);
            Value remainder = build_binary(builder, side && is_signed ? OP_SREM : OP_UREM, dividend,
                                           build_resize(builder, type, y, false));
            division.remainder = build_resize(builder, TYPE_I64, remainder, false);
        }
        build_jump(builder, destination(done, (Value[]){division.quotient, division.remainder}, 2));
    }
    builder_enter(builder, done);
    return (Division){builder_parameter(builder, 0), builder_parameter(builder, 1)};
}

static Division divide_wide(Copier *copier, const Instruction *old, Value x, Value y) {
    Divider *divider = copier->context;
    Builder *builder = copier->builder;
    bool is_signed = is_signed_division(old);
    if (upper_bound(built(builder, x)) <= UINT32_MAX &&
        upper_bound(built(builder, y)) <= UINT32_MAX)
        return divide_in_32_bits(builder, x, y, false);
    if (is_constant(builder, y)) {
        /* Dividing the least i32 by -1 would overflow in 32 bits. */
        bool is_narrow = is_signed && fits_in(&builder->body, x, TYPE_I32, true) &&
                         constant_bits(built(builder, y)) <= INT32_MAX;
        return (is_narrow ? divide_in_32_bits : divide_directly)(builder, x, y, is_signed);
    }
    uint32_t *id = integer_map_slot(divider->work->scratch, &divider->done_ids, key_of(old));
    if (!*id || !builder_can_use(builder, divider->done.items[*id - 1].quotient) ||
        !builder_can_use(builder, divider->done.items[*id - 1].remainder)) {
        Division division = divide_with_bypass(
            builder, x, y, is_signed, integer_map_get(&divider->has_quotient, key_of(old)));
        ARRAY_PUSH(divider->work->scratch, &divider->done, division);
        *id = divider->done.count;
    }
    return divider->done.items[*id - 1];
}

static bool is_worth_expanding(const Divider *divider, const Instruction *division) {
    if (division->type == TYPE_I64 ||
        instruction_at(divider->work->body, division->operands[1])->opcode == OP_CONSTANT)
        return true;
    return division->opcode >= OP_UREM && integer_map_get(&divider->has_quotient, key_of(division));
}

static bool expand_division(Copier *copier, Value value) {
    const Instruction *old = instruction_at(copier->from, value);
    if (!is_division(old) || !is_worth_expanding(copier->context, old))
        return false;
    Value x = copy_value(copier, old->operands[0]);
    Value y = copy_value(copier, old->operands[1]);
    Division division = old->type == TYPE_I64
                            ? divide_wide(copier, old, x, y)
                            : divide_in_32_bits(copier->builder, x, y, is_signed_division(old));
    copier->map[value] = old->opcode >= OP_UREM ? division.remainder : division.quotient;
    return true;
}

bool expand_divisions(Work *work) {
    const Body *body = work->body;
    Divider divider = {.work = work};
    IdArray divisions = {0};
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (!is_division(instruction) || !work->uses[value])
            continue;
        ARRAY_PUSH(work->scratch, &divisions, value);
        if (instruction->opcode < OP_UREM)
            *integer_map_slot(work->scratch, &divider.has_quotient, key_of(instruction)) = 1;
    }
    for (uint32_t i = 0; i < divisions.count; i++)
        if (is_worth_expanding(&divider, instruction_at(body, divisions.items[i])))
            return rewrite_body(work, expand_division, &divider);
    return false;
}
