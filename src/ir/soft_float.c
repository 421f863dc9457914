#include "ir/soft_float.h"

__extension__ typedef unsigned __int128 Wide;

/* The number significand x 2^exponent. An inexact one has its lowest bit set, far below the bits
 * that rounding looks at, to stand for what was lost. */
typedef struct Number {
    Wide significand;
    int exponent;
    bool is_negative;
} Number;

enum { TOP_BIT = 125 }; /* where a normalized significand starts, leaving room for a carry */

/* The exponent of the lowest bit of a subnormal number. */
static int least_exponent(Type type) {
    return 1 - (int)(float_infinity(type) >> fraction_width(type) >> 1) - fraction_width(type);
}

static uint64_t magnitude_of(Type type, uint64_t bits) {
    return bits & (float_sign_bit(type) - 1);
}

bool float_is_nan(Type type, uint64_t bits) {
    return magnitude_of(type, bits) > float_infinity(type);
}

bool float_is_finite(Type type, uint64_t bits) {
    return magnitude_of(type, bits) < float_infinity(type);
}

bool float_is_tiny(Type type, uint64_t bits) {
    uint64_t magnitude = magnitude_of(type, bits);
    return magnitude && magnitude <= (uint64_t)1 << fraction_width(type);
}

static int64_t rank(Type type, uint64_t bits) {
    int64_t magnitude = (int64_t)magnitude_of(type, bits);
    return bits & float_sign_bit(type) ? -magnitude : magnitude;
}

Condition float_compare(Type type, uint64_t left, uint64_t right) {
    if (float_is_nan(type, left) || float_is_nan(type, right))
        return IF_UNORDERED;
    if (rank(type, left) == rank(type, right))
        return IF_EQUAL;
    return rank(type, left) < rank(type, right) ? IF_LESS : IF_GREATER;
}

static Number unpack(Type type, uint64_t bits) {
    int width = fraction_width(type);
    int field = (int)(magnitude_of(type, bits) >> width);
    Number number = {bits & low_mask(width), least_exponent(type), bits & float_sign_bit(type)};
    if (field) {
        number.significand |= (Wide)1 << width;
        number.exponent += field - 1;
    }
    return number;
}

static int highest_bit(Wide value) {
    uint64_t high = (uint64_t)(value >> 64);
    return high ? 127 - (int)leading_zeros(high) : 63 - (int)leading_zeros((uint64_t)value);
}

static Wide shift_right_keeping_loss(Wide value, int count) {
    if (count >= 128)
        return value != 0;
    return value >> count | ((value & (((Wide)1 << count) - 1)) != 0);
}

/* The same number with another exponent; a lower one must leave the significand room. */
static Number with_exponent(Number number, int exponent) {
    if (exponent >= number.exponent)
        number.significand =
            shift_right_keeping_loss(number.significand, exponent - number.exponent);
    else
        number.significand <<= number.exponent - exponent;
    number.exponent = exponent;
    return number;
}

static Number normalized(Number number) {
    return with_exponent(number, number.exponent + highest_bit(number.significand) - TOP_BIT);
}

/* The number's magnitude in units of 2^exponent. */
static Wide round_to_units(Number number, int exponent, Rounding rounding) {
    Wide quarters = with_exponent(number, exponent - 2).significand;
    if (rounding == ROUND_TO_EVEN)
        quarters += 1 + (quarters >> 2 & 1);
    else if (rounding == (number.is_negative ? ROUND_DOWN : ROUND_UP))
        quarters += 3;
    return quarters >> 2;
}

static uint64_t pack(Type type, Number number) {
    uint64_t sign = number.is_negative ? float_sign_bit(type) : 0;
    if (!number.significand)
        return sign;
    int width = fraction_width(type);
    int exponent = number.exponent + highest_bit(number.significand) - width;
    if (exponent < least_exponent(type))
        exponent = least_exponent(type);
    /* The leading one, and any carry out of it, add to the exponent's field. */
    Wide magnitude = ((Wide)(exponent - least_exponent(type)) << width) +
                     round_to_units(number, exponent, ROUND_TO_EVEN);
    return sign | (magnitude < float_infinity(type) ? (uint64_t)magnitude : float_infinity(type));
}

static Number sum(Number left, Number right) {
    if (!left.significand && !right.significand)
        return (Number){.is_negative = left.is_negative && right.is_negative};
    if (!left.significand || !right.significand)
        return left.significand ? left : right;
    left = normalized(left);
    right = normalized(right);
    int exponent = left.exponent > right.exponent ? left.exponent : right.exponent;
    left = with_exponent(left, exponent);
    right = with_exponent(right, exponent);
    if (left.is_negative == right.is_negative)
        return (Number){left.significand + right.significand, exponent, left.is_negative};
    if (left.significand > right.significand)
        return (Number){left.significand - right.significand, exponent, left.is_negative};
    Wide difference = right.significand - left.significand;
    return (Number){difference, exponent, difference && right.is_negative};
}

static Number product(Number left, Number right) {
    return (Number){left.significand * right.significand, left.exponent + right.exponent,
                    left.is_negative != right.is_negative};
}

uint64_t float_add(Type type, uint64_t left, uint64_t right) {
    return pack(type, sum(unpack(type, left), unpack(type, right)));
}

uint64_t float_multiply(Type type, uint64_t left, uint64_t right) {
    return pack(type, product(unpack(type, left), unpack(type, right)));
}

uint64_t float_multiply_add(Type type, uint64_t left, uint64_t right, uint64_t addend) {
    return pack(type, sum(product(unpack(type, left), unpack(type, right)), unpack(type, addend)));
}

uint64_t float_divide(Type type, uint64_t left, uint64_t right) {
    Number dividend = unpack(type, left);
    Number divisor = unpack(type, right);
    if (dividend.significand)
        dividend = normalized(dividend);
    Wide quotient = dividend.significand / divisor.significand;
    quotient |= quotient * divisor.significand != dividend.significand;
    return pack(type, (Number){quotient, dividend.exponent - divisor.exponent,
                               dividend.is_negative != divisor.is_negative});
}

uint64_t float_square_root(Type type, uint64_t bits) {
    Number number = unpack(type, bits);
    if (!number.significand)
        return bits;
    number = normalized(number);
    number = with_exponent(number, number.exponent - (number.exponent & 1));
    uint64_t root = 0;
    for (uint64_t bit = (uint64_t)1 << 63; bit; bit >>= 1)
        if ((Wide)(root | bit) * (root | bit) <= number.significand)
            root |= bit;
    root |= (Wide)root * root != number.significand;
    return pack(type, (Number){root, number.exponent / 2, false});
}

uint64_t float_round(Type type, uint64_t bits, Rounding rounding) {
    Number number = unpack(type, bits);
    if (number.exponent >= 0)
        return bits;
    return pack(type, (Number){round_to_units(number, 0, rounding), 0, number.is_negative});
}

uint64_t float_convert(Type to, Type from, uint64_t bits) {
    if (!float_is_finite(from, bits))
        return float_infinity(to) | (bits & float_sign_bit(from) ? float_sign_bit(to) : 0);
    return pack(to, unpack(from, bits));
}

uint64_t float_from_integer(Type type, uint64_t magnitude, bool is_negative) {
    return pack(type, (Number){magnitude, 0, is_negative});
}

bool float_to_integer(Type type, uint64_t bits, uint64_t *magnitude) {
    Number number = unpack(type, bits);
    if (number.exponent + highest_bit(number.significand) >= 64)
        return false;
    *magnitude = (uint64_t)round_to_units(number, 0, ROUND_TO_ZERO);
    return true;
}
