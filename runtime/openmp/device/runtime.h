/* The device's OpenMP runtime. clang parses this folder as one source, which is then linked with a
 * program's device code. Nearly all of it is inlined, and most then folds away.
 * src/opt/openmp/openmp.h describes the compiler's part. */
#ifndef OPENMP_DEVICE_RUNTIME_H
#define OPENMP_DEVICE_RUNTIME_H

#include "opt/openmp/protocol.h"

#include <stdbool.h>
#include <stddef.h>

#define ENTRY __attribute__((always_inline))
#define HELPER static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define SHARED __attribute__((address_space(3), loader_uninitialized))

typedef const void *Location; /* clang's ident_t, which says nothing on the device */

/* Which of the `limit` threads make up the innermost team. */
typedef enum Sharing { THREAD_ALONE, ALL_THREADS, SOME_THREADS } Sharing;

/* omp_sched_t */
enum { KIND_STATIC = 1, KIND_DYNAMIC, KIND_GUIDED, KIND_AUTO };

/* The loop that a thread is taking chunks of. */
typedef struct Dispatch {
    int64_t first;
    int64_t last;
    int64_t chunk;
    int64_t next;    /* of a static schedule: where this thread's next chunk starts */
    int64_t current; /* of an ordered loop: the iteration that is running */
    int kind;
} Dispatch;

typedef struct Dimension {
    int64_t lower;
    int64_t count;
    int64_t step;
} Dimension;

/* What the omp_set_* routines set; zero for the default. Each task has its own copy. */
typedef struct Controls {
    int max_threads;
    int schedule;
    int chunk;
    bool forbids_parallel;
} Controls;

/* A thread's state. Only the outermost parallel region has more than one thread. */
typedef struct Context {
    Launch *launch;
    bool has_workers;
    uint32_t limit; /* how many threads the team has to draw on */
    int level;
    Sharing sharing;
    uint32_t thread; /* in the innermost region */
    uint32_t size;
    uint32_t outer_thread; /* in the outermost */
    uint32_t outer_size;
    uint32_t arrivals_due; /* at a counting barrier */
    Controls controls;
    uintptr_t allocator; /* zero for the default */

    bool is_in_task;
    bool is_in_final_task;
    Dispatch dispatch;
    /* Of a loop whose iterations wait for each other: */
    const Dimension *dimensions;
    int dimension_count;
    uint32_t *has_posted;
} Context;

/* ---- What the compiler settles ---- */

/* The calling thread's Context, of `size` bytes. In a kernel it is a stack slot. */
Context *__llptx_omp_context(size_t size);
/* Lets the functions that a kernel calls find that slot. It is dropped if none needs to. */
void __llptx_omp_publish(Context *context);
bool __llptx_omp_has_workers(void);
/* Between these two, each thread of the block runs for itself. */
void __llptx_omp_enter(void);
void __llptx_omp_leave(void);
void __llptx_omp_run_region(uintptr_t region, void **arguments);
void __llptx_omp_run_constructors(void);

/* ---- Memory ---- */

/* From the heap. Stops the kernel if there is none. */
void *__llptx_omp_allocate(size_t size);
/* What other threads can reach. The compiler finds a better place than the heap if it can. */
void *__kmpc_alloc_shared(size_t size);
void __kmpc_free_shared(void *memory, size_t size);

void *malloc(size_t size);
void free(void *memory);
int memcmp(const void *left, const void *right, size_t size);
int vprintf(const char *format, const void *arguments);
_Noreturn void __assertfail(const char *condition, const char *file, unsigned line,
                            const char *function, size_t character_size);

/* Prints why, and stops the kernel. */
_Noreturn void __llptx_omp_stop(const char *why);

HELPER Context *context(void) {
    return __llptx_omp_context(sizeof(Context));
}

HELPER uint32_t thread_in_block(void) {
    return __nvvm_read_ptx_sreg_tid_x();
}

HELPER uint32_t team_number(void) {
    return __nvvm_read_ptx_sreg_ctaid_x();
}

HELPER uint32_t team_count(void) {
    return __nvvm_read_ptx_sreg_nctaid_x();
}

HELPER int64_t least(int64_t left, int64_t right) {
    return left < right ? left : right;
}

HELPER int64_t greatest(int64_t left, int64_t right) {
    return left > right ? left : right;
}

HELPER uint32_t warps_for(uint32_t threads) {
    return (threads + WARP_SIZE - 1) / WARP_SIZE;
}

/* The lanes of this warp to wait for. Those past the end of a block need not be left out. */
HELPER uint32_t team_lanes(const Context *self) {
    uint32_t above = self->size - self->thread / WARP_SIZE * WARP_SIZE;
    return self->sharing == SOME_THREADS && above < WARP_SIZE ? (1U << above) - 1 : UINT32_MAX;
}

/* Waits for the other threads of the innermost team. */
HELPER void team_barrier(Context *self);

#endif
