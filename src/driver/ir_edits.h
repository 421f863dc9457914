/* Edits the text of the IR that clang makes, for what clang does not do itself. */
#ifndef DRIVER_IR_EDITS_H
#define DRIVER_IR_EDITS_H

#include "support/arena.h"

/* Where llptx_cuda.h puts __managed__ variables. */
#define MANAGED_SECTION ".nv.managed"

/* Makes __managed__ variables live in managed memory. Also gives relocatable code a name that ends
 * in 16 digits of `id`: clang's depends on the source's path as written, which two sources may
 * share. `keeps_variables` keeps a shared library from being given another's device variables. */
String edit_host_ir(Arena *arena, String ir, const char *id, bool keeps_variables);

/* For relocatable code clang renames a static variable once it sees the host use it, and leaves the
 * kernels that came earlier with the old name. Gives them the new one. */
String edit_device_ir(Arena *arena, String ir);

#endif
