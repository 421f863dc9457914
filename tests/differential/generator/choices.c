/* Random numbers, values and types. */
#include "generator.h"

#include <math.h>

static uint64_t state;

void seed_choices(uint64_t seed) {
    state = seed * 0xD1342543DE82EF95U;
}

/* SplitMix64. */
static uint64_t random_word(void) {
    uint64_t word = state += 0x9E3779B97F4A7C15U;
    word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9U;
    word = (word ^ word >> 27) * 0x94D049BB133111EBU;
    return word ^ word >> 31;
}

unsigned below(unsigned limit) {
    return (unsigned)((random_word() >> 32) * limit >> 32);
}

bool chance(unsigned percent) {
    return below(100) < percent;
}

static Wide random_integer(unsigned width) {
    Wide bits = (Wide)random_word() << 64;
    bits |= random_word();
    switch (below(8)) {
    case 0:
    case 1:
        return below(5);
    case 2:
        return -(Wide)below(5);
    case 3:
        return below(70);
    case 4:
        bits = (Wide)1 << ONE_OF(width - 1, width - 1, width / 2, 7, 8, 16, 31, 32);
        return bits + below(3) - 1;
    case 5:
        bits = ((Wide)1 << below(width)) - bits % 2;
        return chance(30) ? ~bits : bits;
    default:
        return bits;
    }
}

static Wide random_float(Format format) {
    static const double edges[] = {0.0,  -0.0,  1,    -1,     0.5,   INFINITY, NAN,   -INFINITY,
                                   1e-7, 1e-40, 3e38, 1e-310, 65504, 0x1p31,   0x1p63};
    double value = (double)below(41) - 16;
    if (chance(15))
        value = edges[below(COUNT_OF(edges))];
    else if (chance(25))
        value /= 4;
    else if (chance(40))
        value *= ldexp((double)random_word(), -64);
    return host_round(format, value);
}

Wide random_bits(const Type *scalar) {
    Wide bits =
        scalar->kind == FLOAT ? random_float(scalar->detail) : random_integer(scalar->width);
    return bits & mask_of(scalar->width);
}

void fill_randomly(uint8_t *bytes, unsigned size) {
    for (unsigned done = 0; done < size; done += 8) {
        const Type *type = any_scalar(chance(25) ? FLOAT : INTEGER);
        unsigned width = type->width < 8 || type->width > 64 ? 32 : 8 * type->alignment;
        uint64_t word = 0;
        for (unsigned shift = 0; shift < 64; shift += width)
            word |= (uint64_t)(random_bits(type) & mask_of(width)) << shift;
        if (chance(30))
            word = random_word();
        memcpy(bytes + done, &word, sizeof word);
    }
}

static const Type *new_integer(void) {
    if (chance(25))
        return integer_type(1 + below(chance(70) ? 64 : 128));
    return integer_type(ONE_OF(8, 8, 16, 16, 32, 32, 32, 64, 64, 64, 1, 24, 48, 128));
}

static const Type *new_float(void) {
    return scalar_type(FLOAT, ONE_OF(FORMAT_HALF, FORMAT_BFLOAT, FORMAT_FLOAT, FORMAT_FLOAT,
                                     FORMAT_FLOAT, FORMAT_DOUBLE, FORMAT_DOUBLE));
}

/* Of the first `known` types of the palette. */
static const Type *new_aggregate(unsigned known) {
    const Type *members[MEMBER_LIMIT] = {0};
    unsigned count = 1 + below(MEMBER_LIMIT);
    for (unsigned i = 0; i < count; i++) {
        members[i] = style.palette[below(known)];
        if (members[i]->leaf_count > 4)
            members[i] = style.palette[0];
    }
    return chance(30) ? sequence_type(ARRAY, members[0], count)
                      : struct_type(members, count, chance(20));
}

void choose_palette(void) {
    unsigned lanes = ONE_OF(0, 0, 0, 0, 0, 1, 2, 2, 3, 4, 4, 8);
    unsigned aggregate_percent = ONE_OF(0, 0, 40);
    style.palette[0] = integer_type(ONE_OF(32, 32, 64));
    style.palette[1] = new_float();
    for (unsigned i = 2; i < PALETTE_SIZE; i++) {
        const Type *earlier = style.palette[below(i)];
        if (i > 3 && chance(aggregate_percent))
            style.palette[i] = new_aggregate(i);
        else if (i > 3 && lanes && !earlier->count)
            style.palette[i] = sequence_type(VECTOR, earlier, lanes);
        else if (chance(40))
            style.palette[i] = chance(70) ? style.palette[0] : earlier;
        else
            style.palette[i] = chance(20) ? new_float() : new_integer();
    }
}

const Type *any_type(void) {
    return style.palette[below(PALETTE_SIZE)];
}

const Type *type_of_kind(Kind kind) {
    const Type *type = any_type();
    while (lane_type(type)->kind != kind)
        type = any_type();
    return type;
}

const Type *any_scalar(Kind kind) {
    return lane_type(type_of_kind(kind));
}

const Type *storable_type(unsigned room) {
    const Type *type = any_type();
    if (type->is_storable && type->size <= room && chance(85))
        return type;
    unsigned size = 1U << below(4);
    return integer_type(8 * (size <= room ? size : 1));
}

const Type *shaped_like(const Type *shape, const Type *scalar) {
    return shape->kind == VECTOR ? sequence_type(VECTOR, scalar, shape->count) : scalar;
}
