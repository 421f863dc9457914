#include "clauses.h"

#include "images.h"

#include <stdio.h>

/* A copy keeps its place within a cache line, counted from the start of what it is a part of. */
enum { KEPT_ALIGNMENT = 128 };

Item item_at(const Clauses *clauses, uint32_t index) {
    return (Item){(uintptr_t)clauses->bases[index], (uintptr_t)clauses->begins[index],
                  (size_t)clauses->sizes[index], clauses->types[index],
                  clauses->names ? clauses->names[index] : NULL};
}

void add_item(Items *items, Item item) {
    if (items->count == items->capacity) {
        items->capacity = 2 * items->capacity + 8;
        items->items = resize(items->items, items->capacity * sizeof item);
    }
    items->items[items->count++] = item;
}

EXPORTED int64_t __tgt_mapper_num_components(const Items *items) {
    /* A mapper adds this to the MAP_MEMBER field, of which only being nonzero matters here. */
    return items->count != 0;
}

EXPORTED void __tgt_push_mapper_component(Items *items, void *base, void *begin, int64_t size,
                                          uint64_t type, const char *name) {
    add_item(items, (Item){(uintptr_t)base, (uintptr_t)begin, (size_t)size, type, name});
}

Items list_items(const Location *location, const Clauses *clauses) {
    Items items = {0};
    for (uint32_t i = 0; i < clauses->count; i++) {
        Item item = item_at(clauses, i);
        if (item.type & MAP_STRIDED)
            add_strided_items(&items, item);
        else if (clauses->mappers && clauses->mappers[i])
            clauses->mappers[i](&items, clauses->bases[i], clauses->begins[i], clauses->sizes[i],
                                item.type, item.name);
        else
            add_item(&items, item);
    }
    for (const Item *item = items.items; item < items.items + items.count; item++)
        if (item->size > PTRDIFF_MAX)
            stop(location, "'%.*s' has a negative length", STRING_ARGUMENTS(item_name(item->name)));
    return items;
}

static bool is_storage(const Item *item) {
    return !(item->type & (MAP_LITERAL | MAP_FIRSTPRIVATE | MAP_ATTACH));
}

static bool has_pointer(const Item *item) {
    return item->type & (MAP_POINTER_AND_OBJECT | MAP_ATTACH);
}

static uintptr_t base_of(const Item *item) {
    uintptr_t base = item->base;
    if (has_pointer(item))
        memcpy(&base, (const void *)item->base, sizeof base);
    return base;
}

/* The pointer to an item's object is mapped with it, unless a structure holds that. */
static Item pointer_of(const Item *item) {
    bool is_mapped = is_storage(item) && has_pointer(item) && !(item->type & MAP_MEMBER);
    return (Item){item->base, item->base, is_mapped ? sizeof(void *) : 0,
                  MAP_IMPLICIT | (item->type & MAP_HOLD), item->name};
}

static Mapping *mapping_of(const Construct *construct, const Item *item) {
    return item->size && is_storage(item) ? find_mapping(construct, item->begin, item->size)
                                          : find_pointee(construct, item->begin);
}

CUdeviceptr translate_base(const Construct *construct, const Item *item) {
    const Mapping *mapping = mapping_of(construct, item);
    return mapping ? device_address(mapping, base_of(item)) : base_of(item);
}

/* The mapping that holds all of an item, or null. An implicit item makes do with a part. */
static Mapping *find_whole(const Construct *construct, const Item *item) {
    Mapping *mapping = mapping_of(construct, item);
    if (!mapping && item->type & MAP_PRESENT && !has_unified_memory())
        stop(construct->location, "'%.*s' is not present on device %d",
             STRING_ARGUMENTS(item_name(item->name)), construct->device->number);
    if (mapping && item->size && !(item->type & MAP_IMPLICIT) &&
        (item->begin < mapping->host.begin || item->begin + item->size > mapping->host.end))
        stop(construct->location,
             "'%.*s' (%zu bytes at %p) is only partly within the %zu bytes at %p that are mapped "
             "already, and a mapping cannot grow",
             STRING_ARGUMENTS(item_name(item->name)), item->size, (void *)item->begin,
             (size_t)(mapping->host.end - mapping->host.begin), (void *)mapping->host.begin);
    return mapping;
}

