#include "snapshots.h"

#include "items.h"
#include "ranges.h"

#include <pthread.h>
#include <stdlib.h>

static _Thread_local bool is_rehearsing;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Ranges snapshots; /* the places in tasks' lists that point at one */

/* Within a task of its own, since a `thread_limit` clause sets that of the task that it runs in. */
EXPORTED void __llptx_omp_take_snapshots(Task *task) {
    int32_t thread = __kmpc_global_thread_num(&nowhere);
    Task *around = __kmpc_omp_task_alloc(&nowhere, thread, TASK_IS_TIED, sizeof(Task), 0, NULL);
    __kmpc_omp_task_begin_if0(&nowhere, thread, around);
    is_rehearsing = true;
    task->routine(thread, task);
    is_rehearsing = false;
    __kmpc_omp_task_complete_if0(&nowhere, thread, around);
}

static void take_snapshot(const Clauses *clauses, uint32_t index) {
    Item item = item_at(clauses, index);
    char *bytes = memcpy(resize(NULL, item.size), (const void *)item.begin, item.size);
    for (uint32_t i = 0; i < clauses->count; i++) {
        Item other = item_at(clauses, i);
        if (i == index || is_capture_in(&other, &item))
            clauses->bases[i] = bytes + (other.base - item.begin);
    }
    clauses->begins[index] = bytes;
    uintptr_t slot = (uintptr_t)&clauses->begins[index];
    pthread_mutex_lock(&lock);
    ranges_add(&snapshots, &(Range){slot, slot + 1}, sizeof(Range));
    pthread_mutex_unlock(&lock);
}

static bool is_copied_in(const Clauses *clauses, uint32_t index) {
    return clauses->types[index] & MAP_FIRSTPRIVATE && clauses->types[index] & MAP_TO;
}

bool rehearse(const Clauses *clauses) {
    for (uint32_t i = 0; i < clauses->count && is_rehearsing; i++)
        if (is_copied_in(clauses, i))
            take_snapshot(clauses, i);
    return is_rehearsing;
}

void drop_snapshots(const Clauses *clauses) {
    for (uint32_t i = 0; i < clauses->count; i++) {
        if (!is_copied_in(clauses, i))
            continue;
        pthread_mutex_lock(&lock);
        Range *slot = ranges_find(&snapshots, (uintptr_t)&clauses->begins[i]);
        if (slot) {
            free(clauses->begins[i]);
            ranges_remove(&snapshots, slot);
        }
        pthread_mutex_unlock(&lock);
    }
}
