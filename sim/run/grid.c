/* Spreads a grid's clusters over workers. The caller is the first worker, and others are started
 * only once the grid has proved long enough to pay for them.
 *
 * A worker runs one cluster at a time for as long as it can. When all that it holds are polling,
 * they may be waiting for clusters that have not started, so it takes on more. */
#define _GNU_SOURCE
#include "sim/run/runtime.h"
#include "toolkit/status_line.h"

#include <fenv.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

enum {
    MOST_WORKERS = 256,
    ALONE_NANOSECONDS = 300 * 1000,
    MOST_RESIDENT_WARPS = 2048,
    /* A worker is stuck when its registers are the same in this many samples, which spans a second:
     * time for another thread of the host to write what the kernel waits for. */
    STUCK_SAMPLES = 200,
    SAMPLE_NANOSECONDS = 5 * 1000 * 1000,
};

typedef struct Crew {
    StatusLine status;
    bool has_started;
    unsigned count;
    pthread_t threads[MOST_WORKERS];
} Crew;

typedef struct Scheduler {
    Worker worker;
    Crew *crew; /* null but for the first worker */
    Cluster *resident;
    Cluster **resident_end; /* the oldest come first */
    uint32_t resident_count;
    Cluster *spare;
    uint64_t next_sample_time;
    uint64_t fingerprint;
    uint64_t epoch;
    unsigned same_samples;
} Scheduler;

uint64_t monotonic_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void work(Launch *launch, Crew *crew);

static void *help(void *launch) {
    work(launch, NULL);
    return NULL;
}

static void change_worker_count(Launch *launch, int change) {
    pthread_mutex_lock(&launch->lock);
    launch->worker_count += (uint32_t)change;
    launch->epoch++;
    launch->stuck_count = 0;
    pthread_mutex_unlock(&launch->lock);
}

static void consider_helpers(Launch *launch, Crew *crew) {
    if (!crew || crew->has_started || monotonic_time() - launch->start_time < ALONE_NANOSECONDS)
        return;
    crew->has_started = true;
    uint64_t wanted = launch->session->settings.thread_count;
    cpu_set_t processors;
    if (!wanted && sched_getaffinity(0, sizeof processors, &processors) == 0)
        wanted = (uint64_t)CPU_COUNT(&processors);
    while (crew->count + 1 < wanted && crew->count < MOST_WORKERS &&
           launch->next_cluster < launch->cluster_count) {
        change_worker_count(launch, 1);
        if (pthread_create(&crew->threads[crew->count], NULL, help, launch) != 0) {
            change_worker_count(launch, -1);
            return;
        }
        crew->count++;
    }
}

static bool admit(Scheduler *scheduler) {
    Launch *launch = scheduler->worker.launch;
    if (scheduler->resident_count * launch->cluster_warps >= MOST_RESIDENT_WARPS ||
        launch->next_cluster >= launch->cluster_count)
        return false;
    uint64_t number = launch->next_cluster++;
    if (number >= launch->cluster_count)
        return false;
    Cluster *cluster = scheduler->spare ? scheduler->spare : cluster_create(&scheduler->worker);
    scheduler->spare = cluster->next;
    cluster->next = NULL;
    *scheduler->resident_end = cluster;
    scheduler->resident_end = &cluster->next;
    scheduler->resident_count++;
    cluster_start(cluster, number);
    return true;
}

/* Gives each resident cluster a turn. Returns PROGRESS_MADE if one has ended. */
static Progress take_turns(Scheduler *scheduler) {
    Launch *launch = scheduler->worker.launch;
    Progress least = PROGRESS_POLLED;
    Cluster **link = &scheduler->resident;
    while (*link) {
        Cluster *cluster = *link;
        Progress progress = launch->result ? PROGRESS_YIELDED : cluster_run(cluster);
        report_deferred_fault(&scheduler->worker);
        least = progress < least ? progress : least;
        if (progress == PROGRESS_MADE) {
            *link = cluster->next;
            cluster->next = scheduler->spare;
            scheduler->spare = cluster;
            scheduler->resident_count--;
        } else {
            link = &cluster->next;
        }
    }
    scheduler->resident_end = link;
    return least;
}

