/* Sharing out a loop's iterations. clang numbers them upwards, and bounds are inclusive. */
#include "runtime.h"

typedef struct Share {
    int64_t lower;
    int64_t upper;
    int64_t stride;
    bool has_last;
} Share;

static SHARED unsigned long long taken;    /* iterations of a dynamic or guided loop */
static SHARED long long next_in_order;     /* the iteration whose `ordered` region may run */
static uint32_t *SHARED posted_iterations; /* passes Context.has_posted to the team */

HELPER Share share_in_blocks(int64_t first, int64_t last, uint32_t id, uint32_t count) {
    uint64_t total = (uint64_t)(last - first + 1);
    int64_t each = (int64_t)(total / count);
    int64_t extra = (int64_t)(total % count);
    int64_t lower = first + id * each + least(id, extra);
    int64_t upper = lower + each - (id >= extra);
    return (Share){lower, upper, last + 1 - lower, lower <= last && upper == last};
}

/* No bound goes further past the last iteration than it must, lest it overflow the loop's type. */
HELPER Share share_in_chunks(int64_t first, int64_t last, int64_t chunk, uint32_t id,
                             uint32_t count) {
    chunk = greatest(least(chunk, last - first + 1), 1);
    int64_t lower = least(first + id * chunk, last + 1);
    return (Share){lower, least(lower + chunk - 1, last), least(chunk * count, last + 1 - lower),
                   (uint64_t)(last - first) / (uint64_t)chunk % count == id};
}

HELPER Share share_cyclically(int64_t first, int64_t last, uint32_t id, uint32_t count) {
    return (Share){first + id, last, count, (uint64_t)(last - first) % count == id};
}

HELPER Share share(int32_t schedule, int64_t first, int64_t last, int64_t chunk) {
    const Context *self = context();
    switch (schedule & SCHEDULE_MASK) {
    case SCHEDULE_GRID:
        return share_cyclically(first, last, team_number() * self->size + self->thread,
                                team_count() * self->size);
    case SCHEDULE_GRID_TEAMS:
        return (Share){first, last, 0,
                       (uint64_t)(last - first) / self->limit % team_count() == team_number()};
    case SCHEDULE_CYCLIC:
        return share_cyclically(first, last, self->thread, self->size);
    case SCHEDULE_TEAMS:
        return share_in_blocks(first, last, team_number(), team_count());
    case SCHEDULE_TEAM_CHUNKS:
        return share_in_chunks(first, last, chunk, team_number(), team_count());
    case SCHEDULE_STATIC_CHUNKS:
    case SCHEDULE_SIMD_CHUNKS:
        return share_in_chunks(first, last, chunk, self->thread, self->size);
    default:
        return share_in_blocks(first, last, self->thread, self->size);
    }
}

/* ---- Schedules that hand out one chunk at a time ---- */

HELPER int kind_of(const Context *self, int schedule, int64_t *chunk) {
    switch (schedule) {
    case SCHEDULE_STATIC_CHUNKS:
        return KIND_STATIC;
    case SCHEDULE_STATIC:
        *chunk = 0;
        return KIND_STATIC;
    case SCHEDULE_GUIDED:
        return KIND_GUIDED;
    case SCHEDULE_AUTO:
        return KIND_AUTO;
    case SCHEDULE_RUNTIME:
        *chunk = self->controls.schedule ? self->controls.chunk : self->launch->settings.chunk;
        return (self->controls.schedule ? self->controls.schedule
                                        : self->launch->settings.schedule) &
               SCHEDULE_MASK;
    default:
        return KIND_DYNAMIC;
    }
}

HELPER void start_dispatch(int32_t schedule, int64_t first, int64_t last, int64_t chunk) {
    Context *self = context();
    schedule &= SCHEDULE_MASK;
    bool is_ordered = schedule >= SCHEDULE_STATIC_CHUNKS + SCHEDULE_ORDERED;
    int kind = kind_of(self, schedule - (is_ordered ? SCHEDULE_ORDERED : 0), &chunk);
    if (kind == KIND_AUTO || self->sharing == THREAD_ALONE) {
        chunk = kind == KIND_AUTO;
        kind = KIND_STATIC;
    }
    /* A static schedule must give a thread the same iterations as it does without `ordered`. */
    bool is_in_blocks = kind == KIND_STATIC && chunk <= 0;
    Share block = share_in_blocks(first, last, self->thread, self->size);
    chunk =
        greatest(is_in_blocks ? block.upper - block.lower + 1 : least(chunk, last - first + 1), 1);
    int64_t next = is_in_blocks ? block.lower : first + self->thread * chunk;
    self->dispatch = (Dispatch){first, last, chunk, next, 0, kind};
    if (self->sharing == THREAD_ALONE || (kind == KIND_STATIC && !is_ordered))
        return;
    team_barrier(self); /* some may still be in the loop before */
    if (self->thread == 0) {
        taken = 0;
        next_in_order = first;
    }
    team_barrier(self);
}

HELPER Share next_chunk(void) {
    Context *self = context();
    Dispatch *loop = &self->dispatch;
    int64_t lower = loop->next;
    int64_t size = loop->chunk;
    if (loop->kind == KIND_STATIC) {
        loop->next += size * self->size;
    } else {
        if (loop->kind == KIND_GUIDED) {
            int64_t done = (int64_t)__atomic_load_n(&taken, __ATOMIC_RELAXED);
            size =
                greatest(size, (loop->last - loop->first + 1 - done) / (2 * (int64_t)self->size));
        }
        lower = loop->first + (int64_t)__atomic_fetch_add(&taken, size, __ATOMIC_RELAXED);
    }
    loop->current = lower;
    int64_t upper = least(lower + size - 1, loop->last);
    return (Share){lower, upper, 1, upper == loop->last};
}

