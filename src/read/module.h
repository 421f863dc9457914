/* LLVM IR in memory, the same whether it came as text or as bitcode: constants, globals and their
 * attributes. Function bodies are in body.h and metadata in metadata.h; link.h is the way in.
 *
 * All that is reachable from here has been verified, and lives as long as the context's arena.
 * Pointers to types, constants and globals stay good while more of the input is read. */
#ifndef READ_MODULE_H
#define READ_MODULE_H

#include "read/types.h"
#include "support/diagnostics.h"

typedef struct LlvmGlobal LlvmGlobal;
typedef struct LlvmInstruction LlvmInstruction;
typedef struct LlvmModule LlvmModule;

/* A node, string or wrapped constant: see metadata.h. Zero is null. */
typedef uint32_t LlvmMetadata;

/* An operand: the index of an instruction in its body, or LLVM_CONSTANT_BIT plus the index of a
 * constant in the context. */
typedef uint32_t LlvmValue;
#define LLVM_CONSTANT_BIT 0x80000000U

/* ---- Constants ---- */

typedef enum LlvmConstantKind {
    LLVM_CONSTANT_INTEGER,      /* `bits`, zero-extended; at most 64 wide */
    LLVM_CONSTANT_WIDE_INTEGER, /* `count` `words`, lowest first; see llvm_integer_word */
    LLVM_CONSTANT_FLOAT,        /* `bits`, in the type's own format */
    LLVM_CONSTANT_ZERO,         /* a null pointer, token, vector or aggregate; never a number */
    LLVM_CONSTANT_UNDEF,
    LLVM_CONSTANT_POISON,
    LLVM_CONSTANT_AGGREGATE, /* `count` `elements` of a vector, array or struct */
    /* A vector or array of i8, i16, i32, i64 or floats, as its `bytes` lie in memory. Such a value
     * may come as an AGGREGATE too. */
    LLVM_CONSTANT_DATA,
    LLVM_CONSTANT_SPLAT,      /* a vector whose elements are all `element` */
    LLVM_CONSTANT_GLOBAL,     /* the address of `global`, as its module names it: resolve it */
    LLVM_CONSTANT_EXPRESSION, /* `expression`, whose operands are constants */
    LLVM_CONSTANT_ASSEMBLY,   /* inline `assembly`; only ever a callee */
    LLVM_CONSTANT_METADATA,   /* `metadata`; only ever an argument of an intrinsic */
} LlvmConstantKind;

typedef struct LlvmAssembly {
    String text; /* with LLVM's escapes undone, and "$0" and the like left as they are */
    String constraints;
    bool has_side_effects;
} LlvmAssembly;

/* Equal constants need not have equal ids. One constant may be an operand of many, so a walk that
 * does not remember what it has seen can take exponential time. */
typedef struct LlvmConstant {
    uint8_t kind; /* LlvmConstantKind */
    uint16_t depth;
    LlvmType type;
    uint32_t count;
    union {
        uint64_t bits;
        const uint64_t *words;
        const LlvmValue *elements;
        const uint8_t *bytes;
        LlvmValue element;
        LlvmGlobal *global;
        const LlvmInstruction *expression;
        const LlvmAssembly *assembly;
        LlvmMetadata metadata;
    };
} LlvmConstant;

/* ---- Attributes ---- */

enum {
    LLVM_PARAMETER_SIGN_EXTEND = 1 << 0,
    LLVM_PARAMETER_BY_VALUE = 1 << 1,
    LLVM_PARAMETER_NO_ALIAS = 1 << 2,
    LLVM_PARAMETER_GRID_CONSTANT = 1 << 3,
    LLVM_PARAMETER_RANGE = 1 << 4,
};

/* The attributes of one parameter, argument or result. */
typedef struct LlvmParameter {
    uint32_t flags;
    LlvmType by_value_type;   /* with BY_VALUE; always known and sized */
    uint32_t alignment;       /* `align`: of what a pointer points at; zero if not stated */
    uint32_t stack_alignment; /* `alignstack`, the "align" annotation or !callalign; or zero */
    /* With RANGE, which is kept for up to 64 bits: low <= value < high, which may wrap. */
    uint64_t range_low;
    uint64_t range_high;
} LlvmParameter;

