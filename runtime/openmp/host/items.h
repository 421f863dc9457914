/* A construct's list items, as one flat list. */
#ifndef OPENMP_HOST_ITEMS_H
#define OPENMP_HOST_ITEMS_H

#include "messages.h"

typedef struct Item {
    uintptr_t base;
    uintptr_t begin;
    size_t size;
    uint64_t type;
    const char *name;
} Item;

typedef struct Items {
    Item *items;
    size_t count;
    size_t capacity;
} Items;

Item item_at(const Clauses *clauses, uint32_t index);

/* Whether an item names a variable that a lambda captures. Its base is then the lambda's field. */
bool is_capture_in(const Item *item, const Item *lambda);

/* Replaces a strided section by its contiguous runs, and an item with a mapper by what that gives.
 * Mappers are the program's code, so no lock may be held. The caller frees `items`. */
Items list_items(const Location *location, const Clauses *clauses);

#endif
