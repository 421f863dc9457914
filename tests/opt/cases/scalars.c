/* Inlining, and the passes that take variables out of memory. */
#include "case.h"

static uint32_t twice(uint32_t x) {
    return 2 * x;
}

static uint32_t apply(uint32_t (*function)(uint32_t), uint32_t x) {
    return function(x) + 1;
}

/* @inline,inline-small removes \bcall\b */
CASE(call_through_pointer) {
    out[0] = apply(twice, in[0] + n);
}

static uint32_t triangle(uint32_t n) {
    return n ? n + triangle(n - 1) : 0;
}

CASE(recursion) {
    out[0] = triangle(n % 8) + in[0];
}

static uint32_t large_frame(const uint32_t *in, int n) {
    uint32_t table[WORDS];
    for (int i = 0; i <= n; i++)
        table[i] = in[i];
    return table[in[0] % (n + 1)];
}

/* @inline keeps \bcall\b */
CASE(many_large_frames) {
    out[0] = large_frame(in, n) + large_frame(in + 1, n) + large_frame(in + 2, n) +
             large_frame(in + 3, n) + large_frame(in + 4, n);
}

/* @promote removes \.local */
CASE(overlapping_members) {
    union {
        uint64_t whole;
        uint32_t words[2];
        uint8_t bytes[8];
    } value = {.words = {in[0], in[1]}};
    if (n & 1)
        value.bytes[3] = (uint8_t)n;
    else
        value.whole += UINT32_MAX;
    out[0] = value.words[0];
    out[1] = value.words[1] + value.bytes[5];
}

/* @promote removes \.local */
CASE(address_held_in_a_variable) {
    uint32_t sum = 0;
    uint32_t *first = &sum;
    uint32_t **second = &first;
    for (int i = 0; i < n; i++)
        **second += in[i];
    out[0] = sum;
}

/* @split-selects removes \.local */
CASE(chosen_variable) {
    uint32_t left = in[0];
    uint32_t right = in[1];
    *(n & 1 ? &left : &right) += 7;
    out[0] = left;
    out[1] = right;
}

/* @read-only-copies removes \.local */
CASE(table_with_a_variable_index) {
    uint32_t primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
    out[0] = primes[(in[0] + n) % 8];
}

CASE(table_that_is_written) {
    uint32_t primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
    primes[n % 8] = 1;
    out[0] = primes[in[0] % 8] + primes[n / 8];
}

/* @unroll removes \.local */
CASE(array_indexed_by_counters) {
    uint32_t cells[4][4];
    for (int i = 0; i < 4; i++)
        for (int j = 0; j <= i; j++)
            cells[i][j] = cells[j][i] = in[4 * i + j] + n;
    for (int i = 1; i < 16; i <<= 1)
        out[i] = cells[i / 4][i % 4];
}

/* @widen removes \.b16 */
CASE(narrow_choices) {
    int8_t least = INT8_MAX;
    uint16_t most = 0;
    for (int i = 0; i < n; i++) {
        int8_t byte = (int8_t)in[i];
        uint16_t half = (uint16_t)(in[i] >> 8);
        least = byte < least ? byte : least;
        most = half > most ? half : most;
    }
    out[0] = least;
    out[1] = most;
}

/* @divide removes (div|rem)\. */
CASE(constant_divisors) {
    int64_t wide = (int64_t)((uint64_t)in[0] << 32 | in[1]);
    out[0] = in[0] / 7 + (int32_t)in[1] % -10 + n;
    out[1] = (uint32_t)(wide / 1000003) + (uint32_t)((uint64_t)wide % 14);
}

/* @divide adds div\.u32 */
CASE(wide_division) {
    uint64_t dividend = (uint64_t)in[0] << n;
    uint64_t divisor = (in[1] >> 12) + 1;
    out[0] = (uint32_t)(dividend / divisor);
    out[1] = (uint32_t)(dividend % divisor);
    out[2] = (uint32_t)(-(int64_t)(dividend >> 1) % (n + 3));
}

/* The numbers are small, so fusing rounds nothing.
 * @contract adds fma\.rn */
CASE(product_and_sum) {
    float product = (float)(in[0] & 255) * (float)n;
    out[0] = (uint32_t)(100000 - product);
}

/* @rematerialize adds bar\.sync[^$]*shf\.r */
APART(digits_on_both_sides_of_a_barrier) {
    uint32_t keys[30];
    uint32_t mask = in[99] & 255;
#pragma unroll
    for (int i = 0; i < 30; i++) {
        keys[i] = in[i];
        out[keys[i] >> n % 24 & mask] += 1;
    }
    BARRIER();
#pragma unroll
    for (int i = 0; i < 30; i++)
        out[256 + (keys[i] >> n % 24 & mask)] ^= keys[i];
}

CASE(two_choices_between_two_values) {
    uint32_t first = in[0], second = in[1];
    uint32_t inner = n & 1 ? first : second;
    out[0] = n & 2 ? inner : second;
    out[1] = n & 4 ? first : inner;
    out[2] = (uint32_t)((int32_t)in[n] >> 7) >> 31;
}
