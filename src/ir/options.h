/* What the user asked of a compilation. */
#ifndef IR_OPTIONS_H
#define IR_OPTIONS_H

#include "support/base.h"

/* Architectures are numbered as in their names (90 for sm_90), and PTX versions likewise (78). */
typedef struct Target {
    uint16_t architecture;
    char variant;         /* 'a', 'f' or 0 */
    uint16_t ptx_version; /* zero for the lowest that serves */
} Target;

/* The least that a feature needs. Zero fields ask for nothing. */
typedef struct Requirement {
    uint16_t architecture;
    uint16_t ptx_version;
    /* For a feature of particular architectures, the targets that have it, such as "90a" or
     * "100f 110f". An `f` entry admits the `f` and `a` targets of its family from that one on. */
    const char *only_on;
    uint16_t removed_in; /* the first architecture that lacks it again */
} Requirement;

/* A floating-point choice that the IR's own flags and attributes make unless an option does. */
typedef enum Choice { CHOICE_FROM_IR, CHOICE_OFF, CHOICE_ON } Choice;

typedef enum DebugLevel { DEBUG_NONE, DEBUG_LINES, DEBUG_FULL } DebugLevel;

/* Whose platform will launch the kernels, if the IR is clang's for OpenCL C. */
typedef enum Opencl { OPENCL_NONE, OPENCL_FOR_LLPTX, OPENCL_FOR_NVIDIA } Opencl;

typedef struct Options {
    Target target;
    unsigned level; /* 0 to 3 */
    Choice flush_to_zero;
    Choice precise_division;
    Choice precise_square_root;
    Choice contract;
    DebugLevel debug;
    Opencl opencl;
    uint32_t max_registers;      /* for kernels that set no limit of their own; zero for none */
    uint32_t jump_table_density; /* percent of a switch's range that its cases must fill */
    /* Sets of passes, with a bit for each number that find_pass gives. */
    uint64_t disabled_passes;
    uint64_t dumped_passes;
    bool verify_each_pass;
    bool atomics_stay_on_device; /* an atomic access that names no scope has the device's */
    bool is_whole_program;       /* nothing else will call its functions, other than its kernels */
    bool has_openmp; /* the modules are clang's for OpenMP offload, and our runtime for that */
} Options;

#endif
