// Sorts each block's 1,024 pairs of key and value in shared memory.
constexpr unsigned LENGTH = 1024;

template <typename T> static __device__ void exchange(T &a, T &b) {
    T kept = a;
    a = b;
    b = kept;
}

extern "C" __global__ void bitonic_sort(const unsigned *keys, unsigned *sorted, unsigned *order) {
    __shared__ unsigned key[LENGTH], value[LENGTH];
    unsigned base = blockIdx.x * LENGTH;
    for (unsigned i = threadIdx.x; i < LENGTH; i += LENGTH / 2) {
        key[i] = keys[base + i];
        value[i] = base + i;
    }
    for (unsigned size = 2; size <= LENGTH; size <<= 1) {
        bool ascending = (threadIdx.x & (size / 2)) == 0;
        for (unsigned stride = size / 2; stride > 0; stride >>= 1) {
            __syncthreads();
            unsigned low = 2 * threadIdx.x - (threadIdx.x & (stride - 1));
            if ((key[low] > key[low + stride]) == ascending) {
                exchange(key[low], key[low + stride]);
                exchange(value[low], value[low + stride]);
            }
        }
    }
    __syncthreads();
    for (unsigned i = threadIdx.x; i < LENGTH; i += LENGTH / 2) {
        sorted[base + i] = key[i];
        order[base + i] = value[i];
    }
}
