// Permutes a tensor's axes as array libraries do: by 64-bit division of a small flat index.
constexpr int RANK = 5;

struct Layout {
    long long sizes[RANK];
    long long strides[RANK];
};

extern "C" __global__ void permute_tensor(const float *in, float *out, Layout layout, long long n) {
    long long index = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= n)
        return;
    long long rest = index, source = 0;
    for (int axis = RANK - 1; axis >= 0; axis--) {
        source += rest % layout.sizes[axis] * layout.strides[axis];
        rest /= layout.sizes[axis];
    }
    out[index] = in[source];
}
