/* Constructs that pick a thread or keep threads apart, and locks. */
#include "runtime.h"

/* Both fit the pointer that omp.h has for a lock. */
typedef struct Lock {
    uint32_t holder; /* zero if it is free */
    uint32_t depth;
} Lock;

static void **SHARED broadcast_list;

ENTRY int32_t __kmpc_masked(Location location, int32_t id, int32_t thread) {
    return context()->thread == (uint32_t)thread;
}

ENTRY int32_t __kmpc_master(Location location, int32_t id) {
    return context()->thread == 0;
}

ENTRY int32_t __kmpc_single(Location location, int32_t id) {
    return context()->thread == 0;
}

ENTRY void __kmpc_end_masked(Location location, int32_t id) {
}
ENTRY void __kmpc_end_master(Location location, int32_t id) {
}
ENTRY void __kmpc_end_single(Location location, int32_t id) {
}

/* The compiler has put the listed variables on the heap. */
ENTRY void __kmpc_copyprivate(Location location, int32_t id, size_t size, void **list,
                              void (*copy)(void *to, void *from), int32_t is_source) {
    Context *self = context();
    if (self->sharing == THREAD_ALONE)
        return;
    if (is_source) {
        for (size_t i = 0; i < size / sizeof *list; i++)
            if (__nvvm_isspacep_local(list[i]))
                __llptx_omp_stop("copyprivate names a variable of another function");
        broadcast_list = __builtin_memcpy(__llptx_omp_allocate(size), list, size);
    }
    team_barrier(self);
    if (!is_source)
        copy(list, broadcast_list);
    team_barrier(self);
    if (is_source)
        free(broadcast_list);
}

ENTRY void __kmpc_flush(Location location) {
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* Cancellation is never switched on. */
ENTRY int32_t __kmpc_cancel(Location location, int32_t id, int32_t kind) {
    return 0;
}

ENTRY int32_t __kmpc_cancellationpoint(Location location, int32_t id, int32_t kind) {
    return 0;
}

ENTRY int32_t __kmpc_cancel_barrier(Location location, int32_t id) {
    team_barrier(context());
    return 0;
}

HELPER bool try_lock(Lock *lock, uint32_t holder) {
    uint32_t expected = 0;
    return __atomic_compare_exchange_n(&lock->holder, &expected, holder, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
}

HELPER void take_lock(Lock *lock, uint32_t holder) {
    enum { LONGEST_PAUSE = 4096 }; /* nanoseconds */
    for (uint32_t pause = 8; !try_lock(lock, holder); pause += pause < LONGEST_PAUSE ? pause : 0)
        __asm__ volatile("nanosleep.u32 %0;" ::"r"(pause));
}

ENTRY void omp_init_lock(Lock *lock) {
    *lock = (Lock){0};
}

ENTRY void omp_set_lock(Lock *lock) {
    take_lock(lock, 1);
}

ENTRY int omp_test_lock(Lock *lock) {
    return try_lock(lock, 1);
}

ENTRY void omp_unset_lock(Lock *lock) {
    __atomic_store_n(&lock->holder, 0, __ATOMIC_RELEASE);
}

ENTRY void omp_init_lock_with_hint(Lock *lock, int hint) {
    omp_init_lock(lock);
}

ENTRY void omp_init_nest_lock(Lock *lock) {
    omp_init_lock(lock);
}

ENTRY void omp_init_nest_lock_with_hint(Lock *lock, int hint) {
    omp_init_lock(lock);
}

ENTRY void omp_destroy_lock(Lock *lock) {
}
ENTRY void omp_destroy_nest_lock(Lock *lock) {
}

HELPER uint32_t holder_number(void) {
    return 1 + team_number() * MOST_THREADS + context()->outer_thread;
}

HELPER bool holds(Lock *lock) {
    return __atomic_load_n(&lock->holder, __ATOMIC_RELAXED) == holder_number();
}

ENTRY void omp_set_nest_lock(Lock *lock) {
    if (!holds(lock))
        take_lock(lock, holder_number());
    lock->depth++;
}

ENTRY int omp_test_nest_lock(Lock *lock) {
    return holds(lock) || try_lock(lock, holder_number()) ? (int)++lock->depth : 0;
}

ENTRY void omp_unset_nest_lock(Lock *lock) {
    if (--lock->depth == 0)
        omp_unset_lock(lock);
}

/* A critical region keeps out the threads of all teams. */
ENTRY void __kmpc_critical(Location location, int32_t id, Lock *name) {
    omp_set_lock(name);
}

ENTRY void __kmpc_critical_with_hint(Location location, int32_t id, Lock *name, uintptr_t hint) {
    omp_set_lock(name);
}

ENTRY void __kmpc_end_critical(Location location, int32_t id, Lock *name) {
    omp_unset_lock(name);
}

/* clang has a warp's lanes take turns at a critical region. From sm_70 on, the lock is enough. */
ENTRY uint64_t __kmpc_warp_active_thread_mask(void) {
    return 0;
}

ENTRY void __kmpc_syncwarp(uint64_t mask) {
}
