// A divergent loop with two exits. Every rounding is spelled out, so the counts are exact.
extern "C" __global__ void mandelbrot(unsigned short *counts, int side, float step, int limit) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= side || row >= side)
        return;
    float real = fmaf(column, step, -2), imaginary = fmaf(row, step, -1.25f);
    float x = 0, y = 0;
    int count = 0;
    while (count < limit && fmaf(x, x, y * y) < 4) {
        float next = fmaf(x, x, fmaf(-y, y, real));
        y = fmaf(2 * x, y, imaginary);
        x = next;
        count++;
    }
    counts[row * side + column] = count;
}
