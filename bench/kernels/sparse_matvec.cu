// A matrix in compressed rows times a vector, eight lanes to a row.
constexpr int LANES = 8;

extern "C" __global__ void sparse_matvec(int rows, const int *__restrict__ starts,
                                         const int *__restrict__ columns,
                                         const double *__restrict__ values,
                                         const double *__restrict__ x, double *__restrict__ y) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    int row = thread / LANES, lane = thread % LANES;
    double sum = 0;
    if (row < rows)
        for (int i = starts[row] + lane; i < starts[row + 1]; i += LANES)
            sum += values[i] * x[columns[i]];
    for (int mask = LANES / 2; mask; mask >>= 1)
        sum += __shfl_xor_sync(0xffffffff, sum, mask);
    if (row < rows && lane == 0)
        y[row] = sum;
}
