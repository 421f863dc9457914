/* Finds NVIDIA's CUDA toolkit wherever people have it; docs/command.md gives the order. */
#ifndef TOOLKIT_CUDA_H
#define TOOLKIT_CUDA_H

#include "toolkit/locations.h"

/* A part that is missing is null. */
typedef struct Toolkit {
    const char *root;
    const char *headers;   /* the folder of cuda_runtime.h */
    const char *cccl;      /* the folder of Thrust, CUB and libcu++, if that is another */
    const char *libraries; /* the folder of libcudart */
    const char *stubs;     /* the folder of a libcuda.so to link with */
    const char *libdevice;
    const char *ptxas;
    const char *fatbinary;
    const char *nvlink;
    const char *link_stub; /* the source of the host's part of a device link */
    unsigned major;
    unsigned minor;
} Toolkit;

/* The first toolkit that lacks nothing. Failing that, the first of which there is some part, or one
 * that is all zero. */
Toolkit find_toolkit(Arena *arena);

/* Names the parts that `llptx cc` needs and the toolkit lacks. */
Words missing_parts(Arena *arena, const Toolkit *toolkit);

/* The command that installs a toolkit. */
const char *toolkit_remedy(void);

/* The last number of the version, as the 88 in 13.0.88. */
unsigned toolkit_build(Arena *arena, const Toolkit *toolkit);

/* The GPUs that ptxas makes code for, by names such as "sm_90a". */
Words toolkit_targets(Arena *arena, const Toolkit *toolkit);

/* A part of CUDA that is of use alone. */
typedef struct CudaFile {
    /* Where each way of installing CUDA keeps it: patterns below the root, and then null. */
    const char *const *places;
    bool (*is_suitable)(const char *path); /* null if any readable file will do */
} CudaFile;

/* From the first installation that has it, whole or not. */
const char *find_cuda_file(Arena *arena, const CudaFile *file);

const char *find_libdevice(Arena *arena);

#endif
