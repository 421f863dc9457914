/* LLVM's intrinsics on floats. Those whose results are exact are built here; the others call
 * libdevice. */
#include "read/import/generic.h"

#include <stdio.h>

/* Added to OP_FMIN or OP_FMAX in a row's detail: a NaN operand gives a NaN. */
enum { STRICT = 1 << 8, OPCODE_MASK = STRICT - 1 };

/* One more way to round, after those of Rounding. */
enum { ROUND_HALF_AWAY = ROUND_UP + 1 };

static unsigned flags_for(const IntrinsicCall *call, Opcode opcode, Value operand) {
    return float_flags(call->importer, call->instruction, opcode, type_of(call->builder, operand));
}

static Value converted(Builder *builder, Type type, Value number) {
    return build_unary(builder, OP_FCONVERT, type, number);
}

static void lower_operation(const IntrinsicCall *call, unsigned opcode) {
    float_lanes(call->importer, call->instruction, opcode, call->arguments, call->results);
}

static void lower_multiply_add(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    if (call->options->contract != CHOICE_OFF) {
        lower_operation(call, OP_FMA);
        return;
    }
    lower_operation(call, OP_FMUL);
    Operand terms[] = {{call->result_type, call->result_count, call->results}, call->arguments[2]};
    float_lanes(call->importer, call->instruction, OP_FADD, terms, call->results);
}

static Value combined(const IntrinsicCall *call, unsigned detail, Value left, Value right) {
    Opcode opcode = detail & OPCODE_MASK;
    unsigned flags = flags_for(call, opcode, left);
    return detail & STRICT ? float_strict_extremum(call->importer, opcode, flags, left, right)
                           : build_flagged(call->builder, opcode, flags, left, right);
}

static void lower_extremum(const IntrinsicCall *call, unsigned detail) {
    call->results[0] = combined(call, detail, scalar_argument(call, 0), scalar_argument(call, 1));
}

/* In order, from the starting value if there is one. */
static void lower_reduction(const IntrinsicCall *call, unsigned detail) {
    Operand vector = call->arguments[call->argument_count - 1];
    Value result = scalar_argument(call, 0);
    for (uint32_t i = call->argument_count == 1; i < vector.count; i++)
        result = combined(call, detail, result, vector.parts[i]);
    call->results[0] = result;
}

static void lower_copy_sign(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    call->results[0] =
        float_copy_sign(call->builder, scalar_argument(call, 0), scalar_argument(call, 1));
}

/* Adding -0 flushes where the function does. It may be folded away, so it cannot quiet a NaN. */
static void lower_canonicalize(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Builder *builder = call->builder;
    Value number = scalar_argument(call, 0);
    Type type = call->result_types[0];
    Value sum =
        combined(call, OP_FADD, number, build_constant(builder, type, float_sign_bit(type)));
    Value quieted = build_immediate(builder, OP_OR, bits_of(builder, number),
                                    (uint64_t)1 << (float_format(type).fraction_bits - 1));
    quieted = build_unary(builder, OP_BITCAST, type, quieted);
    call->results[0] =
        build_select(builder, build_compare(builder, IF_UNORDERED, number, number), quieted, sum);
}

/* ---- Rounding and conversion ---- */

static Value rounded(const IntrinsicCall *call, Value number, unsigned rounding) {
    Builder *builder = call->builder;
    Type type = type_of(builder, number);
    if (rounding != ROUND_HALF_AWAY)
        return build(builder,
                     (Instruction){.opcode = OP_FROUND,
                                   .type = type,
                                   .flags = flags_for(call, OP_FROUND, number) & FLAG_FLUSH,
                                   .detail = (uint16_t)rounding,
                                   .operands = {number}});
    Value whole = rounded(call, number, ROUND_TO_ZERO);
    Value fraction =
        build_unary(builder, OP_FABS, type, build_binary(builder, OP_FSUB, number, whole));
    Value goes_away =
        build_compare(builder, IF_GREATER | IF_EQUAL, fraction, float_power(builder, type, -1));
    Value step = float_copy_sign(builder, float_power(builder, type, 0), number);
    return build_select(builder, goes_away, build_binary(builder, OP_FADD, whole, step), whole);
}

