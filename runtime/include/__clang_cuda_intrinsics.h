/* clang's own header, less the functions in which it differs from nvcc. */
#ifndef LLPTX_CLANG_CUDA_INTRINSICS_H
#define LLPTX_CLANG_CUDA_INTRINSICS_H
#pragma clang system_header

/* Its atomicAdd of float2 and float4 is assembly that claims to have no effect. Ours are in
 * llptx/builtins.h. */
#define atomicAdd __clang_atomicAdd
#define atomicAdd_block __clang_atomicAdd_block
#define atomicAdd_system __clang_atomicAdd_system

/* Its loads with cache hints claim not to depend on memory, and it has only some of them. */
#define __ldcg __clang_ldcg
#define __ldcs __clang_ldcs
#define __ldcv __clang_ldcv
#define __stwt __clang_stwt
#include_next <__clang_cuda_intrinsics.h>
#undef atomicAdd
#undef atomicAdd_block
#undef atomicAdd_system
#undef __ldcg
#undef __ldcs
#undef __ldcv
#undef __stwt

/* NVIDIA's header has them all. Its __ldg and shifts are assembly, which hides them from the
 * optimizer, so for those clang's stay. */
#define __ldg __nvidia_ldg
#define __funnelshift_l __nvidia_funnelshift_l
#define __funnelshift_lc __nvidia_funnelshift_lc
#define __funnelshift_r __nvidia_funnelshift_r
#define __funnelshift_rc __nvidia_funnelshift_rc
#undef __SM_32_INTRINSICS_HPP__
#include <sm_32_intrinsics.hpp>
#undef __ldg
#undef __funnelshift_l
#undef __funnelshift_lc
#undef __funnelshift_r
#undef __funnelshift_rc

#endif
