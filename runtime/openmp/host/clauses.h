/* The rules of the map, to and from clauses. All of it needs the device's lock. */
#ifndef OPENMP_HOST_CLAUSES_H
#define OPENMP_HOST_CLAUSES_H

#include "mappings.h"

typedef struct Item {
    uintptr_t base;
    uintptr_t begin;
    size_t size;
    uint64_t type;
    const char *name;
} Item;

/* A construct's items, with those that have mappers replaced by what the mappers give. */
typedef struct Items {
    Item *items;
    size_t count;
    size_t capacity;
} Items;

Item item_at(const Clauses *clauses, uint32_t index);

/* Runs the program's mappers, and so is called without the lock. The caller frees `items`. */
Items list_items(const Location *location, const Clauses *clauses);

void enter_items(Construct *construct, const Items *items);
/* The construct's work must have ended. */
void exit_items(Construct *construct, const Items *items);
void update_items(Construct *construct, const Items *items);

/* What the device knows an item's base by. That is the host's address if it is not mapped. */
CUdeviceptr translate_base(const Construct *construct, const Item *item);

/* sections.c: adds an item for each contiguous run of a MAP_STRIDED one. */
void add_strided_items(Items *items, Item item);
void add_item(Items *items, Item item);

#endif