static void lower_rounding(const IntrinsicCall *call, unsigned rounding) {
    call->results[0] = rounded(call, scalar_argument(call, 0), rounding);
}

static void lower_rounding_to_integer(const IntrinsicCall *call, unsigned rounding) {
    Value whole = rounded(call, scalar_argument(call, 0), rounding);
    give_integer(call, integer_from_float(call->importer, whole, true, result_bits(call)));
}

static void lower_saturating_conversion(const IntrinsicCall *call, unsigned is_signed) {
    Importer *importer = call->importer;
    Builder *builder = call->builder;
    Value number = float_widened(builder, scalar_argument(call, 0));
    Type type = type_of(builder, number);
    uint32_t bits = result_bits(call);
    Value limit = float_power(builder, type, bits - is_signed);
    Integer result = integer_from_float(importer, number, is_signed, bits);
    Integer greatest =
        is_signed ? integer_greatest(importer, bits) : integer_constant(importer, bits, -1);
    result = integer_select(importer, build_compare(builder, IF_GREATER | IF_EQUAL, number, limit),
                            greatest, result);
    if (is_signed) {
        Value is_low = build_compare(builder, IF_LESS | IF_EQUAL, number,
                                     build_unary(builder, OP_FNEG, type, limit));
        result = integer_select(importer, is_low, integer_least(importer, bits), result);
    }
    Value gives_zero = build_compare(builder, is_signed ? IF_UNORDERED : IF_UNORDERED | IF_LESS,
                                     number, build_constant(builder, type, 0));
    give_integer(call,
                 integer_select(importer, gives_zero, integer_constant(importer, bits, 0), result));
}

static void lower_half_conversion(const IntrinsicCall *call, unsigned is_to_half) {
    Builder *builder = call->builder;
    Value operand = scalar_argument(call, 0);
    call->results[0] = is_to_half ? bits_of(builder, converted(builder, TYPE_F16, operand))
                                  : converted(builder, call->result_types[0],
                                              build_unary(builder, OP_BITCAST, TYPE_F16, operand));
}

/* ---- Taking numbers apart ---- */

/* Whether low <= bits < high. */
static Value is_within(Builder *builder, Value bits, uint64_t low, uint64_t high) {
    return build_compare_immediate(builder, IF_LESS, build_immediate(builder, OP_SUB, bits, low),
                                   high - low);
}

static void lower_class_test(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    /* By magnitude: zero, subnormal, normal, infinite, signalling NaN, quiet NaN. For each, the bit
     * of the mask for a positive number and for a negative one. */
    enum { CLASS_COUNT = 6 };
    static const uint8_t mask_bits[2][CLASS_COUNT] = {{6, 7, 8, 9, 0, 1}, {5, 4, 3, 2, 0, 1}};
    Builder *builder = call->builder;
    Value number = scalar_argument(call, 0);
    Type type = type_of(builder, number);
    uint64_t mask = intrinsic_immediate(call, 1);
    uint64_t normal = (uint64_t)1 << float_format(type).fraction_bits;
    uint64_t infinity = float_infinity(type);
    uint64_t starts[CLASS_COUNT + 1] = {
        0, 1, normal, infinity, infinity + 1, infinity + normal / 2, float_sign_bit(type)};

    unsigned classes[2] = {0};
    for (unsigned sign = 0; sign < 2; sign++) {
        for (unsigned i = 0; i < CLASS_COUNT; i++)
            classes[sign] |= (mask >> mask_bits[sign][i] & 1) << i;
    }
    bool ignores_sign = classes[0] == classes[1];
    Value bits = ignores_sign ? magnitude_bits(builder, number) : bits_of(builder, number);
    Value result = build_constant(builder, TYPE_I1, 0);
    for (unsigned sign = 0; sign < (ignores_sign ? 1U : 2U); sign++) {
        uint64_t base = sign * float_sign_bit(type);
        /* Neighbouring classes are tested together. */
        for (unsigned rest = classes[sign]; rest;) {
            unsigned first = trailing_zeros(rest);
            unsigned end = first + trailing_zeros(~(rest >> first));
            result =
                build_binary(builder, OP_OR, result,
                             is_within(builder, bits, base + starts[first], base + starts[end]));
            rest = rest >> end << end;
        }
    }
    call->results[0] = result;
}

