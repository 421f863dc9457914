/* The state of a running launch, which the scheduler and the instructions share.
 *
 * A launch has workers, which are host threads. Each takes whole clusters, and most clusters are
 * one block. A warp's lanes are split into paths, each at one instruction of one call's frame. Only
 * global memory is shared between workers. A fault leaves through the worker's escape. */
#ifndef SIM_RUN_MACHINE_H
#define SIM_RUN_MACHINE_H

#include "sim/run/launch.h"

#include <pthread.h>
#include <stdatomic.h>

#define ALL_LANES UINT32_MAX

/* Runs the statement that follows for each lane of a mask. */
#define FOR_EACH_LANE(lane, mask)                                                                  \
    for (Mask lane##_rest = (mask), lane; lane##_rest && (lane = first_lane(lane##_rest), true);   \
         lane##_rest &= lane##_rest - 1)

static inline unsigned first_lane(Mask mask) {
    return (unsigned)__builtin_ctz(mask);
}

enum {
    BARRIER_COUNT = 16,
    CLUSTER_RANK_SHIFT = 24, /* a shared address has its block's rank in the bits from here */
    FIRST_LOCAL_ADDRESS = 16,
    UNWRITTEN_BYTE = 0xCD, /* fills fresh registers, stacks and shared memory */
    REGION_CACHE_SIZE = 64,
    /* A path gives way to others once it has used up its fuel. A branch backward or a call takes
     * one unit. Looking for another thread's write takes more: enough rounds are left for all 32
     * lanes to get through a loop on compare-and-swap together. */
    FULL_FUEL = 1 << 16,
    POLL_FUEL = FULL_FUEL / 80,
};

typedef struct Warp Warp;
typedef struct Block Block;
typedef struct Cluster Cluster;
typedef struct Worker Worker;
typedef struct Shadow Shadow;
typedef struct ChildLaunch ChildLaunch;

/* The place of the load that read a value from uninitialized shared memory, or zero. */
typedef uint32_t Taint;

/* A moment of a cluster's logical time, for the race check. */
typedef uint64_t Stamp;

/* One call of a function, by some lanes of a warp. */
struct Frame {
    char *bases[2]; /* its registers, and the program's constants */
    Warp *warp;
    const Function *function;
    Frame *caller; /* or the next free frame */
    const Instruction *call;
    Mask lanes; /* that have not yet left it */
    uint32_t depth;
    uint32_t base;       /* the local address of its variables */
    uint32_t top[LANES]; /* the end of each lane's stack, which alloca moves */
    Taint *taints;       /* for each register and lane, once some are needed */
    bool has_taints;
};

typedef enum PathState {
    PATH_READY,
    PATH_YIELDED,
    PATH_AT_COLLECTIVE,
    PATH_AT_BARRIER, /* waits for the rest of its warp */
    PATH_IN_BARRIER, /* waits for other warps */
    PATH_AT_CLUSTER_BARRIER,
} PathState;

typedef struct Path {
    const Instruction *next; /* for one that waits, the instruction at which it does */
    Frame *frame;
    Mask lanes;
    uint8_t state;
    uint8_t barrier;
} Path;

struct Warp {
    Block *block;
    Cluster *cluster;
    Worker *worker;
    uint32_t index;        /* in the block */
    uint32_t first_thread; /* counted through the cluster, with 32 for each warp */
    Mask present;          /* the lanes that exist */
    Mask live;
    int32_t fuel;
    uint32_t slice_count;
    bool has_polled;
    bool is_tainted; /* has read uninitialized shared memory, so its values are being followed */
    uint32_t path_count;
    Path paths[LANES];
    size_t register_bytes; /* of all its frames */

    char *stacks; /* `stack_size` bytes for each lane */
    Taint *stack_taints;
    uint32_t stack_size;

    /* What each lane brought to the collective at which it is. */
    uint64_t posted[LANES];
    Taint posted_taints[LANES];
    Mask members[LANES];
    Mask cluster_arrivals; /* the lanes that have arrived at the cluster's barrier */

    Stamp *knows;        /* for each warp of the cluster, until when its accesses are ordered */
    Stamp synced[LANES]; /* when each lane last met others of this warp */

    uint32_t thread_index[3][LANES];
    uint16_t last_errors[LANES]; /* for the device's cudaGetLastError */
};

typedef struct Barrier {
    uint32_t arrived_count;  /* of warps */
    uint32_t arrived;        /* a bit for each */
    uint32_t expected_count; /* zero for all that have not exited */
    uint32_t true_count;     /* of the predicates that bar.red was given */
    uint32_t false_count;
    Stamp *clock;
} Barrier;

struct Block {
    uint32_t index[3];
    uint32_t rank; /* in the cluster */
    Warp *warps;
    uint32_t live_warps; /* a bit for each */
    char *shared;
    Shadow *shadow; /* null if shared memory is not being checked */
    Barrier barriers[BARRIER_COUNT];
};

struct Cluster {
    uint32_t index[3];
    Block *blocks;
    Warp *warps;
    uint32_t live_warp_count;
    Stamp start; /* when it began; time runs on when its memory is used for the next cluster */
    Stamp floor; /* all accesses before this are ordered before all that follow */
    Stamp now;
    Stamp *channel; /* what has been released through atomics, fences and mbarriers */
    Stamp *barrier_clock;
    bool has_arrivals; /* its barrier has been used */
    Cluster *next;
};

typedef struct Launch {
    Session *session;
    const Program *program;
    const Function *kernel;
    Shape shape;
    const char *parameters;
    unsigned checks;
    bool has_explicit_cluster;
    uint64_t id;
    uint32_t block_threads;
    uint32_t block_warps;
    uint32_t cluster_blocks;
    uint32_t cluster_warps;
    uint32_t shared_end; /* zero if it has no shared memory */
    uintptr_t workspace; /* for a cooperative launch's grid barrier */
    uint64_t start_time;
    uint64_t cluster_count;
    _Atomic uint64_t next_cluster;
    _Atomic CUresult result;

    pthread_mutex_t lock; /* for the session's output, and what follows */
    uint32_t worker_count;
    uint32_t stuck_count; /* of workers that have long seen nothing change in this epoch */
    uint64_t epoch;       /* moves on when any worker sees a change */
    ChildLaunch *children;
    ChildLaunch *last_child;
} Launch;

typedef struct Description {
    char text[4096];
} Description;

struct Worker {
    Launch *launch;
    Arena arena;
    jmp_buf escape;
    bool has_deferred_fault;
    Description message;
    Frame **free_frames;               /* for each symbol */
    Region regions[REGION_CACHE_SIZE]; /* the last that each instruction used, by its place */
};

/* One lane, at an instruction. */
struct Thread {
    Frame *frame;
    const Instruction *instruction;
    unsigned lane;
};

static inline const Launch *launch_of(const Frame *frame) {
    return frame->warp->worker->launch;
}

static inline void *operand_data(const Frame *frame, Operand operand) {
    return frame->bases[operand & OPERAND_CONSTANT] + (operand & -(Operand)OPERAND_ALIGNMENT);
}

static inline Mask read_predicate(const Frame *frame, Operand operand) {
    return *(const Mask *)operand_data(frame, operand) ^
           (operand & OPERAND_NEGATED ? ALL_LANES : 0);
}

static inline void write_predicate(const Frame *frame, Operand operand, Mask lanes, Mask value) {
    Mask *predicate = operand_data(frame, operand);
    *predicate = (*predicate & ~lanes) | (value & lanes);
}

static inline uint64_t read_lane(const Frame *frame, Operand operand, unsigned lane) {
    if (operand & OPERAND_WIDE)
        return ((const uint64_t *)operand_data(frame, operand))[lane];
    if (operand & OPERAND_PREDICATE)
        return read_predicate(frame, operand) >> lane & 1;
    return ((const uint32_t *)operand_data(frame, operand))[lane];
}

static inline void write_lane(const Frame *frame, Operand operand, unsigned lane, uint64_t value) {
    if (operand & OPERAND_WIDE)
        ((uint64_t *)operand_data(frame, operand))[lane] = value;
    else if (operand & OPERAND_PREDICATE)
        write_predicate(frame, operand, (Mask)1 << lane, value & 1 ? ALL_LANES : 0);
    else
        ((uint32_t *)operand_data(frame, operand))[lane] = (uint32_t)value;
}

/* The thread's value of an operand; zero for an optional one that is absent. */
static inline uint64_t get(const Thread *thread, unsigned index) {
    const Instruction *instruction = thread->instruction;
    return index < instruction->operand_count
               ? read_lane(thread->frame, instruction->operands[index], thread->lane)
               : 0;
}

static inline void put(const Thread *thread, unsigned index, uint64_t value) {
    write_lane(thread->frame, thread->instruction->operands[index], thread->lane, value);
}

/* How many operands a written operand became. */
static inline unsigned argument_length(const Instruction *instruction, unsigned argument) {
    return (unsigned)instruction->starts[argument + 1] - instruction->starts[argument];
}

/* An address operand with a displacement; one of 32 bits wraps around. */
static inline uint64_t displaced(const Thread *thread, unsigned index, int64_t displacement) {
    uint64_t address = get(thread, index) + (uint64_t)displacement;
    return thread->instruction->operands[index] & OPERAND_WIDE ? address : (uint32_t)address;
}

/* The instruction's first address, which is operand `index`. */
static inline uint64_t address_at(const Thread *thread, unsigned index) {
    return displaced(thread, index, thread->instruction->immediate);
}

/* Notes that the warp may be waiting for another thread. */
static inline void note_poll(Warp *warp) {
    warp->fuel = warp->fuel > 0 ? warp->fuel - POLL_FUEL : 0;
    warp->has_polled = true;
}

/* Bytes that are aligned for vectors and hold UNWRITTEN_BYTE. */
void *worker_allocate(Worker *worker, size_t size);

/* report.c */

/* Ends the launch with this result, after a message that names the thread and its place. */
_Noreturn void fault(const Thread *thread, CUresult result, const char *format, ...) PRINTF_LIKE(3);

/* The same, but only once the cluster has had its turn: a race that it shows is the likelier cause.
 */
void defer_fault(const Thread *thread, const char *format, ...) PRINTF_LIKE(2);
void report_deferred_fault(Worker *worker);

/* As in "a.cu:12 (PTX line 40)". */
Description describe_place(const Program *program, uint32_t place);

/* As in "thread (1,0,0)", for one that is counted through the cluster. */
Description describe_thread(const Warp *beside, uint32_t thread);
_Noreturn void report_deadlock(const Cluster *cluster);

/* warp.c */
typedef enum Progress { PROGRESS_NONE, PROGRESS_MADE, PROGRESS_YIELDED, PROGRESS_POLLED } Progress;

/* Runs the warp until each of its paths waits, has exited, or has used up its fuel. */
Progress warp_run(Warp *warp);

/* Adds a path, or joins its lanes to one that is at the same point. */
void warp_add_path(Warp *warp, Path path);

/* call.c */
Frame *enter_kernel(Warp *warp);

/* Makes the call at which the path is, and adds the paths that come of it. */
void call_function(Path path);
void return_from_function(Path path);

/* Takes the lanes out of the frame and of all its callers. */
void leave_frames(Frame *frame, Mask lanes);

/* Makes sure that the stacks reach to this local address. */
void reserve_stack(const Thread *thread, uint64_t end);

/* sync.c: each takes a path that is at such an instruction. */
void reach_barrier(Path path);
void reach_cluster_wait(Path path);
void arrive_at_cluster(Frame *frame, const Instruction *instruction, Mask lanes);

/* True if the collective could be done at once, and the path goes on. */
bool reach_collective(Path path);

/* Lets go of whatever was waiting only for lanes that have just exited. */
void release_after_exit(Warp *warp);

/* cluster.c */
Cluster *cluster_create(Worker *worker);
void cluster_start(Cluster *cluster, uint64_t number);

/* Runs the cluster until it ends, which is PROGRESS_MADE, or gives way. */
Progress cluster_run(Cluster *cluster);

/* Changes whenever a register does, or the way that lanes are split into paths. */
uint64_t cluster_fingerprint(const Cluster *cluster);

#endif
