/* Refuses the directives that clang 22 accepts and then compiles wrongly. Its IR does not show
 * them, so they are sought in the text: first in the files as they are, which is quick, and then in
 * the preprocessor's output, which has only those that are in force. */
#include "driver/depfile.h"
#include "driver/files.h"
#include "driver/messages.h"
#include "driver/openmp.h"
#include "driver/process.h"

#include <stdlib.h>

/* The directive up to the end of its line, with no white space and no continuations. */
static const char *squeeze(Arena *arena, const char *next) {
    Text text = {.escape = arena->escape};
    for (bool is_continued = false; *next && (*next != '\n' || is_continued); next++) {
        is_continued = *next == '\\' || (*next == '\r' && is_continued);
        if (!strchr(" \t\r\n\\", *next))
            text_char(&text, *next);
    }
    return finish_text(arena, &text).data;
}

/* Whether the parentheses that are around a spot are those of a clause. */
static bool is_in_clause(const char *directive, const char *spot, const char *clause) {
    for (int depth = 1; depth && spot > directive;) {
        spot--;
        depth += (*spot == ')') - (*spot == '(');
    }
    size_t length = strlen(clause);
    return (size_t)(spot - directive) >= length && starts_with(spot - length, clause);
}

/* What is wrong with a squeezed directive, or null. */
static const char *fault_in(const char *directive) {
    if (starts_with(directive, "ompfor") && strstr(directive, "reduction(inscan,"))
        return "clang 22 computes a scan on `for` wrongly; use `parallel for` or `simd`";
    for (const char *next = directive; (next = strstr(next + 1, "iterator("));)
        if (is_in_clause(directive, next, "map") || is_in_clause(directive, next, "to") ||
            is_in_clause(directive, next, "from"))
            return "clang 22 ignores `iterator` in a map, to or from clause; use a loop around "
                   "`target enter data`, `target exit data` or `target update`";
    return NULL;
}

/* Whether the word "omp" at a spot follows `pragma`, or starts a string as for _Pragma. */
static bool starts_directive(const char *text, const char *word) {
    const char *end = word;
    while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    size_t length = strlen("pragma");
    return (word[3] == ' ' || word[3] == '\t') && end > text &&
           (end[-1] == '"' ||
            ((size_t)(end - text) >= length && starts_with(end - length, "pragma")));
}

static bool may_have_fault(Arena *arena, String file) {
    const char *text = file.length ? terminated(arena, file) : "";
    for (const char *word = text; (word = strstr(word, "omp")); word++)
        if (starts_directive(text, word) && fault_in(squeeze(arena, word)))
            return true;
    return false;
}

/* The preprocessor gives each directive one line, and marks places as `# 12 "file"`. */
static void refuse_faults(Arena *arena, String rest) {
    const char *file = "";
    unsigned long number = 0;
    for (; rest.length; number++) {
        const char *line = terminated(arena, take_line(&rest));
        line += strspn(line, " \t");
        if (starts_with(line, "# ")) {
            Words marker = split_words(arena, string_of(line), " \n");
            number = strtoul(line + 2, NULL, 10) - 1;
            file = marker.count > 2 ? marker.items[2] : file;
        } else if (starts_with(line, "#pragma omp ")) {
            const char *fault = fault_in(squeeze(arena, line + strlen("#pragma ")));
            if (fault)
                die(EXIT_FAULT, "%s:%lu: %s", file, number, fault);
        }
    }
}

static void run_reading(Arena *arena, const Step *step) {
    run_or_fail(step->command);
    Words files = read_depfile(arena, dependencies_path(arena, step));
    bool is_suspect = false;
    for (uint32_t i = 0; i < files.count && !is_suspect; i++)
        is_suspect = may_have_fault(arena, try_read_file(arena, files.items[i]));
    if (!is_suspect)
        return;
    const char *path = scratch_path(arena, "source.ii");
    Words command = copy_words(arena, step->command);
    ADD(arena, &command, "-E", "-w", "-o", path);
    run_or_fail(command);
    refuse_faults(arena, read_file(arena, path));
}

void check_openmp_directives(Plan *plan, const Unit *unit, Step *reading) {
    if (!unit->tracks_headers)
        ADD(plan->arena, &reading->command, "-MMD", "-MT", "target", "-MF",
            dependencies_path(plan->arena, reading));
    reading->run = run_reading;
}
