#include "ranges.h"

#include "messages.h"

#include <search.h>
#include <stdlib.h>

static int compare(const void *left, const void *right) {
    const Range *a = left;
    const Range *b = right;
    return a->end <= b->begin ? -1 : a->begin >= b->end;
}

static Range *any_within(const Ranges *ranges, uintptr_t begin, uintptr_t end) {
    Range **node =
        begin < end ? (Range **)tfind(&(Range){begin, end}, &ranges->root, compare) : NULL;
    return node ? *node : NULL;
}

/* Each search ends deeper in the tree than the one before. */
void *ranges_first(const Ranges *ranges, uintptr_t begin, uintptr_t end) {
    Range *first = NULL;
    for (Range *found; (found = any_within(ranges, begin, end)); end = found->begin)
        first = found;
    return first;
}

void *ranges_last(const Ranges *ranges, uintptr_t begin, uintptr_t end) {
    Range *last = NULL;
    for (Range *found; (found = any_within(ranges, begin, end)); begin = found->end)
        last = found;
    return last;
}

void *ranges_find(const Ranges *ranges, uintptr_t address) {
    return any_within(ranges, address, address + 1);
}

void *ranges_add(Ranges *ranges, const void *item, size_t size) {
    void *copy = memcpy(resize(NULL, size), item, size);
    if (!tsearch(copy, &ranges->root, compare))
        stop(NULL, "the host is out of memory");
    return copy;
}

void ranges_remove(Ranges *ranges, void *item) {
    tdelete(item, &ranges->root, compare);
    free(item);
}

void ranges_clear(Ranges *ranges) {
    tdestroy(ranges->root, free);
    ranges->root = NULL;
}
