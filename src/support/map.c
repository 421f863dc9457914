/* Open addressing with linear probing, at most half full. A slot whose hash is zero is free. */
#include "support/map.h"

typedef struct StringSlot {
    String key;
    uint32_t hash;
    uint32_t value;
} StringSlot;

typedef struct IntegerSlot {
    uint64_t key;
    uint32_t hash;
    uint32_t value;
} IntegerSlot;

static const uint32_t OCCUPIED = 0x80000000U;

static uint64_t read_bytes(const char *bytes, size_t count) {
    uint64_t word = 0;
    memcpy(&word, bytes, count);
    return word;
}

uint32_t hash_string(String string) {
    const char *bytes = string.data;
    uint32_t length = string.length;
    uint64_t hash = length;
    if (length >= 8) {
        for (uint32_t i = 0; i + 8 < length; i += 8) {
            hash = (hash ^ read_bytes(bytes + i, 8)) * 0x9E3779B97F4A7C15U;
            hash ^= hash >> 29;
        }
        hash ^= read_bytes(bytes + length - 8, 8);
    } else if (length >= 4) {
        hash += read_bytes(bytes, 4) * 0x100000001B3U + (read_bytes(bytes + length - 4, 4) << 8);
    } else {
        for (uint32_t i = 0; i < length; i++)
            hash = hash << 8 | (uint8_t)bytes[i];
    }
    return hash_integer(hash);
}

static uint32_t capacity_for(uint32_t count) {
    uint32_t capacity = 16;
    while (capacity / 2 < count && capacity < OCCUPIED)
        capacity *= 2;
    return capacity;
}

static StringSlot *find_string(const StringMap *map, String key, uint32_t hash) {
    for (uint32_t index = hash;; index++) {
        StringSlot *slot = &map->slots[index & (map->capacity - 1)];
        if (!slot->hash || (slot->hash == hash && string_equals(slot->key, key)))
            return slot;
    }
}

uint32_t string_map_get(const StringMap *map, String key) {
    return map->count ? find_string(map, key, hash_string(key) | OCCUPIED)->value : 0;
}

void string_map_reserve(Arena *arena, StringMap *map, uint32_t count) {
    if (count <= map->capacity / 2)
        return;
    StringMap old = *map;
    map->capacity = capacity_for(count);
    map->slots = ALLOCATE(arena, StringSlot, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].hash)
            *find_string(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
}

uint32_t *string_map_slot(Arena *arena, StringMap *map, String key) {
    string_map_reserve(arena, map, map->count + 1);
    uint32_t hash = hash_string(key) | OCCUPIED;
    StringSlot *slot = find_string(map, key, hash);
    if (!slot->hash) {
        *slot = (StringSlot){key, hash, 0};
        map->count++;
    }
    return &slot->value;
}

static IntegerSlot *find_integer(const IntegerMap *map, uint64_t key) {
    for (uint32_t index = hash_integer(key);; index++) {
        IntegerSlot *slot = &map->slots[index & (map->capacity - 1)];
        if (!slot->hash || slot->key == key)
            return slot;
    }
}

uint32_t integer_map_get(const IntegerMap *map, uint64_t key) {
    return map->count ? find_integer(map, key)->value : 0;
}

static void grow_integer_map(Arena *arena, IntegerMap *map) {
    IntegerMap old = *map;
    map->capacity = capacity_for(map->count + 1);
    map->slots = ALLOCATE(arena, IntegerSlot, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].hash)
            *find_integer(map, old.slots[i].key) = old.slots[i];
}

uint32_t *integer_map_slot(Arena *arena, IntegerMap *map, uint64_t key) {
    if (map->count >= map->capacity / 2)
        grow_integer_map(arena, map);
    IntegerSlot *slot = find_integer(map, key);
    if (!slot->hash) {
        *slot = (IntegerSlot){key, OCCUPIED, 0};
        map->count++;
    }
    return &slot->value;
}
