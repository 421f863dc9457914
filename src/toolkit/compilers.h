/* Finds the clang that parses device code, and the compiler for everything on the host. */
#ifndef TOOLKIT_COMPILERS_H
#define TOOLKIT_COMPILERS_H

#include "toolkit/locations.h"

/* The first version that fits CUDA 13's headers. */
enum { FIRST_CLANG_VERSION = 22 };

typedef struct Clang {
    const char *path; /* null if there is none */
    unsigned version;
} Clang;

/* The one that LLPTX_CLANG names, else the first that is new enough, else the newest. */
Clang find_clang(Arena *arena);

/* The command that installs it. */
const char *clang_remedy(Arena *arena);

/* The C++ compiler that nvcc's -ccbin means by `choice`, a program or a folder. Without a choice it
 * is g++, else c++, else `clang`. Null if there is none. */
const char *find_host_compiler(Arena *arena, const char *choice, const Clang *clang);

/* The folder of the gcc installation whose C++ library `compiler` uses, or null. */
const char *gcc_installation(Arena *arena, const char *compiler);

#endif
