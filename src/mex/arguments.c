#include "mex/arguments.h"

#include "driver/files.h"
#include "driver/messages.h"

#include <glob.h>
#include <unistd.h>

static const char *const API_OPTIONS[] = {
    [API_R2017B] = "-R2017b",
    [API_R2018A] = "-R2018a",
    [API_LARGE_DIMENSIONS] = "-largeArrayDims",
    [API_COMPATIBLE_DIMENSIONS] = "-compatibleArrayDims",
};

typedef struct Reader {
    Arena *arena;
    const char *help;
    MexArguments arguments;
    Words pending; /* the words yet to be read, the next one last */
    Words passed;  /* those for the driver */
    /* These bypass the driver, which would part their values at commas. */
    Words preprocessor;
    Words library_folders;
    OptionsFiles files;
    bool has_debug_option;
    bool has_optimize_option;
} Reader;

static void push_words(Reader *reader, Words words) {
    for (uint32_t i = words.count; i-- > 0;)
        add_word(reader->arena, &reader->pending, words.items[i]);
}

static const char *next_value(Reader *reader, const char *option) {
    if (!reader->pending.count || !*ARRAY_LAST(&reader->pending))
        die(EXIT_USAGE, "'%s' needs a value", option);
    return ARRAY_POP(&reader->pending);
}

/* No shell stands between MATLAB's prompt and mex, so scripts leave ~ and quotes for mex to read.
 */
static const char *plain_path(Arena *arena, const char *path) {
    size_t length = strlen(path);
    if (access(path, F_OK) == 0)
        return path;
    if (length > 2 && path[0] == '"' && path[length - 1] == '"')
        path = arena_format(arena, "%.*s", (int)length - 2, path + 1);
    if (starts_with(path, "~/") && setting("HOME"))
        path = arena_format(arena, "%s%s", setting("HOME"), path + 1);
    return path;
}

static void read_file_name(Reader *reader, const char *word) {
    Arena *arena = reader->arena;
    const char *path = plain_path(arena, word);
    const char *suffix = strrchr(base_name(path), '.');
    if (suffix && has_word(WORDS(".f", ".F", ".for", ".f90", ".F90"), suffix))
        die(EXIT_USAGE, "'%s' is Fortran; compile it with `gfortran -fPIC -c`, and name the object",
            path);
    glob_t matches = {0};
    if (access(path, F_OK) == 0 || glob(path, 0, NULL, &matches) != 0)
        add_word(arena, &reader->passed, path);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        add_word(arena, &reader->passed, arena_format(arena, "%s", matches.gl_pathv[i]));
    globfree(&matches);
}

