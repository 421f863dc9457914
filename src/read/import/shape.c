#include "read/import/importer.h"

/* Positions count bits in 32 bits. Only padding can make a value within PART_LIMIT this large. */
enum { SHAPE_SIZE_LIMIT = 1 << 28 };

typedef ARRAY(Part) PartArray;

PartList whole_part(Type type) {
    static const Part parts[TYPE_COUNT] = {
        {TYPE_VOID, 0, 0}, {TYPE_I1, 1, 0},   {TYPE_I8, 8, 0},     {TYPE_I16, 16, 0},
        {TYPE_I32, 32, 0}, {TYPE_I64, 64, 0}, {TYPE_F16, 16, 0},   {TYPE_BF16, 16, 0},
        {TYPE_F32, 32, 0}, {TYPE_F64, 64, 0}, {TYPE_F16X2, 32, 0}, {TYPE_BF16X2, 32, 0},
    };
    return (PartList){&parts[type], 1};
}

PartList word_parts(uint32_t bits) {
    static const Part halves[] = {{TYPE_I64, 64, 0}, {TYPE_I64, 64, 64}};
    return bits == 128 ? (PartList){halves, 2} : whole_part(limb_type(bits));
}

static PartList listed(PartArray array) {
    return (PartList){array.items, array.count};
}

static void append_moved(Arena *arena, PartArray *array, PartList parts, uint64_t distance) {
    ARRAY_RESERVE(arena, array, parts.count);
    for (uint32_t i = 0; i < parts.count; i++) {
        Part part = parts.items[i];
        part.position += (uint32_t)distance;
        array->items[array->count++] = part;
    }
}

/* Covers the bits from `start` to `end`, rounded up to bytes, with integers of at most `widest`. */
static void append_cells(Arena *arena, PartArray *cells, uint32_t start, uint32_t end,
                         uint32_t widest) {
    end = (uint32_t)align_up(end, 8);
    for (uint32_t bits = widest; start < end; start += bits) {
        while (bits > end - start)
            bits /= 2;
        ARRAY_PUSH(arena, cells, (Part){limb_type(bits), (uint8_t)bits, start});
    }
}

static bool fills_its_type(Part part) {
    return part.bits >= 8 && part.bits == type_width(part.type);
}

static Type scalar_part_type(LlvmType type, const LlvmTypeInfo *info) {
    if (info->kind == LLVM_TYPE_INTEGER)
        return limb_type(info->bits);
    if (info->kind == LLVM_TYPE_FLOAT)
        return (Type)(TYPE_F16 + (type - LLVM_HALF));
    bool is_short = info->address_space == ADDRESS_SHARED ||
                    info->address_space == ADDRESS_TENSOR || info->address_space == ADDRESS_CLUSTER;
    return is_short ? TYPE_I32 : TYPE_I64;
}

static void check_part_count(Importer *importer, LlvmType type, uint64_t count) {
    if (count > PART_LIMIT || (count && type_info(importer, type)->size > SHAPE_SIZE_LIMIT))
        REFUSE(importer, "a value of type %s is too large: the limit is %d scalars of 64 bits",
               type_spelling(importer, type), PART_LIMIT);
}

static void shape_scalar(Importer *importer, Shape *shape, LlvmType type) {
    const LlvmTypeInfo *info = type_info(importer, type);
    uint32_t count = limb_count(info->bits);
    check_part_count(importer, type, count);
    Part *parts = ALLOCATE_RAW(importer->arena, Part, count);
    for (uint32_t i = 0; i < count; i++) {
        parts[i] =
            (Part){scalar_part_type(type, info), (uint8_t)min_u32(64, info->bits - 64 * i), 64 * i};
    }
    shape->parts = shape->cells = (PartList){parts, count};
    if (!fills_its_type(parts[count - 1])) {
        PartArray cells = {0};
        append_cells(importer->arena, &cells, 0, info->bits, 64);
        shape->cells = listed(cells);
    }
    shape->word_cells = shape->cells;
}

