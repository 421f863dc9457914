#include "host_float.h"

#include <math.h>
#include <string.h>

static const struct {
    int fraction_width;
    int largest_exponent; /* which is also the bias */
    uint64_t sign;
} formats[] = {
    [FORMAT_HALF] = {10, 15, 1U << 15},
    [FORMAT_BFLOAT] = {7, 127, 1U << 15},
    [FORMAT_FLOAT] = {23, 127, 1U << 31},
};

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

double host_value(Format format, uint64_t bits) {
    double value = 0;
    if (format == FORMAT_DOUBLE) {
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    int width = formats[format].fraction_width;
    int bias = formats[format].largest_exponent;
    int field = (int)((bits & (formats[format].sign - 1)) >> width);
    uint64_t fraction = bits % (1U << width);
    if (field > 2 * bias)
        value = fraction ? NAN : INFINITY;
    else if (field)
        value = ldexp((double)(fraction + (1U << width)), field - bias - width);
    else
        value = ldexp((double)fraction, 1 - bias - width);
    return bits & formats[format].sign ? -value : value;
}

uint64_t host_round(Format format, double value) {
    if (format == FORMAT_DOUBLE)
        return bits_of(value);
    int width = formats[format].fraction_width;
    int bias = formats[format].largest_exponent;
    uint64_t sign = signbit(value) ? formats[format].sign : 0;
    uint64_t infinity = (uint64_t)(2 * bias + 1) << width;
    if (isnan(value))
        return infinity | 1U << (width - 1);
    if (fabs(value) >= ldexp(2, bias))
        return sign | infinity;
    int exponent = fabs(value) < ldexp(2, -bias) ? 1 - bias : ilogb(value);
    uint64_t units = (uint64_t)rint(ldexp(fabs(value), width - exponent));
    return sign | (((uint64_t)(exponent + bias - 1) << width) + units);
}

/* An inexact intermediate result is made odd, so that rounding it again does no harm. */
uint64_t host_multiply_add(Format format, double left, double right, double addend) {
    if (format == FORMAT_DOUBLE)
        return bits_of(fma(left, right, addend));
    double product = left * right;
    double sum = product + addend;
    double added = sum - product;
    double error = (product - (sum - added)) + (addend - added);
    if (isfinite(sum) && error != 0 && bits_of(sum) % 2 == 0)
        sum = nextafter(sum, copysign(INFINITY, error));
    return host_round(format, sum);
}

uint64_t host_from_integer(Format format, Wide magnitude, bool is_negative) {
    int exponent = 0;
    for (; format != FORMAT_DOUBLE && magnitude >> 53; exponent++)
        magnitude = magnitude >> 1 | (magnitude & 1);
    double value = ldexp((double)magnitude, exponent);
    return host_round(format, is_negative ? -value : value);
}

double host_minimum(double left, double right) {
    if (left == right)
        return signbit(left) ? left : right;
    return isnan(right) || left < right ? left : right;
}

double host_maximum(double left, double right) {
    return -host_minimum(-left, -right);
}
