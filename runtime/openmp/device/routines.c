/* The routines of omp.h that ask about, or set, a thread's state. */
#include "runtime.h"

#define QUERY(name, answer)                                                                        \
    ENTRY int omp_##name(void) {                                                                   \
        return (int)(answer);                                                                      \
    }

QUERY(get_thread_num, context()->thread)
QUERY(get_num_threads, context()->size)
QUERY(get_max_threads, context()->controls.max_threads ? (uint32_t)context()->controls.max_threads
                                                       : context()->limit)
QUERY(get_thread_limit, context()->limit)
QUERY(get_teams_thread_limit, context()->limit)
QUERY(get_num_procs, context()->limit)
QUERY(get_team_num, team_number())
QUERY(get_num_teams, team_count())
QUERY(get_max_teams, context()->launch->settings.max_teams)
QUERY(in_parallel, context()->outer_size > 1)
QUERY(get_level, context()->level)
QUERY(get_active_level, context()->outer_size > 1)
QUERY(get_max_active_levels, !context()->controls.forbids_parallel)
QUERY(get_supported_active_levels, 1)
QUERY(in_final, context()->is_in_final_task)
QUERY(in_explicit_task, context()->is_in_task)
QUERY(is_initial_device, 0)
QUERY(get_device_num, context()->launch->settings.device)
QUERY(get_default_device, context()->launch->settings.device)
QUERY(get_num_devices, context()->launch->settings.device_count)
QUERY(get_initial_device, context()->launch->settings.device_count)
QUERY(get_dynamic, 0)
QUERY(get_nested, 0)
QUERY(get_cancellation, 0)
QUERY(get_max_task_priority, 0)
QUERY(get_proc_bind, 0)
QUERY(get_num_places, 0)
QUERY(get_partition_num_places, 0)
QUERY(get_place_num, -1)

ENTRY int omp_get_ancestor_thread_num(int level) {
    const Context *self = context();
    return level < 0 || level > self->level ? -1 : level == 1 ? (int)self->outer_thread : 0;
}

ENTRY int omp_get_team_size(int level) {
    const Context *self = context();
    return level < 0 || level > self->level ? -1 : level == 1 ? (int)self->outer_size : 1;
}

ENTRY void omp_set_num_threads(int count) {
    if (count > 0)
        context()->controls.max_threads = count;
}

ENTRY void omp_set_max_active_levels(int count) {
    if (count >= 0)
        context()->controls.forbids_parallel = count == 0;
}

ENTRY void omp_set_schedule(int kind, int chunk) {
    context()->controls.schedule = kind;
    context()->controls.chunk = chunk;
}

ENTRY void omp_get_schedule(int *kind, int *chunk) {
    const Context *self = context();
    *kind = self->controls.schedule ? self->controls.schedule : self->launch->settings.schedule;
    *chunk = self->controls.schedule ? self->controls.chunk : self->launch->settings.chunk;
}

/* There are no places. */
ENTRY int omp_get_place_num_procs(int place) {
    return 0;
}

ENTRY void omp_get_place_proc_ids(int place, int *processors) {
}
ENTRY void omp_get_partition_place_nums(int *places) {
}

/* The standard lets these do nothing where there is nothing to switch on. */
ENTRY void omp_set_dynamic(int is_on) {
}
ENTRY void omp_set_nested(int is_on) {
}

ENTRY double omp_get_wtick(void) {
    return 1e-9;
}

ENTRY double omp_get_wtime(void) {
    uint64_t nanoseconds;
    __asm__ volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanoseconds));
    return (double)nanoseconds * omp_get_wtick();
}