/* Moves `step` from the exponent into the number, if the exponent passes `bound`. */
static void scale_past(Builder *builder, Value *number, Value *exponent, int bound, int step) {
    Value is_past = build_compare_immediate(builder, IF_SIGNED | (bound > 0 ? IF_GREATER : IF_LESS),
                                            *exponent, (uint64_t)bound);
    Value scaled = build_binary(builder, OP_FMUL, *number,
                                float_power(builder, type_of(builder, *number), step));
    *number = build_select(builder, is_past, scaled, *number);
    *exponent = build_select(
        builder, is_past, build_immediate(builder, OP_SUB, *exponent, (uint64_t)step), *exponent);
}

static Value clamped(Builder *builder, Value integer, int least, int greatest) {
    return build_immediate(builder, OP_SMIN,
                           build_immediate(builder, OP_SMAX, integer, (uint64_t)least),
                           (uint64_t)greatest);
}

/* Scales in up to three steps. Those that go down stop short of the subnormal range by the width
 * of a significand, so that only the last one rounds a result that is not zero. */
static void lower_ldexp(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Importer *importer = call->importer;
    Builder *builder = call->builder;
    Integer given = integer_argument(call, 1);
    if (given.bits > 32) {
        given = integer_binary(importer, OP_SMIN, given,
                               integer_constant(importer, given.bits, INT16_MAX));
        given = integer_binary(importer, OP_SMAX, given,
                               integer_constant(importer, given.bits, INT16_MIN));
    }
    Value exponent = integer_resize(importer, given, 32, true).limbs[0];
    Type type = is_half_width(call->result_types[0]) ? TYPE_F64 : call->result_types[0];
    FloatFormat format = float_format(type);
    int least = 1 - format.bias;
    Value number = converted(builder, type, scalar_argument(call, 0));
    for (int i = 0; i < 2; i++) {
        scale_past(builder, &number, &exponent, format.bias, format.bias);
        scale_past(builder, &number, &exponent, least, least + (int)format.fraction_bits + 1);
    }
    Value scale =
        float_variable_power(builder, type, clamped(builder, exponent, least, format.bias));
    number = build_flagged(builder, OP_FMUL, flags_for(call, OP_FMUL, number) & FLAG_FLUSH, number,
                           scale);
    call->results[0] = converted(builder, call->result_types[0], number);
}

static void lower_frexp(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Importer *importer = call->importer;
    Builder *builder = call->builder;
    Value number = float_widened(builder, scalar_argument(call, 0));
    Type type = type_of(builder, number);
    FloatFormat format = float_format(type);
    Value magnitude = magnitude_bits(builder, number);
    Value is_ordinary = is_within(builder, magnitude, 1, float_infinity(type));
    Value is_subnormal =
        build_compare_immediate(builder, IF_LESS, magnitude, (uint64_t)1 << format.fraction_bits);
    Value raised =
        build_binary(builder, OP_FMUL, number, float_power(builder, type, format.fraction_bits));
    Value normal = build_select(builder, is_subnormal, raised, number);

    Value field =
        build_immediate(builder, OP_LSHR, magnitude_bits(builder, normal), format.fraction_bits);
    Value exponent = build_immediate(builder, OP_SUB, build_resize(builder, TYPE_I32, field, false),
                                     (uint64_t)format.bias - 1);
    exponent =
        build_select(builder, is_subnormal,
                     build_immediate(builder, OP_SUB, exponent, format.fraction_bits), exponent);
    exponent = build_select(builder, is_ordinary, exponent, build_constant(builder, TYPE_I32, 0));
    Value bits = build_immediate(builder, OP_AND, bits_of(builder, normal), ~float_infinity(type));
    bits =
        build_immediate(builder, OP_OR, bits, (uint64_t)(format.bias - 1) << format.fraction_bits);
    Value fraction =
        build_select(builder, is_ordinary, build_unary(builder, OP_BITCAST, type, bits), number);

    call->results[0] = converted(builder, call->result_types[0], fraction);
    LlvmType exponent_type = type_info(importer, call->instruction->type)->members[1];
    Integer result = integer_resize(importer, integer_from(importer, exponent),
                                    shape_of(importer, exponent_type)->lane_bits, true);
    copy_parts(call->results + 1, result.limbs, call->result_count - 1);
}

