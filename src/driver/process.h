/* Runs other programs, always from an argument vector. */
#ifndef DRIVER_PROCESS_H
#define DRIVER_PROCESS_H

#include "toolkit/words.h"

/* Becomes the program. */
_Noreturn void become_program(Words command);

/* Runs a program to its end and returns its wait status, which is zero for success. Its standard
 * input and error are the files named, or ours where they are null. SIGTERM ends it before us. */
int run_program(Words command, const char *input, const char *errors);

/* Ends this process as a program ended that failed. */
_Noreturn void fail_like(Words command, int status);

/* Returns only if the program succeeds. */
void run_or_fail(Words command);

/* The command as one would type it. */
const char *command_text(Arena *arena, Words command);

#endif
