// Sorts, scans and reductions of Thrust and CUB on as many items as the argument says. Prints for
// each its name, its median time in microseconds, and a digest of its result.
#include <algorithm>
#include <cstdio>
#include <cub/cub.cuh>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

constexpr int WARM_UP_ROUNDS = 3, TIMED_ROUNDS = 15;

static int count;
static void *input, *output, *scratch;
static size_t scratch_size;

// Hands Thrust the scratch memory, so that cudaMalloc is not what is timed.
struct Scratch {
    using value_type = char;
    size_t used = 0;

    char *allocate(size_t size) {
        size_t start = used;
        used += (size + 255) / 256 * 256;
        return used <= scratch_size ? static_cast<char *>(scratch) + start : throw std::bad_alloc();
    }

    void deallocate(char *, size_t) {
    }
};

// Floats are -1, 0 and 1, whose sums are exact in any order.
template <typename T> __global__ void fill(T *items, int count) {
    unsigned long long index = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned long long bits = (index + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9;
    bits ^= bits >> 29;
    if (index < count)
        items[index] = std::is_integral_v<T> ? T(bits) : T(int(bits % 3) - 1);
}

template <typename T> __global__ void digest(const T *items, int count, unsigned long long *sum) {
    unsigned long long index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count)
        atomicAdd(sum, (2 * index + 1) * (long long)items[index]);
}

// `work` gets two buffers with the same items, and leaves its result in the second.
template <typename T, typename Work> static void measure(const char *name, Work work) {
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    int blocks = (count + 255) / 256;
    float times[WARM_UP_ROUNDS + TIMED_ROUNDS];
    for (float &time : times) {
        fill<<<blocks, 256>>>((T *)input, count);
        fill<<<blocks, 256>>>((T *)output, count);
        cudaEventRecord(start);
        work((T *)input, (T *)output);
        cudaEventRecord(end);
        cudaEventSynchronize(end);
        cudaEventElapsedTime(&time, start, end);
    }
    unsigned long long sum;
    cudaMemset(scratch, 0, sizeof sum);
    digest<<<blocks, 256>>>((T *)output, count, (unsigned long long *)scratch);
    cudaMemcpy(&sum, scratch, sizeof sum, cudaMemcpyDeviceToHost);
    if (cudaError_t error = cudaGetLastError()) {
        fprintf(stderr, "%s: %s\n", name, cudaGetErrorString(error));
        exit(1);
    }
    std::sort(times + WARM_UP_ROUNDS, std::end(times));
    printf("%s\t%.1f\t%llx\n", name, 1000 * times[WARM_UP_ROUNDS + TIMED_ROUNDS / 2], sum);
}

struct ByLowHalf {
    __device__ bool operator()(unsigned left, unsigned right) const {
        return left << 16 < right << 16;
    }
};

static void measure_thrust() {
    measure<unsigned>("thrust::sort, u32", [](auto *, auto *out) {
        thrust::sort(thrust::cuda::par(Scratch()), out, out + count);
    });
    measure<unsigned>("thrust::stable_sort, comparator", [](auto *, auto *out) {
        thrust::stable_sort(thrust::cuda::par(Scratch()), out, out + count, ByLowHalf());
    });
    measure<int>("thrust::inclusive_scan, i32", [](auto *in, auto *out) {
        thrust::inclusive_scan(thrust::cuda::par(Scratch()), in, in + count, out);
    });
    measure<float>("thrust::reduce, f32", [](auto *in, auto *out) {
        float sum = thrust::reduce(thrust::cuda::par(Scratch()), in, in + count);
        cudaMemcpyAsync(out, &sum, sizeof sum, cudaMemcpyHostToDevice);
    });
}

static void measure_cub() {
    measure<long long>("cub::DeviceRadixSort, i64", [](auto *in, auto *out) {
        cub::DeviceRadixSort::SortKeys(scratch, scratch_size, in, out, count);
    });
    measure<unsigned>("cub::DeviceRadixSort, u32 pairs", [](auto *in, auto *out) {
        cub::DeviceRadixSort::SortPairs(scratch, scratch_size, in, in + count, in, out, count);
    });
    measure<float>("cub::DeviceScan, f32", [](auto *in, auto *out) {
        cub::DeviceScan::ExclusiveSum(scratch, scratch_size, in, out, count);
    });
    measure<double>("cub::DeviceScan, f64", [](auto *in, auto *out) {
        cub::DeviceScan::InclusiveSum(scratch, scratch_size, in, out, count);
    });
    measure<int>("cub::DeviceReduce, i32", [](auto *in, auto *out) {
        cub::DeviceReduce::Sum(scratch, scratch_size, in, out, count);
    });
    measure<double>("cub::DeviceReduce, f64 maximum", [](auto *in, auto *out) {
        cub::DeviceReduce::Max(scratch, scratch_size, in, out, count);
    });
}

int main(int, char **arguments) {
    count = atoi(arguments[1]);
    scratch_size = 24 * (size_t)count + (1 << 20);
    cudaMalloc(&input, 8 * (size_t)count);
    cudaMalloc(&output, 8 * (size_t)count);
    cudaMalloc(&scratch, scratch_size);
    measure_thrust();
    measure_cub();
}