static Mapping *create_mapping(const Construct *construct, const Item *item) {
    uintptr_t base = base_of(item);
    if (!base && item->type & (MAP_TO | MAP_FROM))
        stop(construct->location, "'%.*s' is mapped through a null pointer",
             STRING_ARGUMENTS(item_name(item->name)));
    size_t padding = (item->begin - base) % KEPT_ALIGNMENT;
    Block block = allocate(construct, padding + item->size, item->name);
    return add_mapping(construct->device, (Mapping){.host = {item->begin, item->begin + item->size},
                                                    .base = base,
                                                    .address = block.address + padding,
                                                    .block = block,
                                                    .created_by = construct->serial});
}

static void enter_item(Construct *construct, const Item *item) {
    Mapping *mapping = find_whole(construct, item);
    if (!item->size || (!mapping && has_unified_memory() && !(item->type & MAP_CLOSE)))
        return;
    if (!mapping)
        mapping = create_mapping(construct, item);
    if (mapping->counted_by != construct->serial)
        ++*(item->type & MAP_HOLD ? &mapping->hold_count : &mapping->count);
    mapping->counted_by = construct->serial;
    if (item->type & MAP_TO &&
        (mapping->created_by == construct->serial || item->type & MAP_ALWAYS))
        update_device(construct, mapping, item->begin, item->size, item->name);
}

static void attach_item(Construct *construct, const Item *item) {
    if (!ranges_find(&construct->device->mappings, item->base))
        return;
    const Mapping *pointee = mapping_of(construct, item);
    uintptr_t host = base_of(item);
    if (pointee || is_storage(item))
        attach(construct, item->base, pointee ? device_address(pointee, host) : host, item->name);
}

void enter_items(Construct *construct, const Items *items) {
    const Item *end = items->items + items->count;
    for (const Item *item = items->items; item < end; item++)
        if (is_storage(item) && item->size)
            enter_item(construct, item);
    for (const Item *item = items->items; item < end; item++) {
        Item pointer = pointer_of(item);
        if (is_storage(item) && !item->size && item->type & MAP_PRESENT)
            enter_item(construct, item);
        if (pointer.size)
            enter_item(construct, &pointer);
        if (has_pointer(item))
            attach_item(construct, item);
    }
}

static bool is_unused(const Mapping *mapping) {
    return mapping->origin == MAPPED_BY_CLAUSE && !mapping->count && !mapping->hold_count;
}

/* A `target` construct counts twice, so its end is told from its start by this bit. */
#define ON_EXIT (UINT64_C(1) << 63)

static void count_down(const Construct *construct, const Item *item) {
    Mapping *mapping = item->size && is_storage(item) ? find_whole(construct, item) : NULL;
    if (!mapping)
        return;
    uint64_t *count = item->type & MAP_HOLD ? &mapping->hold_count : &mapping->count;
    if (item->type & MAP_DELETE)
        *count = 0;
    else if (mapping->counted_by != (construct->serial | ON_EXIT) && *count)
        --*count;
    mapping->counted_by = construct->serial | ON_EXIT;
}

static void copy_back(Construct *construct, const Item *item) {
    Mapping *mapping = item->size && is_storage(item) && item->type & MAP_FROM
                           ? mapping_of(construct, item)
                           : NULL;
    if (mapping && (is_unused(mapping) || item->type & MAP_ALWAYS))
        update_host(construct, mapping, item->begin, item->size, item->name);
}

static void remove_if_unused(const Construct *construct, const Item *item) {
    Mapping *mapping = item->size && is_storage(item) ? mapping_of(construct, item) : NULL;
    if (mapping && is_unused(mapping))
        remove_mapping(construct, mapping);
}

void exit_items(Construct *construct, const Items *items) {
    const Item *end = items->items + items->count;
    for (const Item *item = items->items; item < end; item++) {
        Item pointer = pointer_of(item);
        count_down(construct, item);
        count_down(construct, &pointer);
    }
    for (const Item *item = items->items; item < end; item++)
        copy_back(construct, item);
    for (const Item *item = items->items; item < end; item++) {
        Item pointer = pointer_of(item);
        remove_if_unused(construct, item);
        remove_if_unused(construct, &pointer);
    }
}

void update_items(Construct *construct, const Items *items) {
    for (const Item *item = items->items; item < items->items + items->count; item++) {
        Mapping *mapping = is_storage(item) ? find_whole(construct, item) : NULL;
        if (mapping && item->size && item->type & MAP_TO)
            update_device(construct, mapping, item->begin, item->size, item->name);
        if (mapping && item->size && item->type & MAP_FROM)
            update_host(construct, mapping, item->begin, item->size, item->name);
    }
}
