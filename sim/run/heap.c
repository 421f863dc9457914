/* Blocks are powers of two in size, with room to spare after the bytes that were asked for. All
 * that the allocator knows is kept where kernels cannot reach it. */
#define _GNU_SOURCE
#include "sim/run/allocations.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    GRANULE = 16,
    CLASS_COUNT = 48,
    /* Blocks are never split or joined, so there are addresses for every class to fill the limit.
     */
    SPAN_FACTOR = 64,
    LEAST_SPAN = 16 << 20,
    QUARANTINED_BYTES = 1 << 20, /* of a class, that are freed before one is used again */
};

/* A granule's entry is the offset at which its block's bytes end. That of a freed block has FREED,
 * and at the block's start the offset of the next that waits in its class. */
#define FREED ((uint64_t)1 << 63)
#define BLOCK_START ((uint64_t)1 << 62)
#define CLASS_SHIFT 56
#define OFFSET_MASK (((uint64_t)1 << CLASS_SHIFT) - 1)

typedef struct FreeQueue {
    uint64_t first;
    uint64_t last;
    uint64_t count;
} FreeQueue;

struct Heap {
    pthread_mutex_t lock;
    uintptr_t start;
    size_t span;
    size_t limit;
    size_t used;
    size_t untouched; /* the offset from which nothing has been given out */
    _Atomic uint64_t *granules;
    FreeQueue queues[CLASS_COUNT];
};

static size_t table_size(size_t span) {
    return span / GRANULE * sizeof(uint64_t);
}

Heap *heap_create(size_t limit, void *owner) {
    size_t span = align_up(limit, GRANULE) * SPAN_FACTOR + LEAST_SPAN;
    Allocation *allocation = allocation_create(ALLOCATION_HEAP, span, GRANULE, owner);
    if (!allocation)
        return NULL;
    Heap *heap = malloc(sizeof *heap);
    void *table = heap ? mmap(NULL, table_size(span), PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                       : MAP_FAILED;
    if (table == MAP_FAILED) {
        free(heap);
        allocation_free(allocation);
        return NULL;
    }
    *heap = (Heap){.lock = PTHREAD_MUTEX_INITIALIZER,
                   .start = allocation->start,
                   .span = span,
                   .limit = limit,
                   .granules = table};
    allocation->heap = heap;
    return heap;
}

void heap_destroy(Heap *heap) {
    munmap((void *)heap->granules, table_size(heap->span));
    free(heap);
}

static uint64_t entry_at(const Heap *heap, uintptr_t address) {
    uint64_t offset = address - heap->start;
    return offset < heap->span
               ? atomic_load_explicit(&heap->granules[offset / GRANULE], memory_order_relaxed)
               : 0;
}

static void set_entries(Heap *heap, uint64_t offset, uint64_t end, uint64_t entry) {
    for (; offset < end; offset += GRANULE)
        atomic_store_explicit(&heap->granules[offset / GRANULE], entry, memory_order_relaxed);
}

/* The offset of a block of the class, or the span if there is none. */
static uint64_t take_block(Heap *heap, unsigned class) {
    FreeQueue *queue = &heap->queues[class];
    uint64_t size = (uint64_t)1 << class;
    uint64_t fresh = align_up(heap->start + heap->untouched, size) - heap->start;
    if (queue->count * size <= QUARANTINED_BYTES && fresh + size <= heap->span) {
        heap->untouched = fresh + size;
        return fresh;
    }
    if (!queue->count)
        return heap->span;
    uint64_t offset = queue->first;
    queue->first = entry_at(heap, heap->start + offset) & OFFSET_MASK;
    queue->count--;
    return offset;
}

uintptr_t heap_allocate(Heap *heap, size_t size, size_t alignment) {
    if (size > heap->limit || alignment > heap->limit)
        return 0;
    size = size ? size : 1;
    unsigned class =
        64 - leading_zeros((size + GRANULE > alignment ? size + GRANULE : alignment) - 1);
    pthread_mutex_lock(&heap->lock);
    size_t charge = align_up(size, GRANULE);
    uint64_t offset = charge <= heap->limit - heap->used ? take_block(heap, class) : heap->span;
    if (offset < heap->span) {
        heap->used += charge;
        set_entries(heap, offset, offset + size, offset + size);
        set_entries(heap, offset, offset + 1,
                    BLOCK_START | (uint64_t)class << CLASS_SHIFT | (offset + size));
    }
    pthread_mutex_unlock(&heap->lock);
    return offset < heap->span ? heap->start + offset : 0;
}

bool heap_free(Heap *heap, uintptr_t address) {
    pthread_mutex_lock(&heap->lock);
    uint64_t entry = entry_at(heap, address);
    bool is_live = address % GRANULE == 0 && entry & BLOCK_START;
    if (is_live) {
        uint64_t offset = address - heap->start;
        uint64_t end = entry & OFFSET_MASK;
        FreeQueue *queue = &heap->queues[(entry & ~BLOCK_START) >> CLASS_SHIFT];
        heap->used -= align_up(end - offset, GRANULE);
        set_entries(heap, offset, end, FREED);
        if (queue->count++)
            set_entries(heap, queue->last, queue->last + 1, FREED | offset);
        else
            queue->first = offset;
        queue->last = offset;
    }
    pthread_mutex_unlock(&heap->lock);
    return is_live;
}

size_t heap_bytes_left(const Heap *heap, uintptr_t address) {
    uint64_t entry = entry_at(heap, address);
    uint64_t offset = address - heap->start;
    uint64_t end = entry & FREED ? 0 : entry & OFFSET_MASK;
    return end > offset ? end - offset : 0;
}

bool heap_was_freed(const Heap *heap, uintptr_t address) {
    return entry_at(heap, address) & FREED;
}
