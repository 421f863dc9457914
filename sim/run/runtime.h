/* The functions that a GPU's driver and NVIDIA's libcudadevrt give to kernels, and the work that
 * kernels leave to be done when they have ended. */
#ifndef SIM_RUN_RUNTIME_H
#define SIM_RUN_RUNTIME_H

#include "sim/run/access.h"

enum { MOST_BUILTIN_ARGUMENTS = 8 };

/* An argument, padded with zeros. */
typedef union Argument {
    uint64_t value;
    uint32_t words[4]; /* a dim3, or one of 32 bits */
} Argument;

struct Builtin {
    const char *name;
    uint64_t (*run)(const Thread *thread, const Argument *arguments);
    bool uses_heap;
};

/* A launch, copy or fill that a kernel has asked for. */
struct ChildLaunch {
    ChildLaunch *next;
    bool is_tail;           /* it waits for all the others, and for what they launch */
    const Function *kernel; /* null for a copy or a fill */
    Shape shape;
    uintptr_t destination;
    uintptr_t source; /* zero for a fill */
    size_t size;
    uint8_t value;
    _Alignas(16) char parameters[];
};

/* grid.c: runs one grid, without its children. */
CUresult run_grid(Launch *launch);

/* printf.c */
uint64_t device_vprintf(const Thread *thread, const Argument *arguments);
uint64_t device_assert_failed(const Thread *thread, const Argument *arguments);

#endif
