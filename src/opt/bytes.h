/* Taking values apart by their bytes and putting them together, as memory would. */
#ifndef OPT_BYTES_H
#define OPT_BYTES_H

#include "ir/builder.h"

typedef struct Part {
    Value value;
    int32_t offset; /* of its first byte */
} Part;

/* The value of a type that lies at `offset`, given parts that cover it and are in order. */
Value read_parts(Builder *builder, const Part *parts, uint32_t count, int32_t offset, Type type);

static inline Value extract_part(Builder *builder, Value whole, int32_t offset, Type type) {
    return read_parts(builder, &(Part){whole, 0}, 1, offset, type);
}

/* A value of a type whose every byte is the i8 `byte`. */
Value repeat_byte(Builder *builder, Value byte, Type type);

#endif
