/* The device functions that are built into nvcc and that clang lacks. */
#pragma clang system_header

extern "C" {
/* What a table of virtual functions holds for one that has no body. */
__device__ __attribute__((weak)) void __cxa_pure_virtual() {
    __builtin_trap();
}

__device__ __attribute__((weak)) void __cxa_deleted_virtual() {
    __builtin_trap();
}

__device__ inline unsigned short __nv_bswap16_impl(unsigned short __value) {
    return __builtin_bswap16(__value);
}

__device__ inline unsigned __nv_bswap32_impl(unsigned __value) {
    return __builtin_bswap32(__value);
}

__device__ inline unsigned long long __nv_bswap64_impl(unsigned long long __value) {
    return __builtin_bswap64(__value);
}

__device__ inline unsigned __nv_isGridConstant_impl(const void *__pointer) {
    unsigned __is;
    asm("{ .reg .pred p; isspacep.param p, %1; selp.u32 %0, 1, 0, p; }"
        : "=r"(__is)
        : "l"(__pointer));
    return __is;
}

__device__ void *__cuda_syscall_aligned_malloc(size_t __size, size_t __alignment);

__device__ inline void *__nv_aligned_device_malloc(size_t __size, size_t __alignment) {
    return __cuda_syscall_aligned_malloc(__size, __alignment);
}
}

/* clang declares these, and never defines them. */
static inline __device__ double nan(const char *__tag) {
    return __nv_nan((const signed char *)__tag);
}

static inline __device__ float nanf(const char *__tag) {
    return __nv_nanf((const signed char *)__tag);
}

static inline __device__ int __signbit(double __x) {
    return __nv_signbitd(__x);
}

extern "C" __device__ float __nv_fast_tanhf(float);

static inline __device__ float __tanhf(float __x) {
    return __nv_fast_tanhf(__x);
}

/* nvcc wraps a lambda with __device__ in a type of its own. clang leaves it an ordinary closure. */
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

#define __prof_trigger(counter) asm volatile("pmevent %0;" ::"n"(counter))

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
__device__ inline int __reduce_add_sync(unsigned __mask, int __value) {
    return __reduce_add_sync(__mask, (unsigned)__value);
}
#endif

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 900
template <class _Value,
          bool = sizeof(_Value) == 16 && __alignof(_Value) >= 16 && __is_trivially_copyable(_Value)>
struct __llptx_atomic128 {};

template <class _Value> struct __llptx_atomic128<_Value, true> {
    typedef _Value __type;
};

#define __LLPTX_BITS(value) __builtin_bit_cast(unsigned __int128, value)
#define __LLPTX_WIDE_ATOMICS(suffix, scope)                                                        \
    __device__ inline float2 atomicAdd##suffix(float2 *__address, float2 __value) {                \
        float2 __old;                                                                              \
        asm volatile("atom" scope ".add.v2.f32 {%0, %1}, [%2], {%3, %4};"                          \
                     : "=f"(__old.x), "=f"(__old.y)                                                \
                     : "l"(__address), "f"(__value.x), "f"(__value.y)                              \
                     : "memory");                                                                  \
        return __old;                                                                              \
    }                                                                                              \
    __device__ inline float4 atomicAdd##suffix(float4 *__address, float4 __value) {                \
        float4 __old;                                                                              \
        asm volatile("atom" scope ".add.v4.f32 {%0, %1, %2, %3}, [%4], {%5, %6, %7, %8};"          \
                     : "=f"(__old.x), "=f"(__old.y), "=f"(__old.z), "=f"(__old.w)                  \
                     : "l"(__address), "f"(__value.x), "f"(__value.y), "f"(__value.z),             \
                       "f"(__value.w)                                                              \
                     : "memory");                                                                  \
        return __old;                                                                              \
    }                                                                                              \
    template <class _Value>                                                                        \
    __device__ inline typename __llptx_atomic128<_Value>::__type atomicCAS##suffix(                \
        _Value *__address, _Value __expected, _Value __value) {                                    \
        unsigned __int128 __old;                                                                   \
        asm volatile("atom" scope ".cas.b128 %0, [%1], %2, %3;"                                    \
                     : "=q"(__old)                                                                 \
                     : "l"(__address), "q"(__LLPTX_BITS(__expected)), "q"(__LLPTX_BITS(__value))   \
                     : "memory");                                                                  \
        return __builtin_bit_cast(_Value, __old);                                                  \
    }                                                                                              \
    template <class _Value>                                                                        \
    __device__ inline typename __llptx_atomic128<_Value>::__type atomicExch##suffix(               \
        _Value *__address, _Value __value) {                                                       \
        unsigned __int128 __old;                                                                   \
        asm volatile("atom" scope ".exch.b128 %0, [%1], %2;"                                       \
                     : "=q"(__old)                                                                 \
                     : "l"(__address), "q"(__LLPTX_BITS(__value))                                  \
                     : "memory");                                                                  \
        return __builtin_bit_cast(_Value, __old);                                                  \
    }

__LLPTX_WIDE_ATOMICS(, "")
__LLPTX_WIDE_ATOMICS(_block, ".cta")
__LLPTX_WIDE_ATOMICS(_system, ".sys")
#undef __LLPTX_WIDE_ATOMICS
#undef __LLPTX_BITS
#endif

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 1000
#define __LLPTX_PAIR(value) "l"(__builtin_bit_cast(unsigned long long, value))
#define __LLPTX_PAIRED(instruction, operands, ...)                                                 \
    unsigned long long __result;                                                                   \
    asm(instruction ".f32x2 %0, " operands ";" : "=l"(__result) : __VA_ARGS__);                    \
    return __builtin_bit_cast(float2, __result);
#define __LLPTX_PAIRED_FLOATS(rounding, modifier)                                                  \
    __device__ inline float2 __fadd2_##rounding(float2 __x, float2 __y){__LLPTX_PAIRED(            \
        "add" modifier, "%1, %2", __LLPTX_PAIR(__x),                                               \
        __LLPTX_PAIR(__y))} __device__ inline float2 __fmul2_##rounding(float2 __x, float2 __y){   \
        __LLPTX_PAIRED(                                                                            \
            "mul" modifier, "%1, %2", __LLPTX_PAIR(__x),                                           \
            __LLPTX_PAIR(__y))} __device__ inline float2 __ffma2_##rounding(float2 __x,            \
                                                                            float2 __y,            \
                                                                            float2 __z) {          \
        __LLPTX_PAIRED("fma" modifier, "%1, %2, %3", __LLPTX_PAIR(__x), __LLPTX_PAIR(__y),         \
                       __LLPTX_PAIR(__z))                                                          \
    }

__LLPTX_PAIRED_FLOATS(rn, ".rn")
__LLPTX_PAIRED_FLOATS(rz, ".rz")
__LLPTX_PAIRED_FLOATS(rd, ".rm")
__LLPTX_PAIRED_FLOATS(ru, ".rp")
#undef __LLPTX_PAIR
#undef __LLPTX_PAIRED
#undef __LLPTX_PAIRED_FLOATS
#endif
