/* nvcc gives host code min and max too, and overloads for float that the C++ library lacks. */
#pragma clang system_header

#define __LLPTX_MIN_MAX(Result, Left, Right, smaller, larger)                                      \
    static inline Result smaller(Left __left, Right __right) {                                     \
        return (Result)__left < (Result)__right ? __left : __right;                                \
    }                                                                                              \
    static inline Result larger(Left __left, Right __right) {                                      \
        return (Result)__left > (Result)__right ? __left : __right;                                \
    }

#define __LLPTX_FOR_WIDTH(Signed, Unsigned)                                                        \
    __LLPTX_MIN_MAX(Signed, Signed, Signed, min, max)                                              \
    __LLPTX_MIN_MAX(Unsigned, Unsigned, Unsigned, min, max)                                        \
    __LLPTX_MIN_MAX(Unsigned, Signed, Unsigned, min, max)                                          \
    __LLPTX_MIN_MAX(Unsigned, Unsigned, Signed, min, max)

__LLPTX_FOR_WIDTH(int, unsigned)
__LLPTX_FOR_WIDTH(long, unsigned long)
__LLPTX_FOR_WIDTH(long long, unsigned long long)
__LLPTX_MIN_MAX(unsigned, unsigned, unsigned, umin, umax)
__LLPTX_MIN_MAX(long long, long long, long long, llmin, llmax)
__LLPTX_MIN_MAX(unsigned long long, unsigned long long, unsigned long long, ullmin, ullmax)

#define __LLPTX_FOR_FLOATS(Result, Left, Right, suffix)                                            \
    static inline Result min(Left __left, Right __right) {                                         \
        return __builtin_fmin##suffix(__left, __right);                                            \
    }                                                                                              \
    static inline Result max(Left __left, Right __right) {                                         \
        return __builtin_fmax##suffix(__left, __right);                                            \
    }

__LLPTX_FOR_FLOATS(float, float, float, f)
__LLPTX_FOR_FLOATS(double, double, double, )
__LLPTX_FOR_FLOATS(double, float, double, )
__LLPTX_FOR_FLOATS(double, double, float, )

#undef __LLPTX_MIN_MAX
#undef __LLPTX_FOR_WIDTH
#undef __LLPTX_FOR_FLOATS

#define __LLPTX_FOR_FLOAT(name)                                                                    \
    static inline float name(float __x) {                                                          \
        return name##f(__x);                                                                       \
    }
__LLPTX_FOR_FLOAT(erfinv)
__LLPTX_FOR_FLOAT(exp10)
__LLPTX_FOR_FLOAT(j0)
__LLPTX_FOR_FLOAT(j1)
__LLPTX_FOR_FLOAT(y0)
__LLPTX_FOR_FLOAT(y1)
#undef __LLPTX_FOR_FLOAT

static inline float jn(int __order, float __x) {
    return jnf(__order, __x);
}

static inline float yn(int __order, float __x) {
    return ynf(__order, __x);
}

static inline void sincos(float __x, float *__sine, float *__cosine) {
    sincosf(__x, __sine, __cosine);
}
