/* Arithmetic on floats. The narrower formats are computed in double, in such a way that rounding
 * the result gives what rounding the exact value would. Approximate instructions give the nearest
 * value, which is within any documented error. */
#include "sim/isa/formats.h"
#include "sim/isa/opcodes.h"

#include <fenv.h>
#include <math.h>

static double source(const Form *form, const uint64_t *sources, unsigned index) {
    return float_source(form, form->element, sources[index]);
}

/* `.ftz` flushes what would be below the normal numbers if rounded with an exponent of any size. */
static uint64_t result(const Form *form, double value) {
    Type type = form->element;
    value = clamp_result(form, value);
    if (has(form, WORD_FTZ) && fabs(value) < least_normal(type) &&
        fabs(decode(type, encode(type, 2 * value, form->rounding))) < 2 * least_normal(type))
        value = copysign(0, value);
    return encode(type, value, form->rounding);
}

/* The sum, with its last bit set if it is inexact: rounding that again is rounding once. */
static double sum_to_odd(double left, double right, Rounding rounding) {
    double sum = left + right;
    if (sum == 0 && rounding == ROUND_DOWN)
        return signbit(left) || signbit(right) ? -0.0 : 0.0;
    double part = sum - left;
    double error = (left - (sum - part)) + (right - part);
    uint64_t bits = bits_of_double(sum);
    if (!isfinite(sum) || error == 0 || bits & 1)
        return sum;
    return double_of((error > 0) == (sum > 0) ? bits + 1 : bits - 1);
}

typedef enum Operation { SUM, PRODUCT, FUSED, QUOTIENT, ROOT } Operation;

static double apply(Operation operation, double a, double b, double c) {
    switch (operation) {
    case SUM:
        return a + b;
    case PRODUCT:
        return a * b;
    case FUSED:
        return fma(a, b, c);
    case QUOTIENT:
        return a / b;
    default:
        return sqrt(a);
    }
}

/* The values are volatile so that the operation stays between the changes of mode. */
static double apply_directed(Operation operation, Rounding rounding, double a, double b, double c) {
    static const int modes[] = {[ROUND_ZERO] = FE_TOWARDZERO,
                                [ROUND_DOWN] = FE_DOWNWARD,
                                [ROUND_UP] = FE_UPWARD,
                                [ROUND_AWAY] = FE_TONEAREST};
    volatile double values[] = {a, b, c};
    fesetround(modes[rounding]);
    values[0] = apply(operation, values[0], values[1], values[2]);
    fesetround(FE_TONEAREST);
    return values[0];
}

double fuse_doubles(Rounding rounding, double a, double b, double c) {
    return rounding == ROUND_EVEN ? fma(a, b, c) : apply_directed(FUSED, rounding, a, b, c);
}

static uint64_t rounded(const Form *form, Operation operation, double a, double b, double c) {
    if (form->element == TYPE_F64 && form->rounding != ROUND_EVEN)
        return result(form, apply_directed(operation, form->rounding, a, b, c));
    if (form->element != TYPE_F64 && operation == SUM)
        return result(form, sum_to_odd(a, b, form->rounding));
    if (form->element != TYPE_F64 && operation == FUSED)
        return result(form, sum_to_odd(a * b, c, form->rounding));
    return result(form, apply(operation, a, b, c));
}

static uint64_t add(const Form *form, const uint64_t *sources) {
    return rounded(form, SUM, source(form, sources, 0), source(form, sources, 1), 0);
}

static uint64_t subtract(const Form *form, const uint64_t *sources) {
    double right = source(form, sources, 1);
    return rounded(form, SUM, source(form, sources, 0), isnan(right) ? right : -right, 0);
}

static uint64_t multiply(const Form *form, const uint64_t *sources) {
    return rounded(form, PRODUCT, source(form, sources, 0), source(form, sources, 1), 0);
}

static uint64_t multiply_and_add(const Form *form, const uint64_t *sources) {
    return rounded(form, FUSED, source(form, sources, 0), source(form, sources, 1),
                   source(form, sources, 2));
}

static uint64_t divide(const Form *form, const uint64_t *sources) {
    double dividend = source(form, sources, 0);
    double divisor = source(form, sources, 1);
    /* The approximation multiplies by a reciprocal, and flushes a subnormal one. */
    if (has(form, WORD_APPROX) && fabs(divisor) > 0x1p126)
        return result(form, dividend * copysign(0, divisor));
    return rounded(form, QUOTIENT, dividend, divisor, 0);
}

/* `.approx.ftz.f64` reads and writes the upper word alone. */
static uint64_t coarse_mask(const Form *form) {
    return form->element == TYPE_F64 && has(form, WORD_FTZ) ? ~low_mask(32) : UINT64_MAX;
}

static uint64_t reciprocal(const Form *form, const uint64_t *sources) {
    double value = float_source(form, form->element, sources[0] & coarse_mask(form));
    return rounded(form, QUOTIENT, 1, value, 0) & coarse_mask(form);
}

static uint64_t reciprocal_root(const Form *form, const uint64_t *sources) {
    double value = float_source(form, form->element, sources[0] & coarse_mask(form));
    return result(form, 1 / sqrt(value)) & coarse_mask(form);
}

