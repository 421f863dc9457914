/* The functions that a GPU's driver and NVIDIA's libcudadevrt give to kernels, and the work that
 * kernels leave to be done when they have ended. */
#ifndef SIM_RUN_RUNTIME_H
#define SIM_RUN_RUNTIME_H

#include "sim/run/access.h"

enum { MOST_BUILTIN_ARGUMENTS = 8 };

/* Of the runtime's error codes. */
enum {
    INVALID_VALUE = 1,
    MEMORY_ALLOCATION = 2,
    INVALID_CONFIGURATION = 9,
    INVALID_DEVICE_FUNCTION = 98
};

/* Laid out as cudaPitchedPtr. */
typedef struct Pitched {
    uint64_t start;
    uint64_t pitch;
    uint64_t width;
    uint64_t height;
} Pitched;

static inline uintptr_t row_address(const Pitched *memory, uint64_t y, uint64_t z) {
    return memory->start + (z * memory->height + y) * memory->pitch;
}

/* An argument, padded with zeros. */
typedef union Argument {
    Pitched pitched;
    uint64_t extent[3];
    uint64_t value;
    uint32_t words[3]; /* a dim3, or one of 32 bits */
} Argument;

struct Builtin {
    const char *name;
    uint64_t (*run)(const Thread *thread, const Argument *arguments);
    bool uses_heap;
};

/* The function that has this name, or null. */
const Builtin *builtin_named(String name);

/* The functions that wait, and so are written in PTX. */
extern const char grid_barrier_source[];

/* A launch, copy or fill that a kernel has asked for. */
struct ChildLaunch {
    ChildLaunch *next;
    bool is_tail;           /* it waits for all the others, and for what they launch */
    const Function *kernel; /* null for a copy or a fill */
    Shape shape;
    Pitched to;
    Pitched from; /* zeros for a fill */
    uint64_t extent[3];
    uint8_t value;
    _Alignas(16) char parameters[];
};

static inline Session *session_of(const Thread *thread) {
    return launch_of(thread->frame)->session;
}

/* Notes an error for cudaGetLastError, and returns it. */
static inline uint64_t failure(const Thread *thread, uint16_t error) {
    return thread->frame->warp->last_errors[thread->lane] = error;
}

/* children.c */
extern const Builtin child_calls[];

/* Null if there is none at the address. */
const Function *kernel_at(const Thread *thread, uint64_t address);

/* grid.c: runs one grid, without its children. */
CUresult run_grid(Launch *launch);

/* printf.c */
uint64_t device_vprintf(const Thread *thread, const Argument *arguments);
uint64_t device_assert_failed(const Thread *thread, const Argument *arguments);

#endif
