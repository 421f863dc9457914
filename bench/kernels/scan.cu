// The exclusive prefix sums of each block's 2,048 integers, eight to a thread.
constexpr int THREADS = 256, ITEMS = 8;

static __device__ int warp_inclusive_sum(int value) {
#pragma unroll
    for (int distance = 1; distance < 32; distance <<= 1) {
        int before = __shfl_up_sync(0xffffffff, value, distance);
        if ((threadIdx.x & 31) >= distance)
            value += before;
    }
    return value;
}

extern "C" __global__ void scan(const int *in, int *out) {
    __shared__ int totals[THREADS / 32];
    size_t first = ((size_t)blockIdx.x * THREADS + threadIdx.x) * ITEMS;
    __align__(16) int items[ITEMS];
    for (int i = 0; i < ITEMS / 4; i++)
        reinterpret_cast<int4 *>(items)[i] = reinterpret_cast<const int4 *>(in + first)[i];
    int total = 0;
    for (int &item : items) {
        int value = item;
        item = total;
        total += value;
    }
    int through = warp_inclusive_sum(total);
    if ((threadIdx.x & 31) == 31)
        totals[threadIdx.x >> 5] = through;
    __syncthreads();
    int before = through - total;
    for (unsigned warp = 0; warp < threadIdx.x >> 5; warp++)
        before += totals[warp];
    for (int &item : items)
        item += before;
    for (int i = 0; i < ITEMS / 4; i++)
        reinterpret_cast<int4 *>(out + first)[i] = reinterpret_cast<int4 *>(items)[i];
}
