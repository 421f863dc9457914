// What programs take from CUDA's headers and its device runtime. Each kernel fills `out`.
#include <cassert>
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
#include <cuda/atomic>
#include <cuda/barrier>

namespace groups = cooperative_groups;

extern "C" __global__ void print(int *out) {
    *out = printf("%5d|%-4x|%lld|%c|%.3s|%8.3f|%g|%%|%hd\n", -12, 255, 1LL << 40, 'q', "abcdef",
                  3.14159, 1e-10, 7);
}

extern "C" __global__ void check(int *out) {
    assert(threadIdx.x != 3 || *out);
}

extern "C" __global__ void allocate(int *out) {
    __shared__ int *lists[64];
    int count = threadIdx.x + 1;
    int *list = lists[threadIdx.x] = static_cast<int *>(malloc(count * sizeof(int)));
    for (int i = 0; i < count; i++)
        list[i] = i;
    __syncthreads();
    int other = 63 - threadIdx.x;
    out[threadIdx.x] = lists[other][other] + (malloc(1ULL << 40) != nullptr);
    free(lists[other]);
}

extern "C" __global__ void across_the_grid(int *out) {
    groups::grid_group grid = groups::this_grid();
    for (int round = 0; round < 3; round++) {
        int value = out[(grid.thread_rank() + 64) % grid.size()] + blockIdx.x;
        grid.sync();
        out[grid.thread_rank()] = value;
        grid.sync();
    }
}

extern "C" __global__ void in_tiles(int *out) {
    auto tile = groups::tiled_partition<64>(groups::this_thread_block());
    int total = groups::reduce(tile, int(threadIdx.x), groups::plus<int>());
    auto alike = groups::labeled_partition(groups::tiled_partition<32>(tile), threadIdx.x % 2);
    out[threadIdx.x] = total + groups::inclusive_scan(alike, 1);
}

#pragma nv_diag_suppress static_var_with_dynamic_init
extern "C" __global__ void copy_behind_a_barrier(int *out) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ alignas(16) int copy[128];
    groups::thread_block block = groups::this_thread_block();
    if (threadIdx.x == 0)
        init(&barrier, block.size());
    block.sync();
    cuda::memcpy_async(block, copy, out, sizeof copy, barrier);
    barrier.arrive_and_wait();
    out[threadIdx.x] = copy[127 - threadIdx.x];
}

extern "C" __global__ void take_turns(int *out) {
    __shared__ int turn;
    __shared__ int total;
    if (threadIdx.x == 0)
        turn = total = 0;
    __syncthreads();
    cuda::atomic_ref<int, cuda::thread_scope_block> shared_turn(turn);
    while (shared_turn.load(cuda::memory_order_acquire) != threadIdx.x)
        __nanosleep(1);
    out[threadIdx.x] = total += threadIdx.x;
    shared_turn.store(threadIdx.x + 1, cuda::memory_order_release);
}

__global__ void add(int *out, int depth) {
    atomicAdd(&out[threadIdx.x], depth);
    if (threadIdx.x == 0 && depth > 1)
        add<<<1, blockDim.x, 0, cudaStreamFireAndForget>>>(out, depth - 1);
}

__global__ void negate(int *out) {
    out[threadIdx.x] *= -1;
}

extern "C" __global__ void launch_children(int *out) {
    negate<<<1, 4, 0, cudaStreamTailLaunch>>>(out);
    add<<<2, 4>>>(out, 2);
    add<<<1, 2000>>>(out, 1);
    out[4] = cudaGetLastError() != cudaSuccess;
}

extern "C" __global__ void copy_from_the_device(int *out) {
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, negate);
    out[0] = attributes.maxThreadsPerBlock;
    out[1] = attributes.ptxVersion;
    cudaMemcpy2DAsync(out + 3, 8, out, 4, 4, 2, cudaMemcpyDeviceToDevice);
    cudaMemcpyAsync(out + 6, out + 4, 4, cudaMemcpyDeviceToDevice);
}

extern "C" __global__ void fill_from_the_device(int *out) {
    cudaMemsetAsync(out + 1, 1, 8);
}

// numba-cuda synchronizes a grid in this way.
extern "C" __global__ void through_the_runtime(int *out) {
    int rank = blockIdx.x * blockDim.x + threadIdx.x;
    int value = out[255 - rank];
    cudaCGSynchronize(cudaCGGetIntrinsicHandle(cudaCGScopeGrid), 0);
    out[rank] = value;
}
