/* A record is a list of stamps and paths, each ending in a NUL, and then an empty stamp. */
#include "driver/stamps.h"

#include "driver/cache.h"
#include "driver/files.h"

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>

/* The first letter of a stamp. */
typedef enum StampKind {
    STAMP_FILE = 'F',
    STAMP_CACHED = 'C',
    STAMP_PRESENCE = 'P', /* only whether there is a file, a folder or nothing */
} StampKind;

typedef enum Presence { ABSENT = 1, PRESENT } Presence;

enum { STAMP_SIZE = 128, NAME_LIMIT = 255, COARSEST_CLOCK_SECONDS = 2 };

/* The time of the last change to an inode cannot be set back, as that of its contents can. */
static bool make_stamp(char stamp[STAMP_SIZE], StampKind kind, const char *path,
                       struct stat *status) {
    bool exists = stat(path, status) == 0;
    if (!exists || kind == STAMP_PRESENCE) {
        stamp[0] = (char)kind;
        stamp[1] = !exists ? '-' : S_ISDIR(status->st_mode) ? 'd' : 'f';
        stamp[2] = '\0';
        return exists;
    }
    struct timespec changed = kind == STAMP_FILE ? status->st_ctim : (struct timespec){0};
    snprintf(stamp, STAMP_SIZE, "%c%jx %jx %jx.%lx %jx.%lx", kind, (uintmax_t)status->st_ino,
             (uintmax_t)status->st_size, (uintmax_t)status->st_mtim.tv_sec, status->st_mtim.tv_nsec,
             (uintmax_t)changed.tv_sec, changed.tv_nsec);
    return true;
}

Stamps start_stamps(Arena *arena) {
    Stamps stamps = {.arena = arena};
    clock_gettime(CLOCK_REALTIME_COARSE, &stamps.start); /* the clock that dates files */
    return stamps;
}

static bool is_since(struct timespec time, struct timespec start) {
    if (time.tv_nsec == 0) /* a file system that counts whole seconds */
        time.tv_sec += COARSEST_CLOCK_SECONDS;
    return time.tv_sec != start.tv_sec ? time.tv_sec > start.tv_sec : time.tv_nsec >= start.tv_nsec;
}

static bool add_stamp(Stamps *stamps, StampKind kind, const char *path) {
    char stamp[STAMP_SIZE];
    struct stat status;
    bool exists = make_stamp(stamp, kind, path, &status);
    if (exists ? kind != STAMP_CACHED && !S_ISDIR(status.st_mode) &&
                     is_since(status.st_ctim, stamps->start)
               : kind != STAMP_PRESENCE)
        stamps->is_unsettled = true;
    ADD(stamps->arena, &stamps->record, arena_format(stamps->arena, "%s", stamp), path);
    return exists;
}

void stamp_file(Stamps *stamps, const char *path) {
    add_stamp(stamps, STAMP_FILE, path);
    *string_map_slot(stamps->arena, &stamps->probed, string_of(path)) = PRESENT;
}

void stamp_cached_file(Stamps *stamps, const char *path) {
    add_stamp(stamps, STAMP_CACHED, path);
}

/* Stamps the way from `folder` to `name` as far as it exists. One missing folder then speaks for
 * all the names below it. */
static void probe(Stamps *stamps, const char *folder, const char *name) {
    const char *path = name[0] == '/' ? name : arena_format(stamps->arena, "%s/%s", folder, name);
    for (size_t length = name[0] == '/' ? strlen(name) : strlen(folder);;
         length += 1 + strcspn(path + length + 1, "/")) {
        String part = {path, (uint32_t)length};
        uint32_t *presence = string_map_slot(stamps->arena, &stamps->probed, part);
        if (!*presence)
            *presence = add_stamp(stamps, STAMP_PRESENCE, terminated(stamps->arena, part)) ? PRESENT
                                                                                           : ABSENT;
        if (*presence == ABSENT || !path[length])
            return;
    }
}

