/* clang's own header, less its pow: see __clang_cuda_cmath.h. */
#ifndef LLPTX_CLANG_CUDA_MATH_FORWARD_DECLARES_H
#define LLPTX_CLANG_CUDA_MATH_FORWARD_DECLARES_H
#pragma clang system_header

#define pow __clang_pow
#include_next <__clang_cuda_math_forward_declares.h>
#undef pow

static __inline__ __attribute__((always_inline, device)) float pow(float, float);
static __inline__ __attribute__((always_inline, device)) double pow(double, double);

#endif