static uint64_t root(const Form *form, const uint64_t *sources) {
    return rounded(form, ROOT, source(form, sources, 0), 0, 0);
}

static uint64_t sine(const Form *form, const uint64_t *sources) {
    return result(form, sin(source(form, sources, 0)));
}

static uint64_t cosine(const Form *form, const uint64_t *sources) {
    return result(form, cos(source(form, sources, 0)));
}

static uint64_t logarithm(const Form *form, const uint64_t *sources) {
    return result(form, log2(source(form, sources, 0)));
}

static uint64_t exponential(const Form *form, const uint64_t *sources) {
    return result(form, exp2(source(form, sources, 0)));
}

static uint64_t hyperbolic_tangent(const Form *form, const uint64_t *sources) {
    return result(form, tanh(source(form, sources, 0)));
}

/* The hardware does these two by adding zero, so a NaN does not have its sign changed. */
static uint64_t negate(const Form *form, const uint64_t *sources) {
    double value = source(form, sources, 0);
    return result(form, isnan(value) ? value + value : -value);
}

static uint64_t absolute(const Form *form, const uint64_t *sources) {
    double value = source(form, sources, 0);
    return result(form, isnan(value) ? value + value : fabs(value));
}

static uint64_t copy_sign(const Form *form, const uint64_t *sources) {
    uint64_t sign = sign_bit(form->element);
    return (sources[0] & sign) | (sources[1] & ~sign);
}

double float_extreme(bool is_maximum, double left, double right) {
    if (isnan(left) || isnan(right))
        return isnan(left) ? right : left;
    bool is_less = left < right || (left == right && signbit(left));
    return is_less == is_maximum ? right : left;
}

static uint64_t extreme(const Form *form, const uint64_t *sources, bool is_maximum) {
    double left = source(form, sources, 0);
    double right = source(form, sources, 1);
    if (has(form, WORD_KEEP_NAN) && (isnan(left) || isnan(right)))
        return result(form, NAN);
    if (!has(form, WORD_XORSIGN))
        return result(form, float_extreme(is_maximum, left, right));
    double magnitude = float_extreme(is_maximum, fabs(left), fabs(right));
    return result(form,
                  (sources[0] ^ sources[1]) & sign_bit(form->element) ? -magnitude : magnitude);
}

static uint64_t minimum(const Form *form, const uint64_t *sources) {
    return extreme(form, sources, false);
}

static uint64_t maximum(const Form *form, const uint64_t *sources) {
    return extreme(form, sources, true);
}

static uint64_t test_class(const Form *form, const uint64_t *sources) {
    double value = source(form, sources, 0);
    bool is_tiny = is_subnormal(form->element, sources[0]);
    if (has(form, WORD_FINITE))
        return isfinite(value) != 0;
    if (has(form, WORD_INFINITE))
        return isinf(value) != 0;
    if (has(form, WORD_NORMAL))
        return isfinite(value) && !is_tiny;
    if (has(form, WORD_SUBNORMAL))
        return is_tiny;
    return (isnan(value) != 0) == has(form, WORD_NOTANUMBER);
}

#define SINGLE_OR_DOUBLE (ONLY(F32) | ONLY(F64))

const Opcode float_opcodes[] = {
    {"add", 0, FLOATS, "Ttt", .compute = add},
    {"sub", 0, FLOATS, "Ttt", .compute = subtract},
    {"mul", 0, FLOATS, "Ttt", .compute = multiply},
    {"fma", 0, FLOATS, "Tttt", .compute = multiply_and_add},
    {"fma.rn.oob", .run = run_missing},
    {"mad", 0, SINGLE_OR_DOUBLE, "Tttt", .compute = multiply_and_add},
    {"div", 0, SINGLE_OR_DOUBLE, "Ttt", .compute = divide},
    {"rcp", 0, SINGLE_OR_DOUBLE, "Tt", .compute = reciprocal},
    {"sqrt", 0, SINGLE_OR_DOUBLE, "Tt", .compute = root},
    {"rsqrt", 0, SINGLE_OR_DOUBLE, "Tt", .compute = reciprocal_root},
    {"sin", 0, ONLY(F32), "Tt", .compute = sine},
    {"cos", 0, ONLY(F32), "Tt", .compute = cosine},
    {"lg2", 0, ONLY(F32), "Tt", .compute = logarithm},
    {"ex2", 0, ONLY(F32) | HALVES, "Tt", .compute = exponential},
    {"tanh", 0, ONLY(F32) | HALVES, "Tt", .compute = hyperbolic_tangent},
    {"neg", 0, FLOATS, "Tt", .compute = negate},
    {"abs", 0, FLOATS, "Tt", .compute = absolute},
    {"copysign", 0, SINGLE_OR_DOUBLE, "Ttt", .compute = copy_sign},
    {"min", 0, FLOATS, "Ttt", .compute = minimum},
    {"max", 0, FLOATS, "Ttt", .compute = maximum},
    {"testp", 0, SINGLE_OR_DOUBLE, "Pt", .compute = test_class},
    {0},
};
