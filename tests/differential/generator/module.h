/* A generated module: the part of LLVM IR that the generator writes, runs and prints.
 *
 * The generator need not be careful. It gives each instruction whatever flags it likes, as
 * promises, and addresses that are only likely to be valid. Running the module then takes back each
 * promise that its inputs break, and disables each instruction whose behaviour is undefined. What
 * is left is free of undefined behaviour, and only just. */
#ifndef MODULE_H
#define MODULE_H

#include "host_float.h"
#include "support/text.h"

typedef enum Space { GENERIC = 0, GLOBAL = 1, SHARED = 3, CONSTANT = 4, LOCAL = 5 } Space;

typedef enum Kind { VOID, INTEGER, FLOAT, POINTER, CODE_POINTER, VECTOR, ARRAY, STRUCT } Kind;

enum { LEAF_LIMIT = 24, MEMBER_LIMIT = 4 };

/* Equal types are one object. */
typedef struct Type {
    Kind kind;
    unsigned detail; /* an integer's width, a Format, a Space, or whether a struct is packed */
    unsigned count;  /* of members */
    const struct Type *members[MEMBER_LIMIT]; /* a vector or an array has only the first */
    const char *name;
    unsigned width; /* in bits, of a scalar or a vector */
    unsigned size;  /* what an access touches */
    unsigned alignment;
    bool is_storable; /* has no vector of elements that are not whole, aligned bytes */
    unsigned leaf_count;
    struct {
        const struct Type *type;
        unsigned offset;
    } leaves[LEAF_LIMIT]; /* the scalars that it consists of */
} Type;

const Type *scalar_type(Kind kind, unsigned detail);
const Type *sequence_type(Kind kind, const Type *element, unsigned count);
const Type *struct_type(const Type *const *members, unsigned count, bool is_packed);

static inline const Type *integer_type(unsigned width) {
    return scalar_type(INTEGER, width);
}

static inline const Type *member_type(const Type *type, unsigned index) {
    return type->members[type->kind == STRUCT ? index : 0];
}

/* A vector's element, or any other type itself. */
static inline const Type *lane_type(const Type *type) {
    return type->kind == VECTOR ? type->members[0] : type;
}

static inline unsigned stride_of(const Type *type) {
    return (unsigned)align_up(type->size, type->alignment);
}

unsigned first_leaf_of(const Type *type, unsigned member);

/* How an operation is written. */
typedef enum Syntax {
    OWN,       /* in a way of its own */
    INFIX,     /* add i8 a, b */
    LIST,      /* select i1 a, i8 b, i8 c */
    CAST,      /* zext i8 a to i16 */
    INTRINSIC, /* call i8 @llvm.smin.i8(i8 a, i8 b) */
} Syntax;

/* From ADD to UITOFP they work lane by lane. Where `detail` is an operation, as for OVERFLOW,
 * REDUCE and ATOMIC, it is what combines the operands. */
