// A dot product: a grid-stride loop, then shuffles, then one partial sum for each block.
static __device__ float warp_sum(float value) {
    for (int offset = warpSize / 2; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

extern "C" __global__ void reduce_shuffle(const float *x, const float *y, float *sums, int n) {
    __shared__ float warps[32];
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
        sum += x[i] * y[i];
    int lane = threadIdx.x % warpSize, warp = threadIdx.x / warpSize;
    sum = warp_sum(sum);
    if (lane == 0)
        warps[warp] = sum;
    __syncthreads();
    if (warp == 0) {
        sum = warp_sum(threadIdx.x < blockDim.x / warpSize ? warps[lane] : 0);
        if (lane == 0)
            sums[blockIdx.x] = sum;
    }
}
