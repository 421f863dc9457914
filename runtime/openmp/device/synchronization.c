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

HELPER bool try_lock(uint32_t *lock, uint32_t holder) {
    uint32_t expected = 0;
    return __atomic_compare_exchange_n(lock, &expected, holder, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
}

HELPER void take_lock(uint32_t *lock, uint32_t holder) {
    enum { LONGEST_PAUSE = 4096 }; /* nanoseconds */
    for (uint32_t pause = 8; !try_lock(lock, holder); pause += pause < LONGEST_PAUSE ? pause : 0)
        __asm__ volatile("nanosleep.u32 %0;" ::"r"(pause));
}

HELPER void drop_lock(uint32_t *lock) {
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
}

ENTRY void omp_init_lock(Lock *lock) {
    *lock = (Lock){0};
}

ENTRY void omp_set_lock(Lock *lock) {
    take_lock(&lock->holder, 1);
}

ENTRY int omp_test_lock(Lock *lock) {
    return try_lock(&lock->holder, 1);
}

ENTRY void omp_unset_lock(Lock *lock) {
    drop_lock(&lock->holder);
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
        take_lock(&lock->holder, holder_number());
    lock->depth++;
}

ENTRY int omp_test_nest_lock(Lock *lock) {
    return holds(lock) || try_lock(&lock->holder, holder_number()) ? (int)++lock->depth : 0;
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

/* ---- C++'s local statics. The first byte of a guard says that its variable is made. ---- */

typedef struct StaticGuard {
    uint8_t is_made;
    uint32_t holder;
} StaticGuard;

int __cxa_guard_acquire(StaticGuard *guard) {
    take_lock(&guard->holder, 1);
    if (!guard->is_made)
        return 1;
    drop_lock(&guard->holder);
    return 0;
}

void __cxa_guard_release(StaticGuard *guard) {
    __atomic_store_n(&guard->is_made, 1, __ATOMIC_RELEASE);
    drop_lock(&guard->holder);
}

/* ---- Atomic objects for which there is no instruction, such as complex numbers ---- */

enum { OBJECT_LOCK_COUNT = 64, OBJECT_GRAIN = 16 };

static uint32_t object_locks[OBJECT_LOCK_COUNT];

/* Reads the object into `old`, and then writes `new` if the object was as `expected`. Any of the
 * three may be null. Returns whether it was. */
static bool access_object(size_t size, void *object, void *old, const void *expected,
                          const void *new) {
    uint32_t *lock = &object_locks[(uintptr_t)object / OBJECT_GRAIN % OBJECT_LOCK_COUNT];
    take_lock(lock, 1);
    bool is_expected = !expected || memcmp(object, expected, size) == 0;
    if (old)
        __builtin_memcpy(old, object, size);
    if (new && is_expected)
        __builtin_memcpy(object, new, size);
    drop_lock(lock);
    return is_expected;
}

/* C cannot spell these names, which are clang's built-in functions too. */
void load_object(size_t, void *, void *, int) __asm__("__atomic_load");
void store_object(size_t, void *, const void *, int) __asm__("__atomic_store");
bool replace_object(size_t, void *, void *, const void *, int,
                    int) __asm__("__atomic_compare_exchange");

void load_object(size_t size, void *object, void *value, int order) {
    access_object(size, object, value, NULL, NULL);
}

void store_object(size_t size, void *object, const void *value, int order) {
    access_object(size, object, NULL, NULL, value);
}

bool replace_object(size_t size, void *object, void *expected, const void *value, int order,
                    int failure_order) {
    return access_object(size, object, expected, expected, value);
}
