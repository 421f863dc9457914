/* The arithmetic of cl_khr_fp16. A float holds any half, with room to round a second time. */
#include "builtins.h"

#define WIDE(n, x) convert_float##n(x)

#define VIA_FLOAT_1(n, name)                                                                       \
    BUILTIN half##n name(half##n x) {                                                              \
        return convert_half##n(name(WIDE(n, x)));                                                  \
    }
#define VIA_FLOAT_2(n, name)                                                                       \
    BUILTIN half##n name(half##n x, half##n y) {                                                   \
        return convert_half##n(name(WIDE(n, x), WIDE(n, y)));                                      \
    }
#define VIA_FLOAT_3(n, name)                                                                       \
    BUILTIN half##n name(half##n x, half##n y, half##n z) {                                        \
        return convert_half##n(name(WIDE(n, x), WIDE(n, y), WIDE(n, z)));                          \
    }
#define WITH_INTEGER(n, name)                                                                      \
    BUILTIN half##n name(half##n x, int##n y) {                                                    \
        return convert_half##n(name(WIDE(n, x), y));                                               \
    }

#define FOUR(X, a, b, c, d) EACH_WIDTH(X, a) EACH_WIDTH(X, b) EACH_WIDTH(X, c) EACH_WIDTH(X, d)
FOUR(VIA_FLOAT_1, acos, acosh, acospi, asin)
FOUR(VIA_FLOAT_1, asinh, asinpi, atan, atanh)
FOUR(VIA_FLOAT_1, atanpi, cbrt, ceil, cos)
FOUR(VIA_FLOAT_1, cosh, cospi, degrees, erf)
FOUR(VIA_FLOAT_1, erfc, exp, exp10, exp2)
FOUR(VIA_FLOAT_1, expm1, floor, lgamma, log)
FOUR(VIA_FLOAT_1, log10, log1p, log2, logb)
FOUR(VIA_FLOAT_1, radians, rint, round, rsqrt)
FOUR(VIA_FLOAT_1, sign, sin, sinh, sinpi)
FOUR(VIA_FLOAT_1, sqrt, tan, tanh, tanpi)
EACH_WIDTH(VIA_FLOAT_1, tgamma)
EACH_WIDTH(VIA_FLOAT_1, trunc)
FOUR(VIA_FLOAT_2, atan2, atan2pi, fdim, fmod)
FOUR(VIA_FLOAT_2, hypot, maxmag, minmag, pow)
EACH_WIDTH(VIA_FLOAT_2, powr)
EACH_WIDTH(VIA_FLOAT_2, remainder)
EACH_WIDTH(VIA_FLOAT_2, step)
EACH_WIDTH(VIA_FLOAT_3, mix)
EACH_WIDTH(VIA_FLOAT_3, smoothstep)
EACH_WIDTH(WITH_INTEGER, ldexp)
EACH_WIDTH(WITH_INTEGER, pown)
EACH_WIDTH(WITH_INTEGER, rootn)

UNARY(int, ilogb, half, ilogb((float)x))
UNARY(half, nan, ushort, as_half((ushort)(0x7E00 | (x & 0x1FF))))

static half next_half(half x, half y) {
    if (isnan(x) || isnan(y))
        return x + y;
    if (x == y)
        return y;
    if (x == 0)
        return copysign(as_half((ushort)1), y);
    return as_half((ushort)(as_ushort(x) + ((x < y) == (x > 0) ? 1 : -1)));
}
BINARY(half, nextafter, next_half(x, y))

/* ---- What the hardware does on halves ---- */

#define DIRECT_2(n, name, operation)                                                               \
    BUILTIN half##n name(half##n x, half##n y) {                                                   \
        return __builtin_elementwise_##operation(x, y);                                            \
    }
#define DIRECT_3(n, name, ...)                                                                     \
    BUILTIN half##n name(half##n x, half##n y, half##n z) {                                        \
        return __VA_ARGS__;                                                                        \
    }
#define FABS(n, name)                                                                              \
    BUILTIN half##n name(half##n x) {                                                              \
        return __builtin_elementwise_abs(x);                                                       \
    }
EACH_WIDTH(FABS, fabs)
EACH_WIDTH(DIRECT_2, copysign, copysign)
EACH_WIDTH(DIRECT_2, fmax, max)
EACH_WIDTH(DIRECT_2, fmin, min)
EACH_WIDTH(DIRECT_2, max, max)
EACH_WIDTH(DIRECT_2, min, min)
EACH_WIDTH(DIRECT_3, fma, __builtin_elementwise_fma(x, y, z))
EACH_WIDTH(DIRECT_3, mad, fma(x, y, z))
EACH_WIDTH(DIRECT_3, clamp, fmin(fmax(x, y), z))

/* ---- A scalar that stands for a vector ---- */

