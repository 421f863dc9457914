/* The instructions of our IR.
 *
 * The IR is scalar and close to PTX. There are no aggregates, vectors or odd widths, and a pointer
 * is an integer: i32 in shared memory, i64 elsewhere. A value is the index of the instruction that
 * defines it. No arithmetic traps, so any of it may run early; where a flag's promise is broken or
 * a divisor is zero, the result is an arbitrary number. */
#ifndef IR_INSTRUCTION_H
#define IR_INSTRUCTION_H

#include "support/base.h"

typedef enum Type {
    TYPE_VOID,
    TYPE_I1,
    TYPE_I8,
    TYPE_I16,
    TYPE_I32,
    TYPE_I64,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F32,
    TYPE_F64,
    TYPE_F16X2, /* a packed pair: only moved, bit-cast, or used by OP_FADD to OP_FMAX */
    TYPE_BF16X2,
    TYPE_COUNT,
} Type;

static inline unsigned type_width(Type type) {
    static const uint8_t widths[TYPE_COUNT] = {0, 1, 8, 16, 32, 64, 16, 16, 32, 64, 32, 32};
    return widths[type];
}

static inline unsigned type_size(Type type) {
    return (type_width(type) + 7) / 8;
}

static inline uint64_t type_mask(Type type) {
    return low_mask(type_width(type));
}

static inline bool type_is_integer(Type type) {
    return type >= TYPE_I1 && type <= TYPE_I64;
}

/* `size` is 1, 2, 4 or 8 bytes. */
static inline Type integer_type_of_size(unsigned size) {
    return (Type)(TYPE_I8 + trailing_zeros(size));
}

const char *type_name(Type type);

/* PTX's state spaces. A global address and its generic one are the same number. */
typedef enum Space {
    SPACE_GENERIC,
    SPACE_GLOBAL,
    SPACE_SHARED,
    SPACE_CONSTANT,
    SPACE_LOCAL,
    SPACE_PARAMETER, /* a kernel's parameters */
    SPACE_CLUSTER,   /* shared::cluster */
    SPACE_COUNT,
} Space;

static inline Type address_type(Space space) {
    return space == SPACE_SHARED || space == SPACE_CLUSTER ? TYPE_I32 : TYPE_I64;
}

/* As PTX spells it, without the dot; "generic" for SPACE_GENERIC. */
const char *space_name(Space space);

/* Operands are written a, b, c for operands[0] to [2]. Those in brackets are not values. Operands
 * have the instruction's own type unless a comment says otherwise. */