enum {
    LLVM_FUNCTION_ALWAYS_INLINE = 1 << 0,
    LLVM_FUNCTION_NO_INLINE = 1 << 1,
    LLVM_FUNCTION_CONVERGENT = 1 << 2,
    LLVM_FUNCTION_NO_DUPLICATE = 1 << 3,
    LLVM_FUNCTION_NO_RETURN = 1 << 4,
    LLVM_FUNCTION_NO_READ = 1 << 5, /* these two sum up memory(...) and its older spellings */
    LLVM_FUNCTION_NO_WRITE = 1 << 6,
    LLVM_FUNCTION_FLUSH_F32 = 1 << 7, /* float results flush denormals, keeping the sign */
    LLVM_FUNCTION_UNSAFE_MATH = 1 << 8,
    LLVM_FUNCTION_KERNEL = 1 << 9, /* by calling convention, attribute or annotation */
    LLVM_FUNCTION_BLOCKS_ARE_CLUSTERS = 1 << 10,
    LLVM_FUNCTION_EXPLICIT_CLUSTER = 1 << 11, /* it states a cluster size, if only of zero */
    LLVM_FUNCTION_MARKS_COPIES = 1 << 12, /* a byval without noalias is the caller's own object */
};

/* Launch bounds, from "nvvm.*" attributes or annotations. Zero is "not stated", for each axis. */
typedef struct LlvmLaunchBounds {
    uint32_t max_threads[3];
    uint32_t required_threads[3];
    uint32_t cluster_size[3];
    uint32_t min_blocks;
    uint32_t max_registers;
    uint32_t max_cluster_rank;
} LlvmLaunchBounds;

/* The attributes of a function or of a call. A call has only its own, not its callee's. */
typedef struct LlvmAttributes {
    uint32_t flags;           /* LLVM_FUNCTION_* */
    uint32_t parameter_count; /* those past it have no attributes: use llvm_parameter */
    LlvmParameter *parameters;
    LlvmParameter result;
} LlvmAttributes;

/* ---- Globals ---- */

typedef enum LlvmGlobalKind {
    LLVM_GLOBAL_VARIABLE,
    LLVM_GLOBAL_FUNCTION,
    LLVM_GLOBAL_ALIAS,
} LlvmGlobalKind;

typedef enum LlvmLinkage {
    LLVM_LINKAGE_EXTERNAL,
    LLVM_LINKAGE_EXTERN_WEAK, /* a declaration that is null if nothing defines it */
    LLVM_LINKAGE_WEAK,        /* and weak_odr */
    LLVM_LINKAGE_LINK_ONCE,   /* and linkonce_odr: may be dropped if unused */
    LLVM_LINKAGE_COMMON,
    LLVM_LINKAGE_AVAILABLE_EXTERNALLY, /* a copy to use, but not to export */
    LLVM_LINKAGE_APPENDING,
    LLVM_LINKAGE_INTERNAL, /* and private: its name may be another module's too */
} LlvmLinkage;

enum {
    LLVM_GLOBAL_DEFINED = 1 << 0, /* has a body, an initializer or an aliasee */
    LLVM_GLOBAL_CONSTANT = 1 << 1,
    LLVM_GLOBAL_EXTERNALLY_INITIALIZED = 1 << 2,
    LLVM_GLOBAL_THREAD_LOCAL = 1 << 3,
    LLVM_GLOBAL_ODR = 1 << 4,  /* weak_odr or linkonce_odr: every definition is equivalent */
    LLVM_GLOBAL_USED = 1 << 5, /* listed in llvm.used or llvm.compiler.used */
    LLVM_GLOBAL_MANAGED = 1 << 6,
    LLVM_GLOBAL_TEXTURE = 1 << 7,
    LLVM_GLOBAL_SURFACE = 1 << 8,
    LLVM_GLOBAL_SAMPLER = 1 << 9,
    LLVM_GLOBAL_INTRINSIC = 1 << 10, /* a function whose name begins with "llvm." */
};

