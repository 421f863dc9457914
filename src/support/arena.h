/* Arenas and growing arrays. Memory is released all at once, so no path needs to clean up, and
 * allocation never returns null: when memory runs out it jumps to the arena's escape. */
#ifndef SUPPORT_ARENA_H
#define SUPPORT_ARENA_H

#include "support/base.h"

#include <setjmp.h>

/* Under AddressSanitizer, only the bytes that were asked for may be touched. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { ARENA_GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
enum { ARENA_GAP = 0 };
#endif

/* A test sets this to 1, which makes every allocation one of malloc's, so that each can fail. */
#ifndef ALLOCATES_EXACTLY
#define ALLOCATES_EXACTLY 0
#endif

/* Why a compilation jumped to its escape: the value that setjmp returns. */
enum { ESCAPE_ERROR = 1, ESCAPE_OUT_OF_MEMORY = 2 };

typedef struct ArenaChunk ArenaChunk;

/* Starts as {.escape = ...}. */
typedef struct Arena {
    char *next; /* the free part of the newest chunk */
    char *end;
    ArenaChunk *chunks; /* in use, newest first */
    ArenaChunk *spare;  /* released by arena_rewind, and used again before new ones */
    jmp_buf *escape;
    size_t first_size; /* of its first chunk; zero for a small one */
} Arena;

typedef struct ArenaMark {
    ArenaChunk *chunk;
    char *next;
} ArenaMark;

void *arena_allocate_in_new_chunk(Arena *arena, size_t size);

/* Uninitialized bytes, aligned to 8. */
static inline void *arena_allocate(Arena *arena, size_t size) {
    if (UNLIKELY(size + ARENA_GAP >= (size_t)(arena->end - arena->next)))
        return arena_allocate_in_new_chunk(arena, size);
    void *memory = arena->next;
    arena->next += align_up(size, 8) + ARENA_GAP;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

static inline void *arena_allocate_zeroed(Arena *arena, size_t size) {
    return memset(arena_allocate(arena, size), 0, size);
}

/* `count` elements: zeroed by ALLOCATE, uninitialized by ALLOCATE_RAW. */
#define ALLOCATE(arena, Element, count)                                                            \
    ((Element *)arena_allocate_zeroed(arena, sizeof(Element) * (size_t)(count)))
#define ALLOCATE_RAW(arena, Element, count)                                                        \
    ((Element *)arena_allocate(arena, sizeof(Element) * (size_t)(count)))

void *arena_copy(Arena *arena, const void *data, size_t size);
String arena_copy_string(Arena *arena, String string);

static inline ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->chunks, arena->next};
}

/* Releases everything allocated since `mark`; a zeroed mark stands for the beginning. */
void arena_rewind(Arena *arena, ArenaMark mark);
void arena_free(Arena *arena);

/* A growing array; zeroed is empty. Growth moves the items. The macros evaluate `array`, a pointer,
 * more than once, and the value that is pushed must not itself grow the array. */
#define ARRAY(Element)                                                                             \
    struct {                                                                                       \
        Element *items;                                                                            \
        uint32_t count;                                                                            \
        uint32_t capacity;                                                                         \
    }

typedef ARRAY(uint32_t) IdArray;

void *array_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t extra,
                 size_t element_size);

/* Makes room for `extra` more items. */
#define ARRAY_RESERVE(arena, array, extra)                                                         \
    (UNLIKELY((size_t)(extra) > (array)->capacity - (array)->count)                                \
         ? (void)((array)->items = array_grow(arena, (array)->items, (array)->count,               \
                                              &(array)->capacity, extra, sizeof *(array)->items))  \
         : (void)0)

#define ARRAY_PUSH(arena, array, ...)                                                              \
    (ARRAY_RESERVE(arena, array, 1), (array)->items[(array)->count] = (__VA_ARGS__),               \
     (void)(array)->count++)

#define ARRAY_POP(array) ((array)->items[--(array)->count])
#define ARRAY_LAST(array) ((array)->items[(array)->count - 1])

#endif
