/* Tasks. Each runs at once, in the thread that creates it. That meets every dependence, leaves
 * nothing to wait for, and lets a task reduce straight into its creator's variable. */
#include "runtime.h"

typedef struct Task Task;
typedef int32_t TaskRoutine(int32_t id, Task *task);

/* clang's. Its private variables follow. */
struct Task {
    void *shared;
    TaskRoutine *routine;
    int32_t part; /* where an untied task goes on */
    TaskRoutine *destroy;
};

/* Comes before a Task, whose shared variables come after it. */
typedef struct TaskHeader {
    _Alignas(16) uint32_t flags;
    uint32_t size;
    bool is_running;
    /* The creator's: */
    bool was_in_task;
    bool was_in_final_task;
    Controls controls;
} TaskHeader;

enum { TASK_IS_FINAL = 2, TASK_HAS_DESTRUCTORS = 8 };

HELPER TaskHeader *header_of(Task *task) {
    return (TaskHeader *)task - 1;
}

ENTRY Task *__kmpc_omp_task_alloc(Location location, int32_t id, int32_t flags, size_t size,
                                  size_t shared_size, TaskRoutine *routine) {
    size = (size + 15) / 16 * 16;
    TaskHeader *header = __kmpc_alloc_shared(sizeof *header + size + shared_size);
    *header = (TaskHeader){.flags = (uint32_t)flags, .size = (uint32_t)size};
    Task *task = (Task *)(header + 1);
    *task = (Task){.shared = (char *)task + size, .routine = routine};
    return task;
}

ENTRY void __kmpc_omp_task_begin_if0(Location location, int32_t id, Task *task) {
    Context *self = context();
    TaskHeader *header = header_of(task);
    header->is_running = true;
    header->was_in_task = self->is_in_task;
    header->was_in_final_task = self->is_in_final_task;
    header->controls = self->controls;
    self->is_in_task = true;
    self->is_in_final_task |= (header->flags & TASK_IS_FINAL) != 0;
}

HELPER void discard(Task *task) {
    if (header_of(task)->flags & TASK_HAS_DESTRUCTORS)
        task->destroy(0, task);
    __kmpc_free_shared(header_of(task), 0);
}

ENTRY void __kmpc_omp_task_complete_if0(Location location, int32_t id, Task *task) {
    Context *self = context();
    self->is_in_task = header_of(task)->was_in_task;
    self->is_in_final_task = header_of(task)->was_in_final_task;
    self->controls = header_of(task)->controls;
    discard(task);
}

/* An untied task submits itself again at each point where it could have been suspended. */
ENTRY int32_t __kmpc_omp_task(Location location, int32_t id, Task *task) {
    bool is_resumed = header_of(task)->is_running;
    if (!is_resumed)
        __kmpc_omp_task_begin_if0(location, id, task);
    task->routine(id, task);
    if (!is_resumed)
        __kmpc_omp_task_complete_if0(location, id, task);
    return 0;
}

ENTRY int32_t __kmpc_omp_task_with_deps(Location location, int32_t id, Task *task, int32_t count,
                                        void *list, int32_t other_count, void *others) {
    return __kmpc_omp_task(location, id, task);
}

typedef void Duplicate(Task *to, Task *from, int32_t has_last);

enum { BY_GRAIN = 1, BY_COUNT = 2 };

/* `lower` and `upper` point into `pattern`, of which each task is a copy. */
ENTRY void __kmpc_taskloop_5(Location location, int32_t id, Task *pattern, int32_t is_deferred,
                             int64_t *lower, int64_t *upper, int64_t step, int32_t has_no_group,
                             int32_t rule, int64_t amount, int32_t is_strict,
                             Duplicate *duplicate) {
    int64_t total = *upper - *lower + 1;
    amount = greatest(amount, 1);
    bool has_fixed_grain = rule == BY_GRAIN && is_strict;
    int64_t count = has_fixed_grain    ? (total + amount - 1) / amount
                    : rule == BY_GRAIN ? greatest(total / amount, 1)
                    : rule == BY_COUNT ? amount
                                       : 1;
    count = least(count, total);
    size_t size = sizeof(TaskHeader) + header_of(pattern)->size;
    for (int64_t i = 0, first = *lower; i < count; i++) {
        TaskHeader *header = __builtin_memcpy(__kmpc_alloc_shared(size), header_of(pattern), size);
        Task *task = (Task *)(header + 1);
        int64_t length = has_fixed_grain ? amount : total / count + (i < total % count);
        int64_t *bounds = (int64_t *)((char *)task + ((char *)lower - (char *)pattern));
        bounds[0] = first;
        first += length;
        bounds[1] = least(first - 1, *upper);
        if (duplicate)
            duplicate(task, pattern, i + 1 == count);
        __kmpc_omp_task(location, id, task);
    }
    discard(pattern);
}

ENTRY void __kmpc_taskloop(Location location, int32_t id, Task *pattern, int32_t is_deferred,
                           int64_t *lower, int64_t *upper, int64_t step, int32_t has_no_group,
                           int32_t rule, int64_t amount, Duplicate *duplicate) {
    __kmpc_taskloop_5(location, id, pattern, is_deferred, lower, upper, step, has_no_group, rule,
                      amount, false, duplicate);
}

ENTRY int32_t __kmpc_omp_taskwait(Location location, int32_t id) {
    return 0;
}

ENTRY int32_t __kmpc_omp_taskyield(Location location, int32_t id, int32_t part) {
    return 0;
}

ENTRY int32_t __kmpc_omp_reg_task_with_affinity(Location location, int32_t id, Task *task,
                                                int32_t count, void *list) {
    return 0;
}

ENTRY void __kmpc_omp_taskwait_deps_51(Location location, int32_t id, int32_t count, void *list,
                                       int32_t other_count, void *others, int32_t has_nowait) {
}
ENTRY void __kmpc_taskgroup(Location location, int32_t id) {
}
ENTRY void __kmpc_end_taskgroup(Location location, int32_t id) {
}

ENTRY void *__kmpc_taskred_init(int32_t id, int32_t count, void *items) {
    return NULL;
}

ENTRY void *__kmpc_taskred_modifier_init(Location location, int32_t id, int32_t is_loop,
                                         int32_t count, void *items) {
    return NULL;
}

ENTRY void __kmpc_task_reduction_modifier_fini(Location location, int32_t id, int32_t is_loop) {
}

ENTRY void *__kmpc_task_reduction_get_th_data(int32_t id, void *group, void *item) {
    return item;
}
