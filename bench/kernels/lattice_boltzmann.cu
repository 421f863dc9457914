// One step of a D2Q9 fluid on a torus, with its tables in local constant arrays.
extern "C" __global__ void lattice_boltzmann(const float *__restrict__ in, float *__restrict__ out,
                                             int width, int height, float omega) {
    const int dx[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
    const int dy[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    if (x >= width)
        return;
    float f[9], density = 0, u = 0, v = 0;
    for (int q = 0; q < 9; q++) {
        int from_x = (x - dx[q] + width) % width, from_y = (y - dy[q] + height) % height;
        f[q] = in[(q * height + from_y) * width + from_x];
        density += f[q];
        u += dx[q] * f[q];
        v += dy[q] * f[q];
    }
    u /= density;
    v /= density;
    for (int q = 0; q < 9; q++) {
        float weight = q == 0 ? 4.0f / 9 : q < 5 ? 1.0f / 9 : 1.0f / 36;
        float along = 3 * (dx[q] * u + dy[q] * v);
        float rest = weight * density * (1 + along + 0.5f * along * along - 1.5f * (u * u + v * v));
        out[(q * height + y) * width + x] = f[q] + omega * (rest - f[q]);
    }
}
