// MurmurHash3 of byte strings of uneven length: unaligned loads, and a switch that falls through.
static __device__ unsigned scramble(unsigned word) {
    word *= 0xcc9e2d51;
    return (word << 15 | word >> 17) * 0x1b873593;
}

extern "C" __global__ void murmur_hash(const unsigned char *text, const int *starts,
                                       unsigned *hashes, int n) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index >= n)
        return;
    const unsigned char *next = text + starts[index];
    int length = starts[index + 1] - starts[index];
    unsigned hash = 42;
    for (int i = 0; i < length / 4; i++, next += 4) {
        unsigned word;
        memcpy(&word, next, sizeof word);
        hash ^= scramble(word);
        hash = (hash << 13 | hash >> 19) * 5 + 0xe6546b64;
    }
    unsigned tail = 0;
    switch (length & 3) {
    case 3:
        tail ^= next[2] << 16;
        [[fallthrough]];
    case 2:
        tail ^= next[1] << 8;
        [[fallthrough]];
    case 1:
        hash ^= scramble(tail ^ next[0]);
    }
    hash ^= length;
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    hashes[index] = hash ^ hash >> 16;
}
