/* The body of an LLVM function. One that link.h hands out is verified: its operands have the types
 * that their instructions need, every block ends in its only terminator, phis come first and match
 * the predecessors, and in reachable blocks definitions dominate their uses. */
#ifndef READ_BODY_H
#define READ_BODY_H

#include "read/module.h"

/* The comments list the operands. */
typedef enum LlvmOpcode {
    LLVM_OP_FAULTY, /* stands for what could not be read; never in a verified body */
    LLVM_OP_PARAMETER,

    /* Terminators. Their targets are the block's successors. */
    LLVM_OP_RET,    /* the result, if any */
    LLVM_OP_BR,     /* none and one successor; or the condition, and successors for true, false */
    LLVM_OP_SWITCH, /* the value, then distinct constants; successor 0 is the default, and
                     * successor i goes with operand i */
    LLVM_OP_UNREACHABLE,

    LLVM_OP_ADD,
    LLVM_OP_SUB,
    LLVM_OP_MUL,
    LLVM_OP_UDIV,
    LLVM_OP_SDIV,
    LLVM_OP_UREM,
    LLVM_OP_SREM,
    LLVM_OP_SHL,
    LLVM_OP_LSHR,
    LLVM_OP_ASHR,
    LLVM_OP_AND,
    LLVM_OP_OR,
    LLVM_OP_XOR,
    LLVM_OP_FADD,
    LLVM_OP_FSUB,
    LLVM_OP_FMUL,
    LLVM_OP_FDIV,
    LLVM_OP_FREM,
    LLVM_OP_FNEG,

    LLVM_OP_TRUNC,
    LLVM_OP_ZEXT,
    LLVM_OP_SEXT,
    LLVM_OP_FPTOUI,
    LLVM_OP_FPTOSI,
    LLVM_OP_UITOFP,
    LLVM_OP_SITOFP,
    LLVM_OP_FPTRUNC,
    LLVM_OP_FPEXT,
    LLVM_OP_PTRTOINT, /* and ptrtoaddr */
    LLVM_OP_INTTOPTR,
    LLVM_OP_BITCAST,       /* of a byte type, also to and from pointers */
    LLVM_OP_ADDRSPACECAST, /* between different spaces */

    LLVM_OP_ICMP, /* left, right; with `predicate` */
    LLVM_OP_FCMP,
    LLVM_OP_SELECT, /* condition, if true, if false */
    LLVM_OP_FREEZE,
    LLVM_OP_PHI, /* one value for each edge into the block; see llvm_phi_blocks */

    LLVM_OP_EXTRACTELEMENT, /* vector, index */
    LLVM_OP_INSERTELEMENT,  /* vector, element, index */
    LLVM_OP_SHUFFLEVECTOR,  /* left, right, a constant mask that llvm_constant_element can read */
    LLVM_OP_EXTRACTVALUE,   /* aggregate; see llvm_indices */
    LLVM_OP_INSERTVALUE,    /* aggregate, member; see llvm_indices */
    LLVM_OP_BITEXTRACT,     /* bytes, the i32 position of the result's lowest bit */
    LLVM_OP_BITINSERT,      /* bytes, a value, the same position for that */

    LLVM_OP_ALLOCA,        /* the count, an integer, of `element_type` */
    LLVM_OP_GETELEMENTPTR, /* base, indices over `element_type`; any of them may be a vector. An
                            * index into a struct is an INTEGER constant, even where the input
                            * has a vector of equal ones */
    LLVM_OP_LOAD,          /* address */
    LLVM_OP_STORE,         /* value, address */
    LLVM_OP_ATOMICRMW,     /* address, value */
    LLVM_OP_CMPXCHG,       /* address, expected, replacement; gives {old value, i1} */
    LLVM_OP_FENCE,

    LLVM_OP_CALL,   /* callee, arguments; see llvm_call */
    LLVM_OP_VA_ARG, /* the address of the list */

    /* Debug records and calls of llvm.dbg.* alike, at LLVM_DEBUG_VARIABLES only; an assign counts
     * as a value, and labels are dropped. They have no operands: see llvm_debug_record. */
    LLVM_OP_DEBUG_DECLARE,
    LLVM_OP_DEBUG_VALUE,
    LLVM_OP_COUNT
} LlvmOpcode;

enum {
    LLVM_FLAG_NSW = 1 << 0, /* on getelementptr, nusw, which inbounds implies */
    LLVM_FLAG_NUW = 1 << 1,
    LLVM_FLAG_EXACT = 1 << 2,
    LLVM_FLAG_DISJOINT = 1 << 3,
    LLVM_FLAG_NON_NEGATIVE = 1 << 4,
    LLVM_FLAG_SAME_SIGN = 1 << 5,
    LLVM_FLAG_IN_BOUNDS = 1 << 6,
    LLVM_FLAG_VOLATILE = 1 << 7,
    LLVM_FLAG_ELEMENTWISE = 1 << 8, /* each lane of an atomic vector is atomic on its own */
    LLVM_FLAG_NO_NANS = 1 << 9,
    LLVM_FLAG_NO_INFINITIES = 1 << 10,
    LLVM_FLAG_NO_SIGNED_ZEROS = 1 << 11,
    LLVM_FLAG_RECIPROCAL = 1 << 12,
    LLVM_FLAG_CONTRACT = 1 << 13,
    LLVM_FLAG_APPROXIMATE = 1 << 14,
    LLVM_FLAG_REASSOCIATE = 1 << 15,
    LLVM_FLAGS_FAST = 0x7F << 9,
};

