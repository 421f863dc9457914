/* clang's own header, whose scalbln with a huge exponent makes an infinity of zero and of NaN. */
#ifndef LLPTX_CLANG_CUDA_MATH_H
#define LLPTX_CLANG_CUDA_MATH_H
#pragma clang system_header

#define scalbln __clang_scalbln
#define scalblnf __clang_scalblnf
#include_next <__clang_cuda_math.h>
#undef scalbln
#undef scalblnf

static inline __device__ int __llptx_exponent(long __wide) {
    return __wide > INT_MAX ? INT_MAX : __wide < INT_MIN ? INT_MIN : (int)__wide;
}

static inline __device__ double scalbln(double __x, long __exponent) {
    return scalbn(__x, __llptx_exponent(__exponent));
}

static inline __device__ float scalblnf(float __x, long __exponent) {
    return scalbnf(__x, __llptx_exponent(__exponent));
}

#endif
