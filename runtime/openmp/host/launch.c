#include "launch.h"

#include "clauses.h"
#include "unified.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    COMBINED_THREADS = 256,
    GENERIC_THREADS = 128,
    MOST_GENERIC_TEAMS = 1 << 16,
    MANY_WAVES = 8,
    MOST_THREADS_IN_GRID = 1 << 30, /* so that a 32-bit counter can step by that much */
    MOST_RECORD_BYTES = 1 << 28,
};

typedef struct Shape {
    unsigned teams[3];
    unsigned threads[3];
    unsigned shared_size;
} Shape;

static uint64_t smaller(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

/* Both are zero if there is no limit. A device without one of its own has the host's. */
static int max_teams(const Device *device) {
    return device->max_teams ? device->max_teams : omp_get_max_teams();
}

static int teams_thread_limit(const Device *device) {
    return device->teams_thread_limit ? device->teams_thread_limit : omp_get_teams_thread_limit();
}

/* A short loop gets small teams, so that there is one for each multiprocessor. */
static unsigned choose_threads(const Device *device, const Kernel *kernel,
                               const KernelArguments *arguments) {
    if (kernel->environment.form == FORM_SERIAL)
        return 1;
    int threads = arguments->threads[0] > 0 ? arguments->threads[0] : teams_thread_limit(device);
    if (threads <= 0) {
        bool is_combined = kernel->environment.mode == KERNEL_COMBINED;
        bool may_shrink = is_combined && arguments->trip_count && !arguments->teams[0];
        threads = is_combined ? COMBINED_THREADS : GENERIC_THREADS;
        while (may_shrink && threads > WARP_SIZE &&
               arguments->trip_count / (unsigned)threads < (unsigned)device->multiprocessor_count)
            threads /= 2;
    }
    if (device->thread_limit && threads > device->thread_limit)
        threads = device->thread_limit;
    unsigned extra = kernel->environment.form == FORM_WORKERS ? WARP_SIZE : 0;
    return (unsigned)smaller((unsigned)threads + extra, (unsigned)kernel->most_threads);
}

static unsigned resident_teams(const Construct *construct, Kernel *kernel, unsigned threads) {
    if (kernel->resident_threads != (int)threads) {
        int each = 0;
        check(construct->location,
              cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel->function,
                                                               (int)threads, 0),
              "size the region's grid");
        kernel->resident_threads = (int)threads;
        kernel->resident_teams = (each ? each : 1) * construct->device->multiprocessor_count;
    }
    return (unsigned)kernel->resident_teams;
}

/* Many short teams balance best, and two iterations halve what a thread spends on starting. But
 * each team adds to the cost of a reduction. */
static uint64_t default_teams(const Construct *construct, Kernel *kernel, uint64_t trip_count,
                              unsigned threads) {
    uint64_t resident = resident_teams(construct, kernel, threads);
    uint64_t teams = smaller(trip_count, MOST_GENERIC_TEAMS);
    if (kernel->environment.mode == KERNEL_COMBINED && kernel->environment.form != FORM_SERIAL) {
        uint64_t each = trip_count / threads > MANY_WAVES * resident ? 2 * threads : threads;
        teams = trip_count / each + (trip_count % each != 0);
    }
    if (!teams || (kernel->environment.record_size && teams > resident))
        teams = resident;
    int most = max_teams(construct->device);
    return most > 0 ? smaller(teams, (unsigned)most) : teams;
}

static unsigned choose_teams(const Construct *construct, Kernel *kernel,
                             const KernelArguments *arguments, unsigned threads) {
    uint64_t trip_count = arguments->trip_count;
    uint64_t teams = arguments->teams[0] < 0 ? 1 : (unsigned)arguments->teams[0];
    if (!teams)
        teams = default_teams(construct, kernel, trip_count, threads);
    teams = smaller(teams, MOST_THREADS_IN_GRID / threads);
    if (kernel->environment.mode == KERNEL_COMBINED && kernel->environment.may_wrap &&
        trip_count <= UINT32_MAX) {
        teams = smaller(teams, (UINT32_MAX - trip_count) / threads);
        if (!teams)
            stop(construct->location,
                 "the loop's %" PRIu64 " iterations need a counter of 64 bits, such as a size_t",
                 trip_count);
    }
    if (kernel->environment.record_size)
        teams = smaller(smaller(teams, MOST_REDUCING_TEAMS),
                        MOST_RECORD_BYTES / (unsigned)kernel->environment.record_size);
    return teams ? (unsigned)teams : 1;
}

static Shape choose_shape(const Construct *construct, Kernel *kernel,
                          const KernelArguments *arguments) {
    Shape shape = {{1, 1, 1}, {1, 1, 1}, arguments->shared_size};
    if (kernel->environment.mode != KERNEL_BARE) {
        shape.threads[0] = choose_threads(construct->device, kernel, arguments);
        shape.teams[0] = choose_teams(construct, kernel, arguments, shape.threads[0]);
        return shape;
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        shape.teams[axis] = arguments->teams[axis] > 0 ? (unsigned)arguments->teams[axis] : 1;
        shape.threads[axis] = arguments->threads[axis] > 0 ? (unsigned)arguments->threads[axis] : 1;
    }
    return shape;
}

static Settings current_settings(const Device *device) {
    int most = max_teams(device);
    Settings settings = {.device = device->number,
                         .device_count = cuda.device_count,
                         .max_teams = most > 0 ? most : MOST_THREADS_IN_GRID};
    omp_get_schedule(&settings.schedule, &settings.chunk);
    return settings;
}

