#include "numbers.h"

#include "oracle.h"

#include <math.h>

enum { VAST_COUNT = 1 << 16, RANDOM_EDGES = 6 };

/* Xorshift. */
static uint64_t random_word(void) {
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

uint64_t random_number(Type type) {
    static uint64_t last;
    unsigned width = max_u32(type_width(type), 1);
    uint64_t bits = random_word() & type_mask(type);
    if (random_word() >> 63) {
        uint64_t changed = low_mask(width - 1 - random_word() % min_u32(width, 12));
        bits = ((last & ~changed) | (bits & changed)) & type_mask(type);
    }
    if (random_word() >> 63)
        bits &= ~low_mask(random_word() % width);
    if (type_is_integer(type))
        bits >>= random_word() % width;
    last = bits;
    return bits;
}

static void add(Numbers *numbers, uint64_t bits) {
    for (unsigned i = 0; i < numbers->count; i++)
        if (numbers->items[i] == bits)
            return;
    numbers->items[numbers->count++] = bits;
}

static void add_integers(Numbers *numbers, Type type, Density density) {
    static const int corners[] = {0, 1, 2, 3, 4, 6, -1, -2, -4};
    static const int edges[] = {5, 7, 8, 9, 10, 12, 15, 16, 31, 32, 33, 64, 100, -3, -5, -8, -100};
    uint64_t mask = type_mask(type);
    for (unsigned i = 0; i < COUNT_OF(corners); i++)
        add(numbers, (uint64_t)corners[i] & mask);
    for (unsigned i = 0; i < COUNT_OF(edges) && density > CORNERS; i++)
        add(numbers, (uint64_t)edges[i] & mask);
    for (unsigned width = 8; width <= type_width(type); width *= 2) {
        uint64_t sign = (uint64_t)1 << (width - 1);
        bool is_near = 2 * width >= type_width(type);
        const uint64_t around[] = {sign - 1, sign,     2 * sign - 1, 2 * sign, -sign,
                                   sign + 1, sign - 2, -sign - 1,    sign / 2};
        for (unsigned i = 0; i < (density > CORNERS ? COUNT_OF(around) : is_near * 5); i++)
            add(numbers, around[i] & mask);
    }
}

static void add_floats(Numbers *numbers, Type type, Density density) {
    static const double corners[] = {0, 1, 3, 0.25, 0.1, INFINITY};
    static const double edges[] = {
        0.5,     1.5,     2,        2.5,      127,      128,          255.5,
        256,     32768,   65504,    65520,    0x1p31,   0x1p32,       0x1p63,
        0x1p64,  0x1p127, 0x1p-126, 0x1p-127, 0x1p-150, 0x1.000001p0, 0x1.ffffffp127,
        0x1p1023};
    Format format = format_of(type);
    uint64_t infinity = host_round(format, INFINITY);
    uint64_t least_normal = infinity & -infinity;
    add(numbers, 1);
    add(numbers, infinity - 1);
    for (unsigned i = 0; i < COUNT_OF(corners); i++)
        add(numbers, host_round(format, corners[i]));
    if (density > CORNERS) {
        for (unsigned i = 0; i < COUNT_OF(edges); i++)
            add(numbers, host_round(format, edges[i]));
        add(numbers, least_normal);
        add(numbers, least_normal - 1);
        add(numbers, host_round(format, 1) - 1);
        add(numbers, host_round(format, 1) + 1);
    }
    for (unsigned i = numbers->count; i-- > 0;)
        add(numbers, numbers->items[i] | (uint64_t)1 << (type_width(type) - 1));
    add(numbers, host_round(format, NAN));
}

Numbers numbers_of(Type type, Density density) {
    static uint64_t few[TYPE_COUNT][VAST][256];
    static uint64_t many[TYPE_COUNT][VAST_COUNT];
    static Numbers sets[TYPE_COUNT][DENSITY_COUNT];
    Numbers *numbers = &sets[type][density];
    if (numbers->count)
        return *numbers;
    numbers->items = density == VAST ? many[type] : few[type][density];
    if (density >= DENSE && type_width(type) <= (density == VAST ? 16 : 8)) {
        for (; numbers->count <= type_mask(type); numbers->count++)
            numbers->items[numbers->count] = numbers->count;
        return *numbers;
    }
    (type_is_integer(type) ? add_integers : add_floats)(numbers, type, density);
    for (unsigned i = 0; i < RANDOM_EDGES && density > CORNERS; i++)
        add(numbers, random_number(type));
    while (density == VAST && numbers->count < VAST_COUNT)
        numbers->items[numbers->count++] = random_number(type);
    return *numbers;
}

Numbers amounts_for(Type type, Density density) {
    static uint64_t items[TYPE_COUNT][2][80];
    static Numbers sets[TYPE_COUNT][2];
    Numbers *numbers = &sets[type][density > CORNERS];
    if (numbers->count)
        return *numbers;
    unsigned width = type_width(type);
    numbers->items = items[type][density > CORNERS];
    const uint64_t corners[] = {0,         1,         2,     width / 2, width - width / 4,
                                width / 4, width - 1, width, UINT32_MAX};
    for (unsigned i = 0; i < COUNT_OF(corners); i++)
        add(numbers, corners[i]);
    for (unsigned amount = 0; amount <= width + 1 && density > CORNERS; amount++)
        add(numbers, amount);
    if (density > CORNERS)
        add(numbers, 256);
    return *numbers;
}
