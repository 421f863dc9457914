/* A device's table of the host's memory that it has copies of. All needs the device's lock. */
#ifndef OPENMP_HOST_MAPPINGS_H
#define OPENMP_HOST_MAPPINGS_H

#include "device.h"

typedef enum Origin {
    MAPPED_BY_CLAUSE,
    MAPPED_BY_DECLARATION, /* like the next, it has no count and is never removed by a clause */
    MAPPED_BY_ASSOCIATION,
} Origin;

typedef struct Mapping {
    Range host;
    uintptr_t base;      /* of the array or structure that it is a part of */
    CUdeviceptr address; /* of the copy of host.begin */
    Block block;
    Origin origin;
    const Image *declared_by;
    uint64_t count;
    uint64_t hold_count; /* for ompx_hold, which `exit data` cannot undo */
    Ranges attachments;  /* the pointers in it that the device has its own values for */
    /* The serials of constructs: */
    uint64_t created_by;
    uint64_t counted_by; /* the last that changed a count, which each does only once */
    uint64_t written_by; /* the last that copied to it, on `writer` */
    const Queue *writer;
} Mapping;

Mapping *add_mapping(Device *device, Mapping mapping);

/* Frees its memory too. */
void remove_mapping(const Construct *construct, Mapping *mapping);

/* The lowest that overlaps some bytes, once any copy to it by another construct has ended. */
Mapping *find_mapping(const Construct *construct, uintptr_t begin, size_t size);

/* The mapping that a pointer belongs to, even if it points just past that or toward its base. */
Mapping *find_pointee(const Construct *construct, uintptr_t pointer);

static inline CUdeviceptr device_address(const Mapping *mapping, uintptr_t host) {
    return mapping->address + (host - mapping->host.begin);
}

/* Copies those of the bytes that are in the mapping. Attached pointers keep their values. */
void update_device(Construct *construct, Mapping *mapping, uintptr_t begin, size_t size,
                   const char *name);
void update_host(Construct *construct, Mapping *mapping, uintptr_t begin, size_t size,
                 const char *name);

/* Gives the device's copy of the pointer at `place`, if there is one, a value of its own. */
void attach(Construct *construct, uintptr_t place, CUdeviceptr value, const char *name);

#endif
