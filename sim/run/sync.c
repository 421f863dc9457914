/* Where threads wait for each other: the collectives of a warp, and the barriers of a block and of
 * a cluster. Threads that have exited are not waited for. */
#include "sim/run/access.h"

#define FOR_EACH_PATH(path, warp)                                                                  \
    for (Path *path = (warp)->paths; path < (warp)->paths + (warp)->path_count; path++)

static void wait_as(Path path, PathState state) {
    path.state = (uint8_t)state;
    warp_add_path(path.frame->warp, path);
}

static void resume(Path *path) {
    *path = (Path){.next = path->next + 1, .frame = path->frame, .lanes = path->lanes};
}

/* Notes each lane's value and members, and returns all the lanes that they name. */
static Mask post(Path path) {
    const Instruction *instruction = path.next;
    Warp *warp = path.frame->warp;
    bool is_whole_warp = instruction->form->m;
    bool has_members = !is_whole_warp && has(instruction->form, WORD_SYNC);
    Operand value = instruction->operands[instruction->result_count];
    Operand members = instruction->operands[instruction->operand_count - 1];
    Mask named = 0;
    FOR_EACH_LANE(lane, path.lanes) {
        warp->posted[lane] = read_lane(path.frame, value, lane);
        warp->members[lane] = has_members     ? (Mask)read_lane(path.frame, members, lane)
                              : is_whole_warp ? ALL_LANES
                                              : path.lanes;
        named |= warp->members[lane];
        if (UNLIKELY(!(warp->members[lane] >> lane & 1)) &&
            warp->worker->launch->checks & CHECK_BARRIERS)
            fault(&(Thread){path.frame, instruction, lane}, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                  "divergent barrier: the member mask 0x%08x leaves out this thread",
                  warp->members[lane]);
    }
    if (UNLIKELY(warp->is_tainted)) {
        FOR_EACH_LANE(lane, path.lanes)
            warp->posted_taints[lane] = taint_of(path.frame, value, lane);
        spread_taint(path.frame, instruction, path.lanes);
    }
    return named & warp->live;
}

/* The lanes that wait at this form of collective, and whose members all do, with the same mask. */
static Mask complete_lanes(Warp *warp, const Form *form) {
    Mask waiting = 0;
    FOR_EACH_PATH(path, warp)
        waiting |= path->state == PATH_AT_COLLECTIVE && path->next->form == form ? path->lanes : 0;
    Mask complete = 0;
    for (Mask left = waiting, same; left; left &= ~same) {
        Mask members = warp->members[first_lane(left)] & warp->live;
        same = 0;
        FOR_EACH_LANE(lane, left)
            same |= (Mask)((warp->members[lane] & warp->live) == members) << lane;
        complete |= members & ~same ? 0 : same;
    }
    return complete;
}

static void finish_collectives(Warp *warp) {
    for (uint32_t i = 0; i < warp->path_count; i++) {
        Mask complete = warp->paths[i].state == PATH_AT_COLLECTIVE
                            ? complete_lanes(warp, warp->paths[i].next->form)
                            : 0;
        if (!complete)
            continue;
        order_lanes(warp, complete);
        for (uint32_t j = warp->path_count; j--;) {
            Path *path = &warp->paths[j];
            Path done = {
                .next = path->next + 1, .frame = path->frame, .lanes = path->lanes & complete};
            if (!done.lanes)
                continue;
            path->next->run(path->frame, path->next, done.lanes);
            path->lanes &= ~complete;
            *(path->lanes ? &warp->paths[warp->path_count++] : path) = done;
        }
    }
}

bool reach_collective(Path path) {
    Warp *warp = path.frame->warp;
    if (post(path) & ~path.lanes) {
        wait_as(path, PATH_AT_COLLECTIVE);
        finish_collectives(warp);
        return false;
    }
    order_lanes(warp, path.lanes);
    path.next->run(path.frame, path.next, path.lanes);
    return true;
}

static void give_reduction(const Path *path, const Barrier *barrier) {
    const Form *form = path->next->form;
    uint32_t result = has(form, WORD_POPC)  ? barrier->true_count
                      : has(form, WORD_AND) ? barrier->false_count == 0
                                            : barrier->true_count != 0;
    spread_taint(path->frame, path->next, path->lanes);
    FOR_EACH_LANE(lane, path->lanes)
        write_lane(path->frame, path->next->operands[0], lane, result);
}

static void try_barrier(Block *block, unsigned index) {
    Barrier *barrier = &block->barriers[index];
    const Launch *launch = block->warps->worker->launch;
    bool is_whole_block =
        !barrier->expected_count || barrier->expected_count == launch->block_warps;
    if (!barrier->arrived_count ||
        (is_whole_block ? (block->live_warps & ~barrier->arrived) != 0
                        : barrier->arrived_count < barrier->expected_count))
        return;
    uint32_t waiting = 0;
    for (Warp *warp = block->warps; warp < block->warps + launch->block_warps; warp++) {
        FOR_EACH_PATH(path, warp) {
            if (path->state != PATH_IN_BARRIER || path->barrier != index)
                continue;
            if (path->next->result_count)
                give_reduction(path, barrier);
            resume(path);
            waiting |= (uint32_t)1 << warp->index;
        }
        if (!warp->live)
            order_release(warp, barrier->clock);
    }
    if (waiting == block->live_warps && launch->cluster_blocks == 1)
        order_all(block->warps->cluster);
    else
        FOR_EACH_LANE(warp, waiting)
            order_acquire(&block->warps[warp], barrier->clock);
    *barrier = (Barrier){.clock = barrier->clock};
}