/* A variable, function or alias, as one module declares or defines it. */
struct LlvmGlobal {
    String name; /* with escapes undone; empty for @0 and the like */
    LlvmModule *module;
    Position position;
    uint8_t kind;    /* LlvmGlobalKind */
    uint8_t linkage; /* LlvmLinkage */
    uint16_t flags;  /* LLVM_GLOBAL_* */
    LlvmType type;   /* of the variable's contents, or of the function */
    uint32_t address_space;
    uint32_t alignment; /* zero if not stated */
    LlvmValue address;  /* the constant that points at it */
    String section;
    LlvmAttributes attributes;      /* of a function */
    LlvmLaunchBounds *bounds;       /* of a function; null if it states none */
    LlvmMetadata debug_information; /* its !dbg; a function's is set once its body has been read */
    uint32_t imported;              /* starts as zero, and is the importer's to use */

    /* The rest is the readers' and the linker's. */
    LlvmGlobal *resolved;
    String comdat;
    bool prevails;         /* it is among the context's `definitions` */
    LlvmValue initializer; /* zero until it has been read */
    uint64_t contents;     /* where the reader finds the body, initializer or aliasee */
};

struct LlvmModule {
    String name;
    String assembly; /* its `module asm` lines, each ended by a newline */
    bool is_lazy;
    struct Reader *reader; /* null until a lazy module is opened, when a name is sought in it */
};

typedef enum LlvmDebugLevel {
    LLVM_DEBUG_NONE,      /* !dbg and debug records are skipped */
    LLVM_DEBUG_LOCATIONS, /* !dbg is kept */
    LLVM_DEBUG_VARIABLES, /* so are debug records */
} LlvmDebugLevel;

/* All the input of one compilation. */
typedef struct LlvmContext {
    Arena *arena;
    Diagnostics *diagnostics;
    LlvmDebugLevel debug_level;
    LlvmTypes types;
    ARRAY(LlvmConstant) constants;
    ARRAY(struct LlvmNode) nodes;
    LlvmModule *modules;
    uint32_t module_count;
    /* The definitions of the eager modules that prevailed in linking, internal ones too, in the
     * order of the input. llvm.used and llvm.compiler.used are not among them. */
    ARRAY(LlvmGlobal *) definitions;
    struct Linker *linker;
    bool is_verifying;
    LlvmMetadata verified_node_count;
    const struct KeywordTable *keywords; /* made for the first module of text */
    LlvmValue recent_constants[256];     /* by hash, so that most repeats share an id */
} LlvmContext;

/* ---- Access ---- */

static inline const LlvmTypeInfo *llvm_type(const LlvmContext *context, LlvmType type) {
    return &context->types.all.items[type];
}

static inline bool llvm_is_constant(LlvmValue value) {
    return value >= LLVM_CONSTANT_BIT;
}

static inline const LlvmConstant *llvm_constant(const LlvmContext *context, LlvmValue value) {
    return &context->constants.items[value - LLVM_CONSTANT_BIT];
}

/* 64 bits of an INTEGER or WIDE_INTEGER, zero-extended past its width. Only a wide integer's low
 * words are stored: the rest repeat the top bit of the last. */
static inline uint64_t llvm_integer_word(const LlvmContext *context, const LlvmConstant *integer,
                                         uint32_t index) {
    uint32_t width = llvm_type(context, integer->type)->bits;
    if (index >= (width + 63) / 64)
        return 0;
    if (integer->kind == LLVM_CONSTANT_INTEGER)
        return integer->bits;
    uint64_t fill = 0 - (integer->words[integer->count - 1] >> 63);
    return (index < integer->count ? integer->words[index] : fill) & low_mask(width - 64 * index);
}

/* An element or field of a ZERO, UNDEF, POISON, AGGREGATE, DATA or SPLAT constant. */
LlvmValue llvm_constant_element(LlvmContext *context, LlvmValue aggregate, uint64_t index);

static inline bool llvm_is_defined(const LlvmGlobal *global) {
    return global->flags & LLVM_GLOBAL_DEFINED;
}

/* A leading byte of 1 only says that a name is to get no prefix, and PTX has none. */
static inline String llvm_symbol_name(String name) {
    string_consume(&name, "\1");
    return name;
}

static inline LlvmParameter llvm_parameter(const LlvmAttributes *attributes, uint32_t index) {
    return index < attributes->parameter_count ? attributes->parameters[index] : (LlvmParameter){0};
}

#endif
