/* Tells the headers whose meaning a precompiled header would not keep. It reads text, not C++, and
 * so errs towards refusing. */
#ifndef DRIVER_HEADER_CHECKS_H
#define DRIVER_HEADER_CHECKS_H

#include "toolkit/words.h"

/* `trusted` holds the starts of the paths of headers that are known to keep their device variables
 * away from the runtime's functions for symbols. */
bool can_precompile(Arena *arena, Words headers, Words trusted);

#endif
