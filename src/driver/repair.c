#include "driver/repair.h"

#include "driver/diagnostics.h"
#include "driver/files.h"
#include "driver/steps.h"

#include <ctype.h>
#include <stdlib.h>

static const char HOST[] = "__host__ ";
static const char BOTH[] = "__host__ __device__ ";
static const char BAD_ESCAPE[] = "error: invalid % escape in inline assembly";

/* A line of clang's, as `path:line:column: text`. */
typedef struct Message {
    const char *path; /* null for a line of another kind */
    unsigned line;
    unsigned column;
    const char *text;
} Message;

typedef enum SiteKind {
    SITE_DECLARATION, /* the name of a function whose declaration lacks a space */
    SITE_INSTANCE,    /* likewise for a template's, which may be for the device alone */
    SITE_ASSEMBLY,    /* inline PTX that names a register with a single % */
} SiteKind;

typedef struct Site {
    Message place;
    SiteKind kind;
} Site;

typedef ARRAY(Site) Sites;

static Message parse_message(char *line) {
    char *text = strstr(line, ": error: ");
    text = text ? text : strstr(line, ": note: ");
    if (!text)
        return (Message){0};
    *text = '\0';
    unsigned numbers[2];
    for (int i = 2; i-- > 0;) {
        char *colon = strrchr(line, ':');
        numbers[i] = colon ? (unsigned)strtoul(colon + 1, NULL, 10) : 0;
        if (!numbers[i])
            return (Message){0};
        *colon = '\0';
    }
    return (Message){line, numbers[0], numbers[1], text + 2};
}

/* Adds the sites that an error and one of its notes tell of. */
static void add_sites(Arena *arena, Sites *sites, Message error, Message note) {
    if (sites->count && starts_with(error.text, BAD_ESCAPE) &&
        starts_with(note.text, "note: expanded from"))
        ARRAY_LAST(sites).place = note;
    const char *clash = strstr(error.text, " cannot overload ");
    bool is_member = starts_with(error.text, "error: out-of-line definition") &&
                     starts_with(note.text, "note: member declaration nearly matches");
    if (clash && (strstr(error.text, "__global__") || !starts_with(note.text, "note: previous")))
        return;
    if (strstr(note.text, "target attributes do not match"))
        ARRAY_PUSH(arena, sites, (Site){error, SITE_INSTANCE});
    if (is_member || (clash && !starts_with(error.text + strlen("error: "), BOTH)))
        ARRAY_PUSH(arena, sites, (Site){error, SITE_DECLARATION});
    if (is_member || (clash && !strstr(clash, BOTH)))
        ARRAY_PUSH(arena, sites, (Site){note, SITE_DECLARATION});
}

static int compare_last_first(const void *left, const void *right) {
    const Message *first = left;
    const Message *second = right;
    int order = strcmp(first->path, second->path);
    if (order)
        return order;
    return first->line != second->line ? (int)(second->line - first->line)
                                       : (int)(second->column - first->column);
}

static Sites find_sites(Arena *arena, String messages) {
    Sites sites = {0};
    Message error = {0};
    while (messages.length) {
        Message message = parse_message(without_colour(arena, take_line(&messages)));
        if (message.path && starts_with(message.text, "error"))
            error = message;
        else if (message.path && error.path)
            add_sites(arena, &sites, error, message);
        if (message.path && starts_with(message.text, BAD_ESCAPE))
            ARRAY_PUSH(arena, &sites, (Site){message, SITE_ASSEMBLY});
    }
    if (sites.count)
        qsort(sites.items, sites.count, sizeof(Site), compare_last_first);
    return sites;
}

static const char *back_over_spaces(const char *text, const char *place) {
    while (place > text && isspace((unsigned char)place[-1]))
        place--;
    return place;
}

/* Goes back from a function's own name over any `Outer<T>::Inner::` before it. */
static const char *start_of_qualified_name(const char *text, const char *name) {
    for (;;) {
        const char *place = back_over_spaces(text, name);
        if (place - text < 2 || !starts_with(place - 2, "::"))
            return name;
        place = back_over_spaces(text, place - 2);
        for (int depth = 0; place > text && (depth || place[-1] == '>'); place--)
            depth += (place[-1] == '>') - (place[-1] == '<');
        place = back_over_spaces(text, place);
        name = place;
        while (name > text && (isalnum((unsigned char)name[-1]) || name[-1] == '_'))
            name--;
        if (name == place)
            return name;
    }
}

