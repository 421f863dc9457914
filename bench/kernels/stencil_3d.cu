// A fourth-order wave equation. Each thread marches along z with its column in a register queue.
constexpr int RADIUS = 2;

extern "C" __global__ void stencil_3d(const float *in, float *out, int nx, int ny, int nz) {
    const float weights[RADIUS + 1] = {-7.5f, 4.0f / 3, -1.0f / 12};
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < RADIUS || x >= nx - RADIUS || y < RADIUS || y >= ny - RADIUS)
        return;
    auto at = [=](int i, int j, int k) { return (k * ny + j) * nx + i; };
    float column[2 * RADIUS + 1];
    for (int z = 0; z < 2 * RADIUS; z++)
        column[z + 1] = in[at(x, y, z)];
    for (int z = RADIUS; z < nz - RADIUS; z++) {
        for (int i = 0; i < 2 * RADIUS; i++)
            column[i] = column[i + 1];
        column[2 * RADIUS] = in[at(x, y, z + RADIUS)];
        float sum = weights[0] * column[RADIUS];
        for (int r = 1; r <= RADIUS; r++)
            sum += weights[r] * (column[RADIUS - r] + column[RADIUS + r] + in[at(x - r, y, z)] +
                                 in[at(x + r, y, z)] + in[at(x, y - r, z)] + in[at(x, y + r, z)]);
        out[at(x, y, z)] = sum;
    }
}
