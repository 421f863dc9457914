#include "sim/run/runtime.h"

#include <stdlib.h>

enum { RUNTIME_HEAP_SIZE = 16 << 20, WORKSPACE_SIZE = 16 };

uint32_t resident_blocks(const Function *kernel, uint64_t threads, uint64_t dynamic_shared_size) {
    if (!threads || threads > MOST_BLOCK_THREADS || dynamic_shared_size > MOST_SHARED_BYTES)
        return 0;
    uint32_t by_threads = MOST_MULTIPROCESSOR_THREADS / (uint32_t)align_up(threads, LANES);
    uint32_t by_shared =
        MULTIPROCESSOR_SHARED_BYTES /
        (kernel->shared_size + (uint32_t)dynamic_shared_size + FIRST_SHARED_ADDRESS);
    return min_u32(min_u32(by_threads, by_shared), MOST_MULTIPROCESSOR_BLOCKS);
}

static uint64_t blocks_along(const Function *kernel, const Shape *shape, int axis) {
    return (uint64_t)shape->grid[axis] *
           (kernel->grid_counts_clusters ? kernel->required_cluster[axis] : 1);
}

static CUresult check_cluster(const Function *kernel, Shape *shape) {
    if (kernel->required_cluster[0]) {
        if (shape->cluster[0] &&
            memcmp(shape->cluster, kernel->required_cluster, sizeof shape->cluster) != 0)
            return CUDA_ERROR_INVALID_CLUSTER_SIZE;
        memcpy(shape->cluster, kernel->required_cluster, sizeof shape->cluster);
    }
    if (!shape->cluster[0])
        return kernel->needs_cluster ? CUDA_ERROR_INVALID_CLUSTER_SIZE : CUDA_SUCCESS;
    for (int axis = 0; axis < 3; axis++)
        if (shape->cluster[axis] - 1 >= MOST_CLUSTER_BLOCKS ||
            blocks_along(kernel, shape, axis) % shape->cluster[axis])
            return CUDA_ERROR_INVALID_CLUSTER_SIZE;
    uint64_t blocks = volume(shape->cluster);
    bool is_too_large = blocks > MOST_CLUSTER_BLOCKS ||
                        (kernel->most_cluster_blocks && blocks > kernel->most_cluster_blocks);
    return is_too_large ? CUDA_ERROR_INVALID_CLUSTER_SIZE : CUDA_SUCCESS;
}

CUresult launch_check(const Function *kernel, Shape *shape) {
    static const uint32_t most_grid[3] = {INT32_MAX, MOST_GRID_HEIGHT, MOST_GRID_HEIGHT};
    static const uint32_t most_block[3] = {MOST_BLOCK_THREADS, MOST_BLOCK_THREADS,
                                           MOST_BLOCK_DEPTH};
    for (int axis = 0; axis < 3; axis++)
        if (blocks_along(kernel, shape, axis) - 1 >= most_grid[axis] ||
            shape->block[axis] - 1 >= most_block[axis] ||
            (kernel->required_block[0] && shape->block[axis] != kernel->required_block[axis]))
            return CUDA_ERROR_INVALID_VALUE;
    uint64_t threads = volume(shape->block);
    uint32_t resident = resident_blocks(kernel, threads, shape->shared_size);
    if (!resident || (kernel->most_threads && threads > kernel->most_threads))
        return CUDA_ERROR_INVALID_VALUE;
    if (shape->is_cooperative && volume(shape->grid) > resident * MULTIPROCESSOR_COUNT)
        return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
    return check_cluster(kernel, shape);
}

