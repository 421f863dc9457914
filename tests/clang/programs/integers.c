/* Every width of integer, and the idioms that clang turns into intrinsics. */
#include "mix.h"

static uint8_t add_saturating(uint8_t left, uint8_t right) {
    return left + right > 255 ? 255 : left + right;
}

static uint32_t rotate(uint32_t word, unsigned count) {
    return word << (count & 31) | word >> (-count & 31);
}

uint64_t compute(uint64_t seed) {
    uint64_t hash = mix(1, seed);
    int8_t tiny = (int8_t)hash;
    int16_t small = (int16_t)(hash >> 8);
    int32_t word = (int32_t)(hash >> 24);
    int64_t wide = (int64_t)seed;

    hash = mix(hash, tiny * small / 7 + small % 10 + (tiny >> 2));
    hash = mix(hash, word / (small | 2) + (uint32_t)word % 1000003);
    hash = mix(hash, wide / (word | 2) + seed % (hash >> 40 | 1) + seed / 10);
    hash = mix(hash, add_saturating(tiny, small) + rotate(word, tiny));
    hash = mix(hash, (small < 0 ? -small : small) + (word < tiny ? word : tiny));
    hash = mix(hash, __builtin_popcountll(seed) + __builtin_clz(word | 1) * 64);
    hash = mix(hash, __builtin_bswap64(seed) + __builtin_ctzll(hash | 1ULL << 50));

    int32_t product;
    hash = mix(hash, __builtin_mul_overflow(word, (int32_t)tiny, &product));
    hash = mix(hash, product);

    unsigned __int128 square = (unsigned __int128)hash * seed + hash;
    return mix(mix(hash, square >> 64), square >> (tiny & 127));
}
