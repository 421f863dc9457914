/* Floating-point operations whose results IEEE 754 fixes to the bit. */
#include "mix.h"

static uint64_t bits_of(double value) {
    union {
        double value;
        uint64_t bits;
    } both = {value};
    return both.bits;
}

static float polynomial(float x) {
    static const float coefficients[] = {0.25f, -1.5f, 3.125f, 1e-3f, 7.0f};
    float sum = 0;
    for (int i = 0; i < 5; i++)
        sum = sum * x + coefficients[i];
    return sum;
}

uint64_t compute(uint64_t seed) {
    uint64_t hash = mix(2, seed);
    float x = (float)(int16_t)hash / 1000;
    double y = (double)seed / 3e17 + 0.125;

    hash = mix(hash, bits_of(polynomial(x)));
    hash = mix(hash, bits_of(__builtin_sqrt(y) / (x - 0.0005)));
    hash = mix(hash, bits_of(__builtin_sqrtf(__builtin_fabsf(x)) + (float)y));
    hash = mix(hash, bits_of(__builtin_fma(y, y, -x)));
    hash = mix(hash, bits_of(__builtin_floor(y) + __builtin_ceilf(x) + __builtin_truncf(x)));
    hash = mix(hash, bits_of(__builtin_copysign(__builtin_fmax(x, y), -x)));
    hash = mix(hash, (int64_t)(x * 1e9f) + (uint32_t)(y * 1e7) + (int8_t)x);
    hash = mix(hash, bits_of((float)(int64_t)hash));

    double perhaps_nan = seed & 1 ? __builtin_nan("") : y;
    return mix(hash, (perhaps_nan < x) + 2 * !(perhaps_nan >= x) + 4 * (perhaps_nan != y));
}
