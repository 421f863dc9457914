/* Fences, barriers, 64-bit atomics and those of OpenCL C 3.0. The compiler gives every atomic the
 * scope of the device. */
#include "builtins.h"

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope) {
    if (order == memory_order_relaxed)
        return;
    if (flags & ~CLK_LOCAL_MEM_FENCE && scope == memory_scope_device)
        __nvvm_membar_gl();
    else
        __nvvm_membar_cta();
}

/* Programs count on these to order what other work-groups see. */
#define FENCE(name)                                                                                \
    BUILTIN void name(cl_mem_fence_flags flags) {                                                  \
        atomic_work_item_fence(flags, memory_order_acq_rel, memory_scope_device);                  \
    }
FENCE(mem_fence)
FENCE(read_mem_fence)
FENCE(write_mem_fence)

BUILTIN void work_group_barrier(cl_mem_fence_flags flags) {
    barrier(flags);
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    if (scope == memory_scope_device)
        mem_fence(flags);
    barrier(flags);
}

/* ---- cl_khr_int64_base_atomics and cl_khr_int64_extended_atomics ---- */

#define ATOM(Type, space, name, operation)                                                         \
    BUILTIN Type atom_##name(volatile space Type *place, Type value) {                             \
        return __atomic_##operation(place, value, __ATOMIC_RELAXED);                               \
    }

#define ATOMS(Type, space)                                                                         \
    ATOM(Type, space, add, fetch_add)                                                              \
    ATOM(Type, space, sub, fetch_sub)                                                              \
    ATOM(Type, space, and, fetch_and)                                                              \
    ATOM(Type, space, or, fetch_or)                                                                \
    ATOM(Type, space, xor, fetch_xor)                                                              \
    ATOM(Type, space, min, fetch_min)                                                              \
    ATOM(Type, space, max, fetch_max)                                                              \
    ATOM(Type, space, xchg, exchange_n)                                                            \
    BUILTIN Type atom_inc(volatile space Type *place) {                                            \
        return atom_add(place, (Type)1);                                                           \
    }                                                                                              \
    BUILTIN Type atom_dec(volatile space Type *place) {                                            \
        return atom_sub(place, (Type)1);                                                           \
    }                                                                                              \
    BUILTIN Type atom_cmpxchg(volatile space Type *place, Type expected, Type value) {             \
        __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED,              \
                                    __ATOMIC_RELAXED);                                             \
        return expected;                                                                           \
    }
ATOMS(long, global)
ATOMS(long, local)
ATOMS(ulong, global)
ATOMS(ulong, local)

/* ---- OpenCL C 3.0 ---- */

#define LIST(...) __VA_ARGS__
#define DEVICE memory_scope_device
#define STRICT memory_order_seq_cst

/* A function with an order and a scope, and its forms that leave them out. */
#define ORDERED(Result, name, parameters, arguments, ...)                                          \
    BUILTIN Result name##_explicit(LIST parameters, memory_order order, memory_scope scope) {      \
        return __VA_ARGS__;                                                                        \
    }                                                                                              \
    BUILTIN Result name##_explicit(LIST parameters, memory_order order) {                          \
        return name##_explicit(LIST arguments, order, DEVICE);                                     \
    }                                                                                              \
    BUILTIN Result name(LIST parameters) {                                                         \
        return name##_explicit(LIST arguments, STRICT, DEVICE);                                    \
    }

#define UPDATE(Result, name, Type, Operand, space)                                                 \
    ORDERED(Result, name, (volatile space atomic_##Type * place, Operand value), (place, value),   \
            __opencl_##name(place, value, order, DEVICE))

#define COMPARE(name, Type, space, other)                                                          \
    BUILTIN bool name##_explicit(volatile space atomic_##Type *place, other Type *expected,        \
                                 Type value, memory_order order, memory_order failure,             \
                                 memory_scope scope) {                                             \
        Type seen = *expected;                                                                     \
        if (__opencl_atomic_compare_exchange_strong(place, &seen, value, order, failure, DEVICE))  \
            return true;                                                                           \
        *expected = seen;                                                                          \
        return false;                                                                              \
    }                                                                                              \
    BUILTIN bool name##_explicit(volatile space atomic_##Type *place, other Type *expected,        \
                                 Type value, memory_order order, memory_order failure) {           \
        return name##_explicit(place, expected, value, order, failure, DEVICE);                    \
    }                                                                                              \
    BUILTIN bool name(volatile space atomic_##Type *place, other Type *expected, Type value) {     \
        return name##_explicit(place, expected, value, STRICT, STRICT, DEVICE);                    \
    }
#define COMPARES(name, Type, space)                                                                \
    COMPARE(name, Type, space, private)                                                            \
    COMPARE(name, Type, space, global)                                                             \
    COMPARE(name, Type, space, local)

#define OF_ANY_TYPE(Type, space)                                                                   \
    BUILTIN void atomic_init(volatile space atomic_##Type *place, Type value) {                    \
        __opencl_atomic_init(place, value);                                                        \
    }                                                                                              \
    ORDERED(Type, atomic_load, (volatile space atomic_##Type * place), (place),                    \
            __opencl_atomic_load(place, order, DEVICE))                                            \
    UPDATE(void, atomic_store, Type, Type, space)                                                  \
    UPDATE(Type, atomic_exchange, Type, Type, space)                                               \
    COMPARES(atomic_compare_exchange_strong, Type, space)                                          \
    COMPARES(atomic_compare_exchange_weak, Type, space)

#define ARITHMETIC(Type, Operand, space)                                                           \
    UPDATE(Type, atomic_fetch_add, Type, Operand, space)                                           \
    UPDATE(Type, atomic_fetch_sub, Type, Operand, space)                                           \
    UPDATE(Type, atomic_fetch_and, Type, Operand, space)                                           \
    UPDATE(Type, atomic_fetch_or, Type, Operand, space)                                            \
    UPDATE(Type, atomic_fetch_xor, Type, Operand, space)                                           \
    UPDATE(Type, atomic_fetch_min, Type, Operand, space)                                           \
    UPDATE(Type, atomic_fetch_max, Type, Operand, space)

#define OF_INTEGER(Type, space) OF_ANY_TYPE(Type, space) ARITHMETIC(Type, Type, space)

/* The forms for intptr_t and uintptr_t mix signs. */
#define IN_SPACE(space)                                                                            \
    OF_INTEGER(int, space)                                                                         \
    OF_INTEGER(uint, space)                                                                        \
    OF_INTEGER(long, space)                                                                        \
    OF_INTEGER(ulong, space)                                                                       \
    OF_ANY_TYPE(float, space)                                                                      \
    OF_ANY_TYPE(double, space)                                                                     \
    ARITHMETIC(ulong, long, space)                                                                 \
    ARITHMETIC(long, ulong, space)                                                                 \
    ORDERED(bool, atomic_flag_test_and_set, (volatile space atomic_flag * flag), (flag),           \
            atomic_exchange_explicit(flag, 1, order, scope))                                       \
    ORDERED(void, atomic_flag_clear, (volatile space atomic_flag * flag), (flag),                  \
            atomic_store_explicit(flag, 0, order, scope))
IN_SPACE(global)
IN_SPACE(local)
