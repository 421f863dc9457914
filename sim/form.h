/* What a mnemonic such as `add.rn.ftz.f32` means: its opcode, types and qualifiers. Each distinct
 * mnemonic of a program is taken apart once, and its instructions share the result. */
#ifndef SIM_FORM_H
#define SIM_FORM_H

#include "support/arena.h"

enum { LANES = 32 };

/* A set of a warp's lanes. */
typedef uint32_t Mask;

/* X(name, spelling, bits) */
// clang-format off
#define TYPES(X)                                                                                   \
    X(PRED, "pred", 1) X(B1, "b1", 1) X(B8, "b8", 8) X(B16, "b16", 16) X(B32, "b32", 32)           \
    X(B64, "b64", 64) X(B128, "b128", 128)                                                         \
    X(U2, "u2", 2) X(U4, "u4", 4) X(U8, "u8", 8) X(U16, "u16", 16) X(U32, "u32", 32)               \
    X(U64, "u64", 64) X(U16X2, "u16x2", 32)                                                        \
    X(S2, "s2", 2) X(S4, "s4", 4) X(S8, "s8", 8) X(S16, "s16", 16) X(S32, "s32", 32)               \
    X(S64, "s64", 64) X(S16X2, "s16x2", 32)                                                        \
    X(E4M3, "e4m3", 8) X(E5M2, "e5m2", 8) X(E4M3X2, "e4m3x2", 16) X(E5M2X2, "e5m2x2", 16)          \
    X(F16, "f16", 16) X(F16X2, "f16x2", 32) X(BF16, "bf16", 16) X(BF16X2, "bf16x2", 32)            \
    X(TF32, "tf32", 32) X(F32, "f32", 32) X(F64, "f64", 64)
// clang-format on

#define TYPE_ENUMERATOR(name, spelling, bits) TYPE_##name,
typedef enum Type { TYPE_NONE, TYPES(TYPE_ENUMERATOR) TYPE_COUNT } Type;

typedef uint64_t TypeSet;
#define ONLY(name) ((TypeSet)1 << TYPE_##name)
#define UNTYPED ONLY(NONE)
#define BYTES (ONLY(B8) | ONLY(U8) | ONLY(S8))
#define TYPES_16 (ONLY(B16) | ONLY(U16) | ONLY(S16))
#define TYPES_32 (ONLY(B32) | ONLY(U32) | ONLY(S32))
#define TYPES_64 (ONLY(B64) | ONLY(U64) | ONLY(S64))
#define INTEGERS (TYPES_16 | TYPES_32 | TYPES_64)
#define HALVES (ONLY(F16) | ONLY(F16X2) | ONLY(BF16) | ONLY(BF16X2))
#define FLOATS (HALVES | ONLY(F32) | ONLY(F64))

extern const uint8_t type_bits[TYPE_COUNT];

static inline bool type_is_signed(Type type) {
    return type >= TYPE_S2 && type <= TYPE_S64;
}

static inline bool type_is_float(Type type) {
    return type >= TYPE_E4M3;
}

/* The low bits of `value` that `type` has, extended as its signedness says. */
static inline uint64_t type_extend(Type type, uint64_t value) {
    unsigned bits = type_bits[type];
    return type_is_signed(type) ? (uint64_t)sign_extend(value, bits) : value & low_mask(bits);
}

/* The type of each half of a pair such as f16x2; any other type is its own element. */
Type type_element(Type type);
Type type_named(String name);

/* The type that is this many plain bits, or none. */
Type type_of_bits(unsigned bits);

/* X(name, spelling) for the qualifiers that change what an instruction does. The comparisons come
 * first, then the operations of atomics and reductions, then the roundings. */
