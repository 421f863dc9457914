// Streaming in a grid-stride loop, through float4 and its usual operators.
static __device__ float4 operator+(const float4 &a, const float4 &b) {
    return make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
}

static __device__ float4 operator*(float s, const float4 &a) {
    return make_float4(s * a.x, s * a.y, s * a.z, s * a.w);
}

extern "C" __global__ void triad_float4(float *__restrict__ a, const float *__restrict__ b,
                                        const float *__restrict__ c, float scale, size_t n) {
    size_t stride = (size_t)gridDim.x * blockDim.x;
    for (size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x; i < n / 4; i += stride) {
        float4 left = reinterpret_cast<const float4 *>(b)[i];
        float4 right = reinterpret_cast<const float4 *>(c)[i];
        reinterpret_cast<float4 *>(a)[i] = left + scale * right;
    }
}
