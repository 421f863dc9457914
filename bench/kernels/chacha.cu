// The ChaCha20 stream cipher: additions, rotations and a state that must stay in registers.
static __device__ unsigned rotate(unsigned word, int count) {
    return word << count | word >> (32 - count);
}

static __device__ void quarter_round(unsigned *x, int a, int b, int c, int d) {
    const int counts[] = {16, 12, 8, 7};
    for (int half = 0; half < 4; half += 2) {
        x[a] += x[b];
        x[d] = rotate(x[d] ^ x[a], counts[half]);
        x[c] += x[d];
        x[b] = rotate(x[b] ^ x[c], counts[half + 1]);
    }
}

extern "C" __global__ void chacha(const unsigned *key, unsigned *stream, unsigned blocks) {
    unsigned block = blockIdx.x * blockDim.x + threadIdx.x;
    if (block >= blocks)
        return;
    unsigned start[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
    for (int i = 0; i < 8; i++)
        start[4 + i] = key[i];
    start[12] = block;
    unsigned state[16];
    memcpy(state, start, sizeof state);
    for (int round = 0; round < 20; round += 2) {
        for (int i = 0; i < 4; i++)
            quarter_round(state, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++)
            quarter_round(state, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < 16; i++)
        stream[i * blocks + block] = state[i] + start[i];
}
