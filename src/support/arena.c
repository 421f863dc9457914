#define _DEFAULT_SOURCE /* NOLINT: the C library's name, for madvise */
#include "support/arena.h"

#include <stdlib.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

struct ArenaChunk {
    ArenaChunk *older;
    size_t size; /* of `bytes`, a multiple of 8 */
    char bytes[];
};

enum { USUAL_FIRST_SIZE = 32 << 10, LARGEST_CHUNK_SIZE = 8 << 20 }; /* chunks double up to this */

static _Noreturn void out_of_memory(Arena *arena) {
    longjmp(*arena->escape, ESCAPE_OUT_OF_MEMORY);
}

static ArenaChunk *take_spare_chunk(Arena *arena, size_t size) {
    for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->older) {
        ArenaChunk *chunk = *link;
        if (chunk->size >= size) {
            *link = chunk->older;
            return chunk;
        }
    }
    return NULL;
}

/* A compile that needs the largest chunks spends a third of its time on page faults and TLB misses.
 * This is only advice, so a refusal does not matter. */
static void ask_for_huge_pages(ArenaChunk *chunk) {
#ifdef __linux__
    enum { HUGE_PAGE_SIZE = 2 << 20 };
    size_t skipped = -(uintptr_t)chunk->bytes % HUGE_PAGE_SIZE;
    madvise(chunk->bytes + skipped, (chunk->size - skipped) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE,
            MADV_HUGEPAGE);
#else
    (void)chunk;
#endif
}

static ArenaChunk *new_chunk(Arena *arena, size_t least_size) {
    size_t size = arena->first_size ? arena->first_size : USUAL_FIRST_SIZE;
    if (arena->chunks)
        size = 2 * arena->chunks->size;
    if (size > LARGEST_CHUNK_SIZE)
        size = LARGEST_CHUNK_SIZE;
    if (size < least_size || ALLOCATES_EXACTLY)
        size = least_size;
    ArenaChunk *chunk = malloc(sizeof(ArenaChunk) + size);
    if (!chunk)
        out_of_memory(arena);
    chunk->size = size;
    if (size >= LARGEST_CHUNK_SIZE)
        ask_for_huge_pages(chunk);
    return chunk;
}

void *arena_allocate_in_new_chunk(Arena *arena, size_t size) {
    if (size > SIZE_MAX / 4)
        out_of_memory(arena);
    size_t padded = align_up(size, 8) + ARENA_GAP;
    ArenaChunk *chunk = ALLOCATES_EXACTLY ? NULL : take_spare_chunk(arena, padded);
    if (!chunk)
        chunk = new_chunk(arena, padded);
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    ASAN_UNPOISON_MEMORY_REGION(chunk->bytes, size);
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->next = chunk->bytes + padded;
    arena->end = chunk->bytes + chunk->size;
    return chunk->bytes;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

String arena_copy_string(Arena *arena, String string) {
    return (String){arena_copy(arena, string.data, string.length), string.length};
}

void arena_rewind(Arena *arena, ArenaMark mark) {
    while (arena->chunks != mark.chunk) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->older;
        chunk->older = arena->spare;
        arena->spare = chunk;
    }
    arena->next = mark.next;
    arena->end = mark.chunk ? mark.chunk->bytes + mark.chunk->size : NULL;
}

void arena_free(Arena *arena) {
    arena_rewind(arena, (ArenaMark){0});
    while (arena->spare) {
        ArenaChunk *chunk = arena->spare;
        arena->spare = chunk->older;
        free(chunk);
    }
}

void *array_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t extra,
                 size_t element_size) {
    if (extra > INT32_MAX || count + extra > INT32_MAX)
        out_of_memory(arena);
    *capacity = max_u32(count + (uint32_t)extra, max_u32(8, 2 * *capacity));
    void *grown = arena_allocate(arena, *capacity * element_size);
    return count ? memcpy(grown, items, count * element_size) : grown;
}
