#include "driver/precompiled.h"

#include "driver/cache.h"
#include "driver/depfile.h"
#include "driver/files.h"
#include "driver/header_checks.h"
#include "driver/process.h"
#include "driver/stamps.h"
#include "driver/steps.h"
#include "llptx.h"
#include "toolkit/locations.h"

#include <stdlib.h>
#include <unistd.h>

/* The includes at the start of a source, and the bytes that they and the comments among them take.
 */
typedef struct Preamble {
    Words includes;
    uint32_t size;
} Preamble;

typedef struct Layer {
    Words command;
    Words trusted_headers;
    Words includes;
    const char *below;       /* the precompiled header that this one adds to, or null */
    const char *path;        /* in the cache; null if it is not to be kept */
    const char *record_path; /* of its stamps */
} Layer;

/* Skips spaces and comments, to the end of the line or beyond. Stops at a comment that has no end
 * or that a backslash may continue. */
static const char *skip_blank(const char *next, bool crosses_lines) {
    for (;;) {
        next += strspn(next, crosses_lines ? " \t\r\n" : " \t");
        const char *closer = starts_with(next, "/*") ? strstr(next + 2, "*/") : NULL;
        const char *end = closer ? closer + 2 : NULL;
        if (starts_with(next, "//"))
            end = next + strcspn(next, "\r\n");
        if (!end)
            return next;
        for (const char *slash = next; (slash = memchr(slash, '\\', (size_t)(end - slash)));) {
            slash += 1 + strspn(slash + 1, " \t");
            if (*slash == '\r' || *slash == '\n')
                return next;
        }
        next = end;
    }
}

/* A header beside the source is the user's own, and changes too often. Any other in quotes is
 * sought where one in brackets is, unless the command has folders just for quotes. */
static Preamble find_preamble(Arena *arena, const char *source, bool takes_quotes) {
    Preamble preamble = {0};
    const char *text = terminated(arena, read_file(arena, source));
    const char *next = text + (starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    while (*(next = skip_blank(next, true)) == '#') {
        next += 1 + strspn(next + 1, " \t");
        if (!starts_with(next, "include"))
            break;
        next += strlen("include");
        next += strspn(next, " \t");
        bool is_quoted = *next == '"';
        if (!is_quoted && *next != '<')
            break;
        size_t length = strcspn(++next, "\">\\\r\n");
        const char *name = arena_format(arena, "%.*s", (int)length, next);
        if (next[length] != (is_quoted ? '"' : '>') ||
            (is_quoted && (!takes_quotes || access(sibling(arena, source, name), F_OK) == 0)))
            break;
        next = skip_blank(next + length + 1, false);
        next += *next == '\r';
        if (*next++ != '\n')
            break;
        add_word(arena, &preamble.includes, arena_format(arena, "#include <%s>\n", name));
        preamble.size = (uint32_t)(next - text);
    }
    return preamble;
}

static bool may_be_relative_path(const char *word) {
    static const char *const options[] = {"-I",         "-isystem",   "-iquote",
                                          "-idirafter", "--include=", "--sysroot="};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (starts_with(word, options[i]))
            return word[strlen(options[i])] && word[strlen(options[i])] != '/';
    return word[0] != '-' && word[0] != '/';
}

/* Covers all that clang is told. What it finds for itself is in the stamps. */
static const char *key_of(Arena *arena, const Layer *layer) {
    static const char *const variables[] = {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH",
                                            "CCC_OVERRIDE_OPTIONS", "CLANG_NO_DEFAULT_CONFIG"};
    Words facts = copy_words(arena, WORDS(llptx_version(), "precompiled headers"));
    add_words(arena, &facts, layer->command);
    add_words(arena, &facts, layer->includes);
    bool depends_on_folder = false;
    for (uint32_t i = 0; i < layer->command.count; i++)
        depends_on_folder |= may_be_relative_path(layer->command.items[i]);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        add_word(arena, &facts, value ? arena_format(arena, "=%s", value) : "");
        depends_on_folder |= value != NULL;
    }
    const char *folder = depends_on_folder ? real_path(arena, ".") : NULL;
    add_word(arena, &facts, folder ? folder : "");
    return hash_words(arena, facts);
}

/* Reads what `clang -v` prints before it starts: the search path, with the folders that it leaves
 * out, and clang's own files. Returns what follows, which is diagnostics. */
static String read_settings(Arena *arena, String messages, Words *folders, Stamps *stamps) {
    bool is_in_list = false;
    while (messages.length) {
        String line = take_line(&messages);
        line.length--;
        if (string_is(line, "End of search list."))
            return messages;
        if (string_consume(&line, "ignoring nonexistent directory \"") ||
            string_consume(&line, "ignoring duplicate directory \""))
            add_word(arena, folders, terminated(arena, (String){line.data, line.length - 1}));
        else if (string_consume(&line, "Configuration file: "))
            stamp_file(stamps, terminated(arena, line));
        else if (string_consume(&line, "#include "))
            is_in_list = true;
        else if (is_in_list && string_consume(&line, " "))
            add_word(arena, folders, terminated(arena, line));
        else if (find_text(line, " -cc1 ") && line.data[0] == ' ')
            stamp_file(stamps, split_words(arena, line, " ").items[0]);
    }
    return STRING("no search path");
}

