/* The OpenCL C that we compile: its extensions, and the options of a build. */
#ifndef OPENCL_LANGUAGE_H
#define OPENCL_LANGUAGE_H

#include "toolkit/words.h"

/* Names with spaces between, from CMakeLists.txt, which needs them for the built-ins. */
extern const char OPENCL_EXTENSIONS[];
extern const char OPENCL_FEATURES[];

/* Each is a bit, since some options serve both. */
typedef enum OpenclStage { OPENCL_COMPILING = 1, OPENCL_LINKING = 2 } OpenclStage;

typedef struct OpenclOptions {
    Words clang;
    Words compiler; /* for llptx_compile */
    bool creates_library;
    const char *fault; /* null, or why the options are refused */
} OpenclOptions;

/* How many words from `words[0]` on make one option, or zero if it is not one of OpenCL's. */
unsigned opencl_option_length(const char *const *words);

OpenclOptions read_opencl_options(Arena *arena, Words words, OpenclStage stage);

/* The same, from the one string that an application passes. */
OpenclOptions read_option_text(Arena *arena, const char *text, OpenclStage stage);

#endif
