/* IEEE arithmetic on the bits of scalar floats, rounding to nearest.
 *
 * It is done in integers, because the process that hosts the library may have changed the rounding
 * mode or switched subnormals off, and because C has no half or bfloat. */
#ifndef IR_SOFT_FLOAT_H
#define IR_SOFT_FLOAT_H

#include "ir/instruction.h"

static inline bool type_is_scalar_float(Type type) {
    return type >= TYPE_F16 && type <= TYPE_F64;
}

static inline uint64_t float_sign_bit(Type type) {
    return (uint64_t)1 << (type_width(type) - 1);
}

static inline int fraction_width(Type type) {
    static const int widths[] = {
        [TYPE_F16] = 10, [TYPE_BF16] = 7, [TYPE_F32] = 23, [TYPE_F64] = 52};
    return widths[type];
}

static inline uint64_t float_infinity(Type type) {
    return (float_sign_bit(type) - 1) & ~low_mask(fraction_width(type));
}

bool float_is_nan(Type type, uint64_t bits);
bool float_is_finite(Type type, uint64_t bits);

/* Not zero, and so small that flushing subnormals could have changed it. */
bool float_is_tiny(Type type, uint64_t bits);

/* IF_LESS, IF_EQUAL, IF_GREATER or IF_UNORDERED. */
Condition float_compare(Type type, uint64_t left, uint64_t right);

/* These take finite operands. A divisor is not zero, and a radicand not below zero. */
uint64_t float_add(Type type, uint64_t left, uint64_t right);
uint64_t float_multiply(Type type, uint64_t left, uint64_t right);
uint64_t float_multiply_add(Type type, uint64_t left, uint64_t right, uint64_t addend);
uint64_t float_divide(Type type, uint64_t left, uint64_t right);
uint64_t float_square_root(Type type, uint64_t bits);
uint64_t float_round(Type type, uint64_t bits, Rounding rounding);

/* Takes anything but a NaN. */
uint64_t float_convert(Type to, Type from, uint64_t bits);

uint64_t float_from_integer(Type type, uint64_t magnitude, bool is_negative);

/* The magnitude of a finite number, rounded toward zero; false if it needs over 64 bits. */
bool float_to_integer(Type type, uint64_t bits, uint64_t *magnitude);

#endif
