/* LLVM's types, in one table that all the modules of a compilation share. Equal types have equal
 * ids: a pointer is only its address space, and a named struct is only its fields. Each type comes
 * laid out. */
#ifndef READ_TYPES_H
#define READ_TYPES_H

#include "read/layout.h"
#include "support/map.h"

/* Types, constants and metadata written inline nest at most this deep, so code may recurse on the
 * first two. */
enum { LLVM_NESTING_LIMIT = 256 };

enum {
    LLVM_INTEGER_WIDTH_LIMIT = 1 << 23, /* LLVM's own */
    LLVM_VECTOR_LENGTH_LIMIT = 1 << 16,
    LLVM_PARAMETER_LIMIT = 1 << 16,
};

/* An index into the table. These are in every table. */
typedef uint32_t LlvmType;
enum {
    LLVM_NO_TYPE,
    LLVM_VOID,
    LLVM_I1,
    LLVM_I8,
    LLVM_I16,
    LLVM_I32,
    LLVM_I64,
    LLVM_HALF,
    LLVM_BFLOAT,
    LLVM_FLOAT,
    LLVM_DOUBLE,
    LLVM_POINTER, /* in address space 0 */
    LLVM_LABEL,
    LLVM_METADATA,
    LLVM_TOKEN,
    LLVM_OPAQUE, /* a struct whose fields are unknown */
    LLVM_X86_FP80,
    LLVM_FP128,
    LLVM_PPC_FP128,
    LLVM_SCALABLE_VECTOR,
    LLVM_TARGET_TYPE, /* target("..."), x86_mmx and x86_amx */
    LLVM_FIXED_TYPE_COUNT
};

typedef enum LlvmTypeKind {
    LLVM_TYPE_OTHER, /* void, label, metadata, token, opaque, and the foreign types */
    LLVM_TYPE_INTEGER,
    LLVM_TYPE_FLOAT, /* half, bfloat, float or double */
    LLVM_TYPE_POINTER,
    LLVM_TYPE_VECTOR,
    LLVM_TYPE_ARRAY,
    LLVM_TYPE_STRUCT,
    LLVM_TYPE_FUNCTION,
} LlvmTypeKind;

typedef struct LlvmTypeInfo {
    uint8_t kind;        /* LlvmTypeKind */
    uint8_t scalar_kind; /* of a vector's elements; else `kind` */
    bool is_sized;
    bool is_packed;   /* a struct */
    bool is_variadic; /* a function */
    /* The first type within this one that GPUs lack, such as LLVM_FP128; else zero. Memory may be
     * laid out with it, but no value in a body that was read has it. */
    uint8_t foreign;
    uint16_t depth;
    uint32_t bits;      /* of an integer, float or pointer, or of a whole vector */
    uint32_t alignment; /* the ABI's, in bytes */
    union {
        LlvmType element;       /* of a vector or an array */
        LlvmType result;        /* of a function */
        uint32_t address_space; /* of a pointer */
    };
    uint32_t hash;
    uint64_t count;          /* of elements, fields or parameters */
    uint64_t size;           /* with padding: the stride in an array; under 2^61 */
    const LlvmType *members; /* the fields or parameters */
    const uint64_t *offsets; /* of the fields, in bytes */
} LlvmTypeInfo;

typedef struct LlvmTypes {
    ARRAY(LlvmTypeInfo) all; /* a pointer to an entry stays good when the table grows */
    LlvmLayout layout;
    Arena *arena;
    LlvmType *slots; /* the hash table */
    uint32_t slot_count;
} LlvmTypes;

void llvm_types_start(LlvmTypes *types, Arena *arena, const LlvmLayout *layout);

LlvmType llvm_integer_type(LlvmTypes *types, uint32_t bits);
LlvmType llvm_pointer_type(LlvmTypes *types, uint32_t address_space);

/* The vector, array, struct or function type with `shape`'s kind, count, element or result, members
 * and flags, which must be valid. LLVM_NO_TYPE if it would be too large. */
LlvmType llvm_compound_type(LlvmTypes *types, LlvmTypeInfo shape);

/* What LLVM aligns an object of a sized type to, where the IR does not say. */
uint32_t llvm_preferred_alignment(const LlvmTypes *types, LlvmType type);

/* The type as LLVM spells it, shortened if long, with a NUL: for messages. */
const char *llvm_type_name(const LlvmTypes *types, LlvmType type);

/* The bytes that a load or store touches: `size` without the padding after a scalar or vector. */
static inline uint64_t llvm_store_size(const LlvmTypeInfo *type) {
    return type->bits ? ((uint64_t)type->bits + 7) / 8 : type->size;
}

/* The type of an element or a field. */
static inline LlvmType llvm_member_type(const LlvmTypeInfo *type, uint64_t index) {
    return type->kind == LLVM_TYPE_STRUCT ? type->members[index] : type->element;
}

#endif
