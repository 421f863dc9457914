// All-pairs gravity, with tiles of bodies in dynamic shared memory.
static __device__ float3 attract(float4 self, float4 other, float3 sum) {
    float3 r = {other.x - self.x, other.y - self.y, other.z - self.z};
    float inverse = rsqrtf(r.x * r.x + r.y * r.y + r.z * r.z + 0.01f);
    float strength = other.w * inverse * inverse * inverse;
    sum.x += r.x * strength;
    sum.y += r.y * strength;
    sum.z += r.z * strength;
    return sum;
}

extern "C" __global__ void nbody(const float4 *bodies, float4 *accelerations, int n) {
    extern __shared__ float4 tile[];
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    float4 self = bodies[index];
    float3 sum = {0, 0, 0};
    for (int start = 0; start < n; start += blockDim.x) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
#pragma unroll 8
        for (unsigned i = 0; i < blockDim.x; i++)
            sum = attract(self, tile[i], sum);
        __syncthreads();
    }
    accelerations[index] = make_float4(sum.x, sum.y, sum.z, 0);
}
