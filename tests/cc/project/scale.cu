#include "scale.h"

__managed__ int calls = 100;
static __device__ int setting;

static __global__ void double_setting() {
    setting *= 2;
}

__device__ int scale(int value) {
    atomicAdd(&calls, 1);
    return setting * value;
}

void set_factor(int value) {
    cudaMemcpyToSymbol(setting, &value, sizeof value);
    double_setting<<<1, 1>>>();
}