typedef enum Opcode {
    /* Floating values. They belong to no block, wherever they lie, and dominate everything. */
    OP_CONSTANT,  /* [a, b] the low and high bits, zero-extended; of any type */
    OP_UNDEFINED, /* any value will do */
    OP_SYMBOL,    /* [a] the address of a symbol, in the symbol's own space */
    OP_SLOT,      /* [a] the address of a stack slot; `detail` is SPACE_GENERIC or SPACE_LOCAL */

    OP_PARAMETER, /* [a] its index among the parameters of block [b] */
    OP_RESULT,    /* a further result of instruction a: result i of value v is value v + i */

    /* Integer arithmetic. Of these, an i1 meets only OP_AND, OP_OR and OP_XOR. */
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_UMULHI, /* the high half of the product */
    OP_SMULHI,
    OP_UDIV,
    OP_SDIV,
    OP_UREM,
    OP_SREM,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_UMIN,
    OP_SMIN,
    OP_UMAX,
    OP_SMAX,
    OP_SHL, /* the amount b is an i32; one of the width or more shifts every bit out */
    OP_LSHR,
    OP_ASHR,
    OP_ABS,
    OP_POPCOUNT, /* an i32 from an i32 or i64 */
    OP_CLZ,      /* likewise; the width for zero */
    OP_REVERSE,  /* the bits of an i32 or i64 */
    OP_FSHL,     /* i32 only: the high half of a:b shifted left by c modulo 32 */
    OP_FSHR,     /* i32 only: the low half of a:b shifted right by c modulo 32 */
    OP_OFFSET,   /* address a plus b bytes. Unlike a sum, it points into the same object as a */
    OP_COMPARE,  /* an i1 from two integers; `detail` is a Condition */

    /* Floating point, rounding to nearest. */
    OP_FADD,
    OP_FSUB,
    OP_FMUL,
    OP_FMA,
    OP_FNEG, /* changes the sign bit alone, as OP_FABS does */
    OP_FABS,
    OP_FMIN, /* the other operand if one is NaN */
    OP_FMAX,
    OP_FDIV,
    OP_FSQRT,
    OP_FROUND,   /* to an integer; `detail` is a Rounding */
    OP_FCOMPARE, /* an i1; `detail` is a Condition */

    /* Conversions of a to the instruction's type. */
    OP_TRUNCATE,
    OP_ZERO_EXTEND,
    OP_SIGN_EXTEND,
    OP_HIGH,    /* the high half of an integer twice as wide */
    OP_PACK,    /* an integer from its low half a and its high half b */
    OP_BITCAST, /* between types of one width */
    OP_FCONVERT,
    OP_SIGNED_TO_FLOAT, /* never from an i1 */
    OP_UNSIGNED_TO_FLOAT,
    OP_FLOAT_TO_SIGNED, /* toward zero, never to an i1; arbitrary when out of range */
    OP_FLOAT_TO_UNSIGNED,
    OP_TO_GENERIC,   /* from an address in the Space `detail` */
    OP_FROM_GENERIC, /* to an address in the Space `detail` */
    OP_FREEZE,       /* a itself, but what a's flags promise is not assumed of it */

    OP_SELECT, /* b if the i1 a is true, else c */

    /* Memory, described by `access`. Never of an i1. Only atomic accesses need be aligned. */
    OP_LOAD,         /* from address a plus [c], a signed offset */
    OP_STORE,        /* b, to address a plus [c] */
    OP_ATOMIC,       /* combines b into address a plus [c], and gives the old value */
    OP_COMPARE_SWAP, /* writes c to address a if it holds b, and gives the old value */
    OP_FENCE,
    OP_MEMCPY, /* to address a from address b, c bytes (an i64); the two may coincide exactly */
    OP_MEMMOVE,
    OP_MEMSET,      /* to address a the i8 b, c times */
    OP_LOAD_VECTOR, /* [b] lanes, 2 or 4, from address a plus [c]. Only the vectorizer makes it */

    /* These have a list of operands, of [b] values from index [a] of the function's pool. */
    OP_STORE_VECTOR, /* the address, to which [c] is added, and then the lanes */
    OP_CALL,         /* the callee's address and then the arguments; [c] is the signature */
    OP_ASSEMBLY,     /* the inputs of template [c]: inline PTX, or an intrinsic */

    /* Terminators. Their targets are their block's edges. */
    OP_RETURN, /* a list: the pieces of the result */
    OP_JUMP,
    OP_BRANCH, /* along edge 0 if the i1 a is true, else along edge 1; the targets differ */
    OP_SWITCH, /* along the edge whose case is a, never an i1, else along edge 0 */
    OP_UNREACHABLE,
    OP_COUNT,
} Opcode;

/* Flags of integer instructions. Each is a promise. */
enum {
    FLAG_NO_SIGNED_WRAP = 1 << 0,   /* on add, sub, mul and shl */
    FLAG_NO_UNSIGNED_WRAP = 1 << 1, /* likewise */
    FLAG_EXACT = 1 << 2,            /* a division or right shift leaves no remainder */
    FLAG_NO_WRAP = FLAG_NO_SIGNED_WRAP | FLAG_NO_UNSIGNED_WRAP,
};

/* On a loop's parameter: more is known of its bits than its users were folded with. */
enum { FLAG_REFINED = 1 << 10 };

/* The top bits of the flags number the copies of a value that are not to be merged again. */
enum { FLAG_COPY_NUMBER = 1 << 12, LAST_COPY_NUMBER = 15 };

/* Flags of floating-point instructions. */
enum {
    FLAG_CONTRACT = 1 << 3,       /* may be fused with a neighbour that says so too */
    FLAG_NO_NANS = 1 << 4,        /* no operand or result is a NaN */
    FLAG_NO_SIGNED_ZERO = 1 << 5, /* the sign of a zero does not matter */
    FLAG_RECIPROCAL = 1 << 6,     /* a division may multiply by the reciprocal */
    FLAG_FLUSH = 1 << 7,          /* .ftz: subnormal f32 operands and results are zero */
    FLAG_APPROXIMATE = 1 << 8,    /* div.approx or sqrt.approx, for f32 */
    FLAG_FULL_RANGE = 1 << 9,     /* div.full, for f32 */
};

/* The outcomes for which a comparison is true, as a set. */
typedef enum Condition {
    IF_LESS = 1,
    IF_EQUAL = 2,
    IF_GREATER = 4,
    IF_NOT_EQUAL = IF_LESS | IF_GREATER,
    IF_ORDERED = IF_LESS | IF_EQUAL | IF_GREATER,
    IF_UNORDERED = 8, /* floats only: an operand is a NaN */
    IF_SIGNED = 16,   /* integers only: not an outcome, but how to read the operands */
} Condition;

