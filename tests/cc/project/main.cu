#include <cstdio>

#include "scale.h"

// scale.cu has a variable of this name too.
static __device__ int setting;

__global__ void fill(int *values) {
    values[threadIdx.x] = scale(threadIdx.x) + setting;
}

int main() {
    int *values;
    int offset = 1;
    cudaMallocManaged(&values, 3 * sizeof *values);
    cudaMemcpyToSymbol(setting, &offset, sizeof offset);
    set_factor(5);
    fill<<<1, 3>>>(values);
    cudaError_t error = cudaDeviceSynchronize();
    std::printf("%d %d %d, %d\n", values[0], values[1], values[2], calls);
    return error;
}
