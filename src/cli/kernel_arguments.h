/* Turns the words after `llptx run ... --` into a kernel's arguments, checked against its
 * parameters. A mismatch ends the program with a message. */
#ifndef CLI_KERNEL_ARGUMENTS_H
#define CLI_KERNEL_ARGUMENTS_H

#include "cli/buffer.h"
#include "cli/outline.h"

typedef struct Argument {
    char *value; /* the parameter's bytes; a buffer's address is filled in at the launch */
    bool is_buffer;
    Buffer buffer;
} Argument;

/* Returns one argument for each parameter. `words` ends in null. */
Argument *parse_arguments(Arena *arena, const Kernel *kernel, char **words);

#endif
