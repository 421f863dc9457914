/* Vectorized handlers for the arithmetic that kernels spend their time in. */
#include "sim/fast/lanes.h"

#include <math.h>

#define HANDLER(name) static void name(Frame *frame, const Instruction *instruction, Mask lanes)

/* Each defines a handler whose result is an expression of the sources `a`, `b` and `c`. */
#define UNARY(name, Result, A, value)                                                              \
    HANDLER(name) {                                                                                \
        const A *as = LANES_OF(A, 1);                                                              \
        SET_LANES(Result, LANES_OF(Result, 0), lanes, value);                                      \
    }
#define BINARY(name, Result, A, B, value)                                                          \
    HANDLER(name) {                                                                                \
        const A *as = LANES_OF(A, 1);                                                              \
        const B *bs = LANES_OF(B, 2);                                                              \
        SET_LANES(Result, LANES_OF(Result, 0), lanes, value);                                      \
    }
#define TERNARY(name, Result, A, C, value)                                                         \
    HANDLER(name) {                                                                                \
        const A *as = LANES_OF(A, 1);                                                              \
        const A *bs = LANES_OF(A, 2);                                                              \
        const C *cs = LANES_OF(C, 3);                                                              \
        SET_LANES(Result, LANES_OF(Result, 0), lanes, value);                                      \
    }
#define SELECTION(name, Element)                                                                   \
    HANDLER(name) {                                                                                \
        const Element *as = LANES_OF(Element, 1);                                                  \
        const Element *bs = LANES_OF(Element, 2);                                                  \
        Mask chosen = read_predicate(frame, instruction->operands[3]);                             \
        SET_LANES(Element, LANES_OF(Element, 0), lanes,                                            \
                  b ^ ((a ^ b) & -(Element)((chosen & lane_bits[lane]) != 0)));                    \
    }
#define COMPARISON(name, Element, Compared)                                                        \
    HANDLER(name) {                                                                                \
        const Element *as = LANES_OF(Element, 2);                                                  \
        const Element *bs = LANES_OF(Element, 3);                                                  \
        unsigned outcomes = comparison_outcomes[instruction->form->comparison];                    \
        Mask if_less = outcomes & IS_LESS ? ALL_LANES : 0;                                         \
        Mask if_equal = outcomes & IS_EQUAL ? ALL_LANES : 0;                                       \
        Mask if_greater = outcomes & IS_GREATER ? ALL_LANES : 0;                                   \
        Mask otherwise = outcomes & IS_UNORDERED ? ALL_LANES : 0;                                  \
        Mask differs = 0;                                                                          \
        EVERY_LANE differs |=                                                                      \
            lane_bits[lane] & (((Compared)a < (Compared)b ? if_less ^ otherwise : 0) |             \
                               ((Compared)a == (Compared)b ? if_equal ^ otherwise : 0) |           \
                               ((Compared)a > (Compared)b ? if_greater ^ otherwise : 0));          \
        write_predicate(frame, instruction->operands[0], lanes, differs ^ otherwise);              \
    }
#define LOGIC(name, value)                                                                         \
    HANDLER(name) {                                                                                \
        Mask left = read_predicate(frame, instruction->operands[1]);                               \
        Mask right = read_predicate(frame, instruction->operands[instruction->operand_count - 1]); \
        write_predicate(frame, instruction->operands[0], lanes, value);                            \
    }

// NOLINTBEGIN(readability-identifier-naming): the sources' names in PTX's manual.
#define a as[lane]
#define b bs[lane]
#define c cs[lane]
// NOLINTEND(readability-identifier-naming)

ALWAYS_INLINE uint32_t canonical(float value) {
    return isnan(value) ? INT32_MAX : bits_of_float(value);
}

/* As float_extreme, on bits. */
ALWAYS_INLINE uint32_t extreme(bool is_maximum, uint32_t left, uint32_t right) {
    int32_t left_key = (int32_t)(left ^ (uint32_t)((int32_t)left >> 31) >> 1);
    int32_t right_key = (int32_t)(right ^ (uint32_t)((int32_t)right >> 31) >> 1);
    uint32_t chosen = (left_key < right_key) == is_maximum ? right : left;
    chosen = (right & INT32_MAX) > 0x7F800000 ? left : chosen;
    return canonical(float_of((left & INT32_MAX) > 0x7F800000 ? right : chosen));
}

