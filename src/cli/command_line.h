/* Reads a command line word by word, and ends the program with a message when something is wrong.
 */
#ifndef CLI_COMMAND_LINE_H
#define CLI_COMMAND_LINE_H

#include "driver/messages.h"
#include "toolkit/device.h"
#include "toolkit/words.h"

typedef struct CommandLine {
    char **words;     /* those not yet read, ending in null */
    const char *help; /* the last that take_help was given */
} CommandLine;

/* Each take_ function reads the next word only if it matches. A name is given without its dashes,
 * and matches with one or two. */

bool take_flag(CommandLine *line, const char *name);

/* `--name VALUE` or `--name=VALUE`. */
bool take_value(CommandLine *line, const char *name, const char **value);

/* The `--` that ends the options. */
bool take_separator(CommandLine *line);

/* For `-h` or `--help`, prints `help` and exits. */
void take_help(CommandLine *line, const char *help);

/* All the words not yet read. */
Words take_remaining(Arena *arena, CommandLine *line);

/* The first CUDA, C or C++ file that is named before any `--`, or null. Reads nothing. */
const char *find_source(const CommandLine *line);

/* What LLPTX_DEVICE asks for. */
DeviceChoice chosen_device(void);

/* Whether a word is an option; a lone `-` is a file. */
static inline bool is_option(const char *word) {
    return word[0] == '-' && word[1] != '\0';
}

#endif
