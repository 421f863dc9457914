#define _GNU_SOURCE
#include "sim/run/allocations.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* The guards, and freed allocations, take addresses but no memory. */
enum { GUARD_SIZE = 64 << 10, MOST_QUARANTINED = 1024 };
#define MOST_QUARANTINED_BYTES ((size_t)64 << 30)

typedef struct AllocationList {
    Allocation *first;
    Allocation *last;
    size_t count;
    size_t size;
} AllocationList;

static void *tree;
static AllocationList live;
static AllocationList quarantine;
static uint64_t last_id;

/* Spans that overlap count as equal. */
static int compare_spans(const void *left, const void *right) {
    const Allocation *first = left;
    const Allocation *second = right;
    return (first->low >= second->high) - (second->low >= first->high);
}

static bool is_borrowed(const Allocation *allocation) {
    return allocation->kind == ALLOCATION_REGISTERED || allocation->kind == ALLOCATION_MAPPED;
}

static size_t charged_size(const Allocation *allocation) {
    return is_borrowed(allocation) || allocation->kind == ALLOCATION_HEAP ? 0 : allocation->size;
}

static void append(AllocationList *list, Allocation *allocation) {
    allocation->previous = list->last;
    allocation->next = NULL;
    *(list->last ? &list->last->next : &list->first) = allocation;
    list->last = allocation;
    list->count++;
    list->size += charged_size(allocation);
}

static void unlist(AllocationList *list, Allocation *allocation) {
    *(allocation->previous ? &allocation->previous->next : &list->first) = allocation->next;
    *(allocation->next ? &allocation->next->previous : &list->last) = allocation->previous;
    list->count--;
    list->size -= charged_size(allocation);
}

static Allocation *add(Allocation value) {
    Allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return NULL;
    *allocation = value;
    allocation->id = ++last_id;
    Allocation **node = tsearch(allocation, &tree, compare_spans);
    if (!node || *node != allocation) {
        free(allocation);
        return NULL;
    }
    append(&live, allocation);
    return allocation;
}

Allocation *allocation_create(AllocationKind kind, size_t size, size_t alignment, void *owner) {
    if (kind != ALLOCATION_HEAP && size > DEVICE_MEMORY_SIZE - live.size)
        return NULL;
    size_t span = align_up(size + alignment, GUARD_SIZE) + 2 * (size_t)GUARD_SIZE;
    void *mapping = mmap(NULL, span, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    uintptr_t low = (uintptr_t)mapping;
    Allocation *allocation = add((Allocation){
        .start = align_up(low + GUARD_SIZE, alignment ? alignment : 1),
        .size = size,
        .low = low,
        .high = low + span,
        .kind = kind,
        .owner = owner,
    });
    if (!allocation)
        munmap(mapping, span);
    return allocation;
}

Allocation *allocation_register(AllocationKind kind, void *start, size_t size, void *owner) {
    uintptr_t low = (uintptr_t)start;
    return add((Allocation){
        .start = low, .size = size, .low = low, .high = low + size, .kind = kind, .owner = owner});
}

static void forget(Allocation *allocation) {
    tdelete(allocation, &tree, compare_spans);
    if (!is_borrowed(allocation))
        munmap((void *)allocation->low, allocation->high - allocation->low);
    free(allocation);
}

static void shrink_quarantine(size_t most_count, size_t most_bytes) {
    for (Allocation *oldest = quarantine.first, *next;
         oldest && (quarantine.count > most_count || quarantine.size > most_bytes); oldest = next) {
        next = oldest->next;
        unlist(&quarantine, oldest);
        forget(oldest);
    }
}

void allocation_free(Allocation *allocation) {
    unlist(&live, allocation);
    if (allocation->tally)
        *allocation->tally -= allocation->size;
    if (allocation->heap)
        heap_destroy(allocation->heap);
    if (is_borrowed(allocation) || allocation->kind == ALLOCATION_HEAP) {
        forget(allocation);
        return;
    }
    madvise((void *)allocation->low, allocation->high - allocation->low, MADV_DONTNEED);
    allocation->is_freed = true;
    allocation->program = NULL;
    append(&quarantine, allocation);
    shrink_quarantine(MOST_QUARANTINED, MOST_QUARANTINED_BYTES);
}

void allocations_free_owned(const void *owner) {
    for (Allocation *allocation = live.first, *next; allocation; allocation = next) {
        next = allocation->next;
        if (allocation->owner == owner)
            allocation_free(allocation);
    }
}

__attribute__((destructor)) static void empty_quarantine(void) {
    /* With memory still in use, another thread may yet be running a kernel. */
    if (!live.count)
        shrink_quarantine(0, 0);
}

size_t allocations_total_size(void) {
    return live.size;
}

Allocation *allocation_near(uintptr_t address) {
    Allocation key = {.low = address, .high = address + 1};
    Allocation *const *node = address == UINTPTR_MAX ? NULL : tfind(&key, &tree, compare_spans);
    return node ? *node : NULL;
}

/* The variable that holds an address, or else the one nearest to it. */
static Region nearest_variable(const Allocation *allocation, uintptr_t address) {
    const Program *program = allocation->program;
    uint32_t low = 0;
    uint32_t high = program->placed.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        uintptr_t start =
            allocation->start + program->symbols.items[program->placed.items[middle]].offset;
        *(address < start - VARIABLE_GAP / 2 ? &high : &low) = middle;
    }
    const Symbol *variable = &program->symbols.items[program->placed.items[low]];
    return (Region){allocation->start + variable->offset, variable->size, allocation, variable};
}

static Region nearest_region(const Allocation *allocation, uintptr_t address) {
    if (allocation->program)
        return nearest_variable(allocation, address);
    if (allocation->heap)
        return (Region){address, heap_bytes_left(allocation->heap, address), allocation, NULL};
    return (Region){allocation->start, allocation->size, allocation, NULL};
}

bool region_at(uintptr_t address, Region *region) {
    const Allocation *allocation = allocation_near(address);
    if (!allocation || allocation->is_freed)
        return false;
    *region = nearest_region(allocation, address);
    return region_holds(region, address, 1);
}

bool is_device_range(uintptr_t address, size_t size) {
    Region region;
    while (region_at(address, &region)) {
        if (region_holds(&region, address, size))
            return true;
        if (region.allocation->kind != ALLOCATION_MAPPED)
            break;
        size -= region.start + region.size - address;
        address = region.start + region.size;
    }
    return false;
}

void describe_stray_address(uintptr_t address, char *text, size_t size) {
    const Allocation *allocation = allocation_near(address);
    if (!allocation) {
        snprintf(text, size, "is out of bounds: no allocation is near it");
    } else if (allocation->is_freed) {
        snprintf(text, size, "is a use after free, of an allocation of %zu bytes",
                 allocation->size);
    } else if (allocation->heap) {
        snprintf(text, size, "%s a block from malloc",
                 heap_was_freed(allocation->heap, address) ? "is a use after free, of"
                                                           : "is out of bounds of");
    } else {
        Region region = nearest_region(allocation, address);
        long long offset = (long long)(address - region.start);
        if (region.variable)
            snprintf(text, size, "is out of bounds: offset %lld of '%s', which has %zu bytes",
                     offset, region.variable->name.data, region.size);
        else
            snprintf(text, size, "is out of bounds: offset %lld of an allocation of %zu bytes",
                     offset, region.size);
    }
}
