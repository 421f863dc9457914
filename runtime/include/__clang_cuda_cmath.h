/* clang's own header, whose pow with an int exponent is C++98's: it keeps a float's type, and
 * multiplies, losing a little each time. nvcc's works in double, as for any mix of types. */
#ifndef LLPTX_CLANG_CUDA_CMATH_H
#define LLPTX_CLANG_CUDA_CMATH_H
#pragma clang system_header

#define pow __clang_pow
#include_next <__clang_cuda_cmath.h>
#undef pow

static __inline__ __attribute__((always_inline, device)) float pow(float __base, float __exponent) {
    return powf(__base, __exponent);
}

/* A square is common, and one multiplication rounds it correctly. */
template <class _Base, class _Exponent>
static __inline__ __attribute__((always_inline, device))
typename __clang_cuda_enable_if<std::numeric_limits<_Base>::is_specialized &&
                                    std::numeric_limits<_Exponent>::is_specialized,
                                double>::type
pow(_Base __base, _Exponent __exponent) {
    return (double)__exponent == 2 ? (double)__base * (double)__base
                                   : pow((double)__base, (double)__exponent);
}

namespace std {
using ::pow;
}

#endif