/* Takes a sample if it is time to, and faults once all the workers are stuck. */
static void watch_for_deadlock(Scheduler *scheduler) {
    Launch *launch = scheduler->worker.launch;
    uint64_t now = monotonic_time();
    if (now < scheduler->next_sample_time)
        return;
    uint64_t fingerprint = launch->next_cluster;
    for (const Cluster *cluster = scheduler->resident; cluster; cluster = cluster->next)
        fingerprint += cluster_fingerprint(cluster);
    bool is_same = fingerprint == scheduler->fingerprint;
    scheduler->fingerprint = fingerprint;
    scheduler->next_sample_time =
        now + SAMPLE_NANOSECONDS + (is_same ? 0 : 20 * (monotonic_time() - now));

    pthread_mutex_lock(&launch->lock);
    if (!is_same) {
        launch->epoch++;
        launch->stuck_count = 0;
    }
    scheduler->same_samples = scheduler->epoch == launch->epoch ? scheduler->same_samples + 1 : 0;
    scheduler->epoch = launch->epoch;
    launch->stuck_count += scheduler->same_samples == STUCK_SAMPLES;
    bool is_deadlock = launch->stuck_count == launch->worker_count;
    pthread_mutex_unlock(&launch->lock);
    if (is_deadlock)
        report_deadlock(scheduler->resident);
}

static void watch_the_time(const Scheduler *scheduler) {
    const Launch *launch = scheduler->worker.launch;
    unsigned timeout = launch->session->settings.timeout;
    if (!timeout || (double)(monotonic_time() - launch->start_time) < timeout * 1e9)
        return;
    const Warp *warp = scheduler->resident->warps;
    while (!warp->path_count)
        warp++;
    const Path *path = warp->paths;
    fault(&(Thread){path->frame, path->next, first_lane(path->lanes)}, CUDA_ERROR_LAUNCH_TIMEOUT,
          "the kernel has run for more than LLPTX_SIM_TIMEOUT, %u s", timeout);
}

static void show_progress(const Launch *launch, Crew *crew) {
    uint64_t started = launch->next_cluster;
    if (crew)
        status_line_update(&crew->status,
                           "llptx sim: block %" PRIu64 " of %" PRIu64 " in kernel '%.40s'",
                           (started < launch->cluster_count ? started : launch->cluster_count) *
                               launch->cluster_blocks,
                           volume(launch->shape.grid),
                           launch->program->symbols.items[launch->kernel->symbol].name.data);
}

static void schedule(Scheduler *scheduler) {
    Launch *launch = scheduler->worker.launch;
    scheduler->worker.free_frames =
        ALLOCATE(&scheduler->worker.arena, Frame *, launch->program->symbols.count);
    while (!launch->result && (scheduler->resident || admit(scheduler))) {
        Progress progress = take_turns(scheduler);
        consider_helpers(launch, scheduler->crew);
        show_progress(launch, scheduler->crew);
        if (progress == PROGRESS_MADE || launch->result)
            continue;
        watch_the_time(scheduler);
        watch_for_deadlock(scheduler);
        if (progress == PROGRESS_POLLED || scheduler->same_samples) {
            uint32_t wanted = scheduler->resident_count;
            while (wanted && admit(scheduler))
                wanted--;
        }
    }
}

static void schedule_or_escape(Scheduler *scheduler) {
    int reason = setjmp(scheduler->worker.escape);
    if (reason == 0) {
        schedule(scheduler);
    } else if (reason == ESCAPE_OUT_OF_MEMORY) {
        CUresult none = CUDA_SUCCESS;
        atomic_compare_exchange_strong(&scheduler->worker.launch->result, &none,
                                       CUDA_ERROR_OUT_OF_MEMORY);
    }
}

static void work(Launch *launch, Crew *crew) {
    /* The host program may have asked for flushing, traps or another rounding. */
    fenv_t environment;
    fegetenv(&environment);
    fesetenv(FE_DFL_ENV);
    Scheduler scheduler = {.worker.launch = launch, .crew = crew};
    scheduler.worker.arena.escape = &scheduler.worker.escape;
    scheduler.resident_end = &scheduler.resident;
    scheduler.next_sample_time = launch->start_time + SAMPLE_NANOSECONDS;
    schedule_or_escape(&scheduler);
    change_worker_count(launch, -1);
    arena_free(&scheduler.worker.arena);
    fesetenv(&environment);
}

CUresult run_grid(Launch *launch) {
    Crew crew;
    crew.has_started = launch->cluster_count == 1;
    crew.count = 0;
    crew.status = status_line_start();
    launch->worker_count = 1;
    launch->start_time = monotonic_time();
    work(launch, &crew);
    for (unsigned i = 0; i < crew.count; i++)
        pthread_join(crew.threads[i], NULL);
    status_line_erase(&crew.status);
    return launch->result;
}
