/* The table of NVIDIA's intrinsics. One row stands for a whole family, and has three strings.
 *
 * Its name is a pattern:
 *     {rn|rz|}        any one of these, which is captured as #1, the next as #2, and so on to #9
 *     {f=f32|d=f64}   the same, but what follows the `=` is captured in place of the spelling
 *     {2d=2d,2|...}   several captures at once
 *     *               at the end: the suffixes in which LLVM spells the types of an overload
 * The captures are put into the other two strings. A row, and a choice within it, is taken only if
 * the declaration has the signature that results, so {=f32|=f64} chooses by type. The first wins.
 *
 * Its signature, such as "b32 pred(u32 .shared*)", lists the results and parameters: see
 * signature.h. Together they are the operands, numbered from zero.
 *
 * Its PTX is an instruction without the semicolon, or else a block in braces:
 *     $2              operand 2. An empty list takes its brackets and its comma away with it
 *     $2(a|b|c)       the choice that operand 2, a constant, selects; `!` marks a reserved value
 *     <$2, $3>        a vector, whose third element is repeated if it has no fourth
 * If it is only an instruction's name, the operands follow in their order. What the instruction
 * needs of the target is found from its text, in requirements.c. */
#ifndef READ_NVVM_TABLE_H
#define READ_NVVM_TABLE_H

#include "read/nvvm/signature.h"

/* A call, with its arguments in the registers that the signature names. */
typedef struct Invocation {
    const NvvmIntrinsic *intrinsic;
    const IntrinsicCall *call;
    Builder *builder;
    Value inputs[MOST_REGISTERS];
    Value results[MOST_REGISTERS]; /* to be filled */
} Invocation;

/* A call becomes what `lower` builds, or else the `opcode` on all its inputs, or else the `ptx`. A
 * row with none of them names intrinsics for which PTX has no instruction. */
typedef struct Row {
    const char *name;
    const char *signature;
    const char *ptx;
    void (*lower)(Invocation *invocation);
    uint8_t opcode;
    uint8_t detail;  /* the opcode's, or whatever `lower` wants */
    uint8_t effects; /* of the PTX */
    uint8_t cost;    /* of the PTX, if that is more than one machine instruction */
} Row;

/* Rows whose names all follow one prefix. */
typedef struct Family {
    const char *prefix;
    const Row *rows;
    uint32_t row_count;
} Family;

extern const Family nvvm_special_registers, nvvm_threads, nvvm_cuda_threads, nvvm_arithmetic,
    nvvm_conversions, nvvm_memory, nvvm_copies, nvvm_memory_barriers, nvvm_warp_matrices,
    nvvm_matrices, nvvm_tensor_memory, nvvm_textures;

enum {
    /* No access to memory crosses it. */
    EFFECTS_OF_FENCE = EFFECT_READS | EFFECT_WRITES | EFFECT_SYNCHRONIZES | EFFECT_VOLATILE,
    /* Threads on other paths may be waiting for it, so it stays even if its result goes unused. */
    EFFECTS_OF_EXCHANGE = EFFECT_CONVERGENT | EFFECT_VOLATILE,
};

enum { MOST_CAPTURES = 9 };

/* A row, as one declaration matched it. */
struct NvvmIntrinsic {
    const Row *row;
    bool is_misdeclared; /* the name is known, but not with this type */
    String captures[MOST_CAPTURES];
    Prototype prototype;
    const char *ptx; /* with its captures, its operands and its semicolon */
};

/* Builds the intrinsic's PTX, whose first result has at least `zeros` leading zero bits. */
void nvvm_build_ptx(Invocation *invocation, unsigned zeros);

/* A `lower` for a result that is its first input. */
void nvvm_lower_identity(Invocation *invocation);

Requirement nvvm_requirement(const char *ptx);

#endif