#define SCALAR_SECOND(n, name, Type)                                                               \
    BUILTIN half##n name(half##n x, Type y) {                                                      \
        return name(x, (Type##n)y);                                                                \
    }
#define WITH_SCALARS(n, Vector)                                                                    \
    SCALAR_SECOND(n, fmax, half)                                                                   \
    SCALAR_SECOND(n, fmin, half)                                                                   \
    SCALAR_SECOND(n, max, half)                                                                    \
    SCALAR_SECOND(n, min, half)                                                                    \
    SCALAR_SECOND(n, ldexp, int)                                                                   \
    BUILTIN half##n clamp(half##n x, half low, half high) {                                        \
        return clamp(x, (half##n)low, (half##n)high);                                              \
    }                                                                                              \
    BUILTIN half##n mix(half##n x, half##n y, half share) {                                        \
        return mix(x, y, (half##n)share);                                                          \
    }                                                                                              \
    BUILTIN half##n step(half edge, half##n x) {                                                   \
        return step((half##n)edge, x);                                                             \
    }                                                                                              \
    BUILTIN half##n smoothstep(half low, half high, half##n x) {                                   \
        return smoothstep((half##n)low, (half##n)high, x);                                         \
    }
EACH_VECTOR(WITH_SCALARS, )

/* ---- Two results ---- */

#define TWO_RESULTS(n, name, space, Second, Wide)                                                  \
    BUILTIN half##n name(half##n x, space Second##n *second) {                                     \
        Wide##n wide;                                                                              \
        float##n first = name(WIDE(n, x), &wide);                                                  \
        *second = convert_##Second##n(wide);                                                       \
        return convert_half##n(first);                                                             \
    }
#define IN_SPACE(n, space)                                                                         \
    TWO_RESULTS(n, modf, space, half, float)                                                       \
    TWO_RESULTS(n, sincos, space, half, float)                                                     \
    TWO_RESULTS(n, frexp, space, int, int)                                                         \
    TWO_RESULTS(n, lgamma_r, space, int, int)                                                      \
    BUILTIN half##n remquo(half##n x, half##n y, space int##n *quotient) {                         \
        return convert_half##n(remquo(WIDE(n, x), WIDE(n, y), quotient));                          \
    }
EACH_WIDTH(IN_SPACE, private)
EACH_WIDTH(IN_SPACE, global)
EACH_WIDTH(IN_SPACE, local)

/* ---- Geometry ---- */

#define GEOMETRY(n)                                                                                \
    VIA_FLOAT_1(n, normalize)                                                                      \
    BUILTIN half length(half##n x) {                                                               \
        return length(WIDE(n, x));                                                                 \
    }                                                                                              \
    BUILTIN half distance(half##n x, half##n y) {                                                  \
        return distance(WIDE(n, x), WIDE(n, y));                                                   \
    }                                                                                              \
    BUILTIN half dot(half##n x, half##n y) {                                                       \
        return dot(WIDE(n, x), WIDE(n, y));                                                        \
    }
GEOMETRY()
GEOMETRY(2)
GEOMETRY(3)
GEOMETRY(4)
VIA_FLOAT_2(3, cross)
VIA_FLOAT_2(4, cross)

/* ---- Relations. Each expression is 1 for a scalar and -1 in a lane, as its function is. ---- */

#define RELATION_1(n, Truth, name, ...)                                                            \
    BUILTIN Truth name(half##n x) {                                                                \
        return __VA_ARGS__;                                                                        \
    }
#define RELATION_2(n, Truth, name, ...)                                                            \
    BUILTIN Truth name(half##n x, half##n y) {                                                     \
        return __VA_ARGS__;                                                                        \
    }
#define RELATIONS(n, Truth)                                                                        \
    RELATION_1(n, Truth##n, isnan, x != x)                                                         \
    RELATION_1(n, Truth##n, isinf, fabs(x) == (half)INFINITY)                                      \
    RELATION_1(n, Truth##n, isfinite, fabs(x) < (half)INFINITY)                                    \
    RELATION_1(n, Truth##n, isnormal, isfinite(x) && fabs(x) >= HALF_MIN)                          \
    RELATION_1(n, Truth##n, signbit, as_short##n(x) < (short)0)                                    \
    RELATION_2(n, Truth##n, isequal, x == y)                                                       \
    RELATION_2(n, Truth##n, isnotequal, x != y)                                                    \
    RELATION_2(n, Truth##n, isgreater, x > y)                                                      \
    RELATION_2(n, Truth##n, isgreaterequal, x >= y)                                                \
    RELATION_2(n, Truth##n, isless, x < y)                                                         \
    RELATION_2(n, Truth##n, islessequal, x <= y)                                                   \
    RELATION_2(n, Truth##n, islessgreater, x < y || y < x)                                         \
    RELATION_2(n, Truth##n, isordered, x == x && y == y)                                           \
    RELATION_2(n, Truth##n, isunordered, x != x || y != y)
RELATIONS(, int)
EACH_VECTOR(RELATIONS, short)
