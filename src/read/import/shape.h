/* How each LLVM type falls apart into values of our IR: into parts while it is in registers, which
 * intrinsic.h describes, and into cells when it goes to memory. */
#ifndef READ_IMPORT_SHAPE_H
#define READ_IMPORT_SHAPE_H

#include "read/import/intrinsic.h"

typedef struct Importer Importer;

/* The most parts that one value may have. */
enum { PART_LIMIT = 1 << 14 };

/* A stretch of the bits of a value, as they would lie in memory. */
typedef struct Part {
    uint8_t type; /* the Type that holds it, with zeros above it */
    uint8_t bits; /* a pointer's are the layout's, which may be more than the type has */
    uint32_t position;
} Part;

/* In order of position, and without overlap. */
typedef struct PartList {
    const Part *items;
    uint32_t count;
} PartList;

typedef struct Shape {
    PartList parts;
    /* What is loaded and stored: whole bytes, in types of just that width. Where these are the
     * parts themselves, so is the list. */
    PartList cells;
    PartList word_cells;         /* the same, with vectors' narrow lanes joined into 32-bit words */
    const uint8_t *types;        /* of the parts */
    const uint32_t *first_parts; /* of a struct's fields */
    /* Anything but a vector is its own one lane. */
    LlvmType lane_type;
    uint32_t lane_count;
    uint32_t lane_parts;
    uint32_t lane_bits;
    /* The parts of an undefined and of a zero value, and the numbers of the bodies they are in. */
    const Value *blanks[2];
    uint32_t blank_bodies[2];
} Shape;

/* Fails for a type that GPUs lack, or that has too many parts. */
Shape *make_shape(Importer *importer, LlvmType type);

/* The cells for an access with this alignment. */
static inline PartList cells_at_alignment(const Shape *shape, uint64_t alignment) {
    return alignment >= 4 ? shape->word_cells : shape->cells;
}

/* One part that fills a type. */
PartList whole_part(Type type);

/* The integers that hold 8, 16, 32 or 64 bits in one part, or 128 in two. */
PartList word_parts(uint32_t bits);

/* The type of the parts of an integer. */
static inline Type limb_type(uint32_t bits) {
    if (bits > 32)
        return TYPE_I64;
    return bits > 16 ? TYPE_I32 : bits > 8 ? TYPE_I16 : bits > 1 ? TYPE_I8 : TYPE_I1;
}

static inline uint32_t limb_count(uint32_t bits) {
    return (bits + 63) / 64;
}

/* The same bits, divided otherwise. Those that `from` lacks are zero. */
const Value *regroup(Importer *importer, const Value *values, PartList from, PartList to);

/* A value of any type but i1, as an integer of its width. */
Value bits_of(Builder *builder, Value value);

#endif
