#include "read/types.h"

#include <stdio.h>

#define SIZE_LIMIT ((uint64_t)1 << 61)

static const struct {
    char name[20];
    uint8_t kind;
    uint8_t bits;
} FIXED_TYPES[LLVM_FIXED_TYPE_COUNT] = {
    [LLVM_NO_TYPE] = {"<faulty>", LLVM_TYPE_OTHER, 0},
    [LLVM_VOID] = {"void", LLVM_TYPE_OTHER, 0},
    [LLVM_I1] = {"i1", LLVM_TYPE_INTEGER, 1},
    [LLVM_I8] = {"i8", LLVM_TYPE_INTEGER, 8},
    [LLVM_I16] = {"i16", LLVM_TYPE_INTEGER, 16},
    [LLVM_I32] = {"i32", LLVM_TYPE_INTEGER, 32},
    [LLVM_I64] = {"i64", LLVM_TYPE_INTEGER, 64},
    [LLVM_HALF] = {"half", LLVM_TYPE_FLOAT, 16},
    [LLVM_BFLOAT] = {"bfloat", LLVM_TYPE_FLOAT, 16},
    [LLVM_FLOAT] = {"float", LLVM_TYPE_FLOAT, 32},
    [LLVM_DOUBLE] = {"double", LLVM_TYPE_FLOAT, 64},
    [LLVM_POINTER] = {"ptr", LLVM_TYPE_POINTER, 64},
    [LLVM_LABEL] = {"label", LLVM_TYPE_OTHER, 0},
    [LLVM_METADATA] = {"metadata", LLVM_TYPE_OTHER, 0},
    [LLVM_TOKEN] = {"token", LLVM_TYPE_OTHER, 0},
    [LLVM_OPAQUE] = {"opaque", LLVM_TYPE_OTHER, 0},
    [LLVM_X86_FP80] = {"x86_fp80", LLVM_TYPE_OTHER, 80},
    [LLVM_FP128] = {"fp128", LLVM_TYPE_OTHER, 128},
    [LLVM_PPC_FP128] = {"ppc_fp128", LLVM_TYPE_OTHER, 128},
    [LLVM_SCALABLE_VECTOR] = {"<vscale x ...>", LLVM_TYPE_OTHER, 0},
    [LLVM_TARGET_TYPE] = {"target(...)", LLVM_TYPE_OTHER, 0},
};

/* ---- Layout ---- */

static void lay_out_bits(const LlvmTypes *types, LlvmTypeInfo *type, char letter, uint32_t key) {
    type->is_sized = true;
    type->alignment = llvm_layout_alignment(&types->layout, letter, key);
    type->size = align_up(llvm_store_size(type), type->alignment);
}

static void inherit(LlvmTypeInfo *type, const LlvmTypeInfo *member) {
    type->is_sized &= member->is_sized;
    type->depth = (uint16_t)max_u32(type->depth, member->depth + 1U);
    if (!type->foreign)
        type->foreign = member->foreign;
}

static bool lay_out_struct(LlvmTypes *types, LlvmTypeInfo *type) {
    uint64_t *offsets = ALLOCATE_RAW(types->arena, uint64_t, type->count);
    type->offsets = offsets;
    type->alignment = type->is_packed ? 1 : llvm_layout_alignment(&types->layout, 'a', 0);
    for (uint64_t i = 0; i < type->count; i++) {
        const LlvmTypeInfo *field = &types->all.items[type->members[i]];
        uint32_t alignment = type->is_packed ? 1 : field->alignment;
        inherit(type, field);
        offsets[i] = align_up(type->size, alignment);
        type->size = offsets[i] + field->size;
        type->alignment = max_u32(type->alignment, alignment);
        if (type->size >= SIZE_LIMIT)
            return false;
    }
    type->size = align_up(type->size, type->alignment);
    return type->size < SIZE_LIMIT;
}

static bool lay_out_sequence(const LlvmTypes *types, LlvmTypeInfo *type) {
    const LlvmTypeInfo *element = &types->all.items[type->element];
    inherit(type, element);
    if (type->kind == LLVM_TYPE_ARRAY) {
        type->alignment = element->alignment;
        type->size = type->count * element->size;
        return element->size == 0 || type->count <= (SIZE_LIMIT - 1) / element->size;
    }
    if (type->count * element->bits > INT32_MAX)
        return false;
    type->scalar_kind = element->kind;
    type->bits = (uint32_t)type->count * element->bits;
    lay_out_bits(types, type, 'v', type->bits);
    return true;
}