typedef struct Search {
    Stamps *stamps;
    Words folders;
    StringMap names; /* those probed in every folder */
} Search;

static void probe_everywhere(Search *search, const char *name) {
    if ((*string_map_slot(search->stamps->arena, &search->names, string_of(name)))++)
        return;
    for (uint32_t i = 0; i < search->folders.count; i++)
        probe(search->stamps, search->folders.items[i], name);
}

/* Probes whatever in a directive looks like a header's name. That covers __has_include and macros
 * that stand for names, as well as #include. `home` is where a name in quotes is sought first. */
static void probe_directive(Search *search, const char *line, const char *home) {
    bool is_include = strcasestr(line, "include");
    for (const char *mark = line; (mark = strpbrk(mark, "<\""));) {
        char closer = *mark++ == '<' ? '>' : '"';
        size_t length = strcspn(mark, is_include ? "<>\"\n" : "<>\"\n ,()");
        if (mark[length] != closer)
            continue;
        const char *name = terminated(search->stamps->arena, (String){mark, (uint32_t)length});
        mark += length + 1;
        if (!length || length > NAME_LIMIT || !(is_include || strpbrk(name, "./")))
            continue;
        probe_everywhere(search, name);
        if (closer == '"')
            probe(search->stamps, home, name);
    }
}

static void scan_text(Search *search, String text, const char *home) {
    Arena *arena = search->stamps->arena;
    string_consume(&text, BYTE_ORDER_MARK);
    for (bool continues = false; text.length;) {
        String line = take_line(&text);
        while (line.length && isspace((unsigned char)line.data[line.length - 1]))
            line.length--;
        while (line.length && isspace((unsigned char)line.data[0]))
            line = (String){line.data + 1, line.length - 1};
        bool is_directive = line.length && (continues || line.data[0] == '#');
        if (is_directive)
            probe_directive(search, terminated(arena, line), home);
        continues = is_directive && line.data[line.length - 1] == '\\';
    }
}

void stamp_headers(Stamps *stamps, Words headers, Words folders, Words command) {
    Search search = {stamps, folders, {0}};
    for (uint32_t i = 0; i < headers.count; i++)
        stamp_file(stamps, headers.items[i]);
    for (uint32_t i = 0; i < headers.count; i++) {
        scan_text(&search, try_read_file(stamps->arena, headers.items[i]),
                  sibling(stamps->arena, headers.items[i], "."));
        /* The names by which it could have been found, even if macros pasted them together. */
        for (uint32_t j = 0; j < folders.count; j++) {
            String name = string_of(headers.items[i]);
            if (string_consume(&name, folders.items[j]) && string_consume(&name, "/"))
                probe_everywhere(&search, name.data);
        }
    }
    for (uint32_t i = 0; i < command.count; i++) {
        String word = string_of(command.items[i]);
        if (string_consume(&word, "--include="))
            probe(stamps, ".", word.data);
        else if (string_consume(&word, "-D"))
            probe_directive(&search, word.data, ".");
    }
}

void stamp_source(Stamps *stamps, String text, Words folders) {
    scan_text(&(Search){stamps, folders, {0}}, text, ".");
}

String finish_stamps(const Stamps *stamps) {
    String record = pack_words(stamps->arena, stamps->record);
    return (String){record.data, record.length + 1};
}

bool stamps_hold(String record) {
    const char *end = record.length ? record.data + record.length - 1 : NULL;
    if (!end || *end)
        return false;
    const char *stamp = record.data;
    while (stamp < end && *stamp) {
        const char *path = stamp + strlen(stamp) + 1;
        char current[STAMP_SIZE];
        struct stat status;
        if (path >= end)
            return false;
        make_stamp(current, (StampKind)stamp[0], path, &status);
        if (strcmp(current, stamp) != 0)
            return false;
        if (stamp[0] == STAMP_CACHED)
            cache_touch(path);
        stamp = path + strlen(path) + 1;
    }
    return stamp == end;
}
