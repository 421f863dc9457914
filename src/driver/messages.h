/* The command's own messages, on standard error. */
#ifndef DRIVER_MESSAGES_H
#define DRIVER_MESSAGES_H

#include "support/text.h"

typedef enum ExitStatus {
    EXIT_FAULT = 1, /* in the input, or in what it was to run on */
    EXIT_USAGE = 2,
} ExitStatus;

/* Prints `llptx: error: ...` and exits. */
_Noreturn void die(ExitStatus status, const char *format, ...) PRINTF_LIKE(2);

/* Prints `llptx: note: ...`. */
void note(const char *format, ...) PRINTF_LIKE(1);

/* Ends the program if `option` is a slip for one that `help` names. */
void refuse_mistyped(Arena *arena, const char *option, const char *help);

#endif
