/* Types, laid out as the usual data layout of nvptx64 says. */
#include "module.h"

static unsigned power_of_two_from(unsigned size) {
    unsigned power = 1;
    while (power < size)
        power *= 2;
    return power;
}

static void describe_scalar(Type *type) {
    static const char *const float_names[] = {"half", "bfloat", "float", "double"};
    static const unsigned float_widths[] = {16, 16, 32, 64};
    type->name = type->kind == VOID ? "void" : "ptr";
    type->width = 64;
    if (type->kind == INTEGER) {
        type->name = arena_format(&module.arena, "i%u", type->detail);
        type->width = type->detail;
    } else if (type->kind == FLOAT) {
        type->name = float_names[type->detail];
        type->width = float_widths[type->detail];
    } else if (type->detail != GENERIC) {
        type->name = arena_format(&module.arena, "ptr addrspace(%u)", type->detail);
        type->width = type->detail == SHARED && module.has_short_pointers ? 32 : 64;
    }
    type->size = (type->width + 7) / 8;
    type->alignment = power_of_two_from(type->size);
    type->is_storable = true;
    type->leaf_count = type->kind != VOID;
    type->leaves[0].type = type;
}

static void lay_out_members(Type *type) {
    type->alignment = 1;
    type->is_storable = true;
    for (unsigned i = 0; i < type->count; i++) {
        const Type *member = member_type(type, i);
        unsigned alignment = type->detail ? 1 : member->alignment;
        unsigned offset = (unsigned)align_up(type->size, alignment);
        for (unsigned leaf = 0; leaf < member->leaf_count; leaf++) {
            type->leaves[type->leaf_count] = member->leaves[leaf];
            type->leaves[type->leaf_count++].offset += offset;
        }
        type->size = offset + stride_of(member);
        type->alignment = max_u32(type->alignment, alignment);
        type->is_storable &= member->is_storable;
    }
    type->size = stride_of(type);
}

static void describe_composite(Type *type) {
    const Type *first = type->members[0];
    lay_out_members(type);
    if (type->kind == VECTOR) {
        type->name = arena_format(&module.arena, "<%u x %s>", type->count, first->name);
        type->width = type->count * first->width;
        type->size = (type->width + 7) / 8;
        type->alignment = power_of_two_from(type->size);
        type->is_storable = first->width == 8 * first->alignment;
    } else if (type->kind == ARRAY) {
        type->name = arena_format(&module.arena, "[%u x %s]", type->count, first->name);
    } else {
        const char *list = first->name;
        for (unsigned i = 1; i < type->count; i++)
            list = arena_format(&module.arena, "%s, %s", list, type->members[i]->name);
        type->name = arena_format(&module.arena, type->detail ? "<{%s}>" : "{%s}", list);
    }
}

static const Type *intern(Kind kind, unsigned detail, unsigned count,
                          const Type *const members[MEMBER_LIMIT]) {
    for (uint32_t i = 0; i < module.types.count; i++) {
        const Type *type = module.types.items[i];
        if (type->kind == kind && type->detail == detail && type->count == count &&
            !memcmp((const void *)type->members, (const void *)members, sizeof type->members))
            return type;
    }
    Type *type = ALLOCATE(&module.arena, Type, 1);
    type->kind = kind;
    type->detail = detail;
    type->count = count;
    memcpy((void *)type->members, (const void *)members, sizeof type->members);
    (count ? describe_composite : describe_scalar)(type);
    ARRAY_PUSH(&module.arena, &module.types, type);
    return type;
}

const Type *scalar_type(Kind kind, unsigned detail) {
    return intern(kind, detail, 0, (const Type *[MEMBER_LIMIT]){0});
}

const Type *sequence_type(Kind kind, const Type *element, unsigned count) {
    return intern(kind, 0, count, (const Type *[MEMBER_LIMIT]){element});
}

const Type *struct_type(const Type *const *members, unsigned count, bool is_packed) {
    const Type *padded[MEMBER_LIMIT] = {0};
    for (unsigned i = 0; i < count; i++)
        padded[i] = members[i];
    return intern(STRUCT, is_packed, count, padded);
}

unsigned first_leaf_of(const Type *type, unsigned member) {
    unsigned leaf = 0;
    for (unsigned i = 0; i < member; i++)
        leaf += member_type(type, i)->leaf_count;
    return leaf;
}