// clang-format off
#define OPERATIONS(X)                                                                              \
    X(LITERAL, "", OWN) X(PARAMETER, "", OWN)                                                      \
    X(ADD, "add", INFIX) X(SUB, "sub", INFIX) X(MUL, "mul", INFIX)                                 \
    X(AND, "and", INFIX) X(OR, "or", INFIX) X(XOR, "xor", INFIX)                                   \
    X(SMIN, "smin", INTRINSIC) X(SMAX, "smax", INTRINSIC)                                          \
    X(UMIN, "umin", INTRINSIC) X(UMAX, "umax", INTRINSIC)                                          \
    X(UDIV, "udiv", INFIX) X(UREM, "urem", INFIX) X(SDIV, "sdiv", INFIX) X(SREM, "srem", INFIX)    \
    X(SHL, "shl", INFIX) X(LSHR, "lshr", INFIX) X(ASHR, "ashr", INFIX)                             \
    X(USHL_SAT, "ushl.sat", INTRINSIC) X(SSHL_SAT, "sshl.sat", INTRINSIC)                          \
    X(UADD_SAT, "uadd.sat", INTRINSIC) X(SADD_SAT, "sadd.sat", INTRINSIC)                          \
    X(USUB_SAT, "usub.sat", INTRINSIC) X(SSUB_SAT, "ssub.sat", INTRINSIC)                          \
    X(ABS, "abs", INTRINSIC) X(CTLZ, "ctlz", INTRINSIC) X(CTTZ, "cttz", INTRINSIC)                 \
    X(CTPOP, "ctpop", INTRINSIC) X(BITREVERSE, "bitreverse", INTRINSIC)                            \
    X(BSWAP, "bswap", INTRINSIC) X(FSHL, "fshl", INTRINSIC) X(FSHR, "fshr", INTRINSIC)             \
    X(UCMP, "ucmp", INTRINSIC) X(SCMP, "scmp", INTRINSIC) X(ICMP, "icmp", INFIX)                   \
    X(TRUNC, "trunc", CAST) X(ZEXT, "zext", CAST) X(SEXT, "sext", CAST)                            \
    X(FADD, "fadd", INFIX) X(FSUB, "fsub", INFIX) X(FMUL, "fmul", INFIX)                           \
    X(FDIV, "fdiv", INFIX) X(FREM, "frem", INFIX)                                                  \
    X(MINNUM, "minnum", INTRINSIC) X(MAXNUM, "maxnum", INTRINSIC)                                  \
    X(MINIMUM, "minimum", INTRINSIC) X(MAXIMUM, "maximum", INTRINSIC)                              \
    X(COPYSIGN, "copysign", INTRINSIC) X(FMA, "fma", INTRINSIC)                                    \
    X(FNEG, "fneg", LIST) X(FABS, "fabs", INTRINSIC) X(SQRT, "sqrt", INTRINSIC)                    \
    X(FLOOR, "floor", INTRINSIC) X(CEIL, "ceil", INTRINSIC) X(FTRUNC, "trunc", INTRINSIC)          \
    X(ROUND, "round", INTRINSIC) X(RINT, "rint", INTRINSIC)                                        \
    X(FCMP, "fcmp", INFIX) X(FPEXT, "fpext", CAST) X(FPTRUNC, "fptrunc", CAST)                     \
    X(FPTOSI, "fptosi", CAST) X(FPTOUI, "fptoui", CAST)                                            \
    X(SITOFP, "sitofp", CAST) X(UITOFP, "uitofp", CAST)                                            \
    X(SELECT, "select", LIST) X(FREEZE, "freeze", LIST) X(BITCAST, "bitcast", CAST)                \
    X(UNSIGNED_OVERFLOW, "", INTRINSIC) X(SIGNED_OVERFLOW, "", INTRINSIC) X(REDUCE, "", INTRINSIC) \
    X(EXTRACT_LANE, "extractelement", LIST) X(INSERT_LANE, "insertelement", LIST)                  \
    X(PERMUTE, "shufflevector", LIST)                                                              \
    X(EXTRACT, "extractvalue", LIST) X(INSERT, "insertvalue", LIST)                                \
    X(THREAD_INDEX, "", OWN) X(BARRIER, "", OWN) X(SHUFFLE, "", OWN) X(BALLOT, "", OWN)            \
    X(CALL, "", OWN) X(UNREACHABLE, "unreachable", LIST)                                           \
    X(ALLOCA, "", OWN) X(INDEX, "", OWN) X(SPACE_CAST, "addrspacecast", CAST)                      \
    X(COMPARE_POINTERS, "icmp", INFIX) X(DISTANCE, "", OWN)                                        \
    X(LOAD, "", OWN) X(STORE, "", OWN) X(ATOMIC, "", OWN) X(COMPARE_SWAP, "", OWN)                 \
    X(MEMCPY, "memcpy", OWN) X(MEMMOVE, "memmove", OWN) X(MEMSET, "memset", OWN)
// clang-format on

#define OPERATION_NAME(name, text, syntax) name,
typedef enum Operation { OPERATIONS(OPERATION_NAME) } Operation;

/* In the order of LLVM's own numbers. Those of fcmp are LLVM's too: a set of outcomes. */
typedef enum Predicate { EQ, NE, UGT, UGE, ULT, ULE, SGT, SGE, SLT, SLE } Predicate;
enum { FLOAT_EQUAL = 1, FLOAT_GREATER = 2, FLOAT_LESS = 4, FLOAT_UNORDERED = 8 };

/* How an INDEX is written: as getelementptr, or as a sum between ptrtoint and inttoptr. */
enum { ELEMENT_POINTER, BASE_PLUS_OFFSET, OFFSET_PLUS_BASE };

typedef enum Shuffle { SHUFFLE_INDEX, SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY } Shuffle;

/* Promises. Up to CONTRACT, which promises an exact product, they are LLVM's flags. */
enum {
    INBOUNDS = 1 << 0,
    NUW = 1 << 1,
    NSW = 1 << 2,
    EXACT = 1 << 3,
    DISJOINT = 1 << 4,
    NNEG = 1 << 5,
    SAMESIGN = 1 << 6,
    NNAN = 1 << 7,
    NINF = 1 << 8,
    NSZ = 1 << 9,
    CONTRACT = 1 << 10,
    IN_RANGE = 1 << 11, /* abs, ctlz or cttz needs no edge case; fptosi need not saturate */
    IDLE = 1 << 12,     /* a guard never changes its fallback, so it is left out */
    NOALIAS = 1 << 13,
    INVARIANT = 1 << 14,
    BOUNDED = 1 << 15, /* a load states the greatest value that it gave */
};

/* One scalar. A pointer has its offset in the low half of `bits`, and its view in the high half. */
typedef struct Cell {
    Wide bits;
    struct Node *poisoner; /* if set, the cell is poison unless that node gives up its promises */
} Cell;

