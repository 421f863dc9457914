// Counts bytes with atomics in shared memory, then adds each block's counts to the total.
extern "C" __global__ void histogram(const unsigned *words, unsigned count, unsigned *bins) {
    __shared__ unsigned local[256];
    for (unsigned bin = threadIdx.x; bin < 256; bin += blockDim.x)
        local[bin] = 0;
    __syncthreads();
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
         i += blockDim.x * gridDim.x) {
        unsigned word = words[i];
        for (int shift = 0; shift < 32; shift += 8)
            atomicAdd(&local[(word >> shift) & 0xff], 1);
    }
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < 256; bin += blockDim.x)
        if (local[bin])
            atomicAdd(&bins[bin], local[bin]);
}
