/* All the memory that kernels may reach by a global address. The host and the device share one
 * address space, so such an address is a host pointer; this registry says whether it may be used.
 * It changes only under the driver's lock and between launches, so workers read it freely. */
#ifndef SIM_RUN_ALLOCATIONS_H
#define SIM_RUN_ALLOCATIONS_H

#include "sim/program.h"

#define DEVICE_MEMORY_SIZE ((size_t)16 << 30)

typedef struct Heap Heap;

typedef enum AllocationKind {
    ALLOCATION_DEVICE,
    ALLOCATION_MANAGED,
    ALLOCATION_PINNED,
    ALLOCATION_REGISTERED, /* the host's own memory */
    ALLOCATION_MAPPED,     /* by cuMemMap */
    ALLOCATION_ARRAY,
    ALLOCATION_PROGRAM, /* a program's variables */
    ALLOCATION_HEAP,    /* what kernels allocate from */
} AllocationKind;

typedef struct Allocation {
    uintptr_t start;
    size_t size;
    uintptr_t low; /* the span that it takes, with a guard on each side */
    uintptr_t high;
    AllocationKind kind;
    bool is_freed; /* its addresses are kept out of use for a while, to catch those who use them */
    unsigned flags;
    uint64_t id;
    void *owner;
    size_t *tally; /* if not null, its size is taken from this when it is freed */
    const Program *program;
    Heap *heap;
    struct Allocation *previous; /* in the list of the live ones, or of the freed */
    struct Allocation *next;
} Allocation;

/* Zeroed memory, aligned to a page at least; null if there is not enough. */
Allocation *allocation_create(AllocationKind kind, size_t size, size_t alignment, void *owner);

/* For memory that is registered or mapped. Null if some of it is known already. */
Allocation *allocation_register(AllocationKind kind, void *start, size_t size, void *owner);
void allocation_free(Allocation *allocation);
void allocations_free_owned(const void *owner);
size_t allocations_total_size(void);

/* The allocation, live or freed, whose span has this address; or null. */
Allocation *allocation_near(uintptr_t address);

/* Bytes that belong together: an allocation, a variable, or a block of a heap. */
typedef struct Region {
    uintptr_t start;
    size_t size;
    const Allocation *allocation;
    const Symbol *variable;
} Region;

/* Finds the live region that has this address. Of a heap's block, it gives the part from there. */
bool region_at(uintptr_t address, Region *region);

static inline bool region_holds(const Region *region, uintptr_t address, size_t size) {
    return address - region->start < region->size &&
           size <= region->size - (address - region->start);
}

/* Whether one live region, or a row of mappings, holds all these bytes. */
bool is_device_range(uintptr_t address, size_t size);

/* Says what is wrong with an access that no region holds, as in "4 bytes after the end of...". */
void describe_stray_address(uintptr_t address, char *text, size_t size);

/* The allocator behind a kernel's malloc, which is safe from any thread. It lives as long as its
 * owner's other allocations. */
Heap *heap_create(size_t limit, void *owner);
void heap_destroy(Heap *heap);

/* Zero if the limit has been reached. */
uintptr_t heap_allocate(Heap *heap, size_t size, size_t alignment);

/* False if no live block starts at the address. */
bool heap_free(Heap *heap, uintptr_t address);

/* The bytes from an address to the end of its block; zero outside the live blocks. */
size_t heap_bytes_left(const Heap *heap, uintptr_t address);
bool heap_was_freed(const Heap *heap, uintptr_t address);

#endif