ALWAYS_INLINE int32_t truncated(float value) {
    float clamped = value > -0x1p31F ? value : -0x1p31F;
    int32_t whole = (int32_t)(clamped < 0x1p31F ? clamped : 0);
    whole = value >= 0x1p31F ? INT32_MAX : whole;
    return (bits_of_float(value) & INT32_MAX) > 0x7F800000 ? 0 : whole;
}

ALWAYS_INLINE uint32_t permuted(uint32_t low, uint32_t high, uint32_t selectors) {
    uint32_t word = 0;
#pragma GCC unroll 4
    for (unsigned i = 0; i < 4; i++) {
        uint32_t selector = selectors >> 4 * i;
        uint32_t byte = (selector & 4 ? high : low) >> 8 * (selector & 3);
        word |= ((selector & 8 ? -(byte >> 7 & 1) : byte) & 0xFF) << 8 * i;
    }
    return word;
}

ALWAYS_INLINE uint32_t field_of(uint32_t word, uint32_t position, uint32_t length) {
    uint32_t shifted = word >> (position & 31) & -(uint32_t)((position & 0xE0) == 0);
    return shifted & ~(UINT32_MAX << (length & 31) & -(uint32_t)((length & 0xE0) == 0));
}

/* A double holds the quotient closely enough for its whole part to be exact. */
ALWAYS_INLINE uint32_t quotient(double dividend, double divisor) {
    return divisor == 0 ? UINT32_MAX : (uint32_t)(int64_t)(dividend / (divisor == 0 ? 1 : divisor));
}

ALWAYS_INLINE float flushed(float value) {
    return fabsf(value) < 0x1p-126F ? copysignf(0, value) : value;
}

UNARY(move_32, U32, U32, a)
UNARY(move_64, U64, U64, a)
UNARY(not_32, U32, U32, ~a)
UNARY(not_64, U64, U64, ~a)
UNARY(negate_32, U32, U32, -a)
UNARY(negate_64, U64, U64, -a)
UNARY(absolute_32, U32, U32, a >> 31 ? -a : a)
UNARY(narrow_64, U32, U64, a)
UNARY(widen_u32, U64, U32, a)
UNARY(widen_s32, S64, S32, a)
UNARY(widen_u16, U32, U32, (uint16_t)a)
UNARY(widen_s16, S32, U32, (int16_t)a)
UNARY(shared_to_generic, U64, U64, a + SHARED_WINDOW)
UNARY(local_to_generic, U64, U64, a + LOCAL_WINDOW)
UNARY(generic_to_shared, U64, U64, a - SHARED_WINDOW)
UNARY(generic_to_local, U64, U64, a - LOCAL_WINDOW)
BINARY(add_32, U32, U32, U32, a + b)
BINARY(add_64, U64, U64, U64, a + b)
BINARY(subtract_32, U32, U32, U32, a - b)
BINARY(subtract_64, U64, U64, U64, a - b)
BINARY(multiply_32, U32, U32, U32, (a) * (b))
BINARY(multiply_64, U64, U64, U64, (a) * (b))
BINARY(multiply_wide_u32, U64, U32, U32, (uint64_t)(a) * (b))
BINARY(multiply_wide_s32, S64, S32, S32, (int64_t)(a) * (b))
BINARY(multiply_high_u32, U32, U32, U32, (uint64_t)(a) * (b) >> 32)
BINARY(multiply_high_s32, S32, S32, S32, (int64_t)(a) * (b) >> 32)
BINARY(and_32, U32, U32, U32, (a) & (b))
BINARY(and_64, U64, U64, U64, (a) & (b))
BINARY(or_32, U32, U32, U32, a | b)
BINARY(or_64, U64, U64, U64, a | b)
BINARY(xor_32, U32, U32, U32, a ^ b)
BINARY(xor_64, U64, U64, U64, a ^ b)
BINARY(shift_left_32, U32, U32, U32, a << (b & 31) & -(uint32_t)(b < 32))
BINARY(shift_left_64, U64, U64, U32, a << (uint64_t)(b & 63) & -(uint64_t)(b < 64))
BINARY(shift_right_u32, U32, U32, U32, a >> (b & 31) & -(uint32_t)(b < 32))
BINARY(shift_right_u64, U64, U64, U32, a >> (uint64_t)(b & 63) & -(uint64_t)(b < 64))
BINARY(shift_right_s32, S32, S32, U32, a >> min_u32(b, 31))
BINARY(shift_right_s64, S64, S64, U32, a >> (uint64_t)min_u32(b, 63))
BINARY(minimum_u32, U32, U32, U32, min_u32(a, b))
BINARY(maximum_u32, U32, U32, U32, max_u32(a, b))
BINARY(minimum_s32, S32, S32, S32, a < b ? a : b)
BINARY(maximum_s32, S32, S32, S32, a > b ? a : b)
TERNARY(multiply_add_32, U32, U32, U32, (a) * (b) + c)
TERNARY(multiply_add_64, U64, U64, U64, (a) * (b) + c)
TERNARY(multiply_add_wide_u32, U64, U32, U64, (uint64_t)(a) * (b) + c)
TERNARY(multiply_add_wide_s32, U64, S32, U64, (uint64_t)((int64_t)(a) * (b)) + c)
TERNARY(permute, U32, U32, U32, permuted(a, b, c))
TERNARY(extract_u32, U32, U32, U32, field_of(a, b, c))
BINARY(divide_u32, U32, U32, U32, quotient(a, b))
BINARY(divide_s32, U32, S32, S32, quotient(a, b))
BINARY(remainder_u32, U32, U32, U32, (a - quotient(a, b) * b) | -(uint32_t)(b == 0))
BINARY(remainder_s32, U32, S32, S32,
       ((uint32_t)a - quotient(a, b) * (uint32_t)b) | -(uint32_t)(b == 0))
