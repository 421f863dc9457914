/* The maths of one floating type, Real. NAME adds the suffix that its functions have. */

#define Complex Real _Complex
#define COMPLEX(re, im) __builtin_complex((Real)(re), (Real)(im))

#define FORWARD(Result, name, parameters, arguments)                                               \
    Result NAME(__nv_##name) parameters;                                                           \
    Result NAME(name) parameters {                                                                 \
        return NAME(__nv_##name) arguments;                                                        \
    }
#define UNARY(name) FORWARD(Real, name, (Real x), (x))
#define BINARY(name) FORWARD(Real, name, (Real x, Real y), (x, y))

/* clang-format off */
UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(ceil)
UNARY(cos) UNARY(cosh) UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp10) UNARY(exp2) UNARY(expm1)
UNARY(fabs) UNARY(floor) UNARY(j0) UNARY(j1) UNARY(lgamma) UNARY(log) UNARY(log10) UNARY(log1p)
UNARY(log2) UNARY(logb) UNARY(nearbyint) UNARY(rint) UNARY(round) UNARY(sin) UNARY(sinh) UNARY(sqrt)
UNARY(tan) UNARY(tanh) UNARY(tgamma) UNARY(trunc) UNARY(y0) UNARY(y1)
BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot)
BINARY(nextafter) BINARY(pow) BINARY(remainder)
FORWARD(Real, fma, (Real x, Real y, Real z), (x, y, z))
FORWARD(Real, frexp, (Real x, int *exponent), (x, exponent))
FORWARD(Real, ldexp, (Real x, int exponent), (x, exponent))
FORWARD(Real, scalbn, (Real x, int exponent), (x, exponent))
FORWARD(Real, modf, (Real x, Real *whole), (x, whole))
FORWARD(Real, remquo, (Real x, Real y, int *quotient), (x, y, quotient))
FORWARD(Real, jn, (int order, Real x), (order, x))
FORWARD(Real, yn, (int order, Real x), (order, x))
FORWARD(Real, nan, (const char *tag), (tag))
FORWARD(int, ilogb, (Real x), (x))
FORWARD(long long, llrint, (Real x), (x))
FORWARD(long long, llround, (Real x), (x))
FORWARD(void, sincos, (Real x, Real *sine, Real *cosine), (x, sine, cosine))
    /* clang-format on */

    long NAME(lrint)(Real x) {
    return NAME(llrint)(x);
}

long NAME(lround)(Real x) {
    return NAME(llround)(x);
}

/* One for an infinity and zero for anything else, with the same sign. */
HELPER Real NAME(direction)(Real x) {
    return NAME(copysign)(__builtin_isinf(x) ? 1 : 0, x);
}

HELPER Real NAME(unless_nan)(Real x) {
    return __builtin_isnan(x) ? NAME(copysign)(0, x) : x;
}

HELPER bool NAME(is_infinite)(Real re, Real im) {
    return __builtin_isinf(re) || __builtin_isinf(im);
}

/* clang multiplies in line, and comes here if both parts are NaN. As Annex G of the C standard
 * says, a product with an infinity is infinite even so. */
Complex MULTIPLY(Real a, Real b, Real c, Real d) {
    Real re = a * c - b * d;
    Real im = a * d + b * c;
    bool left = NAME(is_infinite)(a, b);
    bool right = NAME(is_infinite)(c, d);
    bool overflows = NAME(is_infinite)(a * c, b * d) || NAME(is_infinite)(a * d, b * c);
    if (!__builtin_isnan(re) || !__builtin_isnan(im) || !(left || right || overflows))
        return COMPLEX(re, im);
    a = left ? NAME(direction)(a) : NAME(unless_nan)(a);
    b = left ? NAME(direction)(b) : NAME(unless_nan)(b);
    c = right ? NAME(direction)(c) : NAME(unless_nan)(c);
    d = right ? NAME(direction)(d) : NAME(unless_nan)(d);
    Real infinity = (Real)__builtin_inf();
    return COMPLEX(infinity * (a * c - b * d), infinity * (a * d + b * c));
}

/* Smith's method, which does not overflow where the quotient does not. */
Complex DIVIDE(Real a, Real b, Real c, Real d) {
    bool is_steep = NAME(fabs)(c) < NAME(fabs)(d);
    Real ratio = is_steep ? c / d : d / c;
    Real scale = is_steep ? c * ratio + d : c + d * ratio;
    Real re = (is_steep ? a * ratio + b : a + b * ratio) / scale;
    Real im = (is_steep ? b * ratio - a : b - a * ratio) / scale;
    if (!__builtin_isnan(re) || !__builtin_isnan(im))
        return COMPLEX(re, im);
    Real infinity = (Real)__builtin_inf();
    if (c == 0 && d == 0)
        return COMPLEX(NAME(copysign)(infinity, c) * a, NAME(copysign)(infinity, c) * b);
    if (NAME(is_infinite)(a, b) && __builtin_isfinite(c) && __builtin_isfinite(d))
        return MULTIPLY(a, b, c, -d);
    if (NAME(is_infinite)(c, d) && __builtin_isfinite(a) && __builtin_isfinite(b))
        return COMPLEX(0 * (a * NAME(direction)(c) + b * NAME(direction)(d)),
                       0 * (b * NAME(direction)(c) - a * NAME(direction)(d)));
    return COMPLEX(re, im);
}

