/* Converting and moving the halves of cl_khr_fp16. To be moved, a half passes for a ushort. */
#include "builtins.h"

/* ---- From half, by way of float, which is exact ---- */

#define FROM_HALF(n, Type, mode)                                                                   \
    BUILTIN Type##n convert_##Type##n##mode(half##n x) {                                           \
        return convert_##Type##n##mode(convert_float##n(x));                                       \
    }
#define SAME(n, Type, mode)                                                                        \
    BUILTIN half##n convert_half##n##mode(half##n x) {                                             \
        return x;                                                                                  \
    }
#define EACH_ROUNDING(X, Type, prefix)                                                             \
    EACH_WIDTH(X, Type, prefix)                                                                    \
    EACH_WIDTH(X, Type, prefix##_rte)                                                              \
    EACH_WIDTH(X, Type, prefix##_rtz)                                                              \
    EACH_WIDTH(X, Type, prefix##_rtp)                                                              \
    EACH_WIDTH(X, Type, prefix##_rtn)

#define CAST(n, Type, x) CAST_##n(Type##n, x)
#define CAST_(Type, x) (Type)(x)
#define CAST_2(Type, x) __builtin_convertvector(x, Type)
#define CAST_3 CAST_2
#define CAST_4 CAST_2
#define CAST_8 CAST_2
#define CAST_16 CAST_2

#define WIDEN(n, Type, mode)                                                                       \
    BUILTIN Type##n convert_##Type##n##mode(half##n x) {                                           \
        return CAST(n, Type, x);                                                                   \
    }
EACH_ROUNDING(WIDEN, float, )
EACH_ROUNDING(WIDEN, double, )
EACH_ROUNDING(SAME, half, )

/* ---- To half ---- */

#define NEAREST(n, Type, mode)                                                                     \
    BUILTIN half##n convert_half##n##mode(Type##n x) {                                             \
        return CAST(n, half, x);                                                                   \
    }
#define DIRECTED_LANES(n, Type, mode)                                                              \
    BUILTIN half##n convert_half##n##mode(Type##n x) {                                             \
        RETURN_LANES(half, n, convert_half##mode(x[i]))                                            \
    }
/* Rounding twice in one direction is rounding once. */
#define DIRECTED(Type, mode, rounding)                                                             \
    BUILTIN half convert_half##mode(Type x) {                                                      \
        float wide = convert_float##mode(x);                                                       \
        return as_half(PTX(ushort, "=h", "cvt." #rounding ".f16.f32 %0, %1;", "f"(wide)));         \
    }                                                                                              \
    EACH_VECTOR(DIRECTED_LANES, Type, mode)
#define TO_HALF(Type)                                                                              \
    EACH_WIDTH(NEAREST, Type, )                                                                    \
    EACH_WIDTH(NEAREST, Type, _rte)                                                                \
    DIRECTED(Type, _rtz, rz)                                                                       \
    DIRECTED(Type, _rtp, rp)                                                                       \
    DIRECTED(Type, _rtn, rm)
TO_HALF(float)
TO_HALF(double)

#define INTEGER(Type)                                                                              \
    TO_HALF(Type) EACH_ROUNDING(FROM_HALF, Type, ) EACH_ROUNDING(FROM_HALF, Type, _sat)
INTEGER(char)
INTEGER(uchar)
INTEGER(short)
INTEGER(ushort)
INTEGER(int)
INTEGER(uint)
INTEGER(long)
INTEGER(ulong)

/* ---- Moving ---- */

#define SELECT(n, Mask)                                                                            \
    BUILTIN half##n select(half##n x, half##n y, Mask##n mask) {                                   \
        return as_half##n(select(as_ushort##n(x), as_ushort##n(y), mask));                         \
    }
EACH_WIDTH(SELECT, short)
EACH_WIDTH(SELECT, ushort)

#define SHUFFLE(n, m)                                                                              \
    BUILTIN half##n shuffle(half##m x, ushort##n mask) {                                           \
        return as_half##n(shuffle(as_ushort##m(x), mask));                                         \
    }                                                                                              \
    BUILTIN half##n shuffle2(half##m x, half##m y, ushort##n mask) {                               \
        return as_half##n(shuffle2(as_ushort##m(x), as_ushort##m(y), mask));                       \
    }
#define SHUFFLES(n) SHUFFLE(n, 2) SHUFFLE(n, 4) SHUFFLE(n, 8) SHUFFLE(n, 16)
SHUFFLES(2)
SHUFFLES(4)
SHUFFLES(8)
SHUFFLES(16)

#define LOAD(n, space)                                                                             \
    BUILTIN half##n vload##n(size_t index, const space half *from) {                               \
        return as_half##n(vload##n(index, (const space ushort *)from));                            \
    }
#define LOAD_AND_STORE(n, space)                                                                   \
    LOAD(n, space)                                                                                 \
    BUILTIN void vstore##n(half##n x, size_t index, space half *to) {                              \
        vstore##n(as_ushort##n(x), index, (space ushort *)to);                                     \
    }
EACH_VECTOR(LOAD, constant)
EACH_VECTOR(LOAD_AND_STORE, private)
EACH_VECTOR(LOAD_AND_STORE, global)
EACH_VECTOR(LOAD_AND_STORE, local)

#define COPY(n, target, source)                                                                    \
    BUILTIN event_t async_work_group_strided_copy(target half##n *to, const source half##n *from,  \
                                                  size_t count, size_t stride, event_t event) {    \
        return async_work_group_strided_copy(                                                      \
            (target ushort##n *)to, (const source ushort##n *)from, count, stride, event);         \
    }                                                                                              \
    BUILTIN event_t async_work_group_copy(target half##n *to, const source half##n *from,          \
                                          size_t count, event_t event) {                           \
        return async_work_group_strided_copy(to, from, count, 1, event);                           \
    }
EACH_WIDTH(COPY, local, global)
EACH_WIDTH(COPY, global, local)

#define OTHERS(n, space)                                                                           \
    BUILTIN half##n bitselect(half##n x, half##n y, half##n mask) {                                \
        return as_half##n(bitselect(as_ushort##n(x), as_ushort##n(y), as_ushort##n(mask)));        \
    }                                                                                              \
    BUILTIN void prefetch(const space half##n *from, size_t count) {                               \
        prefetch((const space ushort##n *)from, count);                                            \
    }
EACH_WIDTH(OTHERS, global)
