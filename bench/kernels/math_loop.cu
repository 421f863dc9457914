// Single-precision functions of libdevice in a loop of unknown length.
extern "C" __global__ void math_loop(const float *in, float *out, int n, int terms) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x = in[i], sum = 0;
    for (int k = 1; k <= terms; k++)
        sum += sinf(k * x) * powf(1.5f + x, -0.1f * k) + atan2f(x, k) * expf(-0.05f * k);
    out[i] = sum;
}