/* Takes NAME=VALUE. The flags are added to ours, so $NAME, which stands for mex's, is dropped. */
static bool read_variable(Reader *reader, const char *word) {
    Arena *arena = reader->arena;
    size_t length = strspn(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    if (!length || word[length] != '=' || access(word, F_OK) == 0)
        return false;
    const char *name = arena_format(arena, "%.*s", (int)length, word);
    const char *value = plain_path(arena, word + length + 1);
    if (has_word(WORDS("GCC", "CC", "CXX"), name)) {
        ADD(arena, &reader->passed, "-ccbin", value);
        return true;
    }
    if (!strstr(name, "FLAGS") && !has_word(WORDS("DEFINES", "INCLUDE", "LINKLIBS"), name))
        die(EXIT_USAGE, "mex's variable %s has no counterpart here; use options in its place",
            name);
    Words words = split_words(arena, string_of(value), " \t\r\n");
    for (uint32_t i = words.count; i-- > 0;)
        if (words.items[i][0] != '$')
            add_word(arena, &reader->pending, words.items[i]);
    return true;
}

static bool read_interpreter(Reader *reader, const char *word) {
    size_t length = strcspn(word, "=");
    String name = {word, (uint32_t)length};
    InterpreterKind kind = string_is(name, "--octave")   ? INTERPRETER_OCTAVE
                           : string_is(name, "--matlab") ? INTERPRETER_MATLAB
                                                         : INTERPRETER_NONE;
    if (!kind)
        return false;
    reader->arguments.interpreter = kind;
    reader->arguments.place = word[length] ? plain_path(reader->arena, word + length + 1) : NULL;
    if (word[length] && !word[length + 1])
        die(EXIT_USAGE, "'%s' needs a value", word);
    return true;
}

static bool read_api(Reader *reader, const char *word) {
    for (size_t api = API_R2017B; api < COUNT_OF(API_OPTIONS); api++) {
        if (strcmp(word, API_OPTIONS[api]) != 0)
            continue;
        MatrixApi old = reader->arguments.api;
        if (old && old != api)
            die(EXIT_USAGE, "'%s' and '%s' ask for different APIs", API_OPTIONS[old], word);
        reader->arguments.api = (MatrixApi)api;
        return true;
    }
    return false;
}

static bool read_macro_or_folder(Reader *reader, const char *word) {
    Arena *arena = reader->arena;
    if (!starts_with_any(word, WORDS("-D", "-U", "-I", "-L")))
        return false;
    const char *value = word[2] ? word + 2 : next_value(reader, word);
    if (word[1] == 'I' || word[1] == 'L')
        value = plain_path(arena, value);
    if (word[1] == 'L')
        add_word(arena, &reader->library_folders, value);
    else
        add_word(arena, &reader->preprocessor, arena_format(arena, "-%c%s", word[1], value));
    return true;
}

static bool read_output(Reader *reader, const char *word) {
    size_t length = strcspn(word, "=");
    const char *name = arena_format(reader->arena, "%.*s", (int)length, word);
    if (!has_word(WORDS("-o", "-output", "--output", "-outdir", "--outdir"), name))
        return false;
    const char *value = word[length] ? word + length + 1 : next_value(reader, word);
    ADD(reader->arena, &reader->passed, strstr(name, "dir") ? "-odir" : "-o",
        plain_path(reader->arena, value));
    return true;
}

static void read_option(Reader *reader, const char *word) {
    Arena *arena = reader->arena;
    if (read_interpreter(reader, word) || read_api(reader, word) || read_output(reader, word) ||
        read_macro_or_folder(reader, word))
        return;
    reader->has_debug_option |= strcmp(word, "-g") == 0;
    if (strcmp(word, "-O") == 0) {
        reader->has_optimize_option = true;
    } else if (strcmp(word, "-silent") == 0) {
        reader->arguments.is_silent = true;
    } else if (strcmp(word, "-n") == 0) {
        add_word(arena, &reader->passed, "--dryrun");
    } else if (strcmp(word, "--portable") == 0) {
        add_word(arena, &reader->passed, "-arch=all");
    } else if (has_word(WORDS("-setup", "-f", "-client"), word)) {
        die(EXIT_USAGE,
            "'%s' is not supported: llptx finds the compilers, and builds MEX files only", word);
    } else if (strcmp(word, "--mex") != 0) { /* which mkoctfile wants */
        if (!is_build_option(word))
            refuse_mistyped(arena, word, reader->help);
        add_word(arena, &reader->passed, word);
        if (takes_next_word(word) && reader->pending.count)
            add_word(arena, &reader->passed, ARRAY_POP(&reader->pending));
    }
}

MexArguments read_mex_arguments(Arena *arena, Words words, const char *help) {
    Reader reader = {.arena = arena, .help = help};
    push_words(&reader, words);
    while (reader.pending.count) {
        const char *word = ARRAY_POP(&reader.pending);
        /* @name/file.c is a method of a class. */
        if (word[0] == '@' && access(word, F_OK) != 0)
            push_words(&reader, read_options_file(arena, word + 1, &reader.files));
        else if (word[0] == '@')
            read_file_name(&reader, arena_format(arena, "./%s", word));
        else if (word[0] == '-' && word[1])
            read_option(&reader, word);
        else if (!read_variable(&reader, word))
            read_file_name(&reader, word);
    }
    MexArguments *arguments = &reader.arguments;
    arguments->build = read_build_options(arena, reader.passed);
    add_words(arena, &arguments->build.preprocessor, reader.preprocessor);
    add_words(arena, &arguments->build.library_folders, reader.library_folders);
    arguments->is_optimized = reader.has_optimize_option || !reader.has_debug_option;
    return *arguments;
}
