/* nvcc gives min and max to host code too. */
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