/* LLVM's own numbers. For floats, the bits mean equal (1), greater (2), less (4), unordered (8). */
typedef enum LlvmPredicate {
    LLVM_FCMP_FALSE = 0,
    LLVM_FCMP_OEQ = 1,
    LLVM_FCMP_OGT = 2,
    LLVM_FCMP_OGE = 3,
    LLVM_FCMP_OLT = 4,
    LLVM_FCMP_OLE = 5,
    LLVM_FCMP_ONE = 6,
    LLVM_FCMP_ORD = 7,
    LLVM_FCMP_UNO = 8,
    LLVM_FCMP_UEQ = 9,
    LLVM_FCMP_UGT = 10,
    LLVM_FCMP_UGE = 11,
    LLVM_FCMP_ULT = 12,
    LLVM_FCMP_ULE = 13,
    LLVM_FCMP_UNE = 14,
    LLVM_FCMP_TRUE = 15,
    LLVM_ICMP_EQ = 32,
    LLVM_ICMP_NE = 33,
    LLVM_ICMP_UGT = 34,
    LLVM_ICMP_UGE = 35,
    LLVM_ICMP_ULT = 36,
    LLVM_ICMP_ULE = 37,
    LLVM_ICMP_SGT = 38,
    LLVM_ICMP_SGE = 39,
    LLVM_ICMP_SLT = 40,
    LLVM_ICMP_SLE = 41,
} LlvmPredicate;

/* This and the next are numbered as in bitcode. */
typedef enum LlvmOrdering {
    LLVM_NOT_ATOMIC,
    LLVM_UNORDERED,
    LLVM_MONOTONIC,
    LLVM_ACQUIRE,
    LLVM_RELEASE,
    LLVM_ACQ_REL,
    LLVM_SEQ_CST,
} LlvmOrdering;

typedef enum LlvmAtomicOperation {
    LLVM_ATOMIC_XCHG,
    LLVM_ATOMIC_ADD,
    LLVM_ATOMIC_SUB,
    LLVM_ATOMIC_AND,
    LLVM_ATOMIC_NAND,
    LLVM_ATOMIC_OR,
    LLVM_ATOMIC_XOR,
    LLVM_ATOMIC_MAX,
    LLVM_ATOMIC_MIN,
    LLVM_ATOMIC_UMAX,
    LLVM_ATOMIC_UMIN,
    LLVM_ATOMIC_FADD,
    LLVM_ATOMIC_FSUB,
    LLVM_ATOMIC_FMAX,
    LLVM_ATOMIC_FMIN,
    LLVM_ATOMIC_UINC_WRAP,
    LLVM_ATOMIC_UDEC_WRAP,
    LLVM_ATOMIC_USUB_COND,
    LLVM_ATOMIC_USUB_SAT,
    LLVM_ATOMIC_FMAXIMUM,
    LLVM_ATOMIC_FMINIMUM,
    LLVM_ATOMIC_FMAXIMUMNUM,
    LLVM_ATOMIC_FMINIMUMNUM,
    LLVM_ATOMIC_COUNT
} LlvmAtomicOperation;

/* NVPTX's names for syncscope; any other is an error. */
typedef enum LlvmScope {
    LLVM_SCOPE_SYSTEM,
    LLVM_SCOPE_DEVICE,
    LLVM_SCOPE_CLUSTER,
    LLVM_SCOPE_BLOCK,
    LLVM_SCOPE_THREAD,
} LlvmScope;

struct LlvmInstruction {
    uint8_t opcode;         /* LlvmOpcode */
    uint8_t alignment_log2; /* of an alloca or a memory access; the default is filled in */
    uint16_t flags;         /* LLVM_FLAG_* */
    LlvmType type;          /* of the result; LLVM_VOID if there is none */
    LlvmValue *operands;
    uint32_t operand_count;
    union {
        uint32_t predicate;    /* LlvmPredicate */
        LlvmType element_type; /* alloca and getelementptr */
        uint32_t index_count;  /* extractvalue and insertvalue */
        uint32_t detail;       /* an index into the body's `calls` or `debug_records` */
        struct {
            uint8_t ordering;         /* LlvmOrdering */
            uint8_t failure_ordering; /* cmpxchg */
            uint8_t scope;            /* LlvmScope */
            uint8_t operation;        /* LlvmAtomicOperation */
        } atomic;                     /* memory accesses and fences */
    };
    Position position;
    uint32_t attachments; /* see llvm_attachment; zero if it has none */
};

