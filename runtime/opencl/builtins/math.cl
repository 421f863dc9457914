/* The maths functions that libdevice or one instruction does faster than libclc, within OpenCL's
 * limits of error. */
#include "builtins.h"

#define LIBDEVICE_1(name)                                                                          \
    float __nv_##name##f(float);                                                                   \
    double __nv_##name(double);                                                                    \
    UNARY(float, name, float, __nv_##name##f(x))                                                   \
    UNARY(double, name, double, __nv_##name(x))

#define LIBDEVICE_2(name)                                                                          \
    float __nv_##name##f(float, float);                                                            \
    double __nv_##name(double, double);                                                            \
    BINARY(float, name, __nv_##name##f(x, y))                                                      \
    BINARY(double, name, __nv_##name(x, y))

LIBDEVICE_1(acos)
LIBDEVICE_1(acosh)
LIBDEVICE_1(asin)
LIBDEVICE_1(asinh)
LIBDEVICE_1(atan)
LIBDEVICE_1(atanh)
LIBDEVICE_1(cbrt)
LIBDEVICE_1(cos)
LIBDEVICE_1(cosh)
LIBDEVICE_1(cospi)
LIBDEVICE_1(erf)
LIBDEVICE_1(erfc)
LIBDEVICE_1(exp)
LIBDEVICE_1(exp10)
LIBDEVICE_1(exp2)
LIBDEVICE_1(expm1)
LIBDEVICE_1(lgamma)
LIBDEVICE_1(log10)
LIBDEVICE_1(log1p)
LIBDEVICE_1(log2)
LIBDEVICE_1(sin)
LIBDEVICE_1(sinh)
LIBDEVICE_1(tan)
LIBDEVICE_1(tanh)
LIBDEVICE_1(tgamma)
LIBDEVICE_2(atan2)
LIBDEVICE_2(fmod)
LIBDEVICE_2(hypot)
LIBDEVICE_2(pow)
LIBDEVICE_2(remainder)

#define SINCOS(n, Type, space)                                                                     \
    BUILTIN Type##n sincos(Type##n x, space Type##n *cosine) {                                     \
        *cosine = cos(x);                                                                          \
        return sin(x);                                                                             \
    }
EACH_WIDTH(SINCOS, float, private)
EACH_WIDTH(SINCOS, double, private)

/* libclc puts these results in lanes and uses them as masks, in isinf and more. libdevice's
 * give 1, which is no mask. So ours give -1, and the scalar isinf does without them. */
#define IS_INFINITE(Type, suffix)                                                                  \
    BUILTIN int isinf(Type x) {                                                                    \
        return __builtin_isinf(x);                                                                 \
    }                                                                                              \
    int __nv_isinf##suffix(Type x) {                                                               \
        return -isinf(x);                                                                          \
    }
IS_INFINITE(float, f)
IS_INFINITE(double, d)

/* ---- The hardware's approximations ---- */

UNARY(float, native_sin, float, __nvvm_sin_approx_ftz_f(x))
UNARY(float, native_cos, float, __nvvm_cos_approx_ftz_f(x))
UNARY(float, native_exp2, float, __nvvm_ex2_approx_ftz_f(x))
UNARY(float, native_log2, float, __nvvm_lg2_approx_ftz_f(x))
UNARY(float, native_sqrt, float, __nvvm_sqrt_approx_ftz_f(x))
UNARY(float, native_rsqrt, float, __nvvm_rsqrt_approx_ftz_f(x))
UNARY(float, native_recip, float, __nvvm_rcp_approx_ftz_f(x))
BINARY(float, native_divide, __nvvm_div_approx_ftz_f(x, y))
UNARY(float, native_tan, float, native_divide(native_sin(x), native_cos(x)))
UNARY(float, native_exp, float, native_exp2(M_LOG2E_F * x))
UNARY(float, native_exp10, float, native_exp2(M_LN10_F / M_LN2_F * x))
UNARY(float, native_log, float, M_LN2_F * native_log2(x))
UNARY(float, native_log10, float, M_LN2_F / M_LN10_F * native_log2(x))
BINARY(float, native_powr, native_exp2(native_log2(x) * y))

/* Operands beyond 24 bits give any result, and a whole multiplication is the faster. */
#define MUL24(n, Type)                                                                             \
    BUILTIN Type##n mul24(Type##n x, Type##n y) {                                                  \
        return as_##Type##n(as_uint##n(x) * as_uint##n(y));                                        \
    }                                                                                              \
    BUILTIN Type##n mad24(Type##n x, Type##n y, Type##n z) {                                       \
        return as_##Type##n(as_uint##n(x) * as_uint##n(y) + as_uint##n(z));                        \
    }
EACH_WIDTH(MUL24, int)
EACH_WIDTH(MUL24, uint)
