// The 3 by 3 median of each channel of a picture: bytes, narrow arithmetic and a sorting network.
static __device__ void order(unsigned char &low, unsigned char &high) {
    unsigned char smaller = low < high ? low : high;
    high = low < high ? high : low;
    low = smaller;
}

static __device__ unsigned char median(unsigned char (&window)[9]) {
    for (int pass = 0; pass < 5; pass++)
        for (int i = pass + 1; i < 9; i++)
            order(window[pass], window[i]);
    return window[4];
}

extern "C" __global__ void median_filter(const uchar4 *in, uchar4 *out, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    unsigned char red[9], green[9], blue[9];
    for (int i = 0; i < 9; i++) {
        uchar4 pixel = in[(y + i / 3 - 1) * width + x + i % 3 - 1];
        red[i] = pixel.x;
        green[i] = pixel.y;
        blue[i] = pixel.z;
    }
    out[y * width + x] = make_uchar4(median(red), median(green), median(blue), 255);
}
