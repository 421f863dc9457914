// Launches, device variables, errors and the device itself.
#include "check.h"

#include <pthread.h>

__device__ int counter = 7;
__constant__ int table[4] = {1, 2, 3, 4};
__managed__ int shared_total = 50;

struct Mixed {
    char small;
    double large;
};

__global__ void combine(char first, Mixed second, short third, double *result) {
    *result = first + second.small + second.large + third;
}

__global__ void count_threads(int *count) {
    atomicAdd(count, 1);
}

__global__ void use_variables() {
    counter += table[2];
    shared_total += counter;
}

extern "C" __global__ void __launch_bounds__(128) reverse(int *values, int last) {
    extern __shared__ int tile[];
    __shared__ int offset[2];
    tile[last - threadIdx.x] = threadIdx.x;
    offset[threadIdx.x] = 10;
    __syncthreads();
    values[threadIdx.x] = tile[last - 1 + threadIdx.x] + offset[1 - threadIdx.x];
}

__global__ void store(int *place) {
    *place = 1;
}

static int *launch_first(int *count) {
    count_threads<<<1, 3>>>(count);
    return count;
}

static void launches() {
    double *result = allocate<double>(1);
    combine<<<1, 1>>>(1, {2, 0.5}, 300, result);
    EQUAL(fetch(result), 303.5);

    int *count = allocate<int>(1);
    count_threads<<<dim3(2, 3, 1), dim3(1, 5, 2)>>>(launch_first(count));
    EQUAL(fetch(count), 63);
    void *arguments[] = {&count};
    OK(cudaLaunchKernel(count_threads, 1, 2, arguments));
    OK(cudaLaunchCooperativeKernel(count_threads, 2, 2, arguments));
    cudaLaunchConfig_t config = {2, 4};
    OK(cudaLaunchKernelEx(&config, count_threads, count));
    cudaKernel_t kernel;
    OK(cudaGetKernel(&kernel, count_threads));
    OK(cudaLaunchKernel((void *)kernel, 1, 16, arguments, 0, 0));
    EQUAL(fetch(count), 93);

    count_threads<<<1, 2048>>>(count);
    FAILS(cudaPeekAtLastError(), cudaErrorInvalidValue);
    FAILS(cudaLaunchKernel(count_threads, 0, 1, arguments), cudaErrorInvalidValue);
    FAILS(cudaLaunchKernel((void *)NULL, 1, 1, arguments, 0, 0), cudaErrorInvalidDeviceFunction);
    EQUAL(fetch(count), 93);
}

static void attributes() {
    cudaFuncAttributes has;
    OK(cudaFuncGetAttributes(&has, reverse));
    EQUAL(has.maxThreadsPerBlock, 128);
    HOLDS(has.sharedSizeBytes >= 8 && has.sharedSizeBytes <= 16);
    HOLDS(has.ptxVersion >= 75 && has.ptxVersion <= has.binaryVersion);
    const char *name;
    OK(cudaFuncGetName(&name, reverse));
    HOLDS(!strcmp(name, "reverse"));
    size_t offset, size;
    OK(cudaFuncGetParamInfo((void *)combine, 2, &offset, &size));
    HOLDS(offset == 24 && size == 2);

    int *values = allocate<int>(2);
    reverse<<<1, 2, 60000>>>(values, 14999);
    FAILS(cudaPeekAtLastError(), cudaErrorInvalidValue);
    OK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000));
    OK(cudaFuncSetCacheConfig(reverse, cudaFuncCachePreferShared));
    reverse<<<1, 2, 60000>>>(values, 14999);
    EQUAL(fetch(values), 11);

    cudaDeviceProp device;
    OK(cudaGetDeviceProperties(&device, 0));
    int blocks, grid, block;
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, store, 512, 0));
    EQUAL(blocks, device.maxThreadsPerMultiProcessor / 512);
    OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, store));
    EQUAL(grid * block, device.multiProcessorCount * device.maxThreadsPerMultiProcessor);
    OK(cudaOccupancyAvailableDynamicSMemPerBlock(&size, reverse, 8, 32));
    HOLDS(size > device.sharedMemPerMultiprocessor / 9);
    HOLDS(size <= device.sharedMemPerMultiprocessor / 8);
}