/* The condition that gives the same answer when the operands change places. */
static inline unsigned condition_swapped(unsigned condition) {
    return (condition & ~(unsigned)IF_NOT_EQUAL) | (condition & IF_LESS ? IF_GREATER : 0) |
           (condition & IF_GREATER ? IF_LESS : 0);
}

typedef enum Rounding { ROUND_TO_EVEN, ROUND_TO_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

typedef enum Ordering {
    ORDERING_NONE, /* not atomic */
    ORDERING_RELAXED,
    ORDERING_ACQUIRE,
    ORDERING_RELEASE,
    ORDERING_ACQUIRE_RELEASE,
    ORDERING_SEQUENTIAL,
} Ordering;

typedef enum Scope { SCOPE_SYSTEM, SCOPE_DEVICE, SCOPE_CLUSTER, SCOPE_BLOCK } Scope;

/* Any of these goes with any type of its kind; the back end loops where PTX has no instruction. */
typedef enum AtomicOperation {
    ATOMIC_EXCHANGE,
    ATOMIC_ADD,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_UMIN,
    ATOMIC_SMIN,
    ATOMIC_UMAX,
    ATOMIC_SMAX,
    ATOMIC_INCREMENT, /* wrapping at b, as atom.inc does */
    ATOMIC_DECREMENT,
    ATOMIC_FADD,
    ATOMIC_FMIN,
    ATOMIC_FMAX,
} AtomicOperation;

enum { LARGEST_ALIGNMENT_LOG2 = 4, WIDEST_ACCESS = 1 << LARGEST_ALIGNMENT_LOG2 };

/* How an instruction touches memory. The address, with its offset added, is known to be `skew`
 * bytes past a multiple of the alignment. So each piece of a wide access keeps what was known of
 * the whole, and the vectorizer can join the pieces again. */
typedef struct Access {
    unsigned space : 3;
    unsigned alignment_log2 : 3;
    unsigned skew : 4;
    unsigned ordering : 3;
    unsigned scope : 2;
    unsigned is_volatile : 1;
    unsigned is_invariant : 1; /* nothing writes there while the kernel runs */
    unsigned is_streaming : 1; /* not expected to be used again */
    unsigned operation : 4;    /* an AtomicOperation */
    unsigned source_space : 3; /* of a copy's source */
    unsigned source_alignment_log2 : 3;
    unsigned whole_log2 : 3; /* the input reads the whole aligned unit of this size around it */
    unsigned unused : 1;     /* zero, so that accesses can be compared as words */
} Access;

static inline unsigned alignment_log2_of(uint64_t alignment) {
    return min_u32(trailing_zeros(alignment), LARGEST_ALIGNMENT_LOG2);
}

static inline Access access_in(Space space, uint64_t alignment) {
    return (Access){.space = space, .alignment_log2 = alignment_log2_of(alignment)};
}

/* The same access, `distance` bytes further on. */
static inline Access access_moved(Access access, int64_t distance) {
    access.skew = (access.skew + (uint64_t)distance) & low_mask(access.alignment_log2);
    return access;
}

/* The piece at `offset` of a read of `size` bytes. Should some of its neighbours go unused, the
 * vectorizer may still load them with it. */
static inline Access piece_of_read(Access read, uint32_t offset, uint32_t size) {
    Access piece = access_moved(read, offset);
    for (unsigned log2 = 1; log2 <= piece.alignment_log2; log2++) {
        uint32_t into_unit = piece.skew & low_mask(log2);
        if (into_unit <= offset && offset - into_unit + (1U << log2) <= size)
            piece.whole_log2 = log2;
    }
    return piece;
}

/* The two sides of a copy, each as a load or a store would describe it. */
static inline Access source_access(Access copy) {
    return (Access){.space = copy.source_space,
                    .alignment_log2 = copy.source_alignment_log2,
                    .is_volatile = copy.is_volatile};
}

static inline Access destination_access(Access copy) {
    copy.source_space = copy.source_alignment_log2 = 0;
    return copy;
}

/* The largest power of two that is known to divide the address. */
static inline unsigned access_alignment(Access access) {
    return 1U << (access.skew ? trailing_zeros(access.skew) : access.alignment_log2);
}

/* Whether the access may be removed, merged or moved. */
static inline bool access_is_plain(Access access) {
    return !access.is_volatile && access.ordering == ORDERING_NONE;
}

typedef uint32_t Value; /* zero is no value */

/* Where an instruction came from: a Position in the input or, with PLACE_IS_LOCATION added, an
 * index into the program's source locations. */
typedef uint32_t Place;
#define PLACE_IS_LOCATION 0x80000000U

typedef struct Instruction {
    uint8_t opcode;
    uint8_t type; /* of the first result */
    /* Bits known to be zero at each end of an integer result. The builder works them out for
     * arithmetic, and keeps what it is given for loads, calls and templates. */
    uint8_t leading_zeros;
    uint8_t trailing_zeros;
    union {
        struct {
            uint16_t flags;
            uint16_t detail;
        };
        Access access;
        uint32_t modifiers; /* either of the above as one word */
    };
    uint32_t operands[3];
    Place place;
} Instruction;

/* What running an instruction does beyond giving its results. */
enum {
    EFFECT_READS = 1 << 0,
    EFFECT_WRITES = 1 << 1,
    EFFECT_SYNCHRONIZES = 1 << 2, /* a barrier: other threads' writes become visible */
    EFFECT_VOLATILE = 1 << 3,     /* must run as written, even if its results go unused */
    EFFECT_CONVERGENT = 1 << 4,   /* depends on which threads run it together */
    EFFECT_ALL = (1 << 5) - 1,
    EFFECTS_KEPT = EFFECT_WRITES | EFFECT_SYNCHRONIZES | EFFECT_VOLATILE, /* never dead */
};

enum {
    OPERANDS_IN_LIST = 4, /* in place of a count */
};

typedef struct OpcodeInfo {
    const char *name;
    uint8_t operand_count; /* how many of the operands are values, or OPERANDS_IN_LIST */
    uint8_t effects;       /* at least; see instruction_effects */
    uint8_t cost;          /* roughly, in machine instructions */
    bool is_commutative;   /* in its first two operands */
} OpcodeInfo;

extern const OpcodeInfo opcode_info[OP_COUNT];

static inline bool is_floating(const Instruction *instruction) {
    return instruction->opcode <= OP_SLOT;
}

/* A function of its operands alone. */
static inline bool is_arithmetic(const Instruction *instruction) {
    return instruction->opcode >= OP_ADD && instruction->opcode <= OP_SELECT;
}

static inline bool is_shift(Opcode opcode) {
    return opcode >= OP_SHL && opcode <= OP_ASHR;
}

static inline bool is_comparison(const Instruction *instruction) {
    return instruction->opcode == OP_COMPARE || instruction->opcode == OP_FCOMPARE;
}

static inline bool is_extension(const Instruction *instruction) {
    return instruction->opcode == OP_ZERO_EXTEND || instruction->opcode == OP_SIGN_EXTEND;
}

/* The Condition that is true exactly when a comparison's is false. */
static inline unsigned negated_condition(const Instruction *comparison) {
    return comparison->detail ^
           (IF_ORDERED | (comparison->opcode == OP_FCOMPARE ? IF_UNORDERED : 0));
}

/* Whether `access` describes it. */
static inline bool is_memory_operation(const Instruction *instruction) {
    return instruction->opcode >= OP_LOAD && instruction->opcode <= OP_STORE_VECTOR;
}

/* A load, store or atomic operation on one scalar, whose address is operand a plus an offset. */
static inline bool is_scalar_access(const Instruction *instruction) {
    return instruction->opcode >= OP_LOAD && instruction->opcode <= OP_ATOMIC;
}

static inline bool is_block_operation(const Instruction *instruction) {
    return instruction->opcode >= OP_MEMCPY && instruction->opcode <= OP_MEMSET;
}

static inline bool is_terminator(const Instruction *instruction) {
    return instruction->opcode >= OP_RETURN;
}

static inline uint64_t constant_bits(const Instruction *constant) {
    return constant->operands[0] | (uint64_t)constant->operands[1] << 32;
}

static inline int64_t constant_signed(const Instruction *constant) {
    return sign_extend(constant_bits(constant), type_width(constant->type));
}

enum { LARGEST_ACCESS_OFFSET = 1 << 30 };

/* Whether PTX can name this space in a memory operation. */
static inline bool space_allows(Space space, const Instruction *instruction) {
    return (space != SPACE_CONSTANT && space != SPACE_PARAMETER) ||
           (instruction->opcode == OP_LOAD && access_is_plain(instruction->access));
}

/* The offset [c] of a load, a store or an atomic operation. */
static inline int32_t access_offset(const Instruction *instruction) {
    return (int32_t)instruction->operands[2];
}

/* The largest unsigned number that an integer result can be. */
static inline uint64_t upper_bound(const Instruction *instruction) {
    return low_mask(type_width(instruction->type) - instruction->leading_zeros);
}

/* The bits of an integer result that may be one. */
static inline uint64_t possible_bits(const Instruction *instruction) {
    if (instruction->opcode == OP_CONSTANT)
        return constant_bits(instruction);
    return upper_bound(instruction) & ~low_mask(instruction->trailing_zeros);
}

static inline bool is_nonnegative(const Instruction *instruction) {
    return instruction->leading_zeros > 0;
}

#endif