/* The queue's Launch. */
static CUdeviceptr prepare_launch(Construct *construct, size_t record_bytes) {
    Queue *queue = construct->queue;
    Settings settings = current_settings(construct->device);
    if (sizeof(Launch) + record_bytes > queue->launch.size) {
        release(construct, queue->launch);
        queue->launch = allocate(construct, sizeof(Launch) + record_bytes, ";reduction;");
    } else if (memcmp(&settings, &queue->settings, sizeof settings) == 0) {
        return queue->launch.address;
    }
    queue->settings = settings;
    Launch launch = {.settings = settings};
    check(construct->location,
          cuda.cuMemcpyHtoDAsync_v2(queue->launch.address, &launch, sizeof launch, queue->stream),
          "prepare a launch");
    return queue->launch.address;
}

static void run(Construct *construct, const Kernel *kernel, Shape shape, void **parameters) {
    if (cuda.traces)
        wait_for_work(construct);
    double start = cuda.traces ? microseconds() : 0;
    CUstream stream = construct->queue->stream;
    check(construct->location,
          cuda.cuLaunchKernel(kernel->function, shape.teams[0], shape.teams[1], shape.teams[2],
                              shape.threads[0], shape.threads[1], shape.threads[2],
                              shape.shared_size, stream, parameters, NULL),
          "launch the region");
    CUresult result = cuda.cuStreamSynchronize(stream);
    if (result)
        stop(construct->location, "the region failed on device %d: %s%s", construct->device->number,
             error_text(result),
             kernel->environment.is_recursive
                 ? "\nIf it recurses deeply, give it more stack with LIBOMPTARGET_STACK_SIZE."
                 : "");
    construct->has_work = false;
    if (cuda.traces)
        trace(construct->location, "launch on device %d: %u teams of %u threads, %.1f us",
              construct->device->number, shape.teams[0] * shape.teams[1] * shape.teams[2],
              shape.threads[0] * shape.threads[1] * shape.threads[2], microseconds() - start);
}

void launch_constructors(Construct *construct, CUfunction function) {
    CUdeviceptr launch = prepare_launch(construct, 0);
    run(construct, &(Kernel){.function = function}, (Shape){{1, 1, 1}, {1, 1, 1}, 0},
        (void *[]){&launch});
}

typedef struct Argument {
    CUdeviceptr value;
    Block block; /* of a firstprivate one */
} Argument;

/* If the item is a lambda, further items name the variables that it captures by reference. */
static void copy_firstprivate(Construct *construct, const Clauses *clauses, const Item *item,
                              CUdeviceptr to) {
    char *bytes = memcpy(resize(NULL, item->size), (const void *)item->begin, item->size);
    for (uint32_t i = 0; i < clauses->count; i++) {
        Item other = item_at(clauses, i);
        if (!is_capture_in(&other, item))
            continue;
        CUdeviceptr address = translate_base(construct, &other);
        memcpy(bytes + (other.base - item->begin), &address, sizeof address);
    }
    copy_to_device(construct, to, bytes, item->size, item->name);
    free(bytes);
}

static Argument make_argument(Construct *construct, const Clauses *clauses, const Item *item) {
    if (item->type & MAP_LITERAL)
        return (Argument){.value = item->base};
    if (!(item->type & MAP_FIRSTPRIVATE))
        return (Argument){.value = translate_base(construct, item)};
    Block block = allocate(construct, item->size ? item->size : 1, item->name);
    if (item->type & MAP_TO && item->size)
        copy_firstprivate(construct, clauses, item, block.address);
    return (Argument){block.address + (item->base - item->begin), block};
}

/* What the driver sets up at a kernel's first launch can go wrong while the process's memory is
 * pinned. So the kernel is first launched without its Launch, and then does nothing. */
static void run_pinned(Construct *construct, const Kernel *kernel, Shape shape, void **parameters) {
    void *launch = parameters[0];
    parameters[0] = &(CUdeviceptr){0};
    if (kernel->environment.mode != KERNEL_BARE)
        run(construct, kernel, shape, parameters);
    parameters[0] = launch;
    pin_host_memory(construct);
    run(construct, kernel, shape, parameters);
    unpin_host_memory();
}

void launch_region(Construct *construct, const void *region, const Clauses *clauses,
                   const KernelArguments *arguments) {
    Kernel *kernel = find_kernel(construct, region);
    Shape shape = choose_shape(construct, kernel, arguments);
    size_t most = clauses->count + 1;
    Argument *values = resize(NULL, most * (sizeof(Argument) + sizeof(void *)));
    void **parameters = (void **)(values + most);
    size_t count = 0;
    values[count++] =
        (Argument){.value = prepare_launch(construct, (size_t)kernel->environment.record_size *
                                                          shape.teams[0])};
    for (uint32_t i = 0; i < clauses->count; i++) {
        Item item = item_at(clauses, i);
        if (item.type & MAP_ARGUMENT)
            values[count++] = make_argument(construct, clauses, &item);
    }
    for (size_t i = 0; i < count; i++)
        parameters[i] = &values[i].value;
    unlock_device(construct);
    if (has_unified_memory() && !construct->device->reads_host_memory)
        run_pinned(construct, kernel, shape, parameters);
    else
        run(construct, kernel, shape, parameters);
    lock_device(construct);
    for (size_t i = 0; i < count; i++)
        release(construct, values[i].block);
    free(values);
}
