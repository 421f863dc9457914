// Adds a bias and applies a polynomial activation, on packed pairs of halves.
#include <cuda_fp16.h>

struct alignas(16) Pack {
    __half2 pairs[4];
};

static __device__ __half2 activate(__half2 x) {
    __half2 limit = __float2half2_rn(2);
    __half2 clamped = __hmin2(__hmax2(x, -limit), limit);
    __half2 curve =
        __hfma2(clamped * clamped, __float2half2_rn(-0.03125f), __half2(0.375f, 0.375f));
    return x * __hfma2(curve, clamped, __float2half2_rn(0.5f));
}

extern "C" __global__ void half2_activation(const Pack *in, const Pack *biases, Pack *out,
                                            int packs, int packs_in_row) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= packs)
        return;
    Pack value = in[i], bias = biases[i % packs_in_row];
    for (int k = 0; k < 4; k++)
        value.pairs[k] = activate(__hadd2(value.pairs[k], bias.pairs[k]));
    out[i] = value;
}
