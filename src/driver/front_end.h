/* Runs clang on a source, with its leading headers taken from the cache. */
#ifndef DRIVER_FRONT_END_H
#define DRIVER_FRONT_END_H

#include "toolkit/words.h"

typedef struct FrontEnd {
    Words command; /* clang, with all the options that bear on how a header is read */
    const char *source;
    bool precompiles;
    Words trusted_headers; /* as for can_precompile */
} FrontEnd;

/* `action` holds the remaining arguments, the source among them. Passes on what clang says, and
 * ends the program if it fails. */
void run_front_end(Arena *arena, const FrontEnd *front_end, Words action);

#endif
