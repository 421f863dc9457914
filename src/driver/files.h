/* Reads and writes whole files. The path `-` is standard input or output. A failure ends the
 * program with a message, and leaves the file that was to be written as it was. */
#ifndef DRIVER_FILES_H
#define DRIVER_FILES_H

#include "support/arena.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* The contents, which must be under 2 GiB. They stay valid as long as the arena. */
String read_file(Arena *arena, const char *path);

/* The same for a file of at most `limit` bytes. */
String read_file_within(Arena *arena, const char *path, uint32_t limit);

/* As read_file, but `data` is null and errno is set if the file cannot be opened. */
String try_read_file(Arena *arena, const char *path);

/* What messages call the file. */
const char *input_name(const char *path);

/* Replaces a regular file in one step, keeping its permissions and the symbolic links to it.
 * Devices, pipes and open descriptors such as /dev/stdout are written in place. */
void write_file(Arena *arena, const char *path, const void *data, size_t size);

/* The same, but a failure returns false and sets errno. A program gets leave to be run. */
bool try_write_file(Arena *arena, const char *path, String contents, bool is_program);

/* Writes to standard output. */
void print_bytes(const void *data, size_t size);

/* What follows the last slash. */
const char *base_name(const char *path);

/* The path up to the last dot of its name. */
char *without_suffix(Arena *arena, const char *path);

/* The path of `name` in the folder that holds `path`. */
char *sibling(Arena *arena, const char *path, const char *name);

/* Whether writing `output` would destroy `input`. */
bool would_overwrite(const char *output, const char *input);

#endif
