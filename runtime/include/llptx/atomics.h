/* nvcc's __nv_atomic functions, as GCC's. Each takes a scope last; the system's serves for all. */
#pragma clang system_header

enum {
    __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
    __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
    __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
    __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
    __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
    __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST
};

enum {
    __NV_THREAD_SCOPE_THREAD,
    __NV_THREAD_SCOPE_BLOCK,
    __NV_THREAD_SCOPE_CLUSTER,
    __NV_THREAD_SCOPE_DEVICE,
    __NV_THREAD_SCOPE_SYSTEM
};

#define __nv_atomic_thread_fence(order, ...) __atomic_thread_fence(order)
#define __nv_atomic_load(place, result, order, ...) __atomic_load(place, result, order)
#define __nv_atomic_load_n(place, order, ...) __atomic_load_n(place, order)
#define __nv_atomic_store(place, value, order, ...) __atomic_store(place, value, order)
#define __nv_atomic_store_n(place, value, order, ...) __atomic_store_n(place, value, order)
#define __nv_atomic_exchange(place, value, old, order, ...)                                        \
    __atomic_exchange(place, value, old, order)
#define __nv_atomic_exchange_n(place, value, order, ...) __atomic_exchange_n(place, value, order)
#define __nv_atomic_compare_exchange(place, expected, value, is_weak, success, failure, ...)       \
    __atomic_compare_exchange(place, expected, value, is_weak, success, failure)
#define __nv_atomic_compare_exchange_n(place, expected, value, is_weak, success, failure, ...)     \
    __atomic_compare_exchange_n(place, expected, value, is_weak, success, failure)

#define __nv_atomic_fetch_add(place, value, order, ...) __atomic_fetch_add(place, value, order)
#define __nv_atomic_fetch_sub(place, value, order, ...) __atomic_fetch_sub(place, value, order)
#define __nv_atomic_fetch_and(place, value, order, ...) __atomic_fetch_and(place, value, order)
#define __nv_atomic_fetch_or(place, value, order, ...) __atomic_fetch_or(place, value, order)
#define __nv_atomic_fetch_xor(place, value, order, ...) __atomic_fetch_xor(place, value, order)
#define __nv_atomic_fetch_min(place, value, order, ...) __atomic_fetch_min(place, value, order)
#define __nv_atomic_fetch_max(place, value, order, ...) __atomic_fetch_max(place, value, order)

#define __nv_atomic_add(...) ((void)__nv_atomic_fetch_add(__VA_ARGS__))
#define __nv_atomic_sub(...) ((void)__nv_atomic_fetch_sub(__VA_ARGS__))
#define __nv_atomic_and(...) ((void)__nv_atomic_fetch_and(__VA_ARGS__))
#define __nv_atomic_or(...) ((void)__nv_atomic_fetch_or(__VA_ARGS__))
#define __nv_atomic_xor(...) ((void)__nv_atomic_fetch_xor(__VA_ARGS__))
#define __nv_atomic_min(...) ((void)__nv_atomic_fetch_min(__VA_ARGS__))
#define __nv_atomic_max(...) ((void)__nv_atomic_fetch_max(__VA_ARGS__))