// clang-format off
#define WORDS(X)                                                                                   \
    X(EQ, "eq") X(NE, "ne") X(LT, "lt") X(LE, "le") X(GT, "gt") X(GE, "ge") X(LO, "lo")            \
    X(LS, "ls") X(HI, "hi") X(HS, "hs")                                                            \
    X(EQU, "equ") X(NEU, "neu") X(LTU, "ltu") X(LEU, "leu") X(GTU, "gtu") X(GEU, "geu")            \
    X(NUM, "num") X(UNORDERED, "nan")                                                              \
    X(AND, "and") X(OR, "or") X(XOR, "xor") X(ADD, "add") X(MIN, "min") X(MAX, "max")              \
    X(INC, "inc") X(DEC, "dec") X(EXCH, "exch") X(CAS, "cas")                                      \
    X(RN, "rn") X(RZ, "rz") X(RM, "rm") X(RP, "rp") X(RNA, "rna") X(RNI, "rni") X(RZI, "rzi")      \
    X(RMI, "rmi") X(RPI, "rpi")                                                                    \
    X(FTZ, "ftz") X(SAT, "sat") X(SATFINITE, "satfinite") X(RELU, "relu") X(APPROX, "approx")      \
    X(FULL, "full") X(KEEP_NAN, "NaN") X(XORSIGN, "xorsign") X(ABS, "abs")                         \
    X(WIDE, "wide") X(CC, "cc") X(SHIFTAMT, "shiftamt") X(WRAP, "wrap") X(CLAMP, "clamp")          \
    X(PACK, "pack") X(POPC, "popc") X(TO, "to")                                                    \
    X(F4E, "f4e") X(B4E, "b4e") X(RC8, "rc8") X(ECL, "ecl") X(ECR, "ecr") X(RC16, "rc16")          \
    X(PO, "po") X(SHR7, "shr7") X(SHR15, "shr15")                                                  \
    X(FINITE, "finite") X(INFINITE, "infinite") X(NUMBER, "number") X(NOTANUMBER, "notanumber")    \
    X(NORMAL, "normal") X(SUBNORMAL, "subnormal")                                                  \
    X(VOLATILE, "volatile") X(RELAXED, "relaxed") X(ACQUIRE, "acquire") X(ACQ_REL, "acq_rel")      \
    X(RELEASE, "release")                                                                          \
    X(SYNC, "sync") X(ALIGNED, "aligned") X(ARRIVE, "arrive") X(RED, "red") X(UP, "up")            \
    X(DOWN, "down") X(BFLY, "bfly") X(IDX, "idx") X(ALL, "all") X(ANY, "any") X(UNI, "uni")        \
    X(BALLOT, "ballot")                                                                            \
    X(PARITY, "parity") X(NOINC, "noinc") X(EXPECT_TX, "expect_tx")                                \
    X(COMPLETE_TX, "mbarrier::complete_tx::bytes") X(MULTICAST, "multicast::cluster")              \
    X(CACHE_HINT, "L2::cache_hint") X(RANGE, "range") X(PARAM, "param")                            \
    X(SHARED_CLUSTER, "shared::cluster")                                                           \
    X(SPARSE, "sp") X(ROW, "row") X(COL, "col") X(TRANS, "trans") X(X1, "x1") X(X2, "x2")          \
    X(X4, "x4")                                                                                    \
    X(L, "l") X(R, "r") X(G, "g") X(B, "b") X(A, "a") X(C, "c") X(D, "d") X(P, "p")                \
    X(1D, "1d") X(2D, "2d") X(3D, "3d") X(A1D, "a1d") X(A2D, "a2d") X(CUBE, "cube")                \
    X(ACUBE, "acube") X(LEVEL, "level") X(GRAD, "grad") X(TRAP, "trap") X(ZERO, "zero")            \
    X(WIDTH, "width") X(HEIGHT, "height") X(DEPTH, "depth") X(ARRAY_SIZE, "array_size")            \
    X(NUM_MIPMAP_LEVELS, "num_mipmap_levels") X(NORMALIZED_COORDS, "normalized_coords")
// clang-format on

