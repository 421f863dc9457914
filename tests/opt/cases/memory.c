/* Address spaces, addresses, aliasing and wide accesses. */
#include "case.h"

/* @spaces removes (ld|st)\.u32 */
CASE(pointers_that_walk_and_merge) {
    SHARED uint32_t tile[64];
    for (int i = 0; i < 64; i++)
        tile[i] = in[i];
    const uint32_t *next = n & 1 ? GENERIC(tile) : GENERIC(tile) + 8;
    for (const uint32_t *end = next + n; next < end; next++)
        *out++ = *next;
}

CASE(pointer_into_either_space) {
    SHARED uint32_t cell[1];
    cell[0] = 5;
    uint32_t *chosen = n & 1 ? GENERIC(cell) : in;
    *chosen += 1;
    out[0] = cell[0] + in[0];
}

/* @spaces removes (ld|st)\.u32 */
CASE(addresses_computed_as_integers) {
    for (int64_t i = 0; i < n; i++)
        *(uint32_t *)((uintptr_t)out + i * 4 * n) = *(uint32_t *)((uintptr_t)in + 8 * i);
}

CASE(distance_added_to_a_pointer) {
    SHARED uint32_t cell[1];
    cell[0] = 5;
    uintptr_t distance = n & 1 ? (uintptr_t)GENERIC(cell) - (uintptr_t)in : 4;
    out[0] = *(uint32_t *)((uintptr_t)in + distance);
}

/* @spaces adds ld\.global\.nc */
APART(input_that_nothing_writes) {
    out[0] = in[n];
}

/* @spaces lacks \.nc */
CASE(input_that_may_be_written) {
    out[1] = 3;
    out[0] = in[n];
}

/* @addresses adds \+20\] */
CASE(neighbouring_indexes) {
    out[0] = in[n] + in[n + 5];
}

CASE(indexes_that_wrap) {
    uint8_t byte = (uint8_t)(250 + n);
    uint32_t word = UINT32_MAX - 1;
    word += (n & 1) + 1;
    out[0] = in[byte] + in[(uint8_t)(byte + 1)] + in[word + 1] + in[word + 2];
}

/* @forward removes ld\.global */
APART(load_after_a_store) {
    out[n] = n;
    in[0] = 1;
    out[n + 1] = out[n] + 1;
}

CASE(load_after_a_store_that_may_alias) {
    uint32_t before = in[0];
    out[n % 2] = 7;
    out[5] = in[0] + before;
    ((uint8_t *)out)[21] = 9;
    out[6] = out[5];
}

/* @forward removes 12345 */
CASE(store_that_is_overwritten) {
    out[n] = 12345;
    out[n] = 6;
    (void)in;
}

/* @accumulate removes (?s)st\.global.*bra */
APART(sum_kept_in_memory) {
#pragma nounroll
    for (int i = 0; i < n; i++)
        out[0] += in[i];
}

CASE(sum_that_the_loop_may_read) {
    for (int i = 0; i < n; i++)
        out[3] += in[i];
}

CASE(load_that_the_loop_may_change) {
    for (int i = 0; i < n; i++)
        out[i] = in[2] + 1;
}

/* @strength removes (?s)BB\d+_\d+:.*mul.*bra */
CASE(walk_down_a_column) {
#pragma nounroll
    for (int i = 0; i < n; i++)
        out[i * n] = 1;
    (void)in;
}

/* @vectorize adds ld\.global\.v4[^$]*st\.global\.v4 */
CASE(whole_structures) {
    Quad quad = ((Quad *)in)[n];
    ((Quad *)out)[n] = (Quad){quad.w, quad.z + 1, quad.y, quad.x};
}

/* @vectorize adds ld\.global(\.nc)?\.v4 */
CASE(structure_with_an_unused_member) {
    Quad quad = ((Quad *)in)[n];
    out[0] = quad.x + quad.y * quad.w;
}

/* @vectorize lacks \.v[24] */
CASE(neighbours_of_unknown_alignment) {
    out[n] = in[n] + in[n + 1] + in[n + 2] + in[n + 3];
}

CASE(loads_around_a_store) {
    Quad *quads = (Quad *)in;
    uint32_t first = quads[0].x;
    out[4 + n % 4] = 1;
    out[20] = first + quads[0].y + quads[0].z + quads[0].w;
}

CASE(copies_and_fills) {
    __builtin_memmove((char *)out + 3, (char *)in + n, 5 * n);
    __builtin_memmove(in + 200, out + 200, 4 * n);
    __builtin_memset((char *)out + 1000 + n, n, 13);
    uint64_t word = 0;
    __builtin_memcpy(&word, (char *)in + n, sizeof word);
    __builtin_memcpy((char *)out + 2001, &word, sizeof word);
}

/* @addresses adds \[(%rd\d+)\+128\][\s\S]*\[\1\+256\] */
CASE(guarded_items_of_a_tile) {
    int index = (int)(in[0] & 31) + (int)(in[1] >> 30) * 96;
    uint32_t *tile = out + (in[2] & 64);
    for (int i = 0; i < 3; i++)
        if (n > 3 * i)
            tile[index + 32 * i] = i;
}