/* Completes a type from what identifies it. False if it is too large. */
static bool lay_out(LlvmTypes *types, LlvmTypeInfo *type) {
    type->scalar_kind = type->kind;
    type->is_sized = type->kind != LLVM_TYPE_FUNCTION;
    type->alignment = 1;
    switch (type->kind) {
    case LLVM_TYPE_INTEGER:
        lay_out_bits(types, type, 'i', type->bits);
        return true;
    case LLVM_TYPE_POINTER:
        type->bits = llvm_layout_pointer_bits(&types->layout, type->address_space);
        lay_out_bits(types, type, 'p', type->address_space);
        return true;
    case LLVM_TYPE_STRUCT:
        return lay_out_struct(types, type);
    case LLVM_TYPE_FUNCTION:
        inherit(type, &types->all.items[type->result]);
        for (uint64_t i = 0; i < type->count; i++)
            inherit(type, &types->all.items[type->members[i]]);
        return true;
    default:
        return lay_out_sequence(types, type);
    }
}

uint32_t llvm_preferred_alignment(const LlvmTypes *types, LlvmType type) {
    enum { STRUCT_ALIGNMENT = 8 };
    const LlvmTypeInfo *info = &types->all.items[type];
    while (info->kind == LLVM_TYPE_ARRAY)
        info = &types->all.items[info->element];
    return max_u32(info->alignment, info->kind == LLVM_TYPE_STRUCT ? STRUCT_ALIGNMENT : 1);
}

/* ---- The table ---- */

static bool has_members(const LlvmTypeInfo *type) {
    return (type->kind == LLVM_TYPE_STRUCT || type->kind == LLVM_TYPE_FUNCTION) && type->count;
}

static uint32_t hash_type(const LlvmTypeInfo *type) {
    uint32_t hash = hash_integer(((uint64_t)type->element << 32 | type->bits) * 31 + type->kind);
    hash = hash_integer(type->count * 0x100000001B3U + hash);
    if (has_members(type))
        hash ^= hash_string(
            (String){(const char *)type->members, (uint32_t)(type->count * sizeof(LlvmType))});
    return hash;
}

static bool is_same_type(const LlvmTypeInfo *type, const LlvmTypeInfo *shape) {
    return type->hash == shape->hash && type->kind == shape->kind &&
           type->element == shape->element && type->count == shape->count &&
           type->is_packed == shape->is_packed && type->is_variadic == shape->is_variadic &&
           (type->kind != LLVM_TYPE_INTEGER || type->bits == shape->bits) &&
           (!has_members(type) ||
            memcmp(type->members, shape->members, type->count * sizeof(LlvmType)) == 0);
}

static LlvmType *find_slot(const LlvmTypes *types, const LlvmTypeInfo *shape) {
    for (uint32_t index = shape->hash;; index++) {
        LlvmType *slot = &types->slots[index & (types->slot_count - 1)];
        if (!*slot || is_same_type(&types->all.items[*slot], shape))
            return slot;
    }
}

static void resize_table(LlvmTypes *types, uint32_t slot_count) {
    types->slot_count = slot_count;
    types->slots = ALLOCATE(types->arena, LlvmType, slot_count);
    for (LlvmType type = LLVM_FIXED_TYPE_COUNT; type < types->all.count; type++)
        *find_slot(types, &types->all.items[type]) = type;
}

LlvmType llvm_compound_type(LlvmTypes *types, LlvmTypeInfo shape) {
    shape.hash = hash_type(&shape);
    LlvmType *slot = find_slot(types, &shape);
    if (*slot)
        return *slot;
    shape.members = has_members(&shape)
                        ? arena_copy(types->arena, shape.members, shape.count * sizeof(LlvmType))
                        : NULL;
    if (!lay_out(types, &shape) || shape.depth > LLVM_NESTING_LIMIT)
        return LLVM_NO_TYPE;
    *slot = types->all.count;
    ARRAY_PUSH(types->arena, &types->all, shape);
    if (types->all.count > types->slot_count / 2)
        resize_table(types, 4 * types->slot_count);
    return types->all.count - 1;
}

