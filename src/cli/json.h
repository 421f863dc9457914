/* What the commands with a --json option share. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include "cli/command_line.h"

#include <jansson.h>

#define JSON_HELP "\n  --json   print JSON, for programs to read\n"

/* Reads the command line of one that has no other option. */
bool wants_json(CommandLine *line, const char *help);

/* A string, or JSON's null for a null. Text that is not UTF-8 has `?` for each byte beyond ASCII.
 */
json_t *json_text(Arena *arena, const char *text);

/* Prints the value and releases it. */
void print_json(json_t *value);

#endif
