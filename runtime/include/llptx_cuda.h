/* Every CUDA source starts with this header, which makes clang's dialect into nvcc's. */
#ifndef LLPTX_CUDA_H
#define LLPTX_CUDA_H
#pragma clang system_header

#include <llptx/hide_macros.h>

/* --use_fast_math covers more functions for nvcc than for clang. */
#ifdef __CLANG_GPU_APPROX_TRANSCENDENTALS__
#define __nv_exp10f __nv_fast_exp10f
#define __nv_expf __nv_fast_expf
#define __nv_log10f __nv_fast_log10f
#define __nv_powf __nv_fast_powf
#define __nv_tanf __nv_fast_tanf
#define __nv_tanhf __nv_fast_tanhf
#endif

/* See llptx/device_launch.h. */
#define cudaGetParameterBuffer __nvidia_cudaGetParameterBuffer
#define cudaLaunchDevice __nvidia_cudaLaunchDevice

/* Programs and build systems look for __NVCC__, but NVIDIA's own headers must see that this is
 * clang. They decide once, so they are asked here. */
#undef __NVCC__
#include <__clang_cuda_runtime_wrapper.h>
#if __has_include(<nv/target>)
#include <nv/target>
#endif
#if __has_include(<cuda/std/__cccl/compiler.h>)
#include <cuda/std/__cccl/compiler.h>
#endif
#define __NVCC__ 1

/* nvcc includes these too. Without math.h, sqrt and its like take a float for a double on the host.
 */
#include <assert.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>

#include <llptx/atomics.h>
#include <llptx/builtins.h>
#include <llptx/device_launch.h>
#include <llptx/host_math.h>

/* clang would drop these. As annotations they reach llptx: see read/annotations.c. */
#undef __cluster_dims__
#undef __maxnreg__
#define __cluster_dims__(...) __attribute__((annotate("nvvm.cluster_dim", ##__VA_ARGS__)))
#define __maxnreg__(count) __attribute__((annotate("nvvm.maxnreg", count)))

/* A kernel may launch one that another source defines, and must know it for a kernel. */
#if defined(__CUDA_ARCH__) && defined(__CUDACC_RDC__)
#undef __global__
#define __global__ __attribute__((global, section(".nv.kernel")))
#endif

/* Without this one a kernel would get another shape. */
#undef __block_size__
#define __block_size__(...) _Pragma("GCC error \"llptx does not support __block_size__\"")

/* Hints. */
#undef __inline_hint__
#undef __nv_pure__
#undef __local_maxnreg__
#define __inline_hint__
#define __local_maxnreg__(count)
#define __nv_pure__ __attribute__((pure))

/* clang has managed variables only for HIP. The section marks them for llptx: see ir_edits.c. */
#undef __managed__
#ifdef __CUDA_ARCH__
#define __managed__ __attribute__((device, section(".nv.managed")))
#else
#define __managed__ thread_local __attribute__((device, section(".nv.managed")))
#endif

#include <llptx/restore_macros.h>

#endif
