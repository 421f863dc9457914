// Looks up each query in a sorted table: dependent loads and 64-bit indices.
template <typename Iterator, typename T>
static __device__ Iterator lower_bound(Iterator first, Iterator last, const T &wanted) {
    for (auto length = last - first; length > 0;) {
        auto half = length / 2;
        if (first[half] < wanted) {
            first += half + 1;
            length -= half + 1;
        } else {
            length = half;
        }
    }
    return first;
}

extern "C" __global__ void binary_search(const int *table, int length, const int *queries,
                                         int *places, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        places[i] = lower_bound(table, table + length, queries[i]) - table;
}