static void lower_modf(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Builder *builder = call->builder;
    Value number = scalar_argument(call, 0);
    Value whole = rounded(call, number, ROUND_TO_ZERO);
    Value is_whole = build_compare(builder, IF_EQUAL, number, whole);
    Value fraction = build_binary(builder, OP_FSUB, number, whole);
    fraction = build_select(builder, is_whole, build_constant(builder, call->result_types[0], 0),
                            fraction);
    call->results[0] = float_copy_sign(builder, fraction, number);
    call->results[1] = whole;
}

/* ---- libdevice ---- */

/* Calls libdevice's function `name` for the arguments' type. With `has_fast_form`, an f32 call that
 * may be approximate goes to the function that uses the hardware's approximation. */
static Value call_libdevice(const IntrinsicCall *call, String name, bool has_fast_form) {
    Builder *builder = call->builder;
    Value arguments[2] = {0};
    for (uint32_t i = 0; i < call->argument_count; i++) {
        bool is_integer = type_is_integer(type_of(builder, scalar_argument(call, i)));
        arguments[i] =
            is_integer
                ? integer_resize(call->importer, integer_argument(call, i), 32, true).limbs[0]
                : float_widened(builder, scalar_argument(call, i));
    }
    Type type = type_of(builder, arguments[0]);
    bool is_fast = has_fast_form && type == TYPE_F32 &&
                   (call->instruction->flags & LLVM_FLAG_APPROXIMATE ||
                    call->importer->frame.attributes & LLVM_FUNCTION_UNSAFE_MATH);
    char function[32];
    snprintf(function, sizeof function, "__nv_%s%.*s%s", is_fast ? "fast_" : "",
             STRING_ARGUMENTS(name), type == TYPE_F32 ? "f" : "");
    Value result =
        intrinsic_call_library(call, function, type, (ValueList){arguments, call->argument_count});
    return converted(builder, call->result_types[0], result);
}

/* libdevice names these functions as LLVM does. */
static void lower_to_libdevice(const IntrinsicCall *call, unsigned has_fast_form) {
    String name = call->name;
    string_consume(&name, "llvm.");
    const char *suffix = memchr(name.data, '.', name.length);
    if (suffix)
        name.length = (uint32_t)(suffix - name.data);
    call->results[0] = call_libdevice(call, name, has_fast_form);
}

static void lower_sine_and_cosine(const IntrinsicCall *call, unsigned times_pi) {
    call->results[0] = call_libdevice(call, times_pi ? STRING("sinpi") : STRING("sin"), !times_pi);
    call->results[1] = call_libdevice(call, times_pi ? STRING("cospi") : STRING("cos"), !times_pi);
}

/* A known exponent needs only products. */
static void lower_integer_power(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Builder *builder = call->builder;
    Value given = integer_resize(call->importer, integer_argument(call, 1), 32, true).limbs[0];
    if (!is_constant(builder, given)) {
        lower_to_libdevice(call, false);
        return;
    }
    int64_t exponent = constant_signed(built(builder, given));
    Value square = scalar_argument(call, 0);
    Value one = float_power(builder, call->result_types[0], 0);
    Value product = 0;
    for (int64_t rest = exponent < 0 ? -exponent : exponent; rest; rest /= 2) {
        if (rest % 2)
            product = product ? combined(call, OP_FMUL, product, square) : square;
        square = combined(call, OP_FMUL, square, square);
    }
    call->results[0] = exponent > 0 ? product
                       : exponent   ? combined(call, OP_FDIV, one, product)
                                    : one;
}