static void variables() {
    int value = 30;
    EQUAL(shared_total, 50);
    shared_total++;
    OK(cudaMemcpyToSymbol(table, &value, 4, 8));
    use_variables<<<1, 1>>>();
    OK(cudaMemcpyFromSymbol(&value, counter, 4));
    EQUAL(value, 37);
    EQUAL(shared_total, 88);
    OK(cudaMemcpyFromSymbol(&value, shared_total, 4));
    EQUAL(value, 88);

    int *address;
    size_t size;
    OK(cudaGetSymbolAddress((void **)&address, table));
    OK(cudaGetSymbolSize(&size, table));
    EQUAL(fetch(address + 3), 4);
    EQUAL(size, 16);
    FAILS(cudaMemcpyToSymbol(table, &value, 4, 13), cudaErrorInvalidValue);
    FAILS(cudaMemcpyToSymbol(value, &value, 4), cudaErrorInvalidSymbol);
    FAILS(cudaMemcpyToSymbol(table, &value, 4, 0, cudaMemcpyDeviceToHost),
          cudaErrorInvalidMemcpyDirection);
}

static void device_queries() {
    int count, device, value;
    OK(cudaGetDeviceCount(&count));
    FAILS(cudaSetDevice(count), cudaErrorInvalidDevice);
    OK(cudaGetDevice(&device));
    EQUAL(device, 0);
    cudaDeviceProp has;
    FAILS(cudaGetDeviceProperties(&has, count), cudaErrorInvalidDevice);
    OK(cudaGetDeviceProperties(&has, 0));
    HOLDS(has.name[0] && has.totalGlobalMem && has.warpSize == 32);
    HOLDS(has.maxThreadsDim[2] == 64 && has.maxGridSize[0] == INT32_MAX);
    HOLDS(has.sharedMemPerBlock == 48 << 10 && has.totalConstMem == 64 << 10);
    OK(cudaDeviceGetAttribute(&value, cudaDevAttrComputeCapabilityMajor, 0));
    EQUAL(value, has.major);
    OK(cudaChooseDevice(&device, &has));
    EQUAL(device, 0);
    char bus[16];
    OK(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
    OK(cudaDeviceGetByPCIBusId(&device, bus));
    EQUAL(device, 0);
    OK(cudaRuntimeGetVersion(&value));
    EQUAL(value / 1000, 13);

    unsigned flags;
    OK(cudaSetDeviceFlags(cudaDeviceScheduleYield | cudaDeviceMapHost));
    OK(cudaGetDeviceFlags(&flags));
    EQUAL(flags, cudaDeviceScheduleYield | cudaDeviceMapHost);
    size_t limit;
    OK(cudaDeviceSetLimit(cudaLimitStackSize, 4096));
    OK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
    EQUAL(limit, 4096);
}

static void *look_for_error(void *) {
    OK(cudaGetLastError());
    return allocate<int>(1);
}

static void errors() {
    HOLDS(!strcmp(cudaGetErrorName(cudaErrorInvalidPtx), "cudaErrorInvalidPtx"));
    HOLDS(!strcmp(cudaGetErrorString(cudaSuccess), "no error"));
    HOLDS(!strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory"));
    HOLDS(!strcmp(cudaGetErrorString((cudaError_t)4321), "unrecognized error code"));

    // An error belongs to its thread, and outlasts calls that succeed.
    cudaSetDevice(-1);
    pthread_t thread;
    void *pointer;
    pthread_create(&thread, NULL, look_for_error, NULL);
    pthread_join(thread, &pointer);
    OK(cudaFree(pointer));
    FAILS(cudaPeekAtLastError(), cudaErrorInvalidDevice);
}

static void reset() {
    OK(cudaDeviceReset());
    int value;
    OK(cudaMemcpyFromSymbol(&value, counter, 4));
    EQUAL(value, 7);
    int *place = allocate<int>(1);
    store<<<1, 1>>>(place);
    EQUAL(fetch(place), 1);
}

static void fault() {
    store<<<1, 1>>>(NULL);
    EQUAL(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
    cudaGetLastError();
    void *pointer;
    EQUAL(cudaMalloc(&pointer, 4), cudaErrorIllegalAddress);
}

int main() {
    launches();
    attributes();
    variables();
    device_queries();
    errors();
    reset();
    fault();
}
