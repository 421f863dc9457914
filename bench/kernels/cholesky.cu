// Solves many 6 by 6 systems in double precision: triangular loops over a matrix in registers.
template <int N> struct Matrix {
    double cells[N][N];
    __device__ double &operator()(int row, int column) {
        return cells[row][column];
    }
};

template <int N> static __device__ void factor(Matrix<N> &m) {
#pragma unroll
    for (int j = 0; j < N; j++) {
#pragma unroll
        for (int i = j; i < N; i++) {
            double sum = m(i, j);
            for (int k = 0; k < j; k++)
                sum -= m(i, k) * m(j, k);
            m(i, j) = i == j ? sqrt(sum) : sum / m(j, j);
        }
    }
}

template <int N> static __device__ void substitute(Matrix<N> &m, double (&x)[N]) {
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < i; k++)
            x[i] -= m(i, k) * x[k];
        x[i] /= m(i, i);
    }
    for (int i = N - 1; i >= 0; i--) {
        for (int k = i + 1; k < N; k++)
            x[i] -= m(k, i) * x[k];
        x[i] /= m(i, i);
    }
}

extern "C" __global__ void cholesky(const double *matrices, double *solutions, int n) {
    constexpr int N = 6;
    int system = blockIdx.x * blockDim.x + threadIdx.x;
    if (system >= n)
        return;
    Matrix<N> m;
    double x[N];
    for (int i = 0; i < N; i++) {
        x[i] = i + 1;
        for (int j = 0; j <= i; j++)
            m(i, j) = matrices[(i * (i + 1) / 2 + j) * n + system] + (i == j ? N + 1 : 0);
    }
    factor(m);
    substitute(m, x);
    for (int i = 0; i < N; i++)
        solutions[i * n + system] = x[i];
}
