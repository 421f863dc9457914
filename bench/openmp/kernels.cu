// The kernels as a CUDA programmer would write them, with the same algorithms.
extern "C" {
#include "kernels.h"
}

static __device__ double block_sum(double value) {
    __shared__ double warps[32];
    for (int offset = 16; offset; offset /= 2)
        value += __shfl_down_sync(~0U, value, offset);
    if (threadIdx.x % 32 == 0)
        warps[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x < 32) {
        value = threadIdx.x < blockDim.x / 32 ? warps[threadIdx.x] : 0;
        for (int offset = 16; offset; offset /= 2)
            value += __shfl_down_sync(~0U, value, offset);
    }
    return value;
}

static __global__ void triad(double *out, const double *a, const double *b, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = a[i] + 0.4 * b[i];
}

static __global__ void dot(double *out, const double *a, const double *b, int n) {
    double sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        sum += a[i] * b[i];
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        atomicAdd(out, sum);
}

static __global__ void stencil(double *out, const double *a, int n) {
    int j = 1 + blockIdx.x * blockDim.x + threadIdx.x;
    int i = 1 + blockIdx.y * blockDim.y + threadIdx.y;
    if (i < n - 1 && j < n - 1)
        out[i * n + j] =
            0.25 * (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] + a[i * n + j + 1]);
}

static __global__ void product(double *out, const double *a, const double *b, int n) {
    int j = blockIdx.x * blockDim.x + threadIdx.x;
    int i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= n || j >= n)
        return;
    double sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
    out[i * n + j] = sum;
}

static __global__ void rows(double *out, const double *a, const double *b, int n) {
    int i = blockIdx.x;
    double sum = 0;
    for (int j = threadIdx.x; j < n; j += blockDim.x)
        sum += a[i * n + j] * b[j];
    sum = block_sum(sum);
    if (threadIdx.x == 0)
        out[i] = sum;
}

static __global__ void empty() {
}

void cuda_triad(double *out, const double *a, const double *b, int n) {
    triad<<<(n + 255) / 256, 256>>>(out, a, b, n);
    cudaDeviceSynchronize();
}

void cuda_dot(double *out, const double *a, const double *b, int n) {
    cudaMemsetAsync(out, 0, sizeof *out);
    dot<<<1024, 256>>>(out, a, b, n);
    cudaMemcpy(&dot_result, out, sizeof *out, cudaMemcpyDeviceToHost);
}

void cuda_stencil(double *out, const double *a, const double *, int n) {
    stencil<<<dim3((n + 31) / 32, (n + 7) / 8), dim3(32, 8)>>>(out, a, n);
    cudaDeviceSynchronize();
}

void cuda_product(double *out, const double *a, const double *b, int n) {
    product<<<dim3((n + 31) / 32, (n + 7) / 8), dim3(32, 8)>>>(out, a, b, n);
    cudaDeviceSynchronize();
}

void cuda_rows(double *out, const double *a, const double *b, int n) {
    rows<<<n, 256>>>(out, a, b, n);
    cudaDeviceSynchronize();
}

void cuda_empty(double *, const double *, const double *, int) {
    empty<<<1, 1>>>();
    cudaDeviceSynchronize();
}