#define WORD_ENUMERATOR(name, spelling) WORD_##name,
typedef enum Word { WORD_NONE, WORDS(WORD_ENUMERATOR) WORD_COUNT } Word;

/* Parameters live in the local space, so `.param` names it too. */
typedef enum Space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_CONST, SPACE_SHARED, SPACE_LOCAL } Space;

typedef enum Rounding { ROUND_EVEN, ROUND_ZERO, ROUND_DOWN, ROUND_UP, ROUND_AWAY } Rounding;

/* What the scheduler does at an instruction. */
typedef enum Flow {
    FLOW_NEXT,
    FLOW_BRANCH,
    FLOW_SWITCH,
    FLOW_CALL,
    FLOW_RETURN,
    FLOW_EXIT,
    FLOW_COLLECTIVE, /* runs once the lanes that it names have all come */
    FLOW_BARRIER,
    FLOW_CLUSTER_WAIT,
} Flow;

typedef struct Form Form;
typedef struct Frame Frame;
typedef struct Instruction Instruction;
typedef struct Thread Thread;

typedef void (*Handler)(Frame *frame, const Instruction *instruction, Mask lanes);

/* A row of the instruction set. The first row whose name, word and first type fit is taken.
 *
 * `signature` has a letter for each operand, in upper case for a result:
 *   t  of the first type        s  of the second type     w  of twice the first type's width
 *   u  32 bits                  q  64 bits                p  a predicate
 *   e  of the first type, or a wider register             z  likewise of the second type
 *   v  `e`, or a vector of them as .v2 or .v4 says        x  a value of the first type, in pieces
 *   a  a value of any width     l  a list of such         y  `u` with a selector such as .b0
 *   m  an address               i  a texture or surface with its coordinates
 *   o  the offsets of those coordinates
 *   |  a predicate result after `|`, which may be absent  ?  those that follow may be absent
 *
 * A row without a signature is an instruction that the simulator lacks. The others have one of
 * `compute`, `each` and `run`, or a flow that the scheduler serves. */
typedef struct Opcode {
    const char *name;
    Word word; /* a qualifier that the mnemonic must have */
    TypeSet types;
    const char *signature;
    /* The result from the sources, which are extended by their types. Pairs such as f16x2 are
     * computed a half at a time, unless the instruction has two types. */
    uint64_t (*compute)(const Form *form, const uint64_t *sources);
    void (*each)(const Thread *thread);
    Handler run;
    Flow flow;
    bool is_strong; /* even without an ordering */
} Opcode;

enum { MOST_TYPES = 4, MOST_ARGUMENTS = 8 };

struct Form {
    String mnemonic;
    const Opcode *opcode;
    Handler general; /* serves every use of the form */
    Handler fast;    /* vectorized, or null; for plain uses with registers of the exact widths */
    uint64_t words[(WORD_COUNT + 63) / 64];
    Type types[MOST_TYPES];
    Type element;                        /* type_element of the first type */
    Type argument_types[MOST_ARGUMENTS]; /* by the signature; none where it leaves that open */
    Space spaces[2];                     /* the second is a copy's source */
    Rounding rounding;
    Word comparison;
    Word operation;  /* `.add`, `.and` and the like */
    Word layouts[2]; /* `.row` or `.col` */
    uint16_t m, n, k;
    uint8_t vector_length;
    bool is_strong; /* an access that may synchronize: volatile, atomic, or with an ordering */
};

/* How two values can compare, and for each comparison the outcomes for which it holds. */
enum { IS_LESS = 1, IS_EQUAL = 2, IS_GREATER = 4, IS_UNORDERED = 8 };
extern const uint8_t comparison_outcomes[WORD_UNORDERED + 1];

static inline bool has(const Form *form, Word word) {
    return form->words[word / 64] >> (word % 64) & 1;
}

/* Takes a mnemonic apart; false if it is no instruction that we know. The form keeps pointing at
 * the mnemonic's bytes. */
bool form_decode(Form *form, String mnemonic, unsigned most_vector_bits);

#endif
