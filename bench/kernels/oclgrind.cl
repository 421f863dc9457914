// gemm_tiled.cu and stencil_2d.cu, line for line, for Oclgrind.
#define TILE 16

kernel void gemm_tiled(global const float *a, global const float *b, global float *c, int n) {
    local float a_tile[TILE][TILE];
    local float b_tile[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1);
    int row = get_global_id(1);
    int column = get_global_id(0);
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        a_tile[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0.0f;
        b_tile[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}

kernel void stencil_2d(global const float *restrict in, global float *restrict out, int width,
                       int height, float rate) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int west = max(x - 1, 0), east = min(x + 1, width - 1);
    int north = y == 0 ? y : y - 1, south = y == height - 1 ? y : y + 1;
    float centre = in[y * width + x];
    float around =
        in[y * width + west] + in[y * width + east] + in[north * width + x] + in[south * width + x];
    out[y * width + x] = centre + rate * (around - 4 * centre);
}
