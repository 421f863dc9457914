/* What the compiler, the device's OpenMP runtime and the host's agree on. */
#ifndef OPT_OPENMP_PROTOCOL_H
#define OPT_OPENMP_PROTOCOL_H

#include <stdint.h>

/* How a loop's iterations are dealt out. */
typedef enum Schedule {
    /* clang's. An ordered loop's is SCHEDULE_ORDERED more. */
    SCHEDULE_STATIC_CHUNKS = 33,
    SCHEDULE_STATIC = 34,
    SCHEDULE_DYNAMIC = 35,
    SCHEDULE_GUIDED = 36,
    SCHEDULE_RUNTIME = 37,
    SCHEDULE_AUTO = 38,
    SCHEDULE_SIMD_CHUNKS = 45,
    SCHEDULE_ORDERED = 32,
    SCHEDULE_TEAM_CHUNKS = 91,
    SCHEDULE_TEAMS = 92,
    /* Ours, for loops that the compiler has reshaped. The upper bound stays the loop's own. */
    SCHEDULE_CYCLIC,      /* each thread steps by the size of its team */
    SCHEDULE_GRID,        /* each thread steps by the size of the grid */
    SCHEDULE_GRID_TEAMS,  /* the `distribute` around that, which gives every team the whole range */
    SCHEDULE_MASK = 0xFF, /* the other bits are modifiers */
} Schedule;

/* See openmp.h. */
typedef enum Form { FORM_UNDECIDED, FORM_SERIAL, FORM_GUARDED, FORM_WORKERS } Form;

/* With workers, a block's first warp is for the sequential code, and the team comes after it. */
enum { WARP_SIZE = 32, MOST_THREADS = 1024 };

typedef enum KernelMode {
    KERNEL_BARE = 0,     /* ompx_bare: launched as written, with no runtime */
    KERNEL_GENERIC = 1,  /* a team takes one iteration of its loop at a time */
    KERNEL_COMBINED = 2, /* a thread does */
} KernelMode;

/* The start of clang's `<kernel>_kernel_environment`. Of its first four bytes, all but `mode` are
 * the compiler's. */
typedef struct KernelEnvironment {
    uint8_t is_recursive; /* so ptxas cannot size its stack */
    uint8_t form;
    uint8_t mode;
    uint8_t may_wrap; /* it shares out a loop whose counter has 32 bits and no sign */
    int32_t thread_bounds[2];
    int32_t team_bounds[2];
    int32_t record_size; /* of what a team contributes to a reduction */
} KernelEnvironment;

enum {
    REDUCTION_FAN_IN = 16,
    MOST_REDUCING_TEAMS = 1 << 16,
    TICKET_COUNT = MOST_REDUCING_TEAMS / (REDUCTION_FAN_IN - 1) + 4,
};

/* What a kernel knows of the program around it. */
typedef struct Settings {
    int32_t device;
    int32_t device_count;
    int32_t max_teams;
    int32_t schedule; /* the host's, as an omp_sched_t */
    int32_t chunk;
} Settings;

/* What a kernel's hidden first argument points at. No two running kernels share one. */
typedef struct Launch {
    Settings settings;
    uint32_t tickets[TICKET_COUNT];  /* zero between launches */
    _Alignas(128) uint8_t records[]; /* one for each team */
} Launch;

/* The kernel that runs the constructors of variables, if a program has any. */
#define CONSTRUCTING_KERNEL "__llptx_omp_construct"

#endif