/* A vector's lanes lie in memory bit against bit, as an integer of its whole width would. */
static void shape_vector(Importer *importer, Shape *shape, LlvmType type) {
    Arena *arena = importer->arena;
    const LlvmTypeInfo *info = type_info(importer, type);
    const Shape *lane = shape_of(importer, info->element);
    check_part_count(importer, type, info->count * lane->parts.count);
    shape->lane_type = info->element;
    shape->lane_count = (uint32_t)info->count;
    shape->lane_bits = lane->lane_bits;

    PartArray parts = {0};
    for (uint32_t i = 0; i < shape->lane_count; i++)
        append_moved(arena, &parts, lane->parts, i * lane->lane_bits);
    shape->parts = shape->cells = listed(parts);
    if (lane->cells.items != lane->parts.items) {
        PartArray cells = {0};
        append_cells(arena, &cells, 0, info->bits, lane->lane_bits > 32 ? 64 : 32);
        shape->cells = listed(cells);
    }
    shape->word_cells = shape->cells;
    if (lane->lane_bits < 32 && info->bits >= 32 && shape->cells.items == parts.items) {
        PartArray words = {0};
        append_cells(arena, &words, 0, info->bits, 32);
        shape->word_cells = listed(words);
    }
}

static void shape_aggregate(Importer *importer, Shape *shape, LlvmType type) {
    Arena *arena = importer->arena;
    const LlvmTypeInfo *info = type_info(importer, type);
    uint32_t *first_parts = NULL;
    if (info->kind == LLVM_TYPE_STRUCT)
        shape->first_parts = first_parts = ALLOCATE_RAW(arena, uint32_t, info->count);
    else if (!info->size)
        return;

    PartArray parts = {0};
    PartArray cells = {0};
    PartArray word_cells = {0};
    bool is_plain = true;
    for (uint64_t i = 0; i < info->count; i++) {
        LlvmType member_type = llvm_member_type(info, i);
        const Shape *member = shape_of(importer, member_type);
        if (first_parts)
            first_parts[i] = parts.count;
        else if (!member->parts.count)
            break;
        check_part_count(importer, type, parts.count + member->parts.count);
        uint64_t offset =
            first_parts ? info->offsets[i] : i * type_info(importer, member_type)->size;
        append_moved(arena, &parts, member->parts, 8 * offset);
        append_moved(arena, &cells, member->cells, 8 * offset);
        append_moved(arena, &word_cells, member->word_cells, 8 * offset);
        is_plain &= member->word_cells.items == member->parts.items;
    }
    shape->parts = listed(parts);
    shape->cells = is_plain ? shape->parts : listed(cells);
    shape->word_cells = is_plain ? shape->parts : listed(word_cells);
}

Shape *make_shape(Importer *importer, LlvmType type) {
    const LlvmTypeInfo *info = type_info(importer, type);
    if (info->foreign)
        REFUSE(importer, "GPUs have no type %s", type_spelling(importer, info->foreign));
    Shape *shape = ALLOCATE(importer->arena, Shape, 1);
    *shape = (Shape){.lane_type = type, .lane_count = 1, .lane_bits = info->bits};
    if (info->kind == LLVM_TYPE_VECTOR)
        shape_vector(importer, shape, type);
    else if (info->kind == LLVM_TYPE_ARRAY || info->kind == LLVM_TYPE_STRUCT)
        shape_aggregate(importer, shape, type);
    else if (info->kind != LLVM_TYPE_OTHER && info->kind != LLVM_TYPE_FUNCTION)
        shape_scalar(importer, shape, type);
    shape->lane_parts = shape->parts.count / shape->lane_count;

    uint8_t *types = ALLOCATE_RAW(importer->arena, uint8_t, shape->parts.count);
    for (uint32_t i = 0; i < shape->parts.count; i++)
        types[i] = shape->parts.items[i].type;
    shape->types = types;
    while (importer->shapes.count < importer->llvm->types.all.count)
        ARRAY_PUSH(importer->arena, &importer->shapes, NULL);
    importer->shapes.items[type] = shape;
    return shape;
}

/* ---- Regrouping ---- */

