/* Lets a cuda::barrier be __shared__. nvcc runs no constructor or destructor for such a variable;
 * neither does clang, but it refuses one whose destructor has a body.
 *
 * So the body goes to another function. The destructor is left with an empty definition, which is
 * never emitted, and with the assembler name of a function that runs the body. The \1 in that name
 * means nothing to a linker, but keeps clang from seeing two definitions. */
#ifndef LLPTX_CUDA_BARRIER_BLOCK_SCOPE_H
#define LLPTX_CUDA_BARRIER_BLOCK_SCOPE_H
#pragma clang system_header

#include <cuda/std/__barrier/barrier.h>

/* The class says `barrier()` twice: for its default constructor, and then for its destructor. */
#define barrier(...) __LLPTX_BARRIER_##__VA_OPT__(WITH)(__VA_ARGS__)
#define __LLPTX_BARRIER_WITH(...) barrier(__VA_ARGS__)
#define __LLPTX_BARRIER_()                                                                         \
    barrier() __asm__("\1__llptx_destroy_barrier");                                                \
    __host__ __device__ void __llptx_destroy()
#pragma push_macro("__LLPTX_BARRIER_")
#undef __LLPTX_BARRIER_
#define __LLPTX_BARRIER_() _Pragma("pop_macro(\"__LLPTX_BARRIER_\")") barrier()
#include_next <cuda/__barrier/barrier_block_scope.h>
#undef barrier

__host__ __device__ inline
    __attribute__((gnu_inline, noinline)) cuda::barrier<cuda::thread_scope_block>::~barrier() {
}

extern "C" __host__ __device__ __attribute__((weak)) void __llptx_destroy_barrier(void *__barrier) {
    static_cast<cuda::barrier<cuda::thread_scope_block> *>(__barrier)->__llptx_destroy();
}

#endif
