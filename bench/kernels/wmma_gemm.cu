// A matrix product on the tensor cores; each warp owns 2 by 2 fragments of the result.
#include <mma.h>

using namespace nvcuda;

extern "C" __global__ void wmma_gemm(const half *a, const half *b, float *c, int n, float alpha) {
    int row = (blockIdx.y * blockDim.y + threadIdx.y) * 32;
    int column = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 32;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left[2];
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right[2];
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
    for (auto &sum : sums)
        wmma::fill_fragment(sum, 0.0f);
    for (int k = 0; k < n; k += 16) {
        for (int i = 0; i < 2; i++) {
            wmma::load_matrix_sync(left[i], a + (row + 16 * i) * n + k, n);
            wmma::load_matrix_sync(right[i], b + (column + 16 * i) * n + k, n);
        }
#pragma unroll
        for (int i = 0; i < 4; i++)
            wmma::mma_sync(sums[i], left[i / 2], right[i % 2], sums[i]);
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
        for (int element = 0; element < sums[i].num_elements; element++)
            sums[i].x[element] *= alpha;
        float *corner = c + (row + i / 2 * 16) * n + column + i % 2 * 16;
        wmma::store_matrix_sync(corner, sums[i], n, wmma::mem_row_major);
    }
}
