// A matrix product as an array language compiles it: descriptors passed by value, 64-bit indices
// that count from the end when negative, and strides in bytes.
struct Matrix {
    long long shape[2], strides[2];
};

static __device__ float &at(float *data, const Matrix &m, long long row, long long column) {
    row += row < 0 ? m.shape[0] : 0;
    column += column < 0 ? m.shape[1] : 0;
    return *(float *)((char *)data + row * m.strides[0] + column * m.strides[1]);
}

extern "C" __global__ void strided_arrays(float *a, float *b, float *c, Matrix layout) {
    long long row = (long long)blockIdx.y * blockDim.y + threadIdx.y;
    long long column = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= layout.shape[0] || column >= layout.shape[1])
        return;
    float sum = 0;
    for (long long k = 0; k < layout.shape[1]; k++)
        sum += at(a, layout, row, k) * at(b, layout, k, column);
    at(c, layout, row, column) = sum;
}
