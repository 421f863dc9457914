// Fermat's test and digit sums: full 64-bit remainders, and division by constants.
typedef unsigned long long Word;

static __device__ Word power(Word base, Word exponent, Word modulus) {
    Word result = 1;
    for (base %= modulus; exponent; exponent >>= 1) {
        if (exponent & 1)
            result = result * base % modulus;
        base = base * base % modulus;
    }
    return result;
}

extern "C" __global__ void modular_power(const Word *seeds, Word *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    Word candidate = seeds[i] % 4000000007ull | 3;
    unsigned digits = 0;
    for (Word rest = seeds[i]; rest; rest /= 10)
        digits += rest % 10;
    out[i] = power(seeds[i], candidate - 1, candidate) << 8 | digits;
}
