/* OpenMP's allocators. Every memory space is the device's heap. */
#include "runtime.h"

typedef struct Trait {
    int key;
    uintptr_t value;
} Trait;

enum { KEY_ALIGNMENT = 2, KEY_POOL_SIZE = 4, KEY_FALLBACK, KEY_FALLBACK_ALLOCATOR };
enum { FALL_TO_DEFAULT = 11, FALL_TO_NULL, FALL_TO_ABORT, FALL_TO_ALLOCATOR };

/* A handle is the address of one of these, or a small number for a predefined allocator. */
typedef struct Allocator {
    size_t alignment;
    size_t pool_size;
    size_t used;
    uintptr_t fallback;
    uintptr_t fallback_allocator;
} Allocator;

enum { DEFAULT_ALLOCATOR = 1, LAST_PREDEFINED = 1024, HEAP_ALIGNMENT = 16 };

/* Comes just before the memory. */
typedef struct Allocation {
    _Alignas(HEAP_ALIGNMENT) void *start;
    size_t size;
    uintptr_t allocator;
} Allocation;

uintptr_t omp_init_allocator(uintptr_t space, int count, const Trait *traits) {
    Allocator *allocator = malloc(sizeof *allocator);
    if (!allocator)
        return 0;
    *allocator = (Allocator){.pool_size = SIZE_MAX, .fallback = FALL_TO_DEFAULT};
    for (const Trait *trait = traits; trait < traits + count; trait++) {
        if (trait->value == UINTPTR_MAX) /* omp_atv_default */
            continue;
        if (trait->key == KEY_ALIGNMENT)
            allocator->alignment = trait->value;
        else if (trait->key == KEY_POOL_SIZE)
            allocator->pool_size = trait->value;
        else if (trait->key == KEY_FALLBACK)
            allocator->fallback = trait->value;
        else if (trait->key == KEY_FALLBACK_ALLOCATOR)
            allocator->fallback_allocator = trait->value;
    }
    return (uintptr_t)allocator;
}

void omp_destroy_allocator(uintptr_t handle) {
    if (handle > LAST_PREDEFINED)
        free((void *)handle);
}

ENTRY void omp_set_default_allocator(uintptr_t handle) {
    context()->allocator = handle;
}

ENTRY uintptr_t omp_get_default_allocator(void) {
    return context()->allocator ? context()->allocator : DEFAULT_ALLOCATOR;
}

static void *take_from_heap(size_t alignment, size_t size, uintptr_t handle) {
    size_t padding = sizeof(Allocation) + alignment - HEAP_ALIGNMENT;
    char *start = size + padding > size ? malloc(size + padding) : NULL;
    if (!start)
        return NULL;
    char *memory = start + padding - (uintptr_t)(start + padding) % alignment;
    ((Allocation *)memory)[-1] = (Allocation){start, size, handle};
    return memory;
}

static void *allocate(size_t alignment, size_t size, uintptr_t handle) {
    alignment = (size_t)greatest((int64_t)alignment, HEAP_ALIGNMENT);
    while (handle > LAST_PREDEFINED) {
        Allocator *allocator = (Allocator *)handle;
        alignment = (size_t)greatest((int64_t)alignment, (int64_t)allocator->alignment);
        bool fits =
            __atomic_add_fetch(&allocator->used, size, __ATOMIC_RELAXED) <= allocator->pool_size;
        void *memory = fits ? take_from_heap(alignment, size, handle) : NULL;
        if (memory)
            return memory;
        __atomic_fetch_sub(&allocator->used, size, __ATOMIC_RELAXED);
        if (allocator->fallback == FALL_TO_NULL)
            return NULL;
        if (allocator->fallback == FALL_TO_ABORT)
            __llptx_omp_stop("an allocator with omp_atv_abort_fb has run out of memory");
        handle = allocator->fallback == FALL_TO_ALLOCATOR ? allocator->fallback_allocator : 0;
    }
    return take_from_heap(alignment, size, handle);
}

ENTRY void *omp_aligned_alloc(size_t alignment, size_t size, uintptr_t handle) {
    return size ? allocate(alignment, size, handle ? handle : context()->allocator) : NULL;
}

ENTRY void *omp_alloc(size_t size, uintptr_t handle) {
    return omp_aligned_alloc(0, size, handle);
}

ENTRY void *omp_aligned_calloc(size_t alignment, size_t count, size_t size, uintptr_t handle) {
    if (__builtin_mul_overflow(count, size, &size))
        return NULL;
    void *memory = omp_aligned_alloc(alignment, size, handle);
    return memory ? __builtin_memset(memory, 0, size) : NULL;
}

ENTRY void *omp_calloc(size_t count, size_t size, uintptr_t handle) {
    return omp_aligned_calloc(0, count, size, handle);
}

void omp_free(void *memory, uintptr_t handle) {
    if (!memory)
        return;
    Allocation allocation = ((Allocation *)memory)[-1];
    if (allocation.allocator > LAST_PREDEFINED)
        __atomic_fetch_sub(&((Allocator *)allocation.allocator)->used, allocation.size,
                           __ATOMIC_RELAXED);
    free(allocation.start);
}

ENTRY void *omp_realloc(void *old, size_t size, uintptr_t handle, uintptr_t old_handle) {
    if (!old)
        return omp_alloc(size, handle);
    Allocation allocation = ((Allocation *)old)[-1];
    void *memory = omp_alloc(size, handle ? handle : allocation.allocator);
    if (memory)
        __builtin_memcpy(memory, old, (size_t)least((int64_t)size, (int64_t)allocation.size));
    if (memory || !size)
        omp_free(old, old_handle);
    return memory;
}

/* For `depobj` and `uses_allocators`. clang itself places the variables of `allocate`. */

ENTRY void *__kmpc_alloc(int32_t id, size_t size, uintptr_t handle) {
    return omp_alloc(size, handle);
}

ENTRY void __kmpc_free(int32_t id, void *memory, uintptr_t handle) {
    omp_free(memory, handle);
}

ENTRY uintptr_t __kmpc_init_allocator(int32_t id, uintptr_t space, int count, const Trait *traits) {
    return omp_init_allocator(space, count, traits);
}

ENTRY void __kmpc_destroy_allocator(int32_t id, uintptr_t handle) {
    omp_destroy_allocator(handle);
}
