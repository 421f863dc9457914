/* clang's own header, less the functions in which it differs from nvcc. */
#ifndef LLPTX_CLANG_CUDA_DEVICE_FUNCTIONS_H
#define LLPTX_CLANG_CUDA_DEVICE_FUNCTIONS_H
#pragma clang system_header

/* Its clock() is an int, where nvcc's has all of a clock_t. */
#define clock __clang_clock
/* These compare as though they were signed. */
#define __uAtomicMin_block __clang_uAtomicMin_block
#define __uAtomicMin_system __clang_uAtomicMin_system
#define __uAtomicMax_block __clang_uAtomicMax_block
#define __uAtomicMax_system __clang_uAtomicMax_system
#define __ullAtomicMin_block __clang_ullAtomicMin_block
#define __ullAtomicMin_system __clang_ullAtomicMin_system
#define __ullAtomicMax_block __clang_ullAtomicMax_block
#define __ullAtomicMax_system __clang_ullAtomicMax_system
#include_next <__clang_cuda_device_functions.h>
#undef clock
#undef __uAtomicMin_block
#undef __uAtomicMin_system
#undef __uAtomicMax_block
#undef __uAtomicMax_system
#undef __ullAtomicMin_block
#undef __ullAtomicMin_system
#undef __ullAtomicMax_block
#undef __ullAtomicMax_system

static inline __device__ __attribute__((always_inline)) long clock() {
    return clock64();
}

#define __LLPTX_ATOMIC(name, Value, instruction, place)                                            \
    static inline __device__ Value name(Value *__address, Value __value) {                         \
        Value __old;                                                                               \
        asm volatile("atom" instruction " %0, [%1], %2;"                                           \
                     : "=" place(__old)                                                            \
                     : "l"(__address), place(__value)                                              \
                     : "memory");                                                                  \
        return __old;                                                                              \
    }
#define __LLPTX_ATOMICS(name, instruction)                                                         \
    __LLPTX_ATOMIC(__uAtomic##name, unsigned, instruction ".u32", "r")                             \
    __LLPTX_ATOMIC(__ullAtomic##name, unsigned long long, instruction ".u64", "l")

__LLPTX_ATOMICS(Min_block, ".cta.min")
__LLPTX_ATOMICS(Max_block, ".cta.max")
__LLPTX_ATOMICS(Min_system, ".sys.min")
__LLPTX_ATOMICS(Max_system, ".sys.max")
#undef __LLPTX_ATOMICS
#undef __LLPTX_ATOMIC

#endif
