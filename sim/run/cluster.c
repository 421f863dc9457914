/* A cluster of blocks: its memory, which serves one cluster after another, and its turns. */
#include "sim/run/access.h"

/* Warps that wait for each other get this many rounds before other clusters are thought of. */
enum { YIELDING_ROUNDS = 4 };

void *worker_allocate(Worker *worker, size_t size) {
    char *room = ALLOCATE_RAW(&worker->arena, char, size + OPERAND_ALIGNMENT);
    return memset(room + (-(uintptr_t)room & (OPERAND_ALIGNMENT - 1)), UNWRITTEN_BYTE, size);
}

static bool checks_shared(const Launch *launch) {
    return launch->shared_end && launch->checks & (CHECK_RACES | CHECK_UNINITIALIZED);
}

static Stamp *new_clock(Worker *worker) {
    return checks_shared(worker->launch)
               ? ALLOCATE(&worker->arena, Stamp, worker->launch->cluster_warps)
               : NULL;
}

/* Splits a count into x, y and z. */
static void unflatten(uint64_t number, const uint32_t extent[3], uint32_t index[3]) {
    for (int axis = 0; axis < 3; axis++) {
        index[axis] = (uint32_t)(number % extent[axis]);
        number /= extent[axis];
    }
}

static void set_up_warp(Worker *worker, Cluster *cluster, Block *block, uint32_t index) {
    const Launch *launch = worker->launch;
    Warp *warp = &block->warps[index];
    warp->block = block;
    warp->cluster = cluster;
    warp->worker = worker;
    warp->index = index;
    warp->first_thread = (uint32_t)(warp - cluster->warps) * LANES;
    warp->present = (Mask)low_mask(min_u32(LANES, launch->block_threads - index * LANES));
    warp->knows = new_clock(worker);
    uint32_t thread[3];
    unflatten((uint64_t)index * LANES, launch->shape.block, thread);
    FOR_EACH_LANE(lane, warp->present) {
        for (int axis = 0; axis < 3; axis++)
            warp->thread_index[axis][lane] = thread[axis];
        for (int axis = 0; axis < 3 && ++thread[axis] == launch->shape.block[axis]; axis++)
            thread[axis] = 0;
    }
}

Cluster *cluster_create(Worker *worker) {
    const Launch *launch = worker->launch;
    Cluster *cluster = ALLOCATE(&worker->arena, Cluster, 1);
    cluster->blocks = ALLOCATE(&worker->arena, Block, launch->cluster_blocks);
    cluster->warps = ALLOCATE(&worker->arena, Warp, launch->cluster_warps);
    cluster->channel = new_clock(worker);
    cluster->barrier_clock = new_clock(worker);
    for (uint32_t rank = 0; rank < launch->cluster_blocks; rank++) {
        Block *block = &cluster->blocks[rank];
        block->rank = rank;
        block->warps = cluster->warps + rank * launch->block_warps;
        block->shared = worker_allocate(worker, launch->shared_end);
        block->shadow = checks_shared(launch) ? shadow_create(worker) : NULL;
        for (unsigned i = 0; i < BARRIER_COUNT; i++)
            block->barriers[i].clock = new_clock(worker);
        for (uint32_t i = 0; i < launch->block_warps; i++)
            set_up_warp(worker, cluster, block, i);
    }
    return cluster;
}

static void start_warp(Warp *warp) {
    warp->live = warp->present;
    warp->fuel = FULL_FUEL;
    warp->has_polled = false;
    warp->cluster_arrivals = 0;
    if (warp->is_tainted) {
        memset(warp->posted_taints, 0, sizeof warp->posted_taints);
        if (warp->stack_taints)
            memset(warp->stack_taints, 0,
                   sizeof(Taint) * warp->stack_size * (size_t)__builtin_popcount(warp->present));
        warp->is_tainted = false;
    }
    memset(warp->last_errors, 0, sizeof warp->last_errors);
}

void cluster_start(Cluster *cluster, uint64_t number) {
    const Launch *launch = cluster->warps->worker->launch;
    const Shape *shape = &launch->shape;
    uint32_t extent[3];
    for (int axis = 0; axis < 3; axis++)
        extent[axis] = shape->grid[axis] / shape->cluster[axis];
    unflatten(number, extent, cluster->index);
    for (Block *block = cluster->blocks; block < cluster->blocks + launch->cluster_blocks;
         block++) {
        unflatten(block->rank, shape->cluster, block->index);
        for (int axis = 0; axis < 3; axis++)
            block->index[axis] += cluster->index[axis] * shape->cluster[axis];
        block->live_warps = (uint32_t)low_mask(launch->block_warps);
        for (unsigned i = 0; i < BARRIER_COUNT; i++)
            block->barriers[i] = (Barrier){.clock = block->barriers[i].clock};
    }
    for (uint32_t i = 0; i < launch->cluster_warps; i++)
        start_warp(&cluster->warps[i]);
    cluster->live_warp_count = launch->cluster_warps;
    cluster->has_arrivals = false;
    order_all(cluster);
    cluster->start = cluster->floor;
}

/* A warp gets its frame at its first turn, so that warps that never wait share one that is warm. */
static Progress take_turn(Warp *warp) {
    if (!warp->live)
        return PROGRESS_NONE;
    if (!warp->path_count) {
        Frame *frame = enter_kernel(warp);
        warp_add_path(warp,
                      (Path){.next = frame->function->code, .frame = frame, .lanes = warp->live});
    }
    return warp_run(warp);
}

Progress cluster_run(Cluster *cluster) {
    uint32_t warp_count = cluster->warps->worker->launch->cluster_warps;
    unsigned yields = 0;
    while (cluster->live_warp_count) {
        Progress most = PROGRESS_NONE;
        for (uint32_t i = 0; i < warp_count; i++) {
            Progress progress = take_turn(&cluster->warps[i]);
            most = progress > most ? progress : most;
        }
        if (most == PROGRESS_NONE)
            report_deadlock(cluster);
        if (cluster->live_warp_count &&
            (most == PROGRESS_YIELDED || (most == PROGRESS_POLLED && ++yields == YIELDING_ROUNDS)))
            return most;
    }
    return PROGRESS_MADE;
}

static uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 29;
}

uint64_t cluster_fingerprint(const Cluster *cluster) {
    uint64_t sum = 0;
    const Warp *end = cluster->warps + cluster->warps->worker->launch->cluster_warps;
    for (const Warp *warp = cluster->warps; warp < end; warp++) {
        for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            uint64_t hash = mix((uintptr_t)warp, path->lanes);
            for (const Frame *frame = path->frame; frame; frame = frame->caller) {
                for (uint32_t offset = FIRST_REGISTER_OFFSET;
                     offset < frame->function->register_size; offset += 8) {
                    uint64_t word;
                    memcpy(&word, frame->bases[0] + offset, sizeof word);
                    hash = mix(hash, word);
                }
            }
            sum += hash;
        }
    }
    return sum;
}
