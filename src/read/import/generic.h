/* The tables of LLVM's target-independent intrinsics. */
#ifndef READ_IMPORT_GENERIC_H
#define READ_IMPORT_GENERIC_H

#include "read/import/number.h"

typedef void Lowering(const IntrinsicCall *call, unsigned detail);

/* A signature has one letter for the result and one for each parameter:
 *     I F P T   integers, floats, pointers or anything, alone or in a vector; all the same type
 *     e         an element of that type
 *     j q b     integers, pointers or i1, with as many lanes as that type
 *     i f p     one integer, float, pointer
 *     1 8 h w   an i1, i8, i16, i32
 *     v         void
 *     {..}      a struct of those
 *     ?  *      any one type; any further parameters
 * If it begins with '|', the lowering is given one lane at a time, as if the call were scalar. */
typedef struct GenericIntrinsic {
    const char *name; /* between "llvm." and the suffixes. Rows may share one */
    const char *signature;
    Lowering *lower; /* null if a call does nothing */
    unsigned detail;
} GenericIntrinsic;

/* Each ends in a row of zeros. */
extern const GenericIntrinsic integer_intrinsics[];
extern const GenericIntrinsic float_intrinsics[];
extern const GenericIntrinsic memory_intrinsics[];
extern const GenericIntrinsic vector_intrinsics[];
extern const GenericIntrinsic variadic_intrinsics[];
extern const GenericIntrinsic special_intrinsics[];

/* For __nvvm_reflect, in all its spellings. */
extern const GenericIntrinsic reflect_intrinsic;

static inline Integer integer_argument(const IntrinsicCall *call, uint32_t index) {
    return integer_of(call->importer, call->arguments[index]);
}

static inline Value scalar_argument(const IntrinsicCall *call, uint32_t index) {
    return call->arguments[index].parts[0];
}

/* The width of a result that is one integer. */
static inline uint32_t result_bits(const IntrinsicCall *call) {
    return type_info(call->importer, call->result_type)->bits;
}

static inline void give_integer(const IntrinsicCall *call, Integer integer) {
    copy_parts(call->results, integer.limbs, limb_count(integer.bits));
}

/* Builds a template of the intrinsic's, with one result of `type` or, for TYPE_VOID, none. */
Value build_template(const IntrinsicCall *call, Template template, ValueList inputs, Type type);

#endif
