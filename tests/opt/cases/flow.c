/* The passes over branches and loops. */
#include "case.h"

/* @if-convert removes \bbra\b */
CASE(short_branches) {
    uint32_t x = in[0];
    if (n > 10 && x & 1)
        x = x * 3 + 1;
    else if (n == 7)
        x >>= 1;
    out[0] = x;
}

CASE(guarded_load_and_division) {
    out[0] = n > 1000 ? in[INT32_MAX / 2] : n ? in[0] / n : 0;
}

static int checked_store(uint32_t *out, uint32_t index, uint32_t value) {
    if (index >= 30)
        return 12345;
    out[index] = value;
    return 0;
}

/* @simplify removes 12345 */
CASE(status_code) {
    if (checked_store(out, n, in[0]) == 0)
        out[100] = 1;
}

/* @simplify removes selp */
CASE(iterator_that_is_tested_twice) {
    int64_t left = n;
    int64_t next = 0;
    for (;;) {
        _Bool is_valid = left > 0;
        int64_t index = 0;
        if (is_valid) {
            index = next++;
            left--;
        }
        if (!is_valid)
            break;
        out[index] = in[index < 0 ? index + n : index];
    }
}

/* @simplify lacks 12345 */
CASE(bounds_that_follow_from_a_branch) {
    if (n >= 2)
        out[0] = n - 2 < 0 ? 12345 : in[n - 2];
    if (n > 3)
        out[1] = (n > 4 ? 1 : 2) + (n < 8 ? 10 : 20) + (n == 4 ? 100 : 200);
}

/* @rotate removes bra\.uni */
CASE(loop_that_tests_first) {
    for (uint32_t x = in[0] % 1000; n > 3 && x > 1; x = x / 2 - (x & 1))
        *out++ = x;
}

/* @dead-loops removes \bbra\b */
CASE(loops_that_only_count) {
    uint32_t unused = 0;
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++)
            unused += in[j];
    (void)unused;
    out[0] = n;
}

CASE(counter_used_after_its_loop) {
    int i = 0;
    while (i < n)
        i += 3;
    out[0] = i + in[0];
}

/* @unroll removes \bbra\b */
CASE(pragma_for_a_long_loop) {
#pragma unroll
    for (int i = 0; i < 300; i++)
        out[i] = in[i] + n;
}

CASE(unrolled_loop_with_an_early_exit) {
    int i = 0;
    uint32_t sum = 0;
    for (; i < 12; i++) {
        sum += in[i];
        if (i == n)
            break;
    }
    out[0] = sum;
    out[1] = i;
}

/* @unroll-partially adds \+12\] */
CASE(sum_of_unknown_length) {
    uint32_t sum = 0;
    for (int i = 0; i < n; i++)
        sum = sum * 3 + in[i];
    out[0] = sum;
}

/* @unroll-partially adds \+24\] */
CASE(pragma_with_a_count) {
#pragma unroll 7
    for (int i = 0; i < n; i++)
        out[i] = in[i] + 1;
}

CASE(counters_at_the_ends_of_their_ranges) {
    uint32_t sum = 0;
    for (uint32_t i = UINT32_MAX - n; i < UINT32_MAX; i++)
        sum = sum * 3 + in[i & 63];
    for (int32_t i = INT32_MIN + n; i > INT32_MIN; i--)
        sum = sum * 3 + in[i & 63];
    for (uint32_t i = INT32_MAX - 5; i != (uint32_t)INT32_MAX - 5 + n; i++)
        sum = sum * 3 + in[i & 63];
    out[0] = sum;
}

/* @hoist adds div\.u32[^:]*:[^:]*st\.global */
CASE(invariant_division) {
    uint32_t dividend = in[0];
    uint32_t *end = out + n + 1;
#pragma nounroll
    do
        *out++ = dividend / (n + 1);
    while (out != end);
}

/* @sink adds bra[^:]*div\.u32 */
CASE(value_for_one_path) {
    uint32_t quotient = in[0] / (n + 1);
    if (n > 20)
        out[0] = quotient;
}

/* @sink keeps xor\.b32[^:]*bra */
CASE(two_values_become_one_early) {
    uint32_t mixed = in[0] ^ in[1];
    if (n > 20)
        out[1] = 7;
    out[0] = mixed;
}

/* @sink adds xor\.b32[^:]*bra */
CASE(two_values_become_one_late) {
    uint32_t first = in[0], second = in[1];
    if (n > 20)
        out[1] = 7;
    out[0] = first ^ second;
}

/* @unroll keeps bra */
CASE(pragma_on_a_loop_too_long_to_assemble) {
#pragma unroll
    for (int i = 0; i < 2000; i++)
        out[i] = (in[i] ^ n) * 3 + (in[i + 1] >> 2);
}

/* @sink lacks (mov\.b32\s+%r\d+, %r\d+;\s+){3} */
CASE(items_of_a_partial_tile) {
    uint32_t items[4];
    if (n > 20)
        for (int i = 0; i < 4; i++)
            items[i] = in[i];
    else
        for (int i = 0; i < 4; i++)
            if (i < n)
                items[i] = in[8 + i];
    for (int i = 0; i < 4; i++)
        if (i < n)
            out[i] = items[i];
}
