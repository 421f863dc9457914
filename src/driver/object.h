/* Edits the ELF objects that are made for the host, to tie them to their device code. */
#ifndef DRIVER_OBJECT_H
#define DRIVER_OBJECT_H

#include "support/arena.h"

bool has_section(String object, const char *name);

/* Empty if there is no such section. */
String section_contents(String object, const char *name);

/* A copy in which a section has other contents, and is one that the linker keeps. */
String fill_section(Arena *arena, String object, const char *name, String contents);

/* Puts the device code where the placeholder is, unless `fatbin` is empty. Also moves its
 * registration before the file's other constructors, so that those can launch kernels. */
String finish_object(Arena *arena, String object, String fatbin);

/* How far the host's stubs of kernels reach, which stand for the kernels in the runtime's tables.
 */
typedef struct StubRules {
    bool keeps_templates; /* an object uses its own instances, and not the first that is linked */
    bool keeps_kernels; /* a shared library uses its own, and its variables, and not the first that
                           is loaded */
} StubRules;

/* Others can still call the stubs by name, which nvcc does not allow. */
String confine_stubs(Arena *arena, String object, StubRules rules);

#endif