static void count_predicates(const Path *path, Barrier *barrier) {
    FOR_EACH_LANE(lane, path->lanes) {
        bool is_true =
            get(&(Thread){path->frame, path->next, lane}, path->next->operand_count - 1U);
        barrier->true_count += is_true;
        barrier->false_count += !is_true;
    }
}

/* The number of warps that a barrier instruction waits for, or zero for all. */
static uint32_t expected_warps(const Path *path) {
    const Instruction *instruction = path->next;
    Thread thread = {path->frame, instruction, first_lane(path->lanes)};
    if (instruction->operand_count < (instruction->result_count ? 4 : 2))
        return 0;
    uint32_t threads = (uint32_t)get(&thread, instruction->result_count + 1U);
    if (threads % LANES)
        fault(&thread, CUDA_ERROR_ILLEGAL_INSTRUCTION,
              "a barrier's thread count, %u, is not a multiple of 32", threads);
    return threads / LANES;
}

static bool is_aligned(const Instruction *barrier) {
    return has(barrier->form, WORD_ALIGNED) || strcmp(barrier->form->opcode->name, "bar") == 0;
}

static void check_converged(Warp *warp) {
    const Path *first = warp->paths;
    const Launch *launch = warp->worker->launch;
    FOR_EACH_PATH(path, warp)
        if (path->next != first->next && launch->checks & CHECK_BARRIERS &&
            (is_aligned(path->next) || is_aligned(first->next)))
            fault(&(Thread){first->frame, first->next, first_lane(first->lanes)},
                  CUDA_ERROR_LAUNCH_FAILED,
                  "divergent barrier: %s of the same warp waits at another one, at %s",
                  describe_thread(warp, warp->first_thread + first_lane(path->lanes)).text,
                  describe_place(launch->program, path->next->place).text);
}

/* A warp arrives as a whole, once all its lanes are at the barrier. */
static void try_arriving(Warp *warp) {
    Mask arrived = 0;
    FOR_EACH_PATH(path, warp)
        arrived |= path->state == PATH_AT_BARRIER && path->barrier == warp->paths->barrier
                       ? path->lanes
                       : 0;
    if (!arrived || arrived != warp->live)
        return;
    check_converged(warp);
    unsigned index = warp->paths->barrier;
    Barrier *barrier = &warp->block->barriers[index];
    barrier->expected_count = expected_warps(warp->paths);
    barrier->arrived_count++;
    barrier->arrived |= (uint32_t)1 << warp->index;
    order_release(warp, barrier->clock);
    FOR_EACH_PATH(path, warp) {
        if (path->next->result_count)
            count_predicates(path, barrier);
        if (has(path->next->form, WORD_ARRIVE))
            resume(path);
        else
            path->state = PATH_IN_BARRIER;
    }
    try_barrier(warp->block, index);
}

void reach_barrier(Path path) {
    Thread thread = {path.frame, path.next, first_lane(path.lanes)};
    uint32_t index = (uint32_t)get(&thread, path.next->result_count);
    if (index >= BARRIER_COUNT)
        fault(&thread, CUDA_ERROR_ILLEGAL_INSTRUCTION, "there is no barrier %u", index);
    path.barrier = (uint8_t)index;
    wait_as(path, PATH_AT_BARRIER);
    try_arriving(path.frame->warp);
}

static void try_cluster_barrier(Cluster *cluster) {
    Warp *end = cluster->warps + cluster->warps->worker->launch->cluster_warps;
    for (const Warp *warp = end; warp-- > cluster->warps;)
        if (warp->live & ~warp->cluster_arrivals)
            return;
    for (Warp *warp = cluster->warps; warp < end; warp++)
        if (!warp->live)
            order_release(warp, cluster->barrier_clock);
    for (Warp *warp = cluster->warps; warp < end; warp++) {
        warp->cluster_arrivals = 0;
        order_acquire(warp, cluster->barrier_clock);
        FOR_EACH_PATH(path, warp)
            if (path->state == PATH_AT_CLUSTER_BARRIER)
                resume(path);
    }
}

void arrive_at_cluster(Frame *frame, const Instruction *instruction, Mask lanes) {
    (void)instruction;
    Warp *warp = frame->warp;
    warp->cluster_arrivals |= lanes;
    warp->cluster->has_arrivals = true;
    order_release(warp, warp->cluster->barrier_clock);
    try_cluster_barrier(warp->cluster);
}

void reach_cluster_wait(Path path) {
    Warp *warp = path.frame->warp;
    if (path.lanes & warp->cluster_arrivals) {
        wait_as(path, PATH_AT_CLUSTER_BARRIER);
    } else {
        resume(&path);
        warp_add_path(warp, path);
    }
}

void release_after_exit(Warp *warp) {
    if (warp->live) {
        finish_collectives(warp);
        try_arriving(warp);
    } else {
        warp->block->live_warps &= ~((uint32_t)1 << warp->index);
        warp->cluster->live_warp_count--;
        for (unsigned i = 0; i < BARRIER_COUNT; i++)
            if (warp->block->barriers[i].arrived_count)
                try_barrier(warp->block, i);
    }
    if (warp->cluster->has_arrivals)
        try_cluster_barrier(warp->cluster);
}
