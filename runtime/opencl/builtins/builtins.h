/* What the built-in functions share. They are those that libclc lacks for NVPTX or gets wrong, and
 * those that NVIDIA's hardware or libdevice does faster. A program takes from here first. */
#ifndef OPENCL_BUILTINS_H
#define OPENCL_BUILTINS_H

#include "ir/opencl.h"

#include <opencl-c.h>

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable, always_inline))

/* X(lanes, ...) for each width of vector, and for the scalar too. */
#define EACH_VECTOR(X, ...)                                                                        \
    X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)
#define EACH_WIDTH(X, ...) X(, __VA_ARGS__) EACH_VECTOR(X, __VA_ARGS__)

/* Returns a vector whose lane `i` is the expression. */
#define RETURN_LANES(Type, n, ...)                                                                 \
    Type##n result;                                                                                \
    _Pragma("unroll") for (int i = 0; i < n; i++) result[i] = __VA_ARGS__;                         \
    return result;

/* The vector forms of a function, from its scalar form. */
#define BY_LANES_1(n, Result, name, Type)                                                          \
    BUILTIN Result##n name(Type##n x) {                                                            \
        RETURN_LANES(Result, n, name(x[i]))                                                        \
    }
#define BY_LANES_2(n, Type, name)                                                                  \
    BUILTIN Type##n name(Type##n x, Type##n y) {                                                   \
        RETURN_LANES(Type, n, name(x[i], y[i]))                                                    \
    }

/* All forms of a function, from an expression of the scalars `x` and `y`. */
#define UNARY(Result, name, Type, ...)                                                             \
    BUILTIN Result name(Type x) {                                                                  \
        return __VA_ARGS__;                                                                        \
    }                                                                                              \
    EACH_VECTOR(BY_LANES_1, Result, name, Type)
#define BINARY(Type, name, ...)                                                                    \
    BUILTIN Type name(Type x, Type y) {                                                            \
        return __VA_ARGS__;                                                                        \
    }                                                                                              \
    EACH_VECTOR(BY_LANES_2, Type, name)

/* One PTX instruction as an expression. The constraint is the result's. */
#define PTX(Result, constraint, text, ...)                                                         \
    ({                                                                                             \
        Result ptx_result;                                                                         \
        __asm__(text : constraint(ptx_result) : __VA_ARGS__);                                      \
        ptx_result;                                                                                \
    })

#endif
