// Attention with a running softmax: each thread owns a query, and keys pass through shared memory.
constexpr int WIDTH = 32, TILE = 64;

extern "C" __global__ void __launch_bounds__(TILE)
    attention(const float *__restrict__ queries, const float *__restrict__ keys,
              const float *__restrict__ values, float *__restrict__ out, int length, float scale) {
    __shared__ float key_tile[TILE][WIDTH], value_tile[TILE][WIDTH];
    size_t head = size_t(blockIdx.y) * length * WIDTH;
    size_t own = head + size_t(blockIdx.x * TILE + threadIdx.x) * WIDTH;
    float query[WIDTH], sum[WIDTH] = {};
    for (int d = 0; d < WIDTH; d++)
        query[d] = queries[own + d] * scale;
    float largest = -INFINITY, total = 0;
    for (int first = 0; first < length; first += TILE) {
        for (int i = threadIdx.x; i < TILE * WIDTH; i += TILE) {
            key_tile[i / WIDTH][i % WIDTH] = keys[head + first * WIDTH + i];
            value_tile[i / WIDTH][i % WIDTH] = values[head + first * WIDTH + i];
        }
        __syncthreads();
        for (int k = 0; k < TILE; k++) {
            float score = 0;
            for (int d = 0; d < WIDTH; d++)
                score += query[d] * key_tile[k][d];
            float larger = fmaxf(largest, score);
            float decay = __expf(largest - larger), weight = __expf(score - larger);
            total = total * decay + weight;
            for (int d = 0; d < WIDTH; d++)
                sum[d] = sum[d] * decay + weight * value_tile[k][d];
            largest = larger;
        }
        __syncthreads();
    }
    for (int d = 0; d < WIDTH; d++)
        out[own + d] = sum[d] / total;
}
