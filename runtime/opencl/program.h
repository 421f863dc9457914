/* Programs, and the kernels and samplers that go with them. */
#ifndef OPENCL_PROGRAM_H
#define OPENCL_PROGRAM_H

#include "opencl/binary.h"
#include "opencl/platform.h"

#include <stdatomic.h>

/* What a build left, all in its arena. A command may still need it after the next build. */
typedef struct Build {
    Object object;
    Arena arena;
    jmp_buf escape; /* set by whoever allocates */
    const char *options;
    const char *log;
    const char *text; /* the binary as the application gets it, or null */
    Binary binary;
    bool shows_arguments; /* -cl-kernel-arg-info was given, to it or to one of its parts */
    bool prints;          /* some kernel may call printf */
    CUmodule module;      /* null unless an executable is loaded */
} Build;

struct _cl_program {
    Object object;
    char *source; /* or null */
    char *given;  /* the binary that it was created from, or null */
    _Atomic cl_build_status status;
    atomic_uint kernel_references; /* the application's */
    Build *build;                  /* held */
};

/* A kernel's argument, as it was last set. */
typedef struct Argument {
    bool is_set;
    cl_mem memory;     /* not held, as the specification has it */
    size_t local_size; /* of a local one */
    size_t offset;     /* of its bytes among the kernel's `values` */
} Argument;

struct _cl_kernel {
    Object object;
    cl_program program; /* held */
    Build *build;       /* held */
    const KernelInfo *info;
    CUfunction function;
    size_t largest_group;
    size_t static_local_size;
    size_t private_size;
    Argument *arguments;
    char *values;
    size_t values_size;
};

struct _cl_sampler {
    Object object;
    cl_bool is_normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    Properties properties;
};

/* With no source and no binary. */
cl_program create_program(cl_context context);

/* Gives the program an empty build in the place of its last. */
cl_int start_build(cl_program program);

/* Fails unless the program has an executable. One that came as a binary needs no build. */
cl_int require_executable(cl_program program);

/* `devices` is null for all. */
cl_int check_devices(cl_context context, cl_uint count, const cl_device_id *devices);

/* Lays out a kernel's local arguments, and returns the bytes that they take. Writes their offsets
 * to `values`, a copy of the kernel's, unless that is null. */
size_t place_local_arguments(cl_kernel kernel, char *values);

/* As kernels get it. */
uint64_t sampler_bits(cl_sampler sampler);

#endif
