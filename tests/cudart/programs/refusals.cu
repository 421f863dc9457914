// Built with machine code alone, which the simulator cannot run.
#include "check.h"

__device__ int value;

__global__ void nothing() {
}

int main() {
    nothing<<<1, 1>>>();
    FAILS(cudaPeekAtLastError(), cudaErrorNoKernelImageForDevice);
    size_t size;
    FAILS(cudaGetSymbolSize(&size, value), cudaErrorNoKernelImageForDevice);
    cudaIpcMemHandle_t handle;
    FAILS(cudaIpcGetMemHandle(&handle, allocate<int>(1)), cudaErrorNotSupported);
}