ENTRY void __kmpc_ordered(Location location, int32_t id) {
    const Context *self = context();
    while (self->sharing != THREAD_ALONE &&
           __atomic_load_n(&next_in_order, __ATOMIC_ACQUIRE) != self->dispatch.current)
        continue;
}

ENTRY void __kmpc_end_ordered(Location location, int32_t id) {
}

/* An iteration need not have reached an `ordered` region, so it may have yet to wait its turn. */
HELPER void finish_ordered_iteration(void) {
    Context *self = context();
    __kmpc_ordered(NULL, 0);
    if (self->sharing != THREAD_ALONE)
        __atomic_store_n(&next_in_order, ++self->dispatch.current, __ATOMIC_RELEASE);
}

#define GIVE_SHARE(Type, own)                                                                      \
    *has_last = (own).has_last;                                                                    \
    *lower = (Type)(own).lower;                                                                    \
    *upper = (Type)(own).upper;                                                                    \
    *stride = (Type)(own).stride

#define STATIC_ENTRY(name, Type, Signed)                                                           \
    ENTRY void name(Location location, int32_t id, int32_t schedule, int32_t *has_last,            \
                    Type *lower, Type *upper, Type *stride, Signed step, Signed chunk) {           \
        Share own = share(schedule, (int64_t)*lower, (int64_t)*upper, chunk);                      \
        GIVE_SHARE(Type, own);                                                                     \
    }

#define LOOP_ENTRIES(suffix, Type, Signed)                                                         \
    STATIC_ENTRY(__kmpc_for_static_init_##suffix, Type, Signed)                                    \
    STATIC_ENTRY(__kmpc_distribute_static_init_##suffix, Type, Signed)                             \
    ENTRY void __kmpc_dispatch_init_##suffix(Location location, int32_t id, int32_t schedule,      \
                                             Type lower, Type upper, Signed step, Signed chunk) {  \
        start_dispatch(schedule, (int64_t)lower, (int64_t)upper, chunk);                           \
    }                                                                                              \
    ENTRY int32_t __kmpc_dispatch_next_##suffix(Location location, int32_t id, int32_t *has_last,  \
                                                Type *lower, Type *upper, Type *stride) {          \
        Share own = next_chunk();                                                                  \
        if (own.lower > own.upper)                                                                 \
            return 0;                                                                              \
        GIVE_SHARE(Type, own);                                                                     \
        return 1;                                                                                  \
    }                                                                                              \
    ENTRY void __kmpc_dispatch_fini_##suffix(Location location, int32_t id) {                      \
        finish_ordered_iteration();                                                                \
    }

LOOP_ENTRIES(4, int32_t, int32_t)
LOOP_ENTRIES(4u, uint32_t, int32_t)
LOOP_ENTRIES(8, int64_t, int64_t)
LOOP_ENTRIES(8u, uint64_t, int64_t)

ENTRY void __kmpc_for_static_fini(Location location, int32_t id) {
}
ENTRY void __kmpc_distribute_static_fini(Location location, int32_t id) {
}
ENTRY void __kmpc_dispatch_deinit(Location location, int32_t id) {
}

/* ---- ordered(n), whose iterations name those that they wait for ---- */

/* Where an iteration's bit is, or -1 if it lies outside the loops. */
HELPER int64_t iteration_index(const Context *self, const int64_t *iteration) {
    int64_t index = 0;
    for (int i = 0; i < self->dimension_count; i++) {
        if (iteration[i] < 0 || iteration[i] >= self->dimensions[i].count)
            return -1;
        index = index * self->dimensions[i].count + iteration[i];
    }
    return index;
}

ENTRY void __kmpc_doacross_init(Location location, int32_t id, int32_t count,
                                const Dimension *dimensions) {
    Context *self = context();
    if (self->sharing == THREAD_ALONE)
        return;
    self->dimensions = dimensions;
    self->dimension_count = count;
    if (self->thread == 0) {
        size_t total = 1;
        for (int i = 0; i < count; i++)
            total *= (size_t)dimensions[i].count;
        size_t size = (total / 32 + 1) * sizeof(uint32_t);
        posted_iterations = __builtin_memset(__llptx_omp_allocate(size), 0, size);
    }
    team_barrier(self);
    self->has_posted = posted_iterations;
}

ENTRY void __kmpc_doacross_wait(Location location, int32_t id, const int64_t *iteration) {
    const Context *self = context();
    int64_t index = self->sharing == THREAD_ALONE ? -1 : iteration_index(self, iteration);
    while (index >= 0 &&
           !(__atomic_load_n(&self->has_posted[index / 32], __ATOMIC_ACQUIRE) >> index % 32 & 1))
        continue;
}

ENTRY void __kmpc_doacross_post(Location location, int32_t id, const int64_t *iteration) {
    const Context *self = context();
    int64_t index = self->sharing == THREAD_ALONE ? -1 : iteration_index(self, iteration);
    if (index >= 0)
        __atomic_fetch_or(&self->has_posted[index / 32], 1U << index % 32, __ATOMIC_RELEASE);
}

ENTRY void __kmpc_doacross_fini(Location location, int32_t id) {
    Context *self = context();
    team_barrier(self);
    if (self->sharing != THREAD_ALONE && self->thread == 0)
        free(self->has_posted);
}
