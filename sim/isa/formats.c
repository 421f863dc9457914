#include "sim/isa/formats.h"

#include <math.h>

typedef struct Format {
    int exponent_bits;
    int fraction_bits;
    int padding_bits; /* below the fraction */
} Format;

static const Format formats[TYPE_COUNT] = {
    [TYPE_E4M3] = {4, 3, 0},  [TYPE_E5M2] = {5, 2, 0},   [TYPE_F16] = {5, 10, 0},
    [TYPE_BF16] = {8, 7, 0},  [TYPE_TF32] = {8, 10, 13}, [TYPE_F32] = {8, 23, 0},
    [TYPE_F64] = {11, 52, 0},
};

static int bias(Format format) {
    return (int)(low_mask(format.exponent_bits) / 2);
}

/* The first pattern, without padding, that is not finite. e4m3 has no infinity, and one NaN. */
static uint64_t first_special(Type type) {
    Format format = formats[type];
    return type == TYPE_E4M3 ? 0x7F : low_mask(format.exponent_bits) << format.fraction_bits;
}

double decode(Type type, uint64_t bits) {
    if (type == TYPE_F64)
        return double_of(bits);
    if (type == TYPE_F32)
        return float_of(bits);
    Format format = formats[type];
    uint64_t magnitude = (bits & (sign_bit(type) - 1)) >> format.padding_bits;
    double value;
    if (magnitude >= first_special(type)) {
        value = magnitude == first_special(type) && type != TYPE_E4M3 ? INFINITY : NAN;
    } else {
        uint64_t exponent = max_u32((uint32_t)(magnitude >> format.fraction_bits), 1);
        uint64_t significand = magnitude - ((exponent - 1) << format.fraction_bits);
        value = (double)significand *
                double_of((exponent + 1023 - bias(format) - format.fraction_bits) << 52);
    }
    return bits & sign_bit(type) ? -value : value;
}

static bool is_toward_zero(Rounding rounding, bool is_negative) {
    return rounding == ROUND_ZERO || rounding == (is_negative ? ROUND_UP : ROUND_DOWN);
}

/* Rounds significand * 2^exponent, which is not zero. Returns a magnitude without padding. */
static uint64_t round_magnitude(Type type, bool is_negative, uint64_t significand, int exponent,
                                Rounding rounding) {
    Format format = formats[type];
    int zeros = (int)leading_zeros(significand);
    significand <<= zeros;
    int biased = exponent + 63 - zeros + bias(format);
    int dropped = 63 - format.fraction_bits + (biased < 1 ? 1 - biased : 0);
    uint64_t kept = dropped < 64 ? significand >> dropped : 0;
    uint64_t rest = dropped <= 64 ? significand << (64 - dropped) : 1;
    uint64_t half = (uint64_t)1 << 63;
    if (rounding == ROUND_EVEN)
        kept += rest > half || (rest == half && kept & 1);
    else if (rounding == ROUND_AWAY)
        kept += rest >= half;
    else
        kept += rest && !is_toward_zero(rounding, is_negative);
    uint64_t magnitude = kept + ((uint64_t)(biased < 1 ? 0 : biased - 1) << format.fraction_bits);
    return magnitude < first_special(type)
               ? magnitude
               : first_special(type) - is_toward_zero(rounding, is_negative);
}

static uint64_t with_sign(Type type, bool is_negative, uint64_t magnitude) {
    return (is_negative ? sign_bit(type) : 0) | magnitude << formats[type].padding_bits;
}

uint64_t encode(Type type, double value, Rounding rounding) {
    uint64_t bits = bits_of_double(value);
    if (type == TYPE_F64)
        return bits;
    if (isnan(value))
        return (sign_bit(type) - 1) & ~low_mask(formats[type].padding_bits);
    if (type == TYPE_F32 && rounding == ROUND_EVEN)
        return bits_of_float((float)value);
    bool is_negative = bits >> 63;
    if (value == 0 || isinf(value))
        return with_sign(type, is_negative, value == 0 ? 0 : first_special(type));
    uint64_t exponent = max_u32(bits >> 52 & 0x7FF, 1);
    uint64_t significand = (bits & low_mask(63)) - ((exponent - 1) << 52);
    return with_sign(
        type, is_negative,
        round_magnitude(type, is_negative, significand, (int)exponent - 1075, rounding));
}

uint64_t encode_integer(Type type, bool is_negative, uint64_t magnitude, Rounding rounding) {
    return magnitude ? with_sign(type, is_negative,
                                 round_magnitude(type, is_negative, magnitude, 0, rounding))
                     : 0;
}

uint64_t convert_nan(Type to, Type from, uint64_t bits) {
    uint64_t fraction =
        bits << (64 - formats[from].fraction_bits - formats[from].padding_bits) | (uint64_t)1 << 63;
    return with_sign(to, bits & sign_bit(from),
                     first_special(to) | fraction >> (64 - formats[to].fraction_bits));
}

double least_normal(Type type) {
    return double_of((uint64_t)(1024 - bias(formats[type])) << 52);
}

static double largest_finite(Type type) {
    return decode(type, with_sign(type, false, first_special(type) - 1));
}

bool is_subnormal(Type type, uint64_t bits) {
    uint64_t magnitude = bits & (sign_bit(type) - 1);
    return magnitude &&
           magnitude >> (formats[type].fraction_bits + formats[type].padding_bits) == 0;
}

double clamp_result(const Form *form, double value) {
    if (has(form, WORD_SAT))
        return value > 1 ? 1 : value > 0 ? value : 0;
    if (has(form, WORD_RELU) && value <= 0)
        return 0;
    if (has(form, WORD_SATFINITE) && fabs(value) > largest_finite(form->element))
        return copysign(largest_finite(form->element), value);
    return value;
}
