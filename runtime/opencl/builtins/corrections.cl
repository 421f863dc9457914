/* The functions in which libclc 22 departs from the specification. Each comment says where. */
#include "builtins.h"

float __nv_ldexpf(float, int);
double __nv_ldexp(double, int);

#define EACH_SPACE(X, ...) X(private, __VA_ARGS__) X(global, __VA_ARGS__) X(local, __VA_ARGS__)

/* ---- One result ---- */

/* Subnormal floats, and exponents that overflow when they are added. */
#define WITH_INTEGER_LANES(n, Type, name)                                                          \
    BUILTIN Type##n name(Type##n x, int##n y) {                                                    \
        RETURN_LANES(Type, n, name(x[i], y[i]))                                                    \
    }
#define LDEXP_BY_SCALAR(n, Type)                                                                   \
    BUILTIN Type##n ldexp(Type##n x, int power) {                                                  \
        return ldexp(x, (int##n)power);                                                            \
    }
#define LDEXP(Type, suffix)                                                                        \
    BUILTIN Type ldexp(Type x, int power) {                                                        \
        return __nv_ldexp##suffix(x, power);                                                       \
    }                                                                                              \
    EACH_VECTOR(WITH_INTEGER_LANES, Type, ldexp)                                                   \
    EACH_VECTOR(LDEXP_BY_SCALAR, Type)
LDEXP(float, f)
LDEXP(double, )

/* Subnormal results. The second term makes up for the rounding of the exponent. */
BUILTIN float rootn(float x, int degree) {
    if (degree == 0 || (x < 0 && degree % 2 == 0))
        return NAN;
    float exponent = __nvvm_rcp_rn_f(degree);
    float root = pow(fabs(x), exponent);
    if (isnormal(root))
        root += root * (fma(-exponent, (float)degree, 1) * exponent * log(fabs(x)));
    return degree % 2 ? copysign(root, x) : root;
}
EACH_VECTOR(WITH_INTEGER_LANES, float, rootn)

/* Results that underflow far. */
static double power_of_positive(double x, double y) {
    bool is_indeterminate = ((x == 0 || isinf(x)) && y == 0) || (x == 1 && isinf(y));
    return x < 0 || isunordered(x, y) || is_indeterminate ? NAN : pow(fabs(x), y);
}
BINARY(double, powr, power_of_positive(x, y))

/* The sign of the zero at odd integers. */
UNARY(float, tanpi, float, __nvvm_div_rn_f(sinpi(x), cospi(x)))
UNARY(double, tanpi, double, sinpi(x) / cospi(x))

/* A NaN. */
#define NORMALIZE(Type)                                                                            \
    BUILTIN Type normalize(Type x) {                                                               \
        return isnan(x) ? x : sign(x);                                                             \
    }
NORMALIZE(float)
NORMALIZE(double)

/* A negative number times zero, and sums that come back into range. */
BUILTIN long mad_sat(long x, long y, long z) {
    __int128 exact = (__int128)x * y + z;
    return exact > LONG_MAX ? LONG_MAX : exact < LONG_MIN ? LONG_MIN : (long)exact;
}
#define MAD_SAT_LANES(n, Type)                                                                     \
    BUILTIN Type##n mad_sat(Type##n x, Type##n y, Type##n z) {                                     \
        RETURN_LANES(Type, n, mad_sat(x[i], y[i], z[i]))                                           \
    }
EACH_VECTOR(MAD_SAT_LANES, long)

/* ---- Two results, each of which is a function of its own here ---- */

#define TWO_RESULTS(space, n, Type, Second, name, first, second)                                   \
    BUILTIN Type##n name(Type##n x, space Second##n *other) {                                      \
        *other = second(x);                                                                        \
        return first(x);                                                                           \
    }
#define TWO_RESULTS_IN_SPACES(...) EACH_SPACE(TWO_RESULTS, __VA_ARGS__)

/* The sign of the zero for minus infinity. */
#define FRACT(Type, below_one)                                                                     \
    UNARY(Type, __llptx_fraction, Type,                                                            \
          isnan(x)             ? x                                                                 \
          : x == 0 || isinf(x) ? copysign((Type)0, x)                                              \
                               : fmin(x - floor(x), below_one))                                    \
    EACH_WIDTH(TWO_RESULTS_IN_SPACES, Type, Type, fract, __llptx_fraction, floor)
FRACT(half, 0x1.ffcp-1h)
FRACT(float, 0x1.fffffep-1f)
FRACT(double, 0x1.fffffffffffffp-1)

