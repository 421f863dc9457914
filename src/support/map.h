/* Hash maps in an arena, from strings and from integers to nonzero 32-bit values. A zeroed map is
 * empty, and zero means "absent". They cannot be iterated, so no output depends on a hash. */
#ifndef SUPPORT_MAP_H
#define SUPPORT_MAP_H

#include "support/arena.h"

static inline uint32_t hash_integer(uint64_t key) {
    key = (key ^ (key >> 32)) * 0x9E3779B97F4A7C15U;
    return (uint32_t)(key >> 32);
}

uint32_t hash_string(String string);

typedef struct StringMap {
    struct StringSlot *slots;
    struct StringEntry *entries; /* room for half as many */
    uint32_t count;
    uint32_t capacity; /* zero or a power of two */
} StringMap;

uint32_t string_map_get(const StringMap *map, String key);

/* The place of `key`'s value, which is zero if the key is new. It is valid until the next
 * insertion. The map keeps pointing at the key's bytes. */
uint32_t *string_map_slot(Arena *arena, StringMap *map, String key);

/* Makes room for `count` keys in all, to spare the map from growing in steps. */
void string_map_reserve(Arena *arena, StringMap *map, uint32_t count);

typedef struct IntegerMap {
    struct IntegerSlot *slots;
    uint32_t count;
    uint32_t capacity;
} IntegerMap;

uint32_t integer_map_get(const IntegerMap *map, uint64_t key);
uint32_t *integer_map_slot(Arena *arena, IntegerMap *map, uint64_t key);

#endif