void llvm_types_start(LlvmTypes *types, Arena *arena, const LlvmLayout *layout) {
    *types = (LlvmTypes){.layout = *layout, .arena = arena};
    ARRAY_RESERVE(arena, &types->all, 64);
    for (LlvmType id = 0; id < LLVM_FIXED_TYPE_COUNT; id++) {
        uint8_t kind = FIXED_TYPES[id].kind;
        LlvmTypeInfo type = {.kind = kind, .scalar_kind = kind, .alignment = 1};
        type.bits = FIXED_TYPES[id].bits;
        type.foreign = id >= LLVM_X86_FP80 ? (uint8_t)id : 0;
        if (kind == LLVM_TYPE_INTEGER || kind == LLVM_TYPE_POINTER)
            lay_out(types, &type);
        else if (type.bits)
            lay_out_bits(types, &type, 'f', type.bits);
        ARRAY_PUSH(arena, &types->all, type);
    }
    resize_table(types, 128);
}

LlvmType llvm_integer_type(LlvmTypes *types, uint32_t bits) {
    for (LlvmType type = LLVM_I1; type <= LLVM_I64; type++)
        if (FIXED_TYPES[type].bits == bits)
            return type;
    return llvm_compound_type(types, (LlvmTypeInfo){.kind = LLVM_TYPE_INTEGER, .bits = bits});
}

LlvmType llvm_pointer_type(LlvmTypes *types, uint32_t address_space) {
    if (address_space == 0)
        return LLVM_POINTER;
    return llvm_compound_type(
        types, (LlvmTypeInfo){.kind = LLVM_TYPE_POINTER, .address_space = address_space});
}

/* ---- Names ---- */

enum { NAME_LIMIT = 160 };

typedef struct TypeName {
    char text[NAME_LIMIT + sizeof "..."];
    uint32_t length;
} TypeName;

static void append(TypeName *name, const char *text) {
    while (*text && name->length < NAME_LIMIT)
        name->text[name->length++] = *text++;
}

static void append_number(TypeName *name, const char *before, uint64_t number, const char *after) {
    char text[48];
    snprintf(text, sizeof text, "%s%llu%s", before, (unsigned long long)number, after);
    append(name, text);
}

static void append_type(TypeName *name, const LlvmTypes *types, LlvmType id);

static void append_members(TypeName *name, const LlvmTypes *types, const LlvmTypeInfo *type) {
    for (uint64_t i = 0; i < type->count && name->length < NAME_LIMIT; i++) {
        append(name, i ? ", " : "");
        append_type(name, types, type->members[i]);
    }
}

static void append_type(TypeName *name, const LlvmTypes *types, LlvmType id) {
    const LlvmTypeInfo *type = &types->all.items[id];
    if (id < LLVM_FIXED_TYPE_COUNT) {
        append(name, FIXED_TYPES[id].name);
    } else if (type->kind == LLVM_TYPE_INTEGER) {
        append_number(name, "i", type->bits, "");
    } else if (type->kind == LLVM_TYPE_POINTER) {
        append_number(name, "ptr addrspace(", type->address_space, ")");
    } else if (type->kind == LLVM_TYPE_STRUCT) {
        append(name, type->is_packed ? "<{" : "{");
        append_members(name, types, type);
        append(name, type->is_packed ? "}>" : "}");
    } else if (type->kind == LLVM_TYPE_FUNCTION) {
        append_type(name, types, type->result);
        append(name, " (");
        append_members(name, types, type);
        append(name, !type->is_variadic ? ")" : type->count ? ", ...)" : "...)");
    } else {
        append_number(name, type->kind == LLVM_TYPE_VECTOR ? "<" : "[", type->count, " x ");
        append_type(name, types, type->element);
        append(name, type->kind == LLVM_TYPE_VECTOR ? ">" : "]");
    }
}

const char *llvm_type_name(const LlvmTypes *types, LlvmType type) {
    TypeName *name = ALLOCATE(types->arena, TypeName, 1);
    append_type(name, types, type);
    if (name->length == NAME_LIMIT)
        memcpy(name->text + NAME_LIMIT, "...", sizeof "...");
    return name->text;
}
