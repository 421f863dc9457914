/* Arithmetic on integers of any width, and the floating-point operations that take more than one
 * instruction. All of it is built from the scalar operations of our IR. */
#ifndef READ_IMPORT_NUMBER_H
#define READ_IMPORT_NUMBER_H

#include "ir/soft_float.h"
#include "read/import/importer.h"

/* Its limbs have limb_type(bits), and zeros above its width. */
typedef struct Integer {
    uint32_t bits;
    const Value *limbs;
} Integer;

/* ---- integer.c ---- */

static inline Integer integer_of(const Importer *importer, Operand scalar) {
    return (Integer){type_info(importer, scalar.type)->bits, scalar.parts};
}

/* A value of any integer type, at that type's width. */
Integer integer_from(Importer *importer, Value value);

/* Takes over limbs that may have stray bits above `bits`, and clears those. */
Integer integer_trimmed(Importer *importer, uint32_t bits, Value *limbs);

/* The highest limb, with the sign in all its bits above the integer's width. */
Value signed_top_limb(Importer *importer, Integer integer);

Integer integer_constant(Importer *importer, uint32_t bits, int64_t number);
Integer integer_resize(Importer *importer, Integer integer, uint32_t bits, bool is_signed);

/* The integer, truncated or zero-extended to an i32. */
Value integer_as_count(Importer *importer, Integer integer);

/* OP_ADD to OP_ASHR, but for the high halves of products. The flags may be dropped. */
Integer integer_flagged(Importer *importer, Opcode opcode, unsigned flags, Integer left,
                        Integer right);

static inline Integer integer_binary(Importer *importer, Opcode opcode, Integer left,
                                     Integer right) {
    return integer_flagged(importer, opcode, 0, left, right);
}

/* By an i32 amount of at most the width. */
Integer integer_shift(Importer *importer, Opcode opcode, Integer integer, Value amount);
Integer integer_shift_by(Importer *importer, Opcode opcode, Integer integer, uint32_t amount);

Value integer_compare(Importer *importer, unsigned condition, Integer left, Integer right);
Value integer_is_negative(Importer *importer, Integer integer);
Integer integer_select(Importer *importer, Value condition, Integer if_true, Integer if_false);
Integer integer_negate_if(Importer *importer, Value condition, Integer integer);

/* The least signed number of a width, and the greatest. */
Integer integer_least(Importer *importer, uint32_t bits);
Integer integer_greatest(Importer *importer, uint32_t bits);

/* An i32; the width for zero. */
Value integer_leading_zeros(Importer *importer, Integer integer);

/* ---- wide.c: for more than 64 bits ---- */

Integer wide_add(Importer *importer, Opcode opcode, Integer left, Integer right);
Integer wide_multiply(Importer *importer, Integer left, Integer right);
Integer wide_divide(Importer *importer, Opcode opcode, Integer left, Integer right);
Integer wide_shift(Importer *importer, Opcode opcode, Integer integer, Value amount);

/* ---- convert.c ---- */

Value integer_to_float(Importer *importer, Integer integer, bool is_signed, Type type);
Integer integer_from_float(Importer *importer, Value number, bool is_signed, uint32_t bits);

/* ---- float.c ---- */

typedef struct FloatFormat {
    Type integer;           /* of the same width */
    unsigned fraction_bits; /* without the implicit one */
    int bias;               /* also the greatest exponent */
} FloatFormat;

FloatFormat float_format(Type type);

static inline bool is_half_width(Type type) {
    return type == TYPE_F16 || type == TYPE_BF16;
}

/* Two to the power of `exponent`, which is not below the normal range; infinity above it. */
Value float_power(Builder *builder, Type type, int64_t exponent);

/* The same for an i32 within the normal range. */
Value float_variable_power(Builder *builder, Type type, Value exponent);

/* The bits of a float without its sign. */
Value magnitude_bits(Builder *builder, Value number);
Value float_copy_sign(Builder *builder, Value magnitude, Value sign);

/* A half or bfloat as an f32; other floats as they are. */
Value float_widened(Builder *builder, Value number);

/* OP_FMIN or OP_FMAX, but a NaN if either operand is one. */
Value float_strict_extremum(Importer *importer, Opcode opcode, unsigned flags, Value left,
                            Value right);

/* As C's fmod. */
Value float_remainder(Importer *importer, Value dividend, Value divisor);

/* The flags for an operation on `type` that stands for `instruction`. */
unsigned float_flags(Importer *importer, const LlvmInstruction *instruction, Opcode opcode,
                     Type type);

/* Applies an operation from OP_FADD to OP_FSQRT to each lane, or to packed pairs of lanes. */
void float_lanes(Importer *importer, const LlvmInstruction *instruction, Opcode opcode,
                 const Operand *operands, Value *results);

#endif
