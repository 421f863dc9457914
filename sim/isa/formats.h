/* The formats of floats. A double holds any value of any of them exactly. */
#ifndef SIM_ISA_FORMATS_H
#define SIM_ISA_FORMATS_H

#include "sim/form.h"

static inline uint64_t sign_bit(Type type) {
    return (uint64_t)1 << (type_bits[type] - 1);
}

static inline double double_of(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float float_of(uint64_t bits) {
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

static inline uint64_t bits_of_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint32_t bits_of_float(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double decode(Type type, uint64_t bits);

/* A quiet NaN with the sign of this one, and what fits of its payload. */
uint64_t convert_nan(Type to, Type from, uint64_t bits);

/* A NaN becomes the format's canonical one, but for f64, which keeps its payload. */
uint64_t encode(Type type, double value, Rounding rounding);
uint64_t encode_integer(Type type, bool is_negative, uint64_t magnitude, Rounding rounding);
double least_normal(Type type);
bool is_subnormal(Type type, uint64_t bits);

static inline uint64_t flush_subnormal(Type type, uint64_t bits) {
    return is_subnormal(type, bits) ? bits & sign_bit(type) : bits;
}

/* A source of the form, with `.ftz` applied. */
static inline double float_source(const Form *form, Type type, uint64_t bits) {
    return decode(type, has(form, WORD_FTZ) ? flush_subnormal(type, bits) : bits);
}

/* Applies `.sat`, `.relu` and `.satfinite`, which give the same before rounding as after. */
double clamp_result(const Form *form, double value);

#endif