static Value reinterpreted(Builder *builder, Type type, Value value) {
    return type_of(builder, value) == type ? value : build_unary(builder, OP_BITCAST, type, value);
}

static Type integer_like(Type type) {
    return type_is_integer(type) ? type : integer_type_of_size(type_size(type));
}

Value bits_of(Builder *builder, Value value) {
    return reinterpreted(builder, integer_like(type_of(builder, value)), value);
}

Value pack_parts(Builder *builder, Type type, const Value *parts, uint32_t count) {
    if (count == 1)
        return reinterpreted(builder, type, parts[0]);
    Type half = integer_type_of_size(type_size(type) / 2);
    Value low = pack_parts(builder, half, parts, count / 2);
    Value high = pack_parts(builder, half, parts + count / 2, count / 2);
    return reinterpreted(builder, type, build_pack(builder, low, high));
}

/* The stretch of `whole` that has the width of `type` and begins at a multiple of it. */
static Value extract_part(Builder *builder, Value whole, Type type, uint32_t position) {
    whole = bits_of(builder, whole);
    for (uint32_t bits = type_width(type_of(builder, whole)) / 2; bits >= type_width(type);
         bits /= 2)
        whole =
            build_unary(builder, position & bits ? OP_HIGH : OP_TRUNCATE, limb_type(bits), whole);
    return reinterpreted(builder, type, whole);
}

void unpack_parts(Builder *builder, Value whole, Type part_type, Value *parts) {
    uint32_t width = type_width(part_type);
    for (uint32_t i = 0; i < type_width(type_of(builder, whole)) / width; i++)
        parts[i] = extract_part(builder, whole, part_type, i * width);
}

/* Whether `sources` are equal parts that together fill `target`. */
static bool are_tiles(PartList sources, Part target) {
    uint32_t bits = sources.items[0].bits;
    for (uint32_t i = 0; i < sources.count; i++) {
        Part source = sources.items[i];
        if (!fills_its_type(source) || source.bits != bits ||
            source.position != target.position + i * bits)
            return false;
    }
    return sources.count * bits == target.bits;
}

/* Makes `target` from the values of the parts that overlap it. */
static Value gather_part(Builder *builder, const Value *values, PartList sources, Part target) {
    if (!sources.count)
        return build_constant(builder, target.type, 0);
    if (fills_its_type(target)) {
        Part first = sources.items[0];
        uint32_t distance = target.position - first.position;
        if (are_tiles(sources, target))
            return pack_parts(builder, target.type, values, sources.count);
        if (fills_its_type(first) && distance < first.bits && distance % target.bits == 0 &&
            target.bits < first.bits)
            return extract_part(builder, values[0], target.type, distance);
    }

    Type type = integer_like(target.type);
    Value result = 0;
    for (uint32_t i = 0; i < sources.count; i++) {
        uint32_t position = sources.items[i].position;
        Value bits = bits_of(builder, values[i]);
        if (position < target.position)
            bits = build_immediate(builder, OP_LSHR, bits, target.position - position);
        bits = build_resize(builder, type, bits, false);
        if (position > target.position)
            bits = build_immediate(builder, OP_SHL, bits, position - target.position);
        result = result ? build_binary(builder, OP_OR, result, bits) : bits;
    }
    if (target.bits < type_width(type))
        result = build_immediate(builder, OP_AND, result, low_mask(target.bits));
    return reinterpreted(builder, target.type, result);
}

const Value *regroup(Importer *importer, const Value *values, PartList from, PartList to) {
    if (from.items == to.items)
        return values;
    Value *results = new_parts(importer, to.count);
    uint32_t first = 0;
    for (uint32_t i = 0; i < to.count; i++) {
        Part target = to.items[i];
        while (first < from.count &&
               from.items[first].position + from.items[first].bits <= target.position)
            first++;
        uint32_t end = first;
        while (end < from.count && from.items[end].position < target.position + target.bits)
            end++;
        results[i] = gather_part(importer->builder, values + first,
                                 (PartList){from.items + first, end - first}, target);
    }
    return results;
}
