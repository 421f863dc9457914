/* Folds LLVM's attributes, in all their spellings, into the few flags and values that we keep. */
#ifndef READ_ATTRIBUTES_H
#define READ_ATTRIBUTES_H

#include "read/reader.h"

/* The attributes that matter, by their numbers in bitcode. */
typedef enum AttributeKind {
    ATTRIBUTE_IGNORED = 0,
    ATTRIBUTE_ALIGN = 1,
    ATTRIBUTE_ALWAYS_INLINE = 2,
    ATTRIBUTE_BY_VALUE = 3,
    ATTRIBUTE_NO_ALIAS = 9,
    ATTRIBUTE_NO_DUPLICATE = 12,
    ATTRIBUTE_NO_INLINE = 14,
    ATTRIBUTE_NO_RETURN = 17,
    ATTRIBUTE_READ_NONE = 20,
    ATTRIBUTE_READ_ONLY = 21,
    ATTRIBUTE_SIGN_EXTEND = 24,
    ATTRIBUTE_ALIGN_STACK = 25,
    ATTRIBUTE_CONVERGENT = 43,
    ATTRIBUTE_WRITE_ONLY = 52,
    ATTRIBUTE_MEMORY = 86, /* two bits a place: may read (1), may write (2) */
    ATTRIBUTE_RANGE = 92,
    ATTRIBUTE_DENORMALS = 106, /* four bits for all types, then four for float: output, input */
} AttributeKind;

/* A mode of ATTRIBUTE_DENORMALS. */
enum { DENORMALS_PRESERVE_SIGN = 1 };

/* Calling conventions that make a kernel, by their numbers. */
enum { CONVENTION_PTX_KERNEL = 71, CONVENTION_SPIR_KERNEL = 76 };

/* What the attributes of a function or a call say of it as a whole, while they are gathered. */
typedef struct FunctionTraits {
    uint32_t flags; /* LLVM_FUNCTION_*, and some that traits_flags sums up */
    uint32_t alignment;
    LlvmLaunchBounds bounds;
} FunctionTraits;

/* `value` is the attribute's number, if it has one; alignments are valid. Types and ranges are the
 * caller's to set. */
void parameter_add(LlvmParameter *parameter, uint64_t kind, uint64_t value);
void parameter_add_string(LlvmParameter *parameter, String key);
void traits_add(FunctionTraits *traits, uint64_t kind, uint64_t value);
void traits_add_string(Reader *reader, FunctionTraits *traits, String key, String value,
                       Position position);
void traits_add_convention(FunctionTraits *traits, uint64_t convention);
void traits_merge(FunctionTraits *traits, const FunctionTraits *other);

/* The LLVM_FUNCTION_* flags. */
uint32_t traits_flags(const FunctionTraits *traits);

/* Gives a function its flags, alignment and launch bounds. */
void traits_apply(Reader *reader, const FunctionTraits *traits, LlvmGlobal *function);

/* Faults unless `alignment` is valid, and returns it, lowered to fit if it is 2^32. */
uint32_t checked_alignment(Reader *reader, uint64_t alignment, Position position);

/* Gives `attributes` an array of its own with `count` parameters, at least as many as it has. */
void attributes_own_parameters(Arena *arena, LlvmAttributes *attributes, uint32_t count);

/* Applies an entry of an "align" annotation or of !callalign: an alignment in the low 16 bits, and
 * above them zero for the result or the number of a parameter, from one. */
void attributes_set_stack_alignment(LlvmAttributes *attributes, uint64_t entry);

extern const LlvmAttributes NO_ATTRIBUTES;

#endif
