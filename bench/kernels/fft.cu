// Batches of 1,024-point Fourier transforms: Stockham's radix-4 form, in shared memory.
constexpr int POINTS = 1024;

struct alignas(8) Complex {
    float real, imaginary;
};

static __device__ Complex operator*(Complex a, Complex b) {
    return {a.real * b.real - a.imaginary * b.imaginary,
            a.real * b.imaginary + a.imaginary * b.real};
}

static __device__ void butterfly(Complex &a, Complex &b) {
    Complex difference = {a.real - b.real, a.imaginary - b.imaginary};
    a = {a.real + b.real, a.imaginary + b.imaginary};
    b = difference;
}

extern "C" __global__ void fft(const Complex *in, Complex *out) {
    __shared__ Complex buffers[2][POINTS];
    const Complex *from = in + blockIdx.x * POINTS;
    int thread = threadIdx.x, side = 0;
    for (int span = 1; span < POINTS; span *= 4, side ^= 1) {
        float angle = -6.2831853f * (thread % span) / (4 * span);
        Complex v[4];
        for (int r = 0; r < 4; r++)
            v[r] = from[thread + r * POINTS / 4] * Complex{__cosf(r * angle), __sinf(r * angle)};
        butterfly(v[0], v[2]);
        butterfly(v[1], v[3]);
        v[3] = {v[3].imaginary, -v[3].real};
        butterfly(v[0], v[1]);
        butterfly(v[2], v[3]);
        Complex *to = buffers[side] + thread / span * span * 4 + thread % span;
        for (int r = 0; r < 4; r++)
            to[r * span] = v[r / 2 + r % 2 * 2];
        from = buffers[side];
        __syncthreads();
    }
    for (int i = thread; i < POINTS; i += POINTS / 4)
        out[blockIdx.x * POINTS + i] = from[i];
}