/* The sign at the poles, and the value just below zero and at minus infinity. */
#define LGAMMA_R(Type)                                                                             \
    UNARY(int, __llptx_gamma_sign, Type,                                                           \
          x > 0 ? 1 : x == floor(x) ? 0 : floor(x) == 2 * floor(floor(x) * 0.5f) ? 1 : -1)         \
    EACH_WIDTH(TWO_RESULTS_IN_SPACES, Type, int, lgamma_r, lgamma, __llptx_gamma_sign)
LGAMMA_R(float)
LGAMMA_R(double)

/* Subnormal floats, and the largest doubles. Seven bits of the quotient are wanted, and with whole
 * multiples of 128 taken out it is small enough to survive rounding. */
#define REMQUO_LANES(space, n, Type)                                                               \
    BUILTIN Type##n remquo(Type##n x, Type##n y, space int##n *quotient) {                         \
        Type##n rest = remainder(x, y);                                                            \
        Type##n whole = rint(fmod(x, 128 * y) / y - rest / y);                                     \
        *quotient = convert_int##n(isnan(rest) ? 0 : whole) % 128;                                 \
        return rest;                                                                               \
    }
#define REMQUO(n, Type) EACH_SPACE(REMQUO_LANES, n, Type)
EACH_WIDTH(REMQUO, float)
EACH_WIDTH(REMQUO, double)

/* ---- Conversions ---- */

/* A NaN. libclc leaves it to the hardware, which gives zero only if both types are of 32 bits or
 * fewer. */
#define SATURATED_LANES(n, Type, From, mode)                                                       \
    BUILTIN Type##n convert_##Type##n##_sat##mode(From##n x) {                                     \
        RETURN_LANES(Type, n, convert_##Type##_sat##mode(x[i]))                                    \
    }
#define SATURATED(mode, rounding, From, Type, least, most)                                         \
    BUILTIN Type convert_##Type##_sat##mode(From x) {                                              \
        From whole = rounding(x);                                                                  \
        if (isnan(x))                                                                              \
            return 0;                                                                              \
        return whole <= (From)least ? least : whole >= (From)most ? most : (Type)whole;            \
    }                                                                                              \
    EACH_VECTOR(SATURATED_LANES, Type, From, mode)
#define SATURATED_ROUNDINGS(...)                                                                   \
    SATURATED(, , __VA_ARGS__)                                                                     \
    SATURATED(_rtz, , __VA_ARGS__)                                                                 \
    SATURATED(_rte, rint, __VA_ARGS__)                                                             \
    SATURATED(_rtp, ceil, __VA_ARGS__)                                                             \
    SATURATED(_rtn, floor, __VA_ARGS__)
#define SATURATED_SIGNS(From, Type, least, most, most_unsigned)                                    \
    SATURATED_ROUNDINGS(From, Type, least, most)                                                   \
    SATURATED_ROUNDINGS(From, u##Type, 0, most_unsigned)
SATURATED_SIGNS(float, long, LONG_MIN, LONG_MAX, ULONG_MAX)
SATURATED_SIGNS(double, long, LONG_MIN, LONG_MAX, ULONG_MAX)
SATURATED_SIGNS(double, int, INT_MIN, INT_MAX, UINT_MAX)
SATURATED_SIGNS(double, short, SHRT_MIN, SHRT_MAX, USHRT_MAX)
SATURATED_SIGNS(double, char, CHAR_MIN, CHAR_MAX, UCHAR_MAX)

/* Numbers far below the least half, which these roundings may take away from zero. An aligned
 * vector of three takes the room of four. */
#define STORE_HALF(space, Type, mode)                                                              \
    BUILTIN void vstore_half##mode(Type x, size_t index, space half *to) {                         \
        to[index] = convert_half##mode(x);                                                         \
    }
#define STORE_HALVES(space, n, Type, mode)                                                         \
    BUILTIN void vstore_half##n##mode(Type##n x, size_t index, space half *to) {                   \
        vstore##n(convert_half##n##mode(x), index, to);                                            \
    }                                                                                              \
    BUILTIN void vstorea_half##n##mode(Type##n x, size_t index, space half *to) {                  \
        vstore_half##n##mode(x, 0, to + index * vec_step(x));                                      \
    }
#define STORE_HALVES_IN_SPACES(...) EACH_SPACE(STORE_HALVES, __VA_ARGS__)
#define STORE_ROUNDED(...)                                                                         \
    EACH_SPACE(STORE_HALF, __VA_ARGS__) EACH_VECTOR(STORE_HALVES_IN_SPACES, __VA_ARGS__)
STORE_ROUNDED(float, _rtp)
STORE_ROUNDED(float, _rtn)
STORE_ROUNDED(double, _rtp)
STORE_ROUNDED(double, _rtn)