Real NAME(creal)(Complex z) {
    return __real__ z;
}

Real NAME(cimag)(Complex z) {
    return __imag__ z;
}

Complex NAME(conj)(Complex z) {
    return COMPLEX(__real__ z, -__imag__ z);
}

Real NAME(cabs)(Complex z) {
    return NAME(hypot)(__real__ z, __imag__ z);
}

Real NAME(carg)(Complex z) {
    return NAME(atan2)(__imag__ z, __real__ z);
}

Complex NAME(cproj)(Complex z) {
    return NAME(is_infinite)(__real__ z, __imag__ z)
               ? COMPLEX(__builtin_inf(), NAME(copysign)(0, __imag__ z))
               : z;
}

Complex NAME(cexp)(Complex z) {
    Real size = NAME(exp)(__real__ z);
    Real angle = __imag__ z;
    return COMPLEX(size * NAME(cos)(angle), angle == 0 ? angle : size * NAME(sin)(angle));
}

Complex NAME(clog)(Complex z) {
    Real x = __real__ z;
    Real y = __imag__ z;
    Real size = NAME(cabs)(z);
    bool is_near_one = size > (Real)0.7 && size < (Real)1.4;
    Real large = NAME(fmax)(NAME(fabs)(x), NAME(fabs)(y));
    Real small = NAME(fmin)(NAME(fabs)(x), NAME(fabs)(y));
    return COMPLEX(is_near_one ? NAME(log1p)((large - 1) * (large + 1) + small * small) / 2
                               : NAME(log)(size),
                   NAME(carg)(z));
}

Complex NAME(csqrt)(Complex z) {
    Real x = __real__ z;
    Real y = __imag__ z;
    if (__builtin_isinf(y) || (x == 0 && y == 0))
        return COMPLEX(NAME(fabs)(y), y);
    Real large = NAME(sqrt)(NAME(fabs)(x) / 2 + NAME(hypot)(x / 2, y / 2));
    Real small = NAME(fabs)(y) / (2 * large);
    return COMPLEX(x < 0 ? small : large, NAME(copysign)(x < 0 ? large : small, y));
}

Complex NAME(cpow)(Complex base, Complex exponent) {
    if (base == 0)
        return exponent == 0;
    return NAME(cexp)(exponent * NAME(clog)(base));
}

Complex NAME(csinh)(Complex z) {
    return COMPLEX(NAME(sinh)(__real__ z) * NAME(cos)(__imag__ z),
                   NAME(cosh)(__real__ z) * NAME(sin)(__imag__ z));
}

Complex NAME(ccosh)(Complex z) {
    return COMPLEX(NAME(cosh)(__real__ z) * NAME(cos)(__imag__ z),
                   NAME(sinh)(__real__ z) * NAME(sin)(__imag__ z));
}

/* By the rule for a sum, which stays finite for a large real part. */
Complex NAME(ctanh)(Complex z) {
    Real across = NAME(tanh)(__real__ z);
    Real up = NAME(tan)(__imag__ z);
    return DIVIDE(across, up, 1, across * up);
}

/* The inverses follow Kahan's "Branch cuts for complex elementary functions". */
Complex NAME(casin)(Complex z) {
    Complex p = NAME(csqrt)(COMPLEX(1 - __real__ z, -__imag__ z));
    Complex q = NAME(csqrt)(COMPLEX(1 + __real__ z, __imag__ z));
    return COMPLEX(NAME(atan2)(__real__ z, __real__(p * q)),
                   NAME(asinh)(__imag__(NAME(conj)(p) * q)));
}

Complex NAME(cacos)(Complex z) {
    Complex p = NAME(csqrt)(COMPLEX(1 - __real__ z, -__imag__ z));
    Complex q = NAME(csqrt)(COMPLEX(1 + __real__ z, __imag__ z));
    return COMPLEX(2 * NAME(atan2)(__real__ p, __real__ q),
                   NAME(asinh)(__imag__(NAME(conj)(q) * p)));
}

Complex NAME(cacosh)(Complex z) {
    Complex w = NAME(cacos)(z);
    return COMPLEX(NAME(fabs)(__imag__ w), NAME(copysign)(__real__ w, __imag__ z));
}

Complex NAME(catanh)(Complex z) {
    Real x = NAME(fabs)(__real__ z);
    Real y = __imag__ z;
    return COMPLEX(NAME(copysign)(NAME(log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, __real__ z),
                   NAME(atan2)(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}

Complex NAME(ccos)(Complex z) {
    return NAME(ccosh)(COMPLEX(-__imag__ z, __real__ z));
}

/* name(z) is -i other(iz). */
#define TURNED(name, other)                                                                        \
    Complex NAME(name)(Complex z) {                                                                \
        Complex w = NAME(other)(COMPLEX(-__imag__ z, __real__ z));                                 \
        return COMPLEX(__imag__ w, -__real__ w);                                                   \
    }

TURNED(csin, csinh)
TURNED(ctan, ctanh)
TURNED(casinh, casin)
TURNED(catan, catanh)

#undef Real
#undef NAME
#undef MULTIPLY
#undef DIVIDE
