/* Sets of ranges of host addresses that do not overlap. */
#ifndef OPENMP_HOST_RANGES_H
#define OPENMP_HOST_RANGES_H

#include <stddef.h>
#include <stdint.h>

/* The first member of whatever a set holds. It is never empty. */
typedef struct Range {
    uintptr_t begin;
    uintptr_t end;
} Range;

/* Zeroed is empty. */
typedef struct Ranges {
    void *root;
} Ranges;

/* The lowest and the highest that overlap the addresses from `begin` up to `end`, or null. */
void *ranges_first(const Ranges *ranges, uintptr_t begin, uintptr_t end);
void *ranges_last(const Ranges *ranges, uintptr_t begin, uintptr_t end);

/* The one that holds an address, or null. */
void *ranges_find(const Ranges *ranges, uintptr_t address);

/* Adds a copy of `size` bytes that start with a Range, and returns the copy. */
void *ranges_add(Ranges *ranges, const void *item, size_t size);

/* Both free what they remove. */
void ranges_remove(Ranges *ranges, void *item);
void ranges_clear(Ranges *ranges);

#endif
