/* clang's own header, whose clock() is an int. nvcc's has all of a clock_t, and so does not wrap.
 */
#ifndef LLPTX_CLANG_CUDA_DEVICE_FUNCTIONS_H
#define LLPTX_CLANG_CUDA_DEVICE_FUNCTIONS_H
#pragma clang system_header

#define clock __clang_clock
#include_next <__clang_cuda_device_functions.h>
#undef clock

static inline __device__ __attribute__((always_inline)) long clock() {
    return clock64();
}

#endif
