/* Looks at text sixteen bytes at a time. The caller sees to it that they are readable. */
#ifndef READ_TEXT_BYTES_H
#define READ_TEXT_BYTES_H

#include "support/base.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef uint8_t Bytes __attribute__((vector_size(16)));
typedef int8_t Matches __attribute__((vector_size(16))); /* what comparing Bytes gives */

static inline Bytes load_bytes(const char *at) {
    Bytes bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

static inline uint64_t load_u64(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

/* The first eight bytes of a string, with zeros for any past its length. */
static inline uint64_t load_head(const char *at, uint32_t length) {
    static const char masks[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    return load_u64(at) & load_u64(masks + 8 - min_u32(length, 8));
}

/* One bit for each byte, the first lowest. */
static inline uint32_t match_bits(Matches matches) {
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)matches);
#else
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    uint64_t low = (halves[0] & 0x8040201008040201U) * 0x0101010101010101U;
    uint64_t high = (halves[1] & 0x8040201008040201U) * 0x0101010101010101U;
    return (uint32_t)(low >> 56 | high >> 56 << 8);
#endif
}

/* The length of the run of [-a-zA-Z$._0-9] at `at`: what names, words and numbers are made of. */
static inline uint32_t word_length(const char *at) {
    for (uint32_t length = 0;; length += 16) {
        Bytes bytes = load_bytes(at + length);
        Matches is_letter = (Bytes)((bytes | 0x20) - 'a') <= 'z' - 'a';
        Matches is_numeric = ((Bytes)(bytes - '-') <= '9' - '-') & (bytes != '/');
        uint32_t others =
            match_bits(is_letter | is_numeric | (bytes == '_') | (bytes == '$')) ^ 0xFFFF;
        if (others)
            return length + (uint32_t)__builtin_ctz(others);
    }
}

#endif
