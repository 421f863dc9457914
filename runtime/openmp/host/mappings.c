#include "mappings.h"

#include <stdlib.h>

typedef struct Attachment {
    Range place;
    CUdeviceptr value;
} Attachment;

Mapping *add_mapping(Device *device, Mapping mapping) {
    return ranges_add(&device->mappings, &mapping, sizeof mapping);
}

void remove_mapping(const Construct *construct, Mapping *mapping) {
    release(construct, mapping->block);
    ranges_clear(&mapping->attachments);
    ranges_remove(&construct->device->mappings, mapping);
}

static Mapping *once_written(const Construct *construct, Mapping *mapping) {
    if (mapping && mapping->writer && mapping->writer != construct->queue &&
        mapping->writer->serial == mapping->written_by)
        check(construct->location, cuda.cuStreamSynchronize(mapping->writer->stream),
              "wait for another thread's construct");
    return mapping;
}

Mapping *find_mapping(const Construct *construct, uintptr_t begin, size_t size) {
    return once_written(construct, ranges_first(&construct->device->mappings, begin, begin + size));
}

static Mapping *find_extended(const Ranges *mappings, uintptr_t pointer) {
    Mapping *above = ranges_first(mappings, pointer, UINTPTR_MAX);
    if (above && above->base <= pointer)
        return above;
    Mapping *below = ranges_last(mappings, 0, pointer);
    return below && (below->host.end == pointer || below->base >= pointer) ? below : NULL;
}

Mapping *find_pointee(const Construct *construct, uintptr_t pointer) {
    const Ranges *mappings = &construct->device->mappings;
    Mapping *mapping = ranges_find(mappings, pointer);
    if (!mapping && pointer)
        mapping = find_extended(mappings, pointer);
    return once_written(construct, mapping);
}

static Range within(const Range *outer, uintptr_t begin, size_t size) {
    return (Range){begin > outer->begin ? begin : outer->begin,
                   begin + size < outer->end ? begin + size : outer->end};
}

/* In `bytes`, which stand for `range`, gives each attached pointer its value for one side. */
static void patch(const Mapping *mapping, Range range, char *bytes, bool is_for_device) {
    for (uintptr_t next = range.begin;;) {
        const Attachment *pointer = ranges_first(&mapping->attachments, next, range.end);
        if (!pointer)
            return;
        Range part = within(&range, pointer->place.begin, sizeof(void *));
        const char *value =
            is_for_device ? (const char *)&pointer->value : (const char *)pointer->place.begin;
        memcpy(bytes + (part.begin - range.begin), value + (part.begin - pointer->place.begin),
               part.end - part.begin);
        next = part.end;
    }
}

static void write_mapping(Construct *construct, Mapping *mapping, uintptr_t place,
                          const void *bytes, size_t size, const char *name) {
    copy_to_device(construct, device_address(mapping, place), bytes, size, name);
    mapping->writer = construct->queue;
    mapping->written_by = construct->serial;
}

void update_device(Construct *construct, Mapping *mapping, uintptr_t begin, size_t size,
                   const char *name) {
    Range range = within(&mapping->host, begin, size);
    const void *host = (const void *)range.begin;
    size = range.end - range.begin;
    char *patched = NULL;
    if (ranges_first(&mapping->attachments, range.begin, range.end)) {
        patched = memcpy(resize(NULL, size), host, size);
        patch(mapping, range, patched, true);
    }
    write_mapping(construct, mapping, range.begin, patched ? patched : host, size, name);
    free(patched);
}

void update_host(Construct *construct, Mapping *mapping, uintptr_t begin, size_t size,
                 const char *name) {
    Range range = within(&mapping->host, begin, size);
    void *host = (void *)range.begin;
    size = range.end - range.begin;
    if (!ranges_first(&mapping->attachments, range.begin, range.end)) {
        copy_to_host(construct, host, device_address(mapping, range.begin), size, name);
        return;
    }
    char *patched = resize(NULL, size);
    copy_to_host(construct, patched, device_address(mapping, range.begin), size, name);
    patch(mapping, range, patched, false);
    if (memcmp(host, patched, size) != 0)
        memcpy(host, patched, size);
    free(patched);
}

void attach(Construct *construct, uintptr_t place, CUdeviceptr value, const char *name) {
    Mapping *mapping = find_mapping(construct, place, sizeof value);
    if (!mapping || place < mapping->host.begin || place + sizeof value > mapping->host.end)
        return;
    Attachment *known = ranges_first(&mapping->attachments, place, place + sizeof value);
    if (known && known->value == value)
        return;
    if (!known)
        known = ranges_add(&mapping->attachments, &(Attachment){{place, place + sizeof value}, 0},
                           sizeof *known);
    known->value = value;
    write_mapping(construct, mapping, place, &value, sizeof value, name);
}
