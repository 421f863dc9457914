// One step of heat diffusion on a plate whose edges are insulated.
extern "C" __global__ void stencil_2d(const float *__restrict__ in, float *__restrict__ out,
                                      int width, int height, float rate) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height)
        return;
    int west = max(x - 1, 0), east = min(x + 1, width - 1);
    int north = y == 0 ? y : y - 1, south = y == height - 1 ? y : y + 1;
    float centre = in[y * width + x];
    float around =
        in[y * width + west] + in[y * width + east] + in[north * width + x] + in[south * width + x];
    out[y * width + x] = centre + rate * (around - 4 * centre);
}
