/* Precompiled headers. There are two layers: what the command itself includes, which serves every
 * source, and on top of it the library headers that a source starts with. Each is taken from the
 * cache if nothing that went into it has changed, and is made otherwise. Where the cache cannot
 * keep one it is made all the same, so that the cache never has a say in the result. */
#ifndef DRIVER_PRECOMPILED_H
#define DRIVER_PRECOMPILED_H

#include "driver/front_end.h"

/* The options that make clang use precompiled headers for the source; none if it cannot. */
Words use_precompiled_headers(Arena *arena, const FrontEnd *front_end);

/* Whether what clang has said, when given those options, may differ from what it would say without.
 */
bool mentions_precompiled_headers(String messages);

#endif
