/* Finds what OpenCL needs on this machine. Null means that there is none. */
#ifndef TOOLKIT_OPENCL_H
#define TOOLKIT_OPENCL_H

#include "toolkit/locations.h"

/* The modules of built-in functions in the order that they are searched: ours, then libclc. */
Words find_opencl_builtins(Arena *arena);

/* Null if OpenCL C can be compiled, given clang; else what is missing and how to mend it. */
const char *why_no_opencl_builtins(Arena *arena);

const char *find_opencl_platform(Arena *arena);

/* The library that programs link with, which hands their calls to the platforms. */
const char *find_opencl_loader(Arena *arena);

/* The folder that holds CL/cl.h. */
const char *find_opencl_headers(Arena *arena);

/* Makes the loader offer our platform, and no other, to the programs that we start. Does nothing if
 * it was not built. */
void select_opencl_platform(Arena *arena);

#endif
