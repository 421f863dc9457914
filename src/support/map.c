/* Open addressing, at most half full. A slot whose hash is zero is free. */
#include "support/map.h"

/* Slots are what a large map touches at random, so they are small, and the entries lie apart. */
typedef struct StringSlot {
    uint32_t hash;
    uint32_t entry;
} StringSlot;

typedef struct StringEntry {
    const char *key;
    uint32_t length;
    uint32_t value;
} StringEntry;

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

/* Names that differ only in their last digit tend to come together, so they get neighbouring slots.
 * A probe's stride is odd, and long enough to step over ten of them. */
enum { STRING_STRIDE = 11 };

static uint32_t hash_key(String key) {
    if (!key.length)
        return OCCUPIED;
    key.length--;
    return (hash_string(key) + (uint8_t)key.data[key.length]) | OCCUPIED;
}

static String key_at(const StringMap *map, const StringSlot *slot) {
    return (String){map->entries[slot->entry].key, map->entries[slot->entry].length};
}

static StringSlot *find_string(const StringMap *map, String key, uint32_t hash) {
    for (uint32_t index = hash;; index += STRING_STRIDE) {
        StringSlot *slot = &map->slots[index & (map->capacity - 1)];
        if (!slot->hash || (slot->hash == hash && string_equals(key_at(map, slot), key)))
            return slot;
    }
}

uint32_t string_map_get(const StringMap *map, String key) {
    const StringSlot *slot = map->count ? find_string(map, key, hash_key(key)) : NULL;
    return slot && slot->hash ? map->entries[slot->entry].value : 0;
}

void string_map_reserve(Arena *arena, StringMap *map, uint32_t count) {
    if (count <= map->capacity / 2)
        return;
    StringMap old = *map;
    map->capacity = capacity_for(count);
    map->slots = ALLOCATE(arena, StringSlot, map->capacity);
    map->entries = ALLOCATE_RAW(arena, StringEntry, map->capacity / 2);
    if (old.count)
        memcpy(map->entries, old.entries, old.count * sizeof(StringEntry));
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (!old.slots[i].hash)
            continue;
        uint32_t index = old.slots[i].hash;
        while (map->slots[index & (map->capacity - 1)].hash)
            index += STRING_STRIDE;
        map->slots[index & (map->capacity - 1)] = old.slots[i];
    }
}

uint32_t *string_map_slot(Arena *arena, StringMap *map, String key) {
    string_map_reserve(arena, map, map->count + 1);
    uint32_t hash = hash_key(key);
    StringSlot *slot = find_string(map, key, hash);
    if (!slot->hash) {
        *slot = (StringSlot){hash, map->count};
        map->entries[map->count++] = (StringEntry){key.data, key.length, 0};
    }
    return &map->entries[slot->entry].value;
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
