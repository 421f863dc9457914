#include "allocator.h"

#include <string.h>

/* NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): the linker's names */
void *__real_realloc(void *block, size_t size);
void __real_free(void *block);

long live_blocks;
long allocations_left = -1;
void (*before_allocation)(void);

void *__wrap_realloc(void *block, size_t size) {
    if (before_allocation)
        before_allocation();
    if (allocations_left-- == 0)
        return NULL;
    live_blocks += !block;
    return __real_realloc(block, size);
}

void *__wrap_malloc(size_t size) {
    return __wrap_realloc(NULL, size);
}

void *__wrap_calloc(size_t count, size_t size) {
    void *block = __wrap_realloc(NULL, count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void __wrap_free(void *block) {
    live_blocks -= block != NULL;
    __real_free(block);
}
/* NOLINTEND(readability-identifier-naming,misc-use-internal-linkage) */