static void measure(Launch *launch) {
    Shape *shape = &launch->shape;
    const Function *kernel = launch->kernel;
    launch->has_explicit_cluster = shape->cluster[0];
    for (int axis = 0; axis < 3 && !launch->has_explicit_cluster; axis++)
        shape->cluster[axis] = 1;
    for (int axis = 0; axis < 3; axis++)
        shape->grid[axis] = (uint32_t)blocks_along(kernel, shape, axis);
    launch->block_threads = (uint32_t)volume(shape->block);
    launch->block_warps = (launch->block_threads + LANES - 1) / LANES;
    launch->cluster_blocks = (uint32_t)volume(shape->cluster);
    launch->cluster_warps = launch->cluster_blocks * launch->block_warps;
    launch->cluster_count = volume(shape->grid) / launch->cluster_blocks;
    if (kernel->shared.count || shape->shared_size || launch->program->uses_reserved_shared)
        launch->shared_end =
            (uint32_t)align_up(kernel->dynamic_shared_start + shape->shared_size, 16);
}

/* Runs one grid, and puts its children at the front of `*pending`, the tail launches last. */
static CUresult run_one(Session *session, const Program *program, const Function *kernel,
                        const Shape *shape, const char *parameters, ChildLaunch **pending) {
    Launch launch = {
        .session = session,
        .program = program,
        .kernel = kernel,
        .shape = *shape,
        .parameters = parameters,
        .checks = session->settings.checks,
        .id = ++session->launch_count,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    measure(&launch);
    if (shape->is_cooperative) {
        launch.workspace = heap_allocate(session->runtime_heap, WORKSPACE_SIZE, 0);
        if (!launch.workspace)
            return CUDA_ERROR_OUT_OF_MEMORY;
        memset((void *)launch.workspace, 0, WORKSPACE_SIZE);
    }
    CUresult result = run_grid(&launch);
    if (launch.workspace)
        heap_free(session->runtime_heap, launch.workspace);

    ChildLaunch *lists[2] = {NULL, NULL};
    ChildLaunch **ends[2] = {&lists[0], &lists[1]};
    for (ChildLaunch *child = launch.children; child; child = child->next) {
        *ends[child->is_tail] = child;
        ends[child->is_tail] = &child->next;
    }
    *ends[1] = *pending;
    *ends[0] = lists[1];
    *pending = lists[0];
    return result;
}

static bool is_in_bounds(uintptr_t address, size_t size) {
    if (is_device_range(address, size))
        return true;
    Description problem;
    describe_stray_address(address, problem.text, sizeof problem.text);
    fprintf(stderr, "llptx sim: error: a kernel's copy or fill of %zu bytes at 0x%zx %s\n", size,
            (size_t)address, problem.text);
    return false;
}

static CUresult copy_or_fill(const ChildLaunch *child) {
    size_t size = child->extent[0];
    for (uint64_t z = 0; z < child->extent[2]; z++) {
        for (uint64_t y = 0; y < child->extent[1]; y++) {
            uintptr_t to = row_address(&child->to, y, z);
            uintptr_t from = row_address(&child->from, y, z);
            if (!is_in_bounds(to, size) || (child->from.start && !is_in_bounds(from, size)))
                return CUDA_ERROR_ILLEGAL_ADDRESS;
            if (child->from.start)
                memmove((void *)to, (const void *)from, size);
            else
                memset((void *)to, child->value, size);
        }
    }
    return CUDA_SUCCESS;
}

static bool make_heaps(Session *session) {
    if (!session->heap)
        session->heap = heap_create(session->limits[CU_LIMIT_MALLOC_HEAP_SIZE], session->owner);
    if (!session->runtime_heap)
        session->runtime_heap = heap_create(RUNTIME_HEAP_SIZE, session->owner);
    return session->heap && session->runtime_heap;
}

CUresult launch_run(Session *session, const Program *program, const Function *kernel,
                    const Shape *shape, const char *parameters) {
    if ((program->uses_heap || shape->is_cooperative) && !make_heaps(session))
        return CUDA_ERROR_OUT_OF_MEMORY;
    ChildLaunch *pending = NULL;
    CUresult result = run_one(session, program, kernel, shape, parameters, &pending);
    while (pending) {
        ChildLaunch *child = pending;
        pending = child->next;
        if (result == CUDA_SUCCESS)
            result = child->kernel ? run_one(session, program, child->kernel, &child->shape,
                                             child->parameters, &pending)
                                   : copy_or_fill(child);
        free(child);
    }
    return result;
}
