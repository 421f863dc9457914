/* nvcc joins the execution spaces of all a function's declarations, where clang wants each to have
 * the same, and lets inline PTX say %laneid, where clang wants %%laneid. This reads clang's
 * complaints, and adds what is missing to copies of the files, which clang then reads in their
 * place. The files themselves are not touched. */
#ifndef DRIVER_REPAIR_H
#define DRIVER_REPAIR_H

#include "toolkit/words.h"

typedef struct RepairedFile {
    const char *path;
    const char *copy;
} RepairedFile;

/* Starts zeroed. */
typedef struct Repairs {
    ARRAY(RepairedFile) files;
    Words options;  /* that make clang read the copies */
    Words warnings; /* a line for each function */
} Repairs;

/* Returns whether it has changed anything, so that clang is worth another try. */
bool repair_sources(Arena *arena, Repairs *repairs, String messages);

#endif
