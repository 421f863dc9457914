/* Finds files: our own relative to the running program, so that an installed tree can move, and
 * NVIDIA's wherever people have CUDA. Paths live in the arena; null means that there is none. */
#ifndef TOOLKIT_LOCATIONS_H
#define TOOLKIT_LOCATIONS_H

#include "support/arena.h"

#define SIMULATOR_IS_MISSING "the simulator, lib/llptx/sim/libcuda.so.1, is not installed"

/* The folder that holds the simulator's libcuda.so.1. */
const char *find_simulator_folder(Arena *arena);

/* A part of CUDA. */
typedef struct CudaFile {
    /* Where each way of installing CUDA keeps it: patterns below the prefix, and then null. */
    const char *const *places;
    bool (*is_suitable)(const char *path); /* null if any readable file will do */
} CudaFile;

/* From the first installation that has it; docs/command.md gives the order. */
const char *find_cuda_file(Arena *arena, const CudaFile *file);

const char *find_libdevice(Arena *arena);

#endif
