// What nvcc has and clang lacks, or gets wrong, without runtime/include.
#include "check.h"

#include <cuda/barrier>

__managed__ long long seen[4];

static long long result(int index = 0) {
    OK(cudaGetLastError());
    OK(cudaDeviceSynchronize());
    return seen[index];
}

static void host_min_and_max() {
    EQUAL(min(-3, 2), -3);
    EQUAL(max(-1, 2U), UINT32_MAX);
    EQUAL(min((size_t)1 << 40, (size_t)7), 7);
    EQUAL(max(1.5F, NAN), 1.5);
    EQUAL(llmax(1LL << 40, 3), 1LL << 40);
}

struct Shape {
    __device__ virtual int corners() const = 0;
};

struct Square : Shape {
    __device__ __noinline__ Square() {
    }
    __device__ int corners() const override {
        return 4;
    }
};

__global__ void call_virtual() {
    Shape *volatile shape = new Square;
    seen[0] = shape->corners();
}

__global__ void pass_through_barrier() {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int values[64];
    if (threadIdx.x == 0)
        init(&barrier, blockDim.x);
    __syncthreads();
    values[threadIdx.x] = threadIdx.x;
    barrier.arrive_and_wait();
    if (threadIdx.x == 0)
        seen[0] = values[63];
    __syncthreads();
    if (threadIdx.x == 0)
        barrier.~barrier();
}

__global__ void use_cache_hints(int *place) {
    __stcg(place, 1);
    int first = __ldcg(place) + __ldcs(place);
    *place = 20;
    seen[0] = first + __ldcg(place) + __ldcs(place) + __ldca(place) + __ldlu(place);
}

struct alignas(16) Pair {
    long long low, high;
};

__global__ void use_wide_atomics(float4 *sum, Pair *pair) {
    atomicAdd(sum, make_float4(1, 2, 3, 4));
    atomicAdd_system((float2 *)sum, make_float2(10, 20));
    seen[0] = sum->y + sum->w;
    atomicExch(pair, Pair{5, 6});
    atomicCAS(pair, Pair{5, 7}, Pair{0, 0});
    seen[1] = atomicCAS_block(pair, Pair{5, 6}, Pair{8, 9}).high;
    seen[2] = pair->high;
}

__global__ void use_ordered_atomics(int *place) {
    __nv_atomic_store_n(place, 5, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
    __nv_atomic_max(place, 9, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_BLOCK);
    __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_DEVICE);
    int old = __nv_atomic_fetch_sub(place, 2, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE);
    seen[0] = 10 * old + __nv_atomic_load_n(place, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_SYSTEM);
}

__global__ void use_small_builtins(const __grid_constant__ Pair pair, int minus_one) {
    long long sum = __reduce_add_sync(3, minus_one);
    if (threadIdx.x)
        return;
    seen[0] = sum;
    seen[1] = __nv_bswap32(pair.low);
    seen[2] = 2 * __isGridConstant(&pair) + __isGridConstant(seen);
    seen[3] =
        (uintptr_t)__nv_aligned_device_malloc(8, 256) % 256 + isnan(nan("")) + isnan(nanf(""));
}

#define READ_BLOCK_SIZE(result) asm("mov.u32 %0, %ntid.x;" : "=r"(result))

__global__ void name_registers_with_one_sign() {
    int lane, size;
    asm volatile("{ .reg .u32 %first, %second; mov.u32 %first, %%laneid; mov.u32 %second, %tid.x;"
                 "  add.u32 %0, %first, %second; }"
                 : "=r"(lane));
    READ_BLOCK_SIZE(size);
    if (threadIdx.x == 35)
        seen[0] = 100 * size + lane;
}

template <int WIDTH> __global__ void __cluster_dims__(WIDTH, 2) __maxnreg__(24) measure_cluster() {
    if (__clusterRelativeBlockRank() == 0)
        seen[0] = __clusterSizeInBlocks();
}

__global__ void use_small_functions(double zero, long huge) {
    seen[0] = sizeof clock();
    seen[1] = scalbln(zero, huge) == 0 && scalbln(1.0F, -huge) == 0 && isinf(scalbln(1.0, huge));
    seen[2] = 1000 * __tanhf(zero + 1) + !!__signbit(-zero);
    seen[3] = log10(pow((float)zero + 1e30F, 3)) + log10(std::pow(1e30F, 2)) + 0.5;
}

template <typename T> __global__ void compare_unsigned(T *place) {
    *place = 1;
    atomicMax_block(place, (T)-2);
    seen[0] = atomicMin_system(place, (T)5) == (T)-2;
    seen[1] = atomicMax_system(place, (T)-3) == 5;
    seen[2] = atomicMin_block(place, (T)7) == (T)-3 && *place == 7;
}

int main() {
    cuda::barrier<cuda::thread_scope_block>(1).arrive_and_wait();
    host_min_and_max();
    call_virtual<<<1, 1>>>();
    EQUAL(result(), 4);
    pass_through_barrier<<<1, 64>>>();
    EQUAL(result(), 63);
    use_cache_hints<<<1, 1>>>(allocate<int>(1));
    EQUAL(result(), 82);
    use_wide_atomics<<<1, 1>>>(allocate<float4>(1), allocate<Pair>(1));
    HOLDS(result(0) == 26 && result(1) == 6 && result(2) == 9);
    use_ordered_atomics<<<1, 1>>>(allocate<int>(1));
    EQUAL(result(), 97);
    use_small_builtins<<<1, 2>>>({0x01020304, 0}, -1);
    EQUAL(result(0), -2);
    EQUAL(result(1), 0x04030201);
    EQUAL(result(2), 2);
    EQUAL(result(3), 2);
    use_small_functions<<<1, 1>>>(0, 1L << 40);
    HOLDS(result(0) == 8 && result(1) == 1 && result(2) == 762 && result(3) == 150);
    compare_unsigned<<<1, 1>>>(allocate<unsigned>(1));
    HOLDS(result(0) && result(1) && result(2));
    compare_unsigned<<<1, 1>>>(allocate<unsigned long long>(1));
    HOLDS(result(0) && result(1) && result(2));
    name_registers_with_one_sign<<<1, 40>>>();
    EQUAL(result(), 4038);
    measure_cluster<3><<<dim3(3, 2), 1>>>();
    EQUAL(result(), 6);
}
