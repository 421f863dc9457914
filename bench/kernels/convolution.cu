// A 7 by 7 blur, with weights in constant memory and a tile with its halo in shared memory.
constexpr int RADIUS = 3, TILE = 16, PADDED = TILE + 2 * RADIUS;

__constant__ float weights[2 * RADIUS + 1] = {0.02f, 0.09f, 0.23f, 0.32f, 0.23f, 0.09f, 0.02f};

extern "C" __global__ void convolution(const float *in, float *out, int width, int height) {
    __shared__ float tile[PADDED][PADDED];
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    for (int i = threadIdx.y * TILE + threadIdx.x; i < PADDED * PADDED; i += TILE * TILE) {
        int x = left + i % PADDED - RADIUS, y = top + i / PADDED - RADIUS;
        bool inside = x >= 0 && x < width && y >= 0 && y < height;
        tile[i / PADDED][i % PADDED] = inside ? in[y * width + x] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int dy = -RADIUS; dy <= RADIUS; dy++)
        for (int dx = -RADIUS; dx <= RADIUS; dx++)
            sum += weights[dy + RADIUS] * weights[dx + RADIUS] *
                   tile[threadIdx.y + RADIUS + dy][threadIdx.x + RADIUS + dx];
    int x = left + threadIdx.x, y = top + threadIdx.y;
    if (x < width && y < height)
        out[y * width + x] = sum;
}
