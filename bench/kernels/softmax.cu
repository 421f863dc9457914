// The softmax of each row by one warp, which keeps a running maximum and sum in a struct.
struct Running {
    float maximum, sum;
};

static __device__ Running merge(Running a, Running b) {
    float maximum = fmaxf(a.maximum, b.maximum);
    return {maximum, a.sum * __expf(a.maximum - maximum) + b.sum * __expf(b.maximum - maximum)};
}

extern "C" __global__ void softmax(const float *__restrict__ in, float *__restrict__ out,
                                   int width) {
    size_t start = (size_t)(blockIdx.x * blockDim.y + threadIdx.y) * width;
    Running all = {-1e30f, 0};
    for (int i = threadIdx.x; i < width; i += 32)
        all = merge(all, {in[start + i], 1});
    for (int mask = 16; mask > 0; mask >>= 1)
        all = merge(all,
                    {__shfl_xor_sync(~0u, all.maximum, mask), __shfl_xor_sync(~0u, all.sum, mask)});
    for (int i = threadIdx.x; i < width; i += 32)
        out[start + i] = expf(in[start + i] - all.maximum) / all.sum;
}