const GenericIntrinsic float_intrinsics[] = {
    {"fabs", "FF", lower_operation, OP_FABS},
    {"sqrt", "FF", lower_operation, OP_FSQRT},
    {"fma", "FFFF", lower_operation, OP_FMA},
    {"fmuladd", "FFFF", lower_multiply_add, 0},
    {"minnum", "FFF", lower_operation, OP_FMIN},
    {"maxnum", "FFF", lower_operation, OP_FMAX},
    {"minimumnum", "FFF", lower_operation, OP_FMIN},
    {"maximumnum", "FFF", lower_operation, OP_FMAX},
    {"minimum", "|FFF", lower_extremum, OP_FMIN | STRICT},
    {"maximum", "|FFF", lower_extremum, OP_FMAX | STRICT},
    {"copysign", "|FFF", lower_copy_sign, 0},
    {"canonicalize", "|FF", lower_canonicalize, 0},
    {"floor", "|FF", lower_rounding, ROUND_DOWN},
    {"ceil", "|FF", lower_rounding, ROUND_UP},
    {"trunc", "|FF", lower_rounding, ROUND_TO_ZERO},
    {"rint", "|FF", lower_rounding, ROUND_TO_EVEN},
    {"nearbyint", "|FF", lower_rounding, ROUND_TO_EVEN},
    {"roundeven", "|FF", lower_rounding, ROUND_TO_EVEN},
    {"round", "|FF", lower_rounding, ROUND_HALF_AWAY},
    {"lrint", "|jF", lower_rounding_to_integer, ROUND_TO_EVEN},
    {"llrint", "|jF", lower_rounding_to_integer, ROUND_TO_EVEN},
    {"lround", "|jF", lower_rounding_to_integer, ROUND_HALF_AWAY},
    {"llround", "|jF", lower_rounding_to_integer, ROUND_HALF_AWAY},
    {"fptoui.sat", "|jF", lower_saturating_conversion, false},
    {"fptosi.sat", "|jF", lower_saturating_conversion, true},
    {"convert.to.fp16", "hf", lower_half_conversion, true},
    {"convert.from.fp16", "fh", lower_half_conversion, false},
    {"is.fpclass", "|bFw", lower_class_test, 0},
    {"ldexp", "|FFj", lower_ldexp, 0},
    {"ldexp", "|FFi", lower_ldexp, 0},
    {"frexp", "|{Fj}F", lower_frexp, 0},
    {"modf", "|{FF}F", lower_modf, 0},
    {"powi", "|FFi", lower_integer_power, 0},
    {"sincos", "|{FF}F", lower_sine_and_cosine, false},
    {"sincospi", "|{FF}F", lower_sine_and_cosine, true},
    {"sin", "|FF", lower_to_libdevice, true},
    {"cos", "|FF", lower_to_libdevice, true},
    {"tan", "|FF", lower_to_libdevice, true},
    {"asin", "|FF", lower_to_libdevice, false},
    {"acos", "|FF", lower_to_libdevice, false},
    {"atan", "|FF", lower_to_libdevice, false},
    {"atan2", "|FFF", lower_to_libdevice, false},
    {"sinh", "|FF", lower_to_libdevice, false},
    {"cosh", "|FF", lower_to_libdevice, false},
    {"tanh", "|FF", lower_to_libdevice, false},
    {"exp", "|FF", lower_to_libdevice, true},
    {"exp2", "|FF", lower_to_libdevice, false},
    {"exp10", "|FF", lower_to_libdevice, true},
    {"log", "|FF", lower_to_libdevice, true},
    {"log2", "|FF", lower_to_libdevice, true},
    {"log10", "|FF", lower_to_libdevice, true},
    {"pow", "|FFF", lower_to_libdevice, false},
    {"vector.reduce.fadd", "eeF", lower_reduction, OP_FADD},
    {"vector.reduce.fmul", "eeF", lower_reduction, OP_FMUL},
    {"vector.reduce.v2.fadd", "eeF", lower_reduction, OP_FADD},
    {"vector.reduce.v2.fmul", "eeF", lower_reduction, OP_FMUL},
    {"vector.reduce.fmin", "eF", lower_reduction, OP_FMIN},
    {"vector.reduce.fmax", "eF", lower_reduction, OP_FMAX},
    {"vector.reduce.fminimumnum", "eF", lower_reduction, OP_FMIN},
    {"vector.reduce.fmaximumnum", "eF", lower_reduction, OP_FMAX},
    {"vector.reduce.fminimum", "eF", lower_reduction, OP_FMIN | STRICT},
    {"vector.reduce.fmaximum", "eF", lower_reduction, OP_FMAX | STRICT},
    {0},
};
