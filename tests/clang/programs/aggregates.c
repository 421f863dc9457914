/* Structs by value, bit fields, vectors, arrays on the stack, and globals that point at others. */
#include "mix.h"

typedef struct Record {
    int8_t tag;
    int64_t total;
    uint16_t parts[5];
    unsigned low : 3;
    signed middle : 11;
} Record;

typedef struct Node {
    const struct Node *next;
    const char *name;
} Node;

typedef uint32_t Quad __attribute__((vector_size(16)));

static const Node LAST = {0, "last"};
static const Node NODES[] = {{&NODES[1], "first"}, {&LAST, &"second"[3]}};

static __attribute__((noinline)) Record update(Record record, uint64_t value) {
    record.tag ^= (int8_t)value;
    record.total += record.tag * record.middle;
    record.parts[value % 5] += (uint16_t)(value >> 8);
    record.low = value >> 24;
    record.middle = (int)(value >> 32 & 1023) - 512;
    return record;
}

static void sort(uint32_t *values, int count) {
    for (int i = 1; i < count; i++) {
        uint32_t value = values[i];
        int place = i;
        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

uint64_t compute(uint64_t seed) {
    uint64_t hash = mix(3, seed);
    Record records[3] = {{.tag = 5, .parts = {1, 2, 3}}};
    for (int i = 0; i < 7; i++) {
        hash = mix(hash, i);
        records[hash % 3] = update(records[i % 3], hash);
    }
    for (int i = 0; i < 3; i++)
        hash = mix(hash, records[i].total + records[i].parts[i] + records[i].low);

    uint32_t values[12];
    for (int i = 0; i < 12; i++)
        values[i] = (uint32_t)(hash = mix(hash, i));
    sort(values, 12);
    __builtin_memmove(values + 1, values, (seed % 8) * sizeof *values);

    Quad quad;
    __builtin_memcpy(&quad, values + 2, sizeof quad);
    quad = (quad * quad >> 3) + (Quad){1, 2, 3, 4} + (Quad)(quad > values[3]);
    hash = mix(hash, quad[seed & 3] + quad[0]);

    for (const Node *node = &NODES[seed >> 2 & 1]; node; node = node->next)
        for (const char *letter = node->name; *letter; letter++)
            hash = mix(hash, *letter);
    return hash;
}
