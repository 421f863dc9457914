/* Runs kernels. A launch has ended, with all that it launched in turn, when its call returns. */
#ifndef SIM_RUN_LAUNCH_H
#define SIM_RUN_LAUNCH_H

#include "sim/run/allocations.h"

#include <stdio.h>

/* The device: an H100 with few multiprocessors, since programs size their work by that number. */
enum {
    ARCHITECTURE = 90,
    MULTIPROCESSOR_COUNT = 4,
    MOST_BLOCK_THREADS = 1024,
    MOST_BLOCK_DEPTH = 64,
    MOST_GRID_HEIGHT = 65535,
    MOST_MULTIPROCESSOR_THREADS = 2048,
    MOST_MULTIPROCESSOR_BLOCKS = 32,
    MOST_CLUSTER_BLOCKS = 16,
    DEFAULT_SHARED_BYTES = 48 << 10,
    MOST_SHARED_BYTES = 227 << 10,
    MULTIPROCESSOR_SHARED_BYTES = 228 << 10,
    DRIVER_VERSION = 13000,
};

/* The value of a device attribute, or -1 if there is no such attribute. */
int device_attribute(int attribute);

enum { KERNEL_ATTRIBUTE_COUNT = CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE + 1 };

/* Sets the attributes that do not start as zero. */
void describe_kernel(const Program *program, const Function *function,
                     int attributes[KERNEL_ATTRIBUTE_COUNT]);

/* The checks that can be turned off. */
enum { CHECK_RACES = 1, CHECK_UNINITIALIZED = 2, CHECK_BARRIERS = 4 };

typedef struct Settings {
    unsigned checks;
    unsigned thread_count; /* zero for as many as there are processors */
    unsigned vector_bits;  /* the widest of the host's vectors to use */
    unsigned timeout;      /* seconds for one launch, or zero */
} Settings;

/* Reads them from the environment. False, after a message, if one makes no sense. */
bool settings_read(Settings *settings);

/* What the launches of a context share. */
typedef struct Session {
    Settings settings;
    void *owner; /* of the memory that is allocated for it */
    size_t limits[CU_LIMIT_PERSISTING_L2_CACHE_SIZE + 1];
    Heap *heap;         /* malloc's */
    Heap *runtime_heap; /* for parameter buffers and the like */
    FILE *output;       /* holds what kernels have printed, in `output_text` */
    char *output_text;
    size_t output_size;
    uint64_t launch_count;
} Session;

void session_flush_output(Session *session);

typedef struct Shape {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t cluster[3]; /* zeros if the launch names none */
    uint32_t shared_size;
    bool is_cooperative;
} Shape;

static inline uint64_t volume(const uint32_t extent[3]) {
    return (uint64_t)extent[0] * extent[1] * extent[2];
}

/* How many such blocks a multiprocessor holds at once. */
uint32_t resident_blocks(const Function *kernel, uint64_t threads, uint64_t dynamic_shared_size);

/* Whether the kernel can be launched so; fills in the cluster that it requires. */
CUresult launch_check(const Function *kernel, Shape *shape);

/* Runs a launch that has passed the check. A fault is described on standard error. */
CUresult launch_run(Session *session, const Program *program, const Function *kernel,
                    const Shape *shape, const char *parameters);

/* Nanoseconds, on a clock that never goes back. */
uint64_t monotonic_time(void);

#endif
