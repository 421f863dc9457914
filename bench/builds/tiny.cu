#include <cstdio>

__global__ void scale(float *values, float factor) {
    values[threadIdx.x] *= factor;
}

int main() {
    float values[] = {1, 2, 3, 4};
    float *on_device;
    cudaMalloc(&on_device, sizeof values);
    cudaMemcpy(on_device, values, sizeof values, cudaMemcpyHostToDevice);
    scale<<<1, 4>>>(on_device, 2.5F);
    cudaMemcpy(values, on_device, sizeof values, cudaMemcpyDeviceToHost);
    std::printf("%g\n", values[3]);
}
