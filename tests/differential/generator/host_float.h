/* Floats of any format, computed by the host's own unit in doubles. A double has over twice the
 * digits of the narrower formats, so a sum, product, quotient or root may be rounded twice. */
#ifndef HOST_FLOAT_H
#define HOST_FLOAT_H

#include <stdbool.h>
#include <stdint.h>

/* Aligned as an arena's memory is. */
__extension__ typedef unsigned __int128 Wide __attribute__((aligned(8)));
__extension__ typedef __int128 SignedWide;

typedef enum Format { FORMAT_HALF, FORMAT_BFLOAT, FORMAT_FLOAT, FORMAT_DOUBLE } Format;

double host_value(Format format, uint64_t bits);

/* Each rounds once, to nearest. */
uint64_t host_round(Format format, double value);
uint64_t host_multiply_add(Format format, double left, double right, double addend);
uint64_t host_from_integer(Format format, Wide magnitude, bool is_negative);

/* The other operand if one is a NaN, and -0 below +0. */
double host_minimum(double left, double right);
double host_maximum(double left, double right);

#endif