/* A layer is kept only if, with what it needs, it leaves room for the other side's. */
static bool store_layer(Arena *arena, const Layer *layer, String contents, Stamps *stamps) {
    if (!layer->path || stamps->is_unsettled ||
        (layer->below && !starts_with(layer->below, cache_path(arena, "", ""))))
        return false;
    uint64_t size = (uint64_t)contents.length + 2 * (uint64_t)finish_stamps(stamps).length;
    if (layer->below)
        size += try_read_file(arena, layer->below).length;
    if (size > cache_limit() / 2 || !cache_store(arena, layer->path, contents))
        return false;
    stamp_cached_file(stamps, layer->path);
    return cache_store(arena, layer->record_path, finish_stamps(stamps));
}

/* The includes go in by standard input, so that the result depends on no file of ours. Headers that
 * draw a warning are not precompiled, since it would be heard only once; the cache remembers that
 * by an empty file. */
static const char *make_layer(Arena *arena, const Layer *layer, Stamps *stamps) {
    const char *path = scratch_path(arena, "headers.pch");
    const char *input = sibling(arena, path, "includes");
    const char *log = sibling(arena, path, "messages");
    const char *depfile = sibling(arena, path, "headers.d");
    const char *includes = join_words(arena, layer->includes, "");
    write_file(arena, input, includes, strlen(includes));
    Words command = copy_words(arena, layer->command);
    if (layer->below) {
        stamp_cached_file(stamps, layer->below);
        stamp_cached_file(stamps,
                          arena_format(arena, "%s.stamps", without_suffix(arena, layer->below)));
        ADD(arena, &command, "-Xclang", "-include-pch", "-Xclang", layer->below);
    }
    ADD(arena, &command, "-v", "-S", "-Xclang", "-emit-pch", "-fpch-instantiate-templates", "-MD",
        "-MT", "target", "-MF", depfile, "-x", "cuda", "-", "-o", path);
    if (run_program(command, input, log) != 0)
        return NULL;

    Words folders = {0};
    bool is_silent = !read_settings(arena, read_file(arena, log), &folders, stamps).length;
    stamp_file(stamps, command.items[0]);
    Words headers = read_depfile(arena, depfile);
    stamp_headers(stamps, headers, folders, command);
    bool is_usable = is_silent && can_precompile(arena, headers, layer->trusted_headers);
    if (store_layer(arena, layer, is_usable ? read_file(arena, path) : STRING(""), stamps))
        path = layer->path;
    return is_usable ? path : NULL;
}

static bool is_current(Arena *arena, const Layer *layer) {
    if (!layer->path || !stamps_hold(try_read_file(arena, layer->record_path)))
        return false;
    cache_touch(layer->record_path);
    return true;
}

static const char *unless_empty(Arena *arena, const char *path) {
    return try_read_file(arena, path).length ? path : NULL;
}

/* The path of the precompiled header for some includes, or for none; null if there can be none. Of
 * several builds that need the same layer one makes it, and the others wait. */
static const char *get_layer(Arena *arena, const FrontEnd *front_end, Words includes,
                             Stamps stamps) {
    Layer layer = {front_end->command, front_end->trusted_headers, .includes = includes};
    const char *key = key_of(arena, &layer);
    layer.path = cache_path(arena, key, ".pch");
    layer.record_path = cache_path(arena, key, ".stamps");
    if (is_current(arena, &layer))
        return unless_empty(arena, layer.path);
    layer.below = includes.count ? get_layer(arena, front_end, (Words){0}, stamps) : NULL;
    if (includes.count && !layer.below)
        return NULL;
    int lock = cache_lock(arena, key);
    bool has_been_made = is_current(arena, &layer);
    if (lock < 0 && !has_been_made)
        layer.path = NULL;
    const char *path =
        has_been_made ? unless_empty(arena, layer.path) : make_layer(arena, &layer, &stamps);
    cache_unlock(lock);
    return path;
}

Words use_precompiled_headers(Arena *arena, const FrontEnd *front_end) {
    Words command = front_end->command;
    Words options = {0};
    if (has_word_starting(command, WORDS("@"))) /* options that the key would not cover */
        return options;
    Preamble preamble =
        find_preamble(arena, front_end->source, !has_word_starting(command, WORDS("-iquote")));
    Stamps stamps = start_stamps(arena);
    const char *path =
        preamble.size ? get_layer(arena, front_end, preamble.includes, stamps) : NULL;
    if (path)
        ADD(arena, &options, "-Xclang", arena_format(arena, "-preamble-bytes=%u,1", preamble.size));
    else
        path = get_layer(arena, front_end, (Words){0}, stamps);
    if (path)
        ADD(arena, &options, "-Xclang", "-include-pch", "-Xclang", path);
    return options;
}

bool mentions_precompiled_headers(String messages) {
    /* A precompiled header does not keep the stack of `#pragma push_macro`. */
    static const char *const signs[] = {"<stdin>",     ".pch",     "PCH",
                                        "precompiled", "AST file", "pop_macro"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (find_text(messages, signs[i]))
            return true;
    return false;
}
