#include "clauses.h"

#include "images.h"

/* A copy keeps its place within a cache line, counted from the start of what it is a part of. */
enum { KEPT_ALIGNMENT = 128 };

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

static void require_if_present(const Construct *construct, const Item *item) {
    if (is_storage(item) && item->type & MAP_PRESENT && !has_unified_memory() &&
        !mapping_of(construct, item))
        stop(construct->location, "'%.*s' is not present on device %d",
             STRING_ARGUMENTS(item_name(item->name)), construct->device->number);
}

/* An implicit item makes do with a part. */
static void require_whole(const Construct *construct, const Item *item, const Mapping *mapping) {
    if (mapping && item->size && !(item->type & MAP_IMPLICIT) &&
        (item->begin < mapping->host.begin || item->begin + item->size > mapping->host.end))
        stop(construct->location,
             "'%.*s' (%zu bytes at %p) is only partly within the %zu bytes at %p that are mapped "
             "already, and a mapping cannot grow",
             STRING_ARGUMENTS(item_name(item->name)), item->size, (void *)item->begin,
             (size_t)(mapping->host.end - mapping->host.begin), (void *)mapping->host.begin);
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

/* The mapping whose count an item changes, or null. A section of no length that the program has
 * written stands for the mapping that it lies in, as in `map(delete : p[:0])`. */
static Mapping *find_counted(const Construct *construct, const Item *item) {
    if (!is_storage(item))
        return NULL;
    if (item->size)
        return mapping_of(construct, item);
    return item->type & (MAP_IMPLICIT | MAP_RETURN) ? NULL
                                                    : find_mapping(construct, item->begin, 1);
}

static void enter_item(Construct *construct, const Item *item) {
    Mapping *mapping = find_counted(construct, item);
    require_whole(construct, item, mapping);
    if (!mapping && item->size && is_storage(item) &&
        (!has_unified_memory() || item->type & MAP_CLOSE))
        mapping = create_mapping(construct, item);
    if (!mapping)
        return;
    if (mapping->counted_by != construct->serial)
        ++*(item->type & MAP_HOLD ? &mapping->hold_count : &mapping->count);
    mapping->counted_by = construct->serial;
    if (item->size && item->type & MAP_TO &&
        (mapping->created_by == construct->serial || item->type & MAP_ALWAYS))
        update_device(construct, mapping, item->begin, item->size, item->name);
}

static void attach_item(Construct *construct, const Item *item) {
    if (!ranges_find(&construct->device->mappings, item->base))
        return;
    const Mapping *pointee = mapping_of(construct, item);
    uintptr_t host = base_of(item);
    if (pointee || !(item->type & MAP_ATTACH))
        attach(construct, item->base, pointee ? device_address(pointee, host) : host, item->name);
}

void enter_items(Construct *construct, const Items *items) {
    const Item *end = items->items + items->count;
    for (const Item *item = items->items; item < end; item++)
        require_if_present(construct, item);
    for (const Item *item = items->items; item < end; item++)
        enter_item(construct, item);
    for (const Item *item = items->items; item < end; item++) {
        Item pointer = pointer_of(item);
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
    require_if_present(construct, item);
    Mapping *mapping = find_counted(construct, item);
    if (!mapping)
        return;
    require_whole(construct, item, mapping);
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
    Mapping *mapping = find_counted(construct, item);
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

/* Each element of an array stands for itself here, so those that are not mapped are passed over. */
static void update_item(Construct *construct, const Item *item) {
    require_if_present(construct, item);
    if (item->type & MAP_PRESENT)
        require_whole(construct, item, mapping_of(construct, item));
    uintptr_t end = item->begin + item->size;
    for (uintptr_t next = item->begin; next < end;) {
        Mapping *mapping = find_mapping(construct, next, end - next);
        if (!mapping)
            return;
        if (item->type & MAP_TO)
            update_device(construct, mapping, item->begin, item->size, item->name);
        if (item->type & MAP_FROM)
            update_host(construct, mapping, item->begin, item->size, item->name);
        next = mapping->host.end;
    }
}

void update_items(Construct *construct, const Items *items) {
    for (const Item *item = items->items; item < items->items + items->count; item++)
        if (is_storage(item))
            update_item(construct, item);
}
