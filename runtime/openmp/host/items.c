#include "items.h"

Item item_at(const Clauses *clauses, uint32_t index) {
    return (Item){(uintptr_t)clauses->bases[index], (uintptr_t)clauses->begins[index],
                  (size_t)clauses->sizes[index], clauses->types[index],
                  clauses->names ? clauses->names[index] : NULL};
}

bool is_capture_in(const Item *item, const Item *lambda) {
    return item->type & MAP_LITERAL && item->type & MAP_POINTER_AND_OBJECT &&
           item->base - lambda->begin < lambda->size;
}

static void add_item(Items *items, Item item) {
    if (items->count == items->capacity) {
        items->capacity = 2 * items->capacity + 8;
        items->items = resize(items->items, items->capacity * sizeof item);
    }
    items->items[items->count++] = item;
}

/* ---- Mappers ---- */

EXPORTED int64_t __tgt_mapper_num_components(const Items *items) {
    /* A mapper adds this to the MAP_MEMBER field, of which only being nonzero matters here. */
    return items->count != 0;
}

EXPORTED void __tgt_push_mapper_component(Items *items, void *base, void *begin, int64_t size,
                                          uint64_t type, const char *name) {
    add_item(items, (Item){(uintptr_t)base, (uintptr_t)begin, (size_t)size, type, name});
}

/* clang's mappers pass on only `to` and `from`. `present` is for the item's own storage alone. */
static void add_through_mapper(Items *items, Item item, Mapper *mapper) {
    const uint64_t inherited = MAP_ALWAYS | MAP_DELETE | MAP_IMPLICIT | MAP_CLOSE | MAP_HOLD;
    if (!mapper) {
        add_item(items, item);
        return;
    }
    size_t first = items->count;
    mapper(items, (void *)item.base, (void *)item.begin, (int64_t)item.size, item.type, item.name);
    for (size_t i = first; i < items->count; i++) {
        Item *part = &items->items[i];
        part->type |= item.type & inherited;
        if (part->begin - item.begin < item.size) {
            part->type |= item.type & MAP_PRESENT;
            part->name = item.name;
        }
    }
}

/* ---- Sections that are not contiguous, which only `target update` can have ---- */

/* The driver has the host's code call this, where clang would put `strides` in place of the first
 * element's address. That address makes the first indices needless, so two of them are reused. */
EXPORTED void __llptx_omp_describe(void **begin, Stride *strides, uint64_t count) {
    strides[0].first = (uintptr_t)*begin;
    strides[1].first = count;
    *begin = strides;
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each dimension */
static void add_runs(Items *items, Item run, Mapper *mapper, const Stride *strides, size_t count) {
    if (!count) {
        add_through_mapper(items, run, mapper);
        return;
    }
    for (uint64_t i = 0; i < strides->count; i++, run.begin += strides->bytes)
        add_runs(items, run, mapper, strides + 1, count - 1);
}

static void add_strided(Items *items, Item item, Mapper *mapper) {
    const Stride *strides = (const Stride *)item.begin;
    size_t count = strides[1].first - 1;
    Item run = {item.base, strides[0].first, strides[count].bytes, item.type & ~MAP_STRIDED,
                item.name};
    while (count && strides[count - 1].bytes == run.size)
        run.size *= strides[--count].count;
    add_runs(items, run, mapper, strides, count);
}

static void refuse_negative_length(const Location *location, Item item) {
    if (item.size > PTRDIFF_MAX)
        stop(location, "'%.*s' has a negative length", STRING_ARGUMENTS(item_name(item.name)));
}

Items list_items(const Location *location, const Clauses *clauses) {
    Items items = {0};
    for (uint32_t i = 0; i < clauses->count; i++) {
        Item item = item_at(clauses, i);
        Mapper *mapper = clauses->mappers ? clauses->mappers[i] : NULL;
        if (item.type & MAP_STRIDED) {
            add_strided(&items, item, mapper);
        } else {
            refuse_negative_length(location, item);
            add_through_mapper(&items, item, mapper);
        }
    }
    for (size_t i = 0; i < items.count; i++)
        refuse_negative_length(location, items.items[i]);
    return items;
}