enum { OPERAND_LIMIT = 8 };

/* An instruction, a parameter or a constant. */
typedef struct Node {
    Operation operation;
    const Type *type;
    struct Node *operands[OPERAND_LIMIT];
    unsigned operand_count;
    unsigned detail;     /* a predicate, an operation, a member, a Shuffle or an alloca's size */
    const Type *pointee; /* of an INDEX or a byval parameter */
    const char *text;    /* how a literal is spelled, a parameter's attribute, or inline assembly */
    Cell *cells;         /* a literal's */
    unsigned id;
    unsigned first_cell; /* in its function's frame */
    struct Node *next;   /* in its block */
    bool is_volatile;
    bool is_reduction; /* an ATOMIC whose result goes unused, so that threads may race */

    unsigned promises;
    unsigned broken;        /* the promises that have made poison, used or not */
    unsigned alignments[2]; /* of its addresses, lowered to what they turn out to have */
    unsigned objects_read;  /* as a set */
    Wide greatest;
    struct Node *fallback; /* what stands for it once it is disabled */
    bool is_disabled;

    /* What the generator expects of it. */
    bool is_used;
    bool is_uniform;               /* the same in all threads; this one is certain */
    bool is_writable;              /* for a pointer */
    unsigned room;                 /* how many bytes lie from there on */
    unsigned aligned_to;           /* zero if nothing is known */
    const struct Node *last_value; /* that was loaded or stored there */
} Node;

typedef struct Edge {
    struct Block *source;
    struct Block *target;
    Node **arguments;
    Node *case_value;
    struct Edge *next; /* into the same target */
} Edge;

/* What a loop's metadata may ask for, besides a count. */
enum { UNROLL_DISABLE = 1, UNROLL_FULL = 100, UNROLL_ENABLE = 101 };

/* A block with no edge returns `decider`, if there is one. One edge is a jump, two with an i1 are a
 * branch, and any others a switch whose default comes first. */
typedef struct Block {
    unsigned id;
    Node *parameters[OPERAND_LIMIT];
    unsigned parameter_count;
    Node *first;
    Node *last;
    Node *decider;
    Edge *edges;
    unsigned edge_count;
    Edge *incoming;
    unsigned unroll; /* for a latch */
} Block;

typedef struct Function {
    Node *address; /* its bits are the function's index */
    const Type *result;
    const char *result_attribute;
    const char *linkage;
    const char *inlining;
    ARRAY(Block *) blocks;       /* the first has the function's parameters */
    const struct Function *twin; /* another with the same parameters and result */
    unsigned cell_count;
    unsigned cost; /* roughly, the instructions that a call runs */
    bool is_convergent;
    bool is_recursive; /* its first parameter counts down */
} Function;

/* The memory that exists before the kernel starts. The first three are parts of the buffer that the
 * host provides, and the others are variables. Each is also the number of a view. */
typedef enum Region {
    INPUT,
    DATA,
    OUTPUT,
    GLOBAL_VARIABLE,
    SHARED_VARIABLE,
    TABLE,
    SECRETS, /* numbers that the generator knows and the compiler cannot */
    NOWHERE, /* what null points at */
    REGION_COUNT,
} Region;

enum { BUFFER_REGIONS = OUTPUT + 1 };

typedef struct Contents {
    Node *address; /* of a variable */
    uint8_t *bytes;
    unsigned size;
    bool is_constant;
} Contents;

typedef struct Module {
    Arena arena;
    ARRAY(Type *) types;
    ARRAY(Node *) nodes;
    ARRAY(Function *) functions; /* the last is the kernel */
    unsigned block_count;
    unsigned thread_count;
    bool has_short_pointers; /* of 32 bits, into shared memory */
    Contents regions[REGION_COUNT];
    Node *arguments[OPERAND_LIMIT]; /* literals, for the kernel */
} Module;

extern Module module;

static inline const Block *entry_of(const Function *function) {
    return function->blocks.items[0];
}

static inline Wide mask_of(unsigned width) {
    return ~(Wide)0 >> (128 - width);
}

static inline SignedWide signed_value(Wide bits, unsigned width) {
    return (SignedWide)(bits << (128 - width)) >> (128 - width);
}

static inline Wide pointer_bits(unsigned view, uint64_t offset) {
    return (Wide)view << 64 | offset;
}

/* Fills `module`, which is empty. */
void generate_module(uint64_t seed);

/* The buffer after a run: 0xFF in `defined` for each byte of `bytes` that can be relied on. */
typedef struct Outcome {
    uint8_t *bytes;
    uint8_t *defined;
    unsigned size;
} Outcome;

/* Runs and mends the module until nothing is undefined. False if it cannot be mended, or if it runs
 * for too long. */
bool settle_module(Outcome *outcome);

void print_module(Text *text);

#endif
