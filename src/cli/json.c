#include "cli/json.h"

#include "driver/files.h"

bool wants_json(CommandLine *line, const char *help) {
    bool is_wanted = false;
    while (*line->words) {
        take_help(line, help);
        if (!take_flag(line, "json"))
            die(EXIT_USAGE, "the only option is --json, not '%s'", *line->words);
        is_wanted = true;
    }
    return is_wanted;
}

json_t *json_text(Arena *arena, const char *text) {
    json_t *value = text ? json_string(text) : json_null();
    if (value)
        return value;
    char *ascii = arena_format(arena, "%s", text);
    for (char *next = ascii; *next; next++)
        if (*next & 0x80)
            *next = '?';
    return json_string(ascii);
}

void print_json(json_t *value) {
    char *text = json_dumps(value, JSON_INDENT(2));
    if (!text)
        die(EXIT_FAULT, "out of memory");
    print_bytes(text, strlen(text));
    print_bytes("\n", 1);
    free(text);
    json_decref(value);
}
