/* Reductions. clang gives a list of a thread's variables, and functions that move and combine such
 * lists. The order of the combining depends only on the shape of the launch. */
#include "runtime.h"

/* Fetches the list of the lane `offset` above. With COMBINE_IF_EVEN, even `lane`s combine it. */
typedef void Shuffle(void *list, int16_t lane, int16_t offset, int16_t algorithm);
/* Moves the list of each warp's first lane to the lanes of the first warp. */
typedef void Gather(void *list, int32_t warp_count);
/* Copies or combines between a list and one of the records. */
typedef void Transfer(void *records, int32_t index, void *list);

enum { COMBINE_IF_EVEN = 2 };

static SHARED bool is_last_team;

HELPER uint32_t shuffle_down(uint32_t value, int16_t offset) {
    return (uint32_t)__nvvm_shfl_sync_down_i32(team_lanes(context()), (int)value, offset,
                                               WARP_SIZE - 1);
}

ENTRY int32_t __kmpc_shuffle_int32(int32_t value, int16_t offset, int16_t width) {
    return (int32_t)shuffle_down((uint32_t)value, offset);
}

ENTRY int64_t __kmpc_shuffle_int64(int64_t value, int16_t offset, int16_t width) {
    uint64_t low = shuffle_down((uint32_t)value, offset);
    uint64_t high = shuffle_down((uint32_t)((uint64_t)value >> 32), offset);
    return (int64_t)(high << 32 | low);
}

/* Combines the first `count` lanes, of which there is at least one, into lane 0. */
HELPER void reduce_lanes(void *list, Shuffle *shuffle, uint32_t lane, uint32_t count) {
#pragma nounroll
    for (uint32_t offset = 1; offset < count; offset *= 2)
        shuffle(list, lane + offset >= count, (int16_t)offset, COMBINE_IF_EVEN);
}

HELPER void reduce_warp(void *list, Shuffle *shuffle) {
    for (int16_t offset = 1; offset < WARP_SIZE; offset *= 2)
        shuffle(list, 0, offset, COMBINE_IF_EVEN);
}

/* Returns whether this thread has the result. */
ENTRY int32_t __kmpc_nvptx_parallel_reduce_nowait_v2(Location location, size_t size, void *list,
                                                     Shuffle *shuffle, Gather *gather) {
    const Context *self = context();
    if (self->sharing == THREAD_ALONE)
        return 1;
    uint32_t thread = self->thread;
    uint32_t lane = thread % WARP_SIZE;
    uint32_t warp_count = warps_for(self->size);
    uint32_t above = self->size - (thread - lane);
    if (above >= WARP_SIZE)
        reduce_warp(list, shuffle);
    else
        reduce_lanes(list, shuffle, lane, above);
    if (warp_count > 1) {
        gather(list, (int32_t)warp_count);
        if (thread < WARP_SIZE)
            reduce_lanes(list, shuffle, lane, warp_count);
    }
    return thread == 0;
}

ENTRY void *__kmpc_reduction_get_fixed_buffer(void) {
    return context()->launch->records;
}

/* Climbs a tree over the teams. Of a node's children, the last to arrive combines all and goes on.
 * Returns whether this team reached the root. */
HELPER bool climb(void *records, void *list, Transfer *store, Transfer *load, Transfer *combine) {
    uint32_t *tickets = context()->launch->tickets;
    uint32_t node = team_number();
    uint32_t span = 1; /* a node's record is that of its first team */
    for (uint32_t count = team_count(); count > 1; span *= REDUCTION_FAN_IN) {
        store(records, (int32_t)(node * span), list);
        node /= REDUCTION_FAN_IN;
        uint32_t first = node * REDUCTION_FAN_IN;
        uint32_t others = (uint32_t)least(count - first, REDUCTION_FAN_IN) - 1;
        __nvvm_membar_gl();
        if (__atomic_fetch_add(&tickets[node], 1, __ATOMIC_RELAXED) != others)
            return false;
        __nvvm_membar_gl();
        tickets[node] = 0;
        load(records, (int32_t)(first * span), list);
        for (uint32_t i = 1; i <= others; i++)
            combine(records, (int32_t)((first + i) * span), list);
        count = (count + REDUCTION_FAN_IN - 1) / REDUCTION_FAN_IN;
        tickets += count;
    }
    return true;
}

/* Returns whether this team has the result. */
ENTRY int32_t __kmpc_nvptx_teams_reduce_nowait_v2(Location location, void *records,
                                                  int32_t record_count, size_t size, void *list,
                                                  Shuffle *shuffle, Gather *gather, Transfer *store,
                                                  Transfer *accumulate, Transfer *load,
                                                  Transfer *combine) {
    __llptx_omp_enter();
    if (thread_in_block() == 0)
        is_last_team = climb(records, list, store, load, combine);
    __llptx_omp_leave();
    return is_last_team;
}
