// A matrix product in which each thread keeps an 8 by 8 tile of the result in registers.
constexpr int SIDE = 128, DEPTH = 8, OWN = 8;

extern "C" __global__ void __launch_bounds__(256)
    gemm_registers(int n, int depth, float alpha, const float *a, const float *b, float *c) {
    __shared__ __align__(16) float a_tile[DEPTH * SIDE];
    __shared__ __align__(16) float b_tile[DEPTH * SIDE];
    const unsigned own_column = threadIdx.x % (SIDE / OWN), own_row = threadIdx.x / (SIDE / OWN);
    const unsigned a_row = threadIdx.x / (DEPTH / 4), a_column = threadIdx.x % (DEPTH / 4) * 4;
    const unsigned b_row = threadIdx.x / (SIDE / 4), b_column = threadIdx.x % (SIDE / 4) * 4;
    a += blockIdx.y * SIDE * depth;
    b += blockIdx.x * SIDE;
    c += blockIdx.y * SIDE * n + blockIdx.x * SIDE;

    float sums[OWN * OWN] = {};
    float left[OWN], right[OWN];
    for (int start = 0; start < depth; start += DEPTH) {
        float4 part = *reinterpret_cast<const float4 *>(&a[a_row * depth + a_column]);
        a_tile[(a_column + 0) * SIDE + a_row] = part.x;
        a_tile[(a_column + 1) * SIDE + a_row] = part.y;
        a_tile[(a_column + 2) * SIDE + a_row] = part.z;
        a_tile[(a_column + 3) * SIDE + a_row] = part.w;
        *reinterpret_cast<float4 *>(&b_tile[b_row * SIDE + b_column]) =
            *reinterpret_cast<const float4 *>(&b[b_row * n + b_column]);
        __syncthreads();
        a += DEPTH;
        b += DEPTH * n;
        for (int k = 0; k < DEPTH; k++) {
            for (int i = 0; i < OWN; i++) {
                left[i] = a_tile[k * SIDE + own_row * OWN + i];
                right[i] = b_tile[k * SIDE + own_column * OWN + i];
            }
            for (int i = 0; i < OWN; i++)
                for (int j = 0; j < OWN; j++)
                    sums[i * OWN + j] += left[i] * right[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < OWN; i++)
        for (int j = 0; j < OWN; j++)
            c[(own_row * OWN + i) * n + own_column * OWN + j] = alpha * sums[i * OWN + j];
}
