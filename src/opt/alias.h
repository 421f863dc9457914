/* Alias analysis: whether an instruction may touch some memory.
 *
 * Accesses are told apart by their spaces, by their objects, or by their offsets from one address.
 * The address pass sees to it that addresses which differ by a constant do share a value. The body
 * has no block operations left, and no vector accesses yet. */
#ifndef OPT_ALIAS_H
#define OPT_ALIAS_H

#include "opt/origins.h"

/* The bytes that an access touches. */
typedef struct Region {
    Value address;
    int32_t offset;
    uint32_t size;
    uint32_t object;
    uint8_t space;
    bool is_invariant;
} Region;

/* A live instruction that touches memory or orders accesses to it. */
typedef struct Touch {
    Value value;
    uint8_t effects;
    bool has_region; /* else it may touch whatever can be reached from outside */
    Region region;
} Touch;

/* Touches in the order of their blocks, so that those of a loop are consecutive too. */
typedef struct TouchList {
    ARRAY(Touch) touches;
    uint32_t *first; /* by block, with one more entry for the end */
} TouchList;

typedef struct Aliases {
    Origins origins;
    TouchList all;
    TouchList writes; /* those that write or synchronize */
} Aliases;

Aliases find_aliases(const Work *work);

bool may_touch(const Aliases *aliases, const Touch *touch, const Region *region);

/* Whether any of the writes numbered from `first` up to `end` may change a region. Too many to look
 * at count as a yes. */
bool may_be_written(const Aliases *aliases, uint32_t first, uint32_t end, const Region *region);

static inline bool same_region(const Region *left, const Region *right) {
    return left->address == right->address && left->offset == right->offset &&
           left->size == right->size && left->space == right->space;
}

static inline uint64_t region_key(const Region *region) {
    return (uint64_t)region->address << 32 | (uint32_t)region->offset;
}

/* A load or store that may be removed, merged or moved. */
static inline bool is_plain_touch(const Touch *touch) {
    return touch->has_region && (touch->effects == EFFECT_READS || touch->effects == EFFECT_WRITES);
}

#endif