static const char *copy_of(Arena *arena, Repairs *repairs, const char *path) {
    for (uint32_t i = 0; i < repairs->files.count; i++)
        if (strcmp(repairs->files.items[i].path, path) == 0)
            return repairs->files.items[i].copy;
    String contents = try_read_file(arena, path);
    if (!contents.data || strchr(path, ';'))
        return NULL;
    const char *copy = scratch_path(arena, "repaired");
    write_file(arena, copy, contents.data, contents.length);
    ARRAY_PUSH(arena, &repairs->files, (RepairedFile){path, copy});
    ADD(arena, &repairs->options, "-Xclang", "-remap-file", "-Xclang",
        arena_format(arena, "%s;%s", path, copy));
    return copy;
}

static bool is_after(const char *text, const char *place, const char *words) {
    return (size_t)(place - text) >= strlen(words) && starts_with(place - strlen(words), words);
}

/* The text with the spaces added, or null. A site is changed at most twice, so the tries end. */
static const char *with_spaces(Arena *arena, const char *text, const char *place, SiteKind kind) {
    const char *name = start_of_qualified_name(text, place);
    const char *before = name;
    const char *spaces = BOTH;
    if (kind == SITE_INSTANCE && is_after(text, name, BOTH)) {
        before -= strlen(BOTH);
        spaces += strlen(HOST);
    } else if (is_after(text, name, kind == SITE_INSTANCE ? BOTH + strlen(HOST) : BOTH)) {
        return NULL;
    }
    return arena_format(arena, "%.*s%s%s", (int)(before - text), text, spaces, name);
}

/* The text with each % that starts a name doubled, from the one at `place` to the end of the
 * statement's strings; or null. One letter before a digit is an operand's modifier. */
static const char *with_escapes(Arena *arena, const char *text, const char *place) {
    while (place > text && *place != '%' && *place != '"')
        place--;
    if (*place != '%')
        return NULL;
    Text repaired = {.escape = arena->escape};
    const char *copied = text;
    for (bool is_quoted = true; *place && (is_quoted || !strchr(":;)", *place)); place++) {
        bool starts_name = isalpha((unsigned char)place[1]) || place[1] == '_';
        if (*place == '"') {
            is_quoted = !is_quoted;
        } else if (place[1] && (*place == '\\' || starts_with(place, "%%"))) {
            place++;
        } else if (is_quoted && *place == '%' && starts_name && !isdigit((unsigned char)place[2])) {
            text_format(&repaired, "%.*s%%", (int)(place - copied), copied);
            copied = place;
        }
    }
    text_put(&repaired, copied);
    String whole = finish_text(arena, &repaired);
    return copied == text ? NULL : terminated(arena, whole);
}

static bool repair_site(Arena *arena, Repairs *repairs, Site site) {
    const char *copy = copy_of(arena, repairs, site.place.path);
    if (!copy)
        return false;
    const char *text = terminated(arena, read_file(arena, copy));
    String rest = string_of(text);
    for (unsigned line = 1; line < site.place.line; line++)
        take_line(&rest);
    if (site.place.column > rest.length)
        return false;
    const char *place = rest.data + site.place.column - 1;
    const char *repaired = site.kind == SITE_ASSEMBLY ? with_escapes(arena, text, place)
                                                      : with_spaces(arena, text, place, site.kind);
    if (!repaired)
        return false;
    write_file(arena, copy, repaired, strlen(repaired));
    if (site.kind == SITE_DECLARATION)
        add_word(arena, &repairs->warnings,
                 arena_format(arena,
                              "%s:%u:%u: warning: this function is declared elsewhere with other "
                              "execution spaces; it is taken to be __host__ __device__\n",
                              site.place.path, site.place.line, site.place.column));
    return true;
}

bool repair_sources(Arena *arena, Repairs *repairs, String messages) {
    Sites sites = find_sites(arena, messages);
    bool has_changed = false;
    for (uint32_t i = 0; i < sites.count; i++)
        if (i == 0 || compare_last_first(&sites.items[i - 1], &sites.items[i]) != 0)
            has_changed |= repair_site(arena, repairs, sites.items[i]);
    return has_changed;
}
