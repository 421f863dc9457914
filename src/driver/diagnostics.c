#include "driver/diagnostics.h"

#include "toolkit/words.h"

#include <ctype.h>
#include <stdio.h>

char *without_colour(Arena *arena, String text) {
    char *plain = ALLOCATE(arena, char, text.length + 1);
    char *end = plain;
    bool is_in_sequence = false;
    for (uint32_t i = 0; i < text.length; i++) {
        if (is_in_sequence || text.data[i] == '\033')
            is_in_sequence = text.data[i] != 'm';
        else
            *end++ = text.data[i];
    }
    return plain;
}

/* As in "2 errors generated when compiling for sm_90." */
static bool is_tally(const char *line) {
    return isdigit((unsigned char)line[0]) && strstr(line, " generated") && !strchr(line, ':');
}

/* Quoted source starts with spaces or with its line's number. */
static bool is_headline(const char *line) {
    bool is_quoted = line[strspn(line, " 0123456789")] == '|';
    return !is_quoted && (strstr(line, "error: ") || strstr(line, "warning: "));
}

/* Takes one diagnostic, with the includes before it and the notes after it, off the front. `*key`
 * gets what tells it from the others: its headline and its notes'. */
static String take_diagnostic(Arena *arena, String *log, Text *key) {
    const char *start = log->data;
    for (String rest = *log; rest.length;) {
        const char *line = without_colour(arena, take_line(&rest));
        if (starts_with(line, "In file included from "))
            continue;
        if (is_tally(line) || (is_headline(line) && key->length)) {
            if (log->data == start)
                *log = rest;
            break;
        }
        if (!key->length || (strstr(line, "note: ") && !strstr(line, "note: candidate")))
            text_put(key, line);
        *log = rest;
    }
    if (log->data == start)
        *log = (String){start + log->length, 0};
    return (String){start, (uint32_t)(log->data - start)};
}

void print_new_diagnostics(Arena *arena, StringMap *seen, String log) {
    while (log.length) {
        Text key = {.escape = arena->escape};
        String diagnostic = take_diagnostic(arena, &log, &key);
        bool has_text = key.length;
        uint32_t *is_seen = string_map_slot(arena, seen, finish_text(arena, &key));
        if (has_text && !*is_seen) {
            fwrite(diagnostic.data, 1, diagnostic.length, stderr);
            /* clang turns its colours off at the start of what comes next. */
            if (memchr(diagnostic.data, '\033', diagnostic.length))
                fputs("\033[0m", stderr);
        }
        *is_seen = true;
    }
}