BINARY(minimum_u64, U64, U64, U64, a < b ? a : b)
BINARY(maximum_u64, U64, U64, U64, a > b ? a : b)
BINARY(minimum_s64, S64, S64, S64, a < b ? a : b)
BINARY(maximum_s64, S64, S64, S64, a > b ? a : b)
BINARY(shift_right_u16, U32, U32, U32, (a & 0xFFFF) >> min_u32(b, 16))
BINARY(multiply_wide_u16, U32, U32, U32, (a & 0xFFFF) * (b & 0xFFFF))
UNARY(count_ones_32, U32, U32, __builtin_popcount(a))
TERNARY(funnel_left, U32, U32, U32, b << (c & 31) | a >> 1 >> (~c & 31))
TERNARY(funnel_right, U32, U32, U32, a >> (c & 31) | b << 1 << (~c & 31))

UNARY(negate_f32, U32, F32, canonical(-a))
UNARY(negate_f64, F64, F64, isnan(a) ? a + a : -a)
UNARY(absolute_f32, U32, F32, canonical(fabsf(a)))
UNARY(absolute_f64, F64, F64, isnan(a) ? a + a : fabs(a))
UNARY(root_f32, U32, F32, canonical(sqrtf(a)))
UNARY(root_f64, F64, F64, sqrt(a))
UNARY(reciprocal_f32, U32, F32, canonical(1 / a))
UNARY(reciprocal_root_f32, U32, F32, canonical((float)(1 / sqrt((double)a))))
UNARY(s32_to_f32, F32, S32, a)
UNARY(u32_to_f32, F32, U32, a)
UNARY(s32_to_f64, F64, S32, a)
UNARY(f32_to_f64, F64, F32, a)
UNARY(f64_to_f32, F32, F64, a)
UNARY(f32_to_s32, S32, F32, truncated(a))
UNARY(saturate_f32, F32, F32, a > 1 ? 1 : a > 0 ? a : 0)
UNARY(exponential_f32, U32, F32, canonical((float)exp2((double)a)))
UNARY(flushing_exponential_f32, U32, F32, canonical(a < -126 ? 0 : (float)exp2((double)a)))
BINARY(flushing_add_f32, U32, F32, F32, canonical(flushed(flushed(a) + flushed(b))))
BINARY(add_f32, U32, F32, F32, canonical(a + b))
BINARY(subtract_f32, U32, F32, F32, canonical(a - b))
BINARY(multiply_f32, U32, F32, F32, canonical((a) * (b)))
BINARY(divide_f32, U32, F32, F32, canonical(a / b))
BINARY(minimum_f32, U32, U32, U32, extreme(false, a, b))
BINARY(maximum_f32, U32, U32, U32, extreme(true, a, b))
BINARY(add_f64, F64, F64, F64, a + b)
BINARY(subtract_f64, F64, F64, F64, a - b)
BINARY(multiply_f64, F64, F64, F64, (a) * (b))
BINARY(divide_f64, F64, F64, F64, a / b)
TERNARY(fuse_f32, U32, F32, F32, canonical(fmaf(a, b, c)))
TERNARY(fuse_f64, F64, F64, F64, fma(a, b, c))