typedef struct LlvmCall {
    /* The function type that the arguments match. It need not be the callee's own, unless that is
     * an intrinsic. */
    LlvmType type;
    uint32_t argument_count;
    const LlvmAttributes *attributes; /* never null */
} LlvmCall;

/* Says where a source variable is. Its values need not dominate it, and may be in dead blocks. */
typedef struct LlvmDebugRecord {
    LlvmMetadata variable;
    LlvmMetadata expression;
    uint32_t value_count; /* zero if the variable is nowhere; over one for a DIArgList */
    LlvmValue *values;
    LlvmMetadata address_expression; /* for an assign whose last value is its address; or zero */
} LlvmDebugRecord;

typedef enum LlvmAttachmentKind {
    LLVM_ATTACHED_END,
    LLVM_ATTACHED_LOOP,
    LLVM_ATTACHED_PRAGMA, /* NVVM's older way to ask for unrolling: !{!"unroll", i32 4} */
    LLVM_ATTACHED_RANGE,
    LLVM_ATTACHED_INVARIANT_LOAD,
    LLVM_ATTACHED_NONTEMPORAL,
    LLVM_ATTACHED_FPMATH,
    /* The readers turn these two into a location and into attributes. */
    LLVM_ATTACHED_DEBUG,
    LLVM_ATTACHED_CALL_ALIGN,
} LlvmAttachmentKind;

typedef struct LlvmAttachment {
    uint32_t kind; /* LlvmAttachmentKind */
    LlvmMetadata node;
} LlvmAttachment;

typedef struct LlvmBlock {
    uint32_t first; /* its instructions are first <= index < end; the last is the terminator */
    uint32_t end;
    const uint32_t *successors; /* indices of blocks, which may repeat */
    uint32_t successor_count;
    uint32_t order;      /* its place in the body's `order`, or LLVM_UNREACHED */
    bool is_loop_header; /* an edge leads back to it in that order */
} LlvmBlock;

#define LLVM_UNREACHED UINT32_MAX

typedef struct LlvmBody {
    LlvmGlobal *function;
    /* The first `parameter_count` are the parameters, which are in no block. */
    ARRAY(LlvmInstruction) instructions;
    uint32_t parameter_count;
    ARRAY(LlvmBlock) blocks; /* in the order of the input; block 0, the entry, has no predecessor */
    uint32_t *order;         /* the reachable blocks in reverse postorder */
    uint32_t reachable_count;
    bool is_irreducible; /* some edge leads back to a block that does not dominate its source */
    ARRAY(LlvmCall) calls;
    ARRAY(LlvmDebugRecord) debug_records;
    ARRAY(LlvmAttachment) attachments; /* runs that end in LLVM_ATTACHED_END */
    ARRAY(LlvmMetadata) locations;     /* see llvm_location */
} LlvmBody;

/* As LLVM spells it. */
const char *llvm_opcode_name(LlvmOpcode opcode);

/* `body` may be null if the value is a constant. */
static inline LlvmType llvm_value_type(const LlvmContext *context, const LlvmBody *body,
                                       LlvmValue value) {
    return llvm_is_constant(value) ? llvm_constant(context, value)->type
                                   : body->instructions.items[value].type;
}

/* The block that each operand comes from, which may be unreachable. A block with several edges to
 * the phi's is listed once for each, with equal values. */
static inline const uint32_t *llvm_phi_blocks(const LlvmInstruction *phi) {
    return phi->operands + phi->operand_count;
}

/* The `index_count` indices, one or more, of an extractvalue or insertvalue. */
static inline const uint32_t *llvm_indices(const LlvmInstruction *instruction) {
    return instruction->operands + instruction->operand_count;
}

static inline const LlvmCall *llvm_call(const LlvmBody *body, const LlvmInstruction *call) {
    return &body->calls.items[call->detail];
}

static inline const LlvmDebugRecord *llvm_debug_record(const LlvmBody *body,
                                                       const LlvmInstruction *record) {
    return &body->debug_records.items[record->detail];
}

/* The !dbg of the instruction at `index`, or zero. */
static inline LlvmMetadata llvm_location(const LlvmBody *body, uint32_t index) {
    return index < body->locations.count ? body->locations.items[index] : 0;
}

/* The attached node, or zero. Its shape is not verified. */
static inline LlvmMetadata llvm_attachment(const LlvmBody *body, const LlvmInstruction *instruction,
                                           LlvmAttachmentKind kind) {
    if (!instruction->attachments)
        return 0;
    const LlvmAttachment *attachment = &body->attachments.items[instruction->attachments];
    while (attachment->kind != LLVM_ATTACHED_END && attachment->kind != kind)
        attachment++;
    return attachment->node;
}

#endif
