/* The signatures in the table of intrinsics: how LLVM types them, and which registers they fill.
 *
 * A signature is "results(parameters)", each a list of these, with spaces between:
 *     f32, pred, f16x2    a value, by its type's name in PTX. One of b16, b32 or b64 is always in a
 *                         register; other integers, f32 and f64 may be immediates
 *     *, .shared*         a pointer, by the qualifier of its state space
 *     4*f32               a list: so many parameters, or members of the result
 *     <4*f32>             a list that LLVM has as one vector
 *     16x8:bf16           a list: each thread's share of a matrix that a warp holds
 *     u32=8..64/8         a constant in this range, and a multiple of the step if one is given
 *     u32~0..15           the same, or else a register
 * signature.c lists the types. A `+` after the whole allows one more argument, which must be zero:
 * LLVM 24 has added such operands, whose other values choose forms of a later PTX than ours. */
#ifndef READ_NVVM_SIGNATURE_H
#define READ_NVVM_SIGNATURE_H

#include "read/import/intrinsic.h"

enum { MOST_FORMALS = 16, MOST_REGISTERS = 136 };

typedef enum Form {
    FORM_IMMEDIATE, /* a register or an immediate */
    FORM_REGISTER,
    FORM_POINTER,
    FORM_HANDLE,   /* a register, or the name of a texture, sampler or surface */
    FORM_LOADABLE, /* any scalar or vector of whole registers, left to the row's `lower` */
    FORM_METADATA,
} Form;

typedef struct FormalType {
    char name[18];
    uint8_t form;
    uint8_t type;  /* of the register */
    uint8_t lanes; /* of LLVM's vector, if it is one */
    uint8_t llvm;  /* the LlvmType of a scalar or lane, or a pointer's address space */
    uint8_t older; /* the same, as an older LLVM had it, if that is different; else zero */
} FormalType;

/* One result or parameter of a signature. */
typedef struct Formal {
    const FormalType *type;
    uint32_t lowest;
    uint32_t highest;
    uint8_t step;        /* zero if there is no range */
    bool is_constant;    /* it must be one */
    bool is_list;        /* of any length */
    bool is_vector;      /* LLVM has the list as one value */
    uint8_t count;       /* of registers */
    uint8_t first;       /* its first register, among the results or among the inputs */
    uint8_t first_value; /* its first LLVM value, among the result's members or the arguments */
    uint8_t value_count;
} Formal;

typedef struct Prototype {
    const Formal *formals;
    uint32_t result_count; /* these come first */
    uint32_t count;
    bool may_have_option; /* the `+` */
} Prototype;

/* `formals` has room for MOST_FORMALS. */
Prototype nvvm_parse_signature(const char *signature, Formal *formals);

/* Whether the last of so many arguments is the one that a `+` allows. */
bool nvvm_has_option(const Prototype *prototype, uint64_t argument_count);

bool nvvm_prototype_fits(const Prototype *prototype, const LlvmContext *llvm, LlvmType function);

/* Short text that is built on the stack. The table makes none that is longer. */
typedef struct Phrase {
    uint32_t length;
    char data[2044]; /* ends with a NUL */
} Phrase;

static inline void phrase_cut(Phrase *phrase, uint32_t length) {
    phrase->length = min_u32(length, sizeof phrase->data - 1);
    phrase->data[phrase->length] = 0;
}

static inline void phrase_add(Phrase *phrase, String text) {
    uint32_t length = min_u32(text.length, sizeof phrase->data - 1 - phrase->length);
    if (length)
        memcpy(phrase->data + phrase->length, text.data, length);
    phrase_cut(phrase, phrase->length + length);
}

void phrase_add_number(Phrase *phrase, uint64_t number);

/* Takes the decimal digits that `*text` begins with. */
uint32_t nvvm_take_number(const char **text);

/* Appends the function type, as LLVM spells it. */
void nvvm_spell_prototype(Phrase *phrase, const Prototype *prototype, const LlvmContext *llvm);

#endif