SELECTION(select_32, U32)
SELECTION(select_64, U64)
COMPARISON(compare_u16, U32, uint16_t)
COMPARISON(compare_s16, U32, int16_t)
COMPARISON(compare_u32, U32, uint32_t)
COMPARISON(compare_s32, S32, int32_t)
COMPARISON(compare_u64, U64, uint64_t)
COMPARISON(compare_s64, S64, int64_t)
COMPARISON(compare_f32, F32, float)
COMPARISON(compare_f64, F64, double)
LOGIC(and_predicates, (left) & (right))
LOGIC(or_predicates, left | right)
LOGIC(xor_predicates, left ^ right)
LOGIC(not_predicate, ~(left &right))

#define NARROW (TYPES_16 | TYPES_32)
#define UNSIGNED_32 (ONLY(B32) | ONLY(U32))
#define UNSIGNED_64 (ONLY(B64) | ONLY(U64))

const FastForm OF_VARIANT(fast_forms)[] = {
    {"ld", BYTES | INTEGERS | FLOATS, 0, OF_VARIANT(fast_load)},
    {"st", BYTES | INTEGERS | FLOATS, 0, OF_VARIANT(fast_store)},
    {"mov", NARROW | HALVES | ONLY(F32), 0, move_32},
    {"mov", TYPES_64 | ONLY(F64), 0, move_64},
    {"mov", ONLY(PRED), 0, and_predicates},
    {"cvta.global", TYPES_64, 0, move_64},
    {"cvta.to.global", TYPES_64, 0, move_64},
    {"cvta.shared", TYPES_64, 0, shared_to_generic},
    {"cvta.local", TYPES_64, 0, local_to_generic},
    {"cvta.to.shared", TYPES_64, 0, generic_to_shared},
    {"cvta.to.local", TYPES_64, 0, generic_to_local},
    {"cvt", TYPES_32, TYPES_64, narrow_64},
    {"cvt", TYPES_64, ONLY(U32), widen_u32},
    {"cvt", TYPES_64, ONLY(S32), widen_s32},
    {"cvt", TYPES_32, ONLY(U16), widen_u16},
    {"cvt", TYPES_32, ONLY(S16), widen_s16},
    {"cvt", ONLY(U16), TYPES_32, widen_u16},
    {"cvt", ONLY(F32), ONLY(S32), s32_to_f32},
    {"cvt", ONLY(F32), ONLY(U32), u32_to_f32},
    {"cvt", ONLY(F64), ONLY(S32), s32_to_f64},
    {"cvt", ONLY(F64), ONLY(F32), f32_to_f64},
    {"cvt", ONLY(F32), ONLY(F64), f64_to_f32},
    {"cvt.rzi", ONLY(S32), ONLY(F32), f32_to_s32},
    {"add", NARROW, 0, add_32},
    {"add", TYPES_64, 0, add_64},
    {"add", ONLY(F32), 0, add_f32},
    {"add", ONLY(F64), 0, add_f64},
    {"sub", NARROW, 0, subtract_32},
    {"sub", TYPES_64, 0, subtract_64},
    {"sub", ONLY(F32), 0, subtract_f32},
    {"sub", ONLY(F64), 0, subtract_f64},
    {"mul.lo", NARROW, 0, multiply_32},
    {"mul.lo", TYPES_64, 0, multiply_64},
    {"mul.wide", ONLY(U32), 0, multiply_wide_u32},
    {"mul.wide", ONLY(S32), 0, multiply_wide_s32},
    {"mul.hi", ONLY(U32), 0, multiply_high_u32},
    {"mul.hi", ONLY(S32), 0, multiply_high_s32},
    {"mul", ONLY(F32), 0, multiply_f32},
    {"mul", ONLY(F64), 0, multiply_f64},
    {"mad.lo", NARROW, 0, multiply_add_32},
    {"mad.lo", TYPES_64, 0, multiply_add_64},
    {"mad.wide", ONLY(U32), 0, multiply_add_wide_u32},
    {"mad.wide", ONLY(S32), 0, multiply_add_wide_s32},
    {"fma", ONLY(F32), 0, fuse_f32},
    {"fma", ONLY(F64), 0, fuse_f64},
    {"div", ONLY(F32), 0, divide_f32},
    {"div.full", ONLY(F32), 0, divide_f32},
    {"div", ONLY(F64), 0, divide_f64},
    {"sqrt", ONLY(F32), 0, root_f32},
    {"sqrt.approx", ONLY(F32), 0, root_f32},
    {"sqrt", ONLY(F64), 0, root_f64},
    {"rcp", ONLY(F32), 0, reciprocal_f32},
    {"rsqrt.approx", ONLY(F32), 0, reciprocal_root_f32},
    {"neg", NARROW, 0, negate_32},
    {"neg", TYPES_64, 0, negate_64},
    {"neg", ONLY(F32), 0, negate_f32},
    {"neg", ONLY(F64), 0, negate_f64},
    {"abs", ONLY(S32), 0, absolute_32},
    {"abs", ONLY(F32), 0, absolute_f32},
    {"abs", ONLY(F64), 0, absolute_f64},
    {"min", ONLY(U32), 0, minimum_u32},
    {"min", ONLY(S32), 0, minimum_s32},
    {"min", ONLY(F32), 0, minimum_f32},
    {"max", ONLY(U32), 0, maximum_u32},
    {"max", ONLY(S32), 0, maximum_s32},
    {"max", ONLY(F32), 0, maximum_f32},
    {"and", NARROW, 0, and_32},
    {"and", TYPES_64, 0, and_64},
    {"and", ONLY(PRED), 0, and_predicates},
    {"or", NARROW, 0, or_32},
    {"or", TYPES_64, 0, or_64},
    {"or", ONLY(PRED), 0, or_predicates},
    {"xor", NARROW, 0, xor_32},
    {"xor", TYPES_64, 0, xor_64},
    {"xor", ONLY(PRED), 0, xor_predicates},
    {"not", NARROW, 0, not_32},
    {"not", TYPES_64, 0, not_64},
    {"not", ONLY(PRED), 0, not_predicate},
    {"shl", NARROW, 0, shift_left_32},
    {"shl", TYPES_64, 0, shift_left_64},
    {"shr", UNSIGNED_32, 0, shift_right_u32},
    {"shr", ONLY(S32), 0, shift_right_s32},
    {"shr", UNSIGNED_64, 0, shift_right_u64},
    {"shr", ONLY(S64), 0, shift_right_s64},
    {"shr", ONLY(B16) | ONLY(U16), 0, shift_right_u16},
    {"mul.wide", ONLY(U16), 0, multiply_wide_u16},
    {"prmt", ONLY(B32), 0, permute},
    {"bfe", ONLY(U32), 0, extract_u32},
    {"popc", ONLY(B32), 0, count_ones_32},
    {"div", ONLY(U32), 0, divide_u32},
    {"div", ONLY(S32), 0, divide_s32},
    {"rem", ONLY(U32), 0, remainder_u32},
    {"rem", ONLY(S32), 0, remainder_s32},
    {"min", ONLY(U64), 0, minimum_u64},
    {"min", ONLY(S64), 0, minimum_s64},
    {"max", ONLY(U64), 0, maximum_u64},
    {"max", ONLY(S64), 0, maximum_s64},
    {"cvt.sat", ONLY(F32), ONLY(F32), saturate_f32},
    {"ex2.approx", ONLY(F32), 0, exponential_f32},
    {"ex2.approx.ftz", ONLY(F32), 0, flushing_exponential_f32},
    {"add.ftz", ONLY(F32), 0, flushing_add_f32},
    {"shf.l.wrap", ONLY(B32), 0, funnel_left},
    {"shf.r.wrap", ONLY(B32), 0, funnel_right},
    {"selp", NARROW | ONLY(F32), 0, select_32},
    {"selp", TYPES_64 | ONLY(F64), 0, select_64},
    {"setp", ONLY(B16) | ONLY(U16), 0, compare_u16},
    {"setp", ONLY(S16), 0, compare_s16},
    {"setp", UNSIGNED_32, 0, compare_u32},
    {"setp", ONLY(S32), 0, compare_s32},
    {"setp", UNSIGNED_64, 0, compare_u64},
    {"setp", ONLY(S64), 0, compare_s64},
    {"setp", ONLY(F32), 0, compare_f32},
    {"setp", ONLY(F64), 0, compare_f64},
    {0},
};
