/* Reads and writes whole files. The path `-` is standard input or output. A failure ends the
 * program with a message, and leaves the file that was to be written as it was. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "support/arena.h"

/* The contents, which must be under 2 GiB. They stay valid as long as the arena. */
String read_file(Arena *arena, const char *path);

/* What messages call the file. */
const char *input_name(const char *path);

/* Replaces a regular file in one step, keeping its permissions and the symbolic links to it.
 * Devices, pipes and open descriptors such as /dev/stdout are written in place. */
void write_file(Arena *arena, const char *path, const void *data, size_t size);

/* Writes to standard output. */
void print_bytes(const void *data, size_t size);

/* Whether writing `output` would destroy `input`. */
bool would_overwrite(const char *output, const char *input);

#endif
