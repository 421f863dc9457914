/* Reads a command line word by word, and ends the program with a message when something is wrong.
 */
#ifndef CLI_COMMAND_LINE_H
#define CLI_COMMAND_LINE_H

#include "support/text.h"

typedef enum ExitStatus {
    EXIT_FAULT = 1, /* in the input, or in what it was to run on */
    EXIT_USAGE = 2,
} ExitStatus;

typedef struct CommandLine {
    char **words; /* those not yet read, ending in null */
} CommandLine;

/* Prints `llptx: error: ...` and exits. */
_Noreturn void die(ExitStatus status, const char *format, ...) PRINTF_LIKE(2);

/* Each take_ function reads the next word only if it matches. A name is given without its dashes,
 * and matches with one or two. */

bool take_flag(CommandLine *line, const char *name);

/* `--name VALUE` or `--name=VALUE`. */
bool take_value(CommandLine *line, const char *name, const char **value);

/* The `--` that ends the options. */
bool take_separator(CommandLine *line);

/* For `-h` or `--help`, prints `help` and exits. */
void take_help(CommandLine *line, const char *help);

/* Whether a word is an option; a lone `-` is a file. */
static inline bool is_option(const char *word) {
    return word[0] == '-' && word[1] != '\0';
}

#endif
