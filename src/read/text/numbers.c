/* Literals of integers and of floating-point numbers. Decimal fractions are rounded to the nearest
 * value of their type with exact arithmetic, so that nothing depends on the host or its locale. */
#include "read/constants.h"
#include "read/text/scan.h"

/* ---- Integers ---- */

/* Converting a decimal number takes time quadratic in its length. */
enum { INTEGER_DIGIT_LIMIT = 20000 };

/* Multiplies the number by `factor` and adds `addend`; returns what is carried out. */
static uint32_t multiply_add(uint32_t *limbs, uint32_t count, uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (uint32_t i = 0; i < count; i++) {
        carry += (uint64_t)limbs[i] * factor;
        limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    return (uint32_t)carry;
}

static void negate(uint64_t *words, uint32_t count) {
    bool carry = true;
    for (uint32_t i = 0; i < count; i++) {
        words[i] = ~words[i] + carry;
        carry = carry && words[i] == 0;
    }
}

/* An "s0x" literal is negative: its highest set bit is its sign. */
static void extend_from_highest_bit(uint64_t *words, uint32_t count) {
    uint32_t top = count - 1;
    while (top > 0 && words[top] == 0)
        top--;
    if (words[top] == 0)
        return;
    words[top] |= ~low_mask(64 - leading_zeros(words[top]));
    while (++top < count)
        words[top] = UINT64_MAX;
}

/* As in LLVM, a value that does not fit in its type is cut to its low bits. */
static LlvmValue parse_long_integer(Parser *parser, LlvmType type) {
    const char *start = parser->at;
    bool is_hex = (*start == 'u' || *start == 's') && start[1] == '0' && start[2] == 'x';
    const char *digits = start + (is_hex ? 3 : *start == '-');
    uint32_t radix = is_hex ? 16 : 10;
    uint32_t length = 0;
    while (hex_digit(digits[length]) < radix)
        length++;
    if (length == 0 || is_word_character(digits[length]))
        fault_expected(parser, "an integer");
    if (length > INTEGER_DIGIT_LIMIT)
        FAULT_AT(parser, start, "an integer may have at most %d digits", INTEGER_DIGIT_LIMIT);

    uint32_t count = length / 16 + 1; /* with room for a sign */
    uint32_t *limbs = ALLOCATE(parser->reader.arena, uint32_t, 2 * count);
    for (uint32_t i = 0; i < length; i++)
        multiply_add(limbs, i / 8 + 1, radix, hex_digit(digits[i]));
    uint64_t *words = ALLOCATE_RAW(parser->reader.arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        words[i] = (uint64_t)limbs[2 * i + 1] << 32 | limbs[2 * i];
    if (*start == '-')
        negate(words, count);
    if (*start == 's')
        extend_from_highest_bit(words, count);
    advance_to(parser, digits + length);
    return constant_integer(parser->reader.context, type, words, count);
}

static ALWAYS_INLINE uint64_t parse_integer(Parser *parser, LlvmType type, uint32_t width) {
    bool is_negative = *parser->at == '-';
    const char *digits = parser->at + is_negative;
    const char *at = digits;
    uint64_t bits = 0;
    while (is_digit(*at))
        bits = bits * 10 + (uint64_t)(*at++ - '0');
    if (UNLIKELY(at == digits || is_word_character(*at))) {
        LlvmValue integer = parse_long_integer(parser, type);
        return llvm_constant(parser->reader.context, integer)->bits;
    }
    advance_to(parser, at);
    return (is_negative ? 0 - bits : bits) & low_mask(width);
}

/* ---- Rounding ---- */

typedef struct Format {
    int fraction_bits;
    int exponent_bits;
} Format;

static const Format FORMATS[] = {[LLVM_HALF] = {10, 5},
                                 [LLVM_BFLOAT] = {7, 8},
                                 [LLVM_FLOAT] = {23, 8},
                                 [LLVM_DOUBLE] = {52, 11}};

/* significand * 2^exponent, and a little more if `is_inexact`. */
typedef struct Magnitude {
    uint64_t significand;
    int64_t exponent;
    bool is_inexact;
} Magnitude;

static uint64_t infinity_of(Format format) {
    return low_mask((unsigned)format.exponent_bits) << format.fraction_bits;
}

/* The bits of the nearest value, ties to even. Notes in `is_inexact` whether that differs. */
static uint64_t round_to(Format format, Magnitude *number) {
    if (number->significand == 0)
        return 0;
    unsigned spare = leading_zeros(number->significand);
    uint64_t significand = number->significand << spare;
    int64_t bias = (1 << (format.exponent_bits - 1)) - 1;
    int64_t exponent = number->exponent + 63 - spare + bias;
    int64_t dropped = 63 - format.fraction_bits + (exponent < 1 ? 1 - exponent : 0);
    if (dropped > 64 || exponent > 2 * bias) {
        number->is_inexact = true;
        return dropped > 64 ? 0 : infinity_of(format);
    }
    uint64_t kept = dropped == 64 ? 0 : significand >> dropped;
    uint64_t rest = significand & low_mask((unsigned)dropped);
    uint64_t half = (uint64_t)1 << (dropped - 1);
    kept += rest > half || (rest == half && (number->is_inexact || (kept & 1)));
    number->is_inexact |= rest != 0;
    /* A normal number's leading bit adds the last one to its exponent, as does a carry. */
    return kept + (exponent < 1 ? 0 : (uint64_t)(exponent - 1) << format.fraction_bits);
}

/* ---- Decimal fractions ---- */

enum {
    /* No double is halfway between two numbers that agree in this many digits. */
    SIGNIFICANT_DIGITS = 800,
    DECIMAL_RANGE = 400, /* 10^400 overflows every format, and 10^-400 underflows it */
    FIVE_TO_THE_13TH = 1220703125,
};

/* limbs * 10^exponent. There is room to shift the longest number left for its division. */
typedef struct Decimal {
    uint32_t limbs[192];
    uint32_t count;
    uint32_t digit_count;
    int64_t exponent;
    bool is_inexact;
} Decimal;

static void scale_decimal(Decimal *number, uint32_t factor, uint32_t addend) {
    uint32_t carry = multiply_add(number->limbs, number->count, factor, addend);
    if (carry)
        number->limbs[number->count++] = carry;
}

static void divide_decimal(Decimal *number, uint32_t divisor) {
    uint64_t remainder = 0;
    for (uint32_t i = number->count; i-- > 0;) {
        remainder = remainder << 32 | number->limbs[i];
        number->limbs[i] = (uint32_t)(remainder / divisor);
        remainder %= divisor;
    }
    number->is_inexact |= remainder != 0;
    if (number->count > 0 && number->limbs[number->count - 1] == 0)
        number->count--;
}

static uint32_t power_of_five(int64_t exponent) {
    uint32_t power = 1;
    while (exponent-- > 0 && power < FIVE_TO_THE_13TH)
        power *= 5;
    return power;
}

/* Ten is two times five: the twos go to the exponent, and the fives into the limbs. */
static Magnitude to_binary(Decimal *number) {
    int64_t size = number->digit_count + number->exponent;
    if (number->count == 0)
        return (Magnitude){0};
    if (size > DECIMAL_RANGE || size < -DECIMAL_RANGE)
        return (Magnitude){1, 4 * size, true};
    Magnitude result = {.exponent = number->exponent};
    for (int64_t fives = number->exponent; fives > 0; fives -= 13)
        scale_decimal(number, power_of_five(fives), 0);
    if (number->exponent < 0) {
        uint32_t shift = 3 + (uint32_t)(-number->exponent / 13); /* each division costs a limb */
        memmove(number->limbs + shift, number->limbs, number->count * sizeof *number->limbs);
        memset(number->limbs, 0, shift * sizeof *number->limbs);
        number->count += shift;
        result.exponent -= 32 * (int64_t)shift;
    }
    for (int64_t fives = -number->exponent; fives > 0; fives -= 13)
        divide_decimal(number, power_of_five(fives));

    result.is_inexact = number->is_inexact;
    for (uint32_t i = number->count; i-- > 0;) {
        unsigned taken = min_u32(32, leading_zeros(result.significand));
        result.significand =
            result.significand << taken | (uint64_t)number->limbs[i] >> (32 - taken);
        result.is_inexact |= (number->limbs[i] & low_mask(32 - taken)) != 0;
        result.exponent += 32 - taken;
    }
    return result;
}

/* Reads the exponent at `at`, if `letter` starts one there, and moves past it. */
static int64_t scan_exponent(const char **at, char letter) {
    const char *sign = *at + 1;
    const char *digit = sign + (*sign == '-' || *sign == '+');
    if ((**at | 0x20) != letter || !is_digit(*digit))
        return 0;
    int64_t exponent = 0;
    for (; is_digit(*digit); digit++)
        if (exponent < (int64_t)1 << 40)
            exponent = exponent * 10 + (*digit - '0');
    *at = digit;
    return *sign == '-' ? -exponent : exponent;
}

/* This and the next read digits with a point among them, and return where the number ends, or null
 * if there is no point. */
static const char *scan_decimal(const char *at, Magnitude *magnitude) {
    Decimal number;
    number.count = number.digit_count = 0;
    number.exponent = 0;
    number.is_inexact = false;
    bool has_point = false;
    for (; is_digit(*at) || (*at == '.' && !has_point); at++) {
        if (*at == '.') {
            has_point = true;
        } else if (number.digit_count < SIGNIFICANT_DIGITS) {
            scale_decimal(&number, 10, (uint32_t)(*at - '0'));
            number.digit_count += number.count > 0;
            number.exponent -= has_point;
        } else {
            number.is_inexact |= *at != '0';
            number.exponent += !has_point;
        }
    }
    number.exponent += scan_exponent(&at, 'e');
    *magnitude = to_binary(&number);
    return has_point ? at : NULL;
}

static const char *scan_hexadecimal(const char *at, Magnitude *number) {
    *number = (Magnitude){0};
    bool has_point = false;
    for (; hex_digit(*at) < 16 || (*at == '.' && !has_point); at++) {
        if (*at == '.') {
            has_point = true;
        } else if (number->significand >> 60 == 0) {
            number->significand = number->significand << 4 | hex_digit(*at);
            number->exponent -= has_point ? 4 : 0;
        } else {
            number->is_inexact |= *at != '0';
            number->exponent += has_point ? 0 : 4;
        }
    }
    number->exponent += scan_exponent(&at, 'p');
    return has_point ? at : NULL;
}

/* ---- Floating-point literals ---- */

/* Reads hexadecimal digits from `at` that fit in `width` bits. */
static uint64_t scan_bits(Parser *parser, const char *at, int width) {
    const char *digits = at;
    uint64_t bits = 0;
    for (; hex_digit(*at) < 16 && bits >> 60 == 0; at++)
        bits = bits << 4 | hex_digit(*at);
    if (at == digits || is_word_character(*at) || bits > low_mask((unsigned)width))
        FAULT_AT(parser, parser->at, "expected hexadecimal digits that fit in %d bits", width);
    advance_to(parser, at);
    return bits;
}

/* The older hexadecimal form gives every type's value as the bits of a double. */
static uint64_t parse_as_double(Parser *parser, LlvmType type) {
    const char *start = parser->at;
    uint64_t bits = scan_bits(parser, start + 2, 64);
    Format format = FORMATS[type];
    uint64_t sign = bits >> 63 << (format.fraction_bits + format.exponent_bits);
    uint64_t fraction = bits & low_mask(52);
    int64_t exponent = (int64_t)(bits >> 52 & 0x7FF);
    if (exponent == 0x7FF) {
        uint64_t payload = fraction >> (52 - format.fraction_bits);
        return sign | infinity_of(format) | payload | (fraction && !payload);
    }
    Magnitude number = {.significand = exponent ? fraction | (uint64_t)1 << 52 : fraction,
                        .exponent = (exponent ? exponent : 1) - 1075};
    bits = round_to(format, &number);
    if (number.is_inexact)
        FAULT_AT(parser, start, "the type '%s' cannot hold this value exactly",
                 reader_type_name(&parser->reader, type));
    return sign | bits;
}

/* inf, qnan, nan(0x1) or snan(0x1), after the sign. */
static uint64_t parse_non_finite(Parser *parser, Format format) {
    uint64_t quiet = (uint64_t)1 << (format.fraction_bits - 1);
    if (accept_word(parser, "inf"))
        return infinity_of(format);
    if (accept_word(parser, "qnan"))
        return infinity_of(format) | quiet;
    if (accept_word(parser, "snan"))
        quiet = 0;
    else if (!accept_word(parser, "nan"))
        fault_expected(parser, "a floating-point number");
    expect(parser, '(');
    const char *start = parser->at;
    if (memcmp(start, "0x", 2) != 0)
        fault_expected(parser, "a hexadecimal payload");
    uint64_t fraction = quiet | scan_bits(parser, start + 2, format.fraction_bits - 1);
    if (fraction == 0)
        FAULT_AT(parser, start, "a signalling NaN needs a payload that is not zero");
    expect(parser, ')');
    return infinity_of(format) | fraction;
}

static uint64_t parse_float(Parser *parser, LlvmType type, int width) {
    const char *start = parser->at;
    Format format = FORMATS[type];
    if (memcmp(start, "f0x", 3) == 0 || (type == LLVM_HALF && memcmp(start, "0xH", 3) == 0) ||
        (type == LLVM_BFLOAT && memcmp(start, "0xR", 3) == 0))
        return scan_bits(parser, start + 3, width);

    uint64_t sign = (uint64_t)(*start == '-') << (width - 1);
    const char *digits = start + (*start == '-' || *start == '+');
    if (digits > start && !is_digit(*digits)) {
        parser->at = digits;
        return sign | parse_non_finite(parser, format);
    }
    Magnitude number;
    bool is_hex = memcmp(digits, "0x", 2) == 0;
    const char *end =
        is_hex ? scan_hexadecimal(digits + 2, &number) : scan_decimal(digits, &number);
    if (!end && is_hex && digits == start && hex_digit(digits[2]) < 16)
        return parse_as_double(parser, type);
    if (!end || !is_digit(*digits) || is_word_character(*end)) {
        Reader *reader = &parser->reader;
        FAULT_AT(parser, start,
                 "expected a constant of the type '%s', such as 1.0, but found '%.*s'",
                 reader_type_name(reader, type), STRING_ARGUMENTS(spelling_at(parser, start)));
    }
    uint64_t bits = round_to(format, &number);
    if (bits >= infinity_of(format))
        FAULT_AT(parser, start, "this number is too large for the type '%s'",
                 reader_type_name(&parser->reader, type));
    advance_to(parser, end);
    return sign | bits;
}

uint64_t parse_number_bits(Parser *parser, LlvmType type) {
    const LlvmTypeInfo *info = reader_type(&parser->reader, type);
    return info->kind == LLVM_TYPE_INTEGER ? parse_integer(parser, type, info->bits)
                                           : parse_float(parser, type, (int)info->bits);
}

LlvmValue parse_number(Parser *parser, LlvmType type) {
    Reader *reader = &parser->reader;
    const LlvmTypeInfo *info = reader_type(reader, type);
    bool is_integer = info->kind == LLVM_TYPE_INTEGER;
    if (is_integer && info->bits > 64)
        return parse_long_integer(parser, type);
    if (is_integer || info->kind == LLVM_TYPE_FLOAT)
        return constant_simple(reader->context,
                               is_integer ? LLVM_CONSTANT_INTEGER : LLVM_CONSTANT_FLOAT, type,
                               parse_number_bits(parser, type));
    reader_refuse_foreign(reader, type, position_at(parser, parser->at));
    FAULT_AT(parser, parser->at, "a number cannot have the type '%s'",
             reader_type_name(reader, type));
}
