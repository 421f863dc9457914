/* Finishes the ELF object that clang makes for the host's side of a CUDA source. */
#ifndef DRIVER_OBJECT_H
#define DRIVER_OBJECT_H

#include "support/arena.h"

bool has_section(String object, const char *name);

/* Puts the device code where the placeholder is, unless `fatbin` is empty. Also moves its
 * registration before the file's other constructors, so that those can launch kernels. */
String finish_object(Arena *arena, String object, String fatbin);

#endif
