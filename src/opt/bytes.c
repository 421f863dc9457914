/* Halves are split by OP_TRUNCATE and OP_HIGH and joined by OP_PACK, which the folder cancels
 * against each other. */
#include "opt/bytes.h"

static Value as_type(Builder *builder, Value value, Type type) {
    return type_of(builder, value) == type ? value : build_unary(builder, OP_BITCAST, type, value);
}

static Value extract(Builder *builder, Value whole, uint32_t offset, Type type) {
    uint32_t size = type_size(type);
    uint32_t whole_size = type_size(type_of(builder, whole));
    if (whole_size == size)
        return as_type(builder, whole, type);
    whole = as_type(builder, whole, integer_type_of_size(whole_size));
    for (uint32_t half = whole_size / 2; half >= size && offset % size == 0; half /= 2) {
        whole = build_unary(builder, offset < half ? OP_TRUNCATE : OP_HIGH,
                            integer_type_of_size(half), whole);
        offset %= half;
    }
    whole = build_immediate(builder, OP_LSHR, whole, (uint64_t)8 * offset);
    return as_type(builder, build_resize(builder, integer_type_of_size(size), whole, false), type);
}

/* Each level of recursion halves a size of at most eight bytes. */
Value read_parts(Builder *builder, const Part *parts, uint32_t count, int32_t offset, Type type) {
    while (count > 1 && parts[1].offset <= offset) {
        parts++;
        count--;
    }
    uint32_t size = type_size(type);
    uint32_t start = (uint32_t)(offset - parts->offset);
    if (start + size <= type_size(type_of(builder, parts->value)))
        return extract(builder, parts->value, start, type);
    Type half = integer_type_of_size(size / 2);
    Value low = read_parts(builder, parts, count, offset, half);
    Value high = read_parts(builder, parts, count, offset + (int32_t)(size / 2), half);
    return as_type(builder, build_pack(builder, low, high), type);
}

Value repeat_byte(Builder *builder, Value byte, Type type) {
    Value value = byte;
    while (type_size(type_of(builder, value)) < type_size(type))
        value = build_pack(builder, value, value);
    return as_type(builder, value, type);
}
