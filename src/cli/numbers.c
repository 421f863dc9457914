#include "cli/numbers.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_NUMBER = 1100 }; /* every digit of the smallest double */

static const NumberType TYPES[] = {
    {"i8", NUMBER_SIGNED, 1, 0},    {"i16", NUMBER_SIGNED, 2, 0},   {"i32", NUMBER_SIGNED, 4, 0},
    {"i64", NUMBER_SIGNED, 8, 0},   {"u8", NUMBER_UNSIGNED, 1, 0},  {"u16", NUMBER_UNSIGNED, 2, 0},
    {"u32", NUMBER_UNSIGNED, 4, 0}, {"u64", NUMBER_UNSIGNED, 8, 0}, {"f16", NUMBER_FLOAT, 2, 10},
    {"bf16", NUMBER_FLOAT, 2, 7},   {"f32", NUMBER_FLOAT, 4, 23},   {"f64", NUMBER_FLOAT, 8, 52},
};

static const char NOT_A_VALUE[] = "is not a value of type";
static const char OUT_OF_RANGE[] = "is out of range for";

const NumberType *number_type_named(String name) {
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (string_is(name, TYPES[i].name))
            return &TYPES[i];
    return NULL;
}

const NumberType *number_type_of(NumberKind kind, unsigned size) {
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (TYPES[i].kind == kind && TYPES[i].size == size)
            return &TYPES[i];
    return NULL;
}

static uint64_t sign_bit(const NumberType *type) {
    return (uint64_t)1 << (8 * type->size - 1);
}

static uint64_t infinity_bits(const NumberType *type) {
    return sign_bit(type) - ((uint64_t)1 << type->fraction_bits);
}

/* The power of two that the last bit of a denormal stands for. */
static int least_exponent(const NumberType *type) {
    int bias = (int)(infinity_bits(type) >> type->fraction_bits) / 2;
    return 1 - bias - (int)type->fraction_bits;
}

/* Rounds to nearest. A significand that rounds up carries into the exponent by itself. */
static uint64_t encode_float(const NumberType *type, double value) {
    uint64_t sign = signbit(value) ? sign_bit(type) : 0;
    uint64_t infinity = infinity_bits(type);
    if (isnan(value))
        return sign | infinity | (uint64_t)1 << (type->fraction_bits - 1);
    if (isinf(value) || value == 0)
        return sign | (value == 0 ? 0 : infinity);
    int exponent = ilogb(value) - (int)type->fraction_bits;
    if (exponent < least_exponent(type))
        exponent = least_exponent(type);
    uint64_t bits = ((uint64_t)(exponent - least_exponent(type)) << type->fraction_bits) +
                    (uint64_t)nearbyint(ldexp(fabs(value), -exponent));
    return sign | (bits < infinity ? bits : infinity);
}

static double decode_float(const NumberType *type, uint64_t bits) {
    uint64_t magnitude = bits & (sign_bit(type) - 1);
    double value = magnitude == infinity_bits(type) ? INFINITY : NAN;
    if (magnitude < infinity_bits(type)) {
        uint64_t field = magnitude >> type->fraction_bits;
        uint64_t steps = field ? field - 1 : 0;
        value = ldexp((double)(magnitude - (steps << type->fraction_bits)),
                      (int)steps + least_exponent(type));
    }
    return bits & sign_bit(type) ? -value : value;
}

static const char *parse_float(const NumberType *type, const char *text, uint64_t *bits) {
    char *end;
    errno = 0;
    /* strtof rounds once, where going through a double would round twice. */
    double value = type->size == sizeof(float) ? strtof(text, &end) : strtod(text, &end);
    if (*end)
        return NOT_A_VALUE;
    bool asks_for_infinity = isinf(value) && errno != ERANGE;
    *bits = encode_float(type, value);
    return isinf(decode_float(type, *bits)) && !asks_for_infinity ? OUT_OF_RANGE : NULL;
}

static const char *parse_integer(const NumberType *type, const char *text, uint64_t *bits) {
    bool is_negative = *text == '-';
    text += *text == '-' || *text == '+';
    if (!isdigit((unsigned char)*text))
        return NOT_A_VALUE;
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(text, &end, tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
    if (*end)
        return NOT_A_VALUE;
    uint64_t mask = low_mask(8 * type->size);
    uint64_t limit = type->kind == NUMBER_SIGNED ? mask / 2 + is_negative : is_negative ? 0 : mask;
    if (errno == ERANGE || magnitude > limit)
        return OUT_OF_RANGE;
    *bits = (is_negative ? 0 - magnitude : magnitude) & mask;
    return NULL;
}

const char *parse_number(const NumberType *type, String text, uint64_t *bits) {
    char copy[LONGEST_NUMBER + 1];
    if (!text.length || text.length > LONGEST_NUMBER || memchr(text.data, '\0', text.length))
        return NOT_A_VALUE;
    memcpy(copy, text.data, text.length);
    copy[text.length] = '\0';
    return (type->kind == NUMBER_FLOAT ? parse_float : parse_integer)(type, copy, bits);
}

uint64_t number_from_index(const NumberType *type, uint64_t index) {
    return type->kind == NUMBER_FLOAT ? encode_float(type, (double)index)
                                      : index & low_mask(8 * type->size);
}

static void format_float(const NumberType *type, uint64_t bits, char text[NUMBER_TEXT_SIZE]) {
    double value = decode_float(type, bits);
    if (isnan(value)) {
        snprintf(text, NUMBER_TEXT_SIZE, "nan");
        return;
    }
    /* %g drops trailing zeros, so there is no need to try fewer digits than the type is sure to
     * hold. Four at least keep the whole numbers of the 16-bit types out of exponent form. */
    for (int digits = (int)max_u32(type->fraction_bits * 3 / 10, 4); digits <= DBL_DECIMAL_DIG;
         digits++) {
        snprintf(text, NUMBER_TEXT_SIZE, "%.*g", digits, value);
        uint64_t read_back;
        if (!parse_float(type, text, &read_back) && read_back == bits)
            return;
    }
}

void format_number(const NumberType *type, uint64_t bits, char text[NUMBER_TEXT_SIZE]) {
    if (type->kind == NUMBER_FLOAT)
        format_float(type, bits, text);
    else if (type->kind == NUMBER_SIGNED)
        snprintf(text, NUMBER_TEXT_SIZE, "%" PRId64, sign_extend(bits, 8 * type->size));
    else
        snprintf(text, NUMBER_TEXT_SIZE, "%" PRIu64, bits);
}
