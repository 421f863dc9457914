#include "mex/mex.h"

#include "driver/build.h"
#include "driver/files.h"
#include "driver/messages.h"
#include "mex/blas.h"
#include "mex/libraries.h"
#include "mex/link.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define OCTAVE_REMEDY "Install Octave and its headers with: sudo apt-get install octave-dev"
#define MATLAB_REMEDY "Name MATLAB's folder, which `matlabroot` prints, with --matlab=ROOT"

static InterpreterKind interpreter_of_suffix(const char *path) {
    const char *suffix = path ? strrchr(base_name(path), '.') : NULL;
    if (suffix && strcmp(suffix, OCTAVE_SUFFIX) == 0)
        return INTERPRETER_OCTAVE;
    return suffix && strcmp(suffix, MATLAB_SUFFIX) == 0 ? INTERPRETER_MATLAB : INTERPRETER_NONE;
}

static Interpreter choose_interpreter(Arena *arena, const MexArguments *arguments) {
    const char *place = arguments->place;
    InterpreterKind named = interpreter_of_suffix(arguments->build.output);
    InterpreterKind kind = arguments->interpreter ? arguments->interpreter : named;
    if (named && named != kind)
        die(EXIT_USAGE, "'%s' has the suffix of the other interpreter; leave the suffix out",
            arguments->build.output);
    Interpreter found = kind == INTERPRETER_OCTAVE   ? find_octave(arena, place)
                        : kind == INTERPRETER_MATLAB ? find_matlab(arena, place)
                                                     : find_interpreter(arena);
    if (found.kind)
        return found;
    if (!kind)
        die(EXIT_FAULT, "neither MATLAB nor Octave was found\n" MATLAB_REMEDY "\n" OCTAVE_REMEDY);
    die(EXIT_FAULT, "no %s with a mex.h was found%s\n%s",
        kind == INTERPRETER_OCTAVE ? "Octave" : "MATLAB",
        place ? arena_format(arena, " at '%s'", place) : "",
        kind == INTERPRETER_OCTAVE ? OCTAVE_REMEDY : MATLAB_REMEDY);
}

/* MATLAB puts its own libraries on the path of what it starts, and clang does not run with those.
 */
static void leave_matlab_libraries(Arena *arena, const char *root) {
    if (!setting("LD_LIBRARY_PATH"))
        return;
    Words kept = {0};
    char *rest = arena_format(arena, "%s", setting("LD_LIBRARY_PATH"));
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *real = real_path(arena, folder);
        if (!real || !starts_with(real, arena_format(arena, "%s/", root)))
            add_word(arena, &kept, folder);
    }
    setenv("LD_LIBRARY_PATH", join_words(arena, kept, ":"), 1);
}

static Words matlab_preprocessor(const MexJob *job) {
    static const char *const api_macros[][2] = {
        [API_DEFAULT] = {"-DMX_COMPAT_64", "-DMATLAB_DEFAULT_RELEASE=R2017b"},
        [API_R2017B] = {"-DMX_COMPAT_64", "-DMATLAB_MEXCMD_RELEASE=R2017b"},
        [API_R2018A] = {"-DMX_COMPAT_64", "-DMATLAB_MEXCMD_RELEASE=R2018a"},
        [API_LARGE_DIMENSIONS] = {"-DMX_COMPAT_64", "-DMATLAB_DEFAULT_RELEASE=R2017b"},
        [API_COMPATIBLE_DIMENSIONS] = {"-DMX_COMPAT_32", "-DMATLAB_DEFAULT_RELEASE=R2017b"},
    };
    static const char *const folders[] = {"extern/include", "simulink/include",
                                          "toolbox/*/gpu/extern/include"};
    Arena *arena = job->arena;
    Words words = copy_words(arena, WORDS("-DMATLAB_MEX_FILE", "-D_GNU_SOURCE"));
    ADD(arena, &words, api_macros[job->api][0], api_macros[job->api][1]);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *folder = find_below(arena, job->interpreter.root, WORDS(folders[i]));
        if (folder)
            add_word(arena, &words, arena_format(arena, "-I%s", folder));
    }
    return words;
}

static Words octave_preprocessor(const MexJob *job) {
    Arena *arena = job->arena;
    const char *headers = job->interpreter.headers;
    if (job->api == API_COMPATIBLE_DIMENSIONS)
        die(EXIT_USAGE, "Octave has no API with 32-bit sizes; drop -compatibleArrayDims");
    Words words =
        copy_words(arena, WORDS(arena_format(arena, "-I%s", parent_folder(arena, headers)),
                                arena_format(arena, "-I%s", headers)));
    if (job->api == API_R2018A)
        add_word(arena, &words, "-DMX_HAS_INTERLEAVED_COMPLEX=1");
    return words;
}

/* The user's options come last, and so override ours; the user's folders come first. */
static void add_compiler_options(const MexJob *job, bool is_optimized) {
    Arena *arena = job->arena;
    BuildOptions *options = job->options;
    Words host = copy_words(arena, WORDS("-fPIC", "-fexceptions", "-pthread"));
    Words preprocessor = copy_words(arena, WORDS(blas_integer_macro(job)));
    if (is_for_matlab(job))
        ADD(arena, &host, "-fno-omit-frame-pointer", "-fwrapv");
    if (is_optimized) {
        add_word(arena, &host, "-O2");
        add_word(arena, &preprocessor, "-DNDEBUG");
    }
    add_words(arena, &host, options->host);
    add_words(arena, &preprocessor, options->preprocessor);
    add_words(arena, &preprocessor,
              is_for_matlab(job) ? matlab_preprocessor(job) : octave_preprocessor(job));
    options->host = host;
    options->preprocessor = preprocessor;
}

static const char *first_file(const BuildOptions *options) {
    for (uint32_t i = 0; i < options->inputs.count; i++)
        if (options->inputs.items[i].kind <= INPUT_BINARY)
            return options->inputs.items[i].text;
    die(EXIT_USAGE, "no input file; see `llptx mex --help`");
}

static bool is_function_name(const char *name) {
    bool is_valid = isalpha((unsigned char)*name) || *name == '_';
    for (; *name; name++)
        is_valid &= isalnum((unsigned char)*name) || *name == '_';
    return is_valid;
}

/* As for mex, the first file gives the name, and -outdir takes the place of any other folder. */
static const char *mex_file_path(const MexJob *job, const char *first) {
    Arena *arena = job->arena;
    const BuildOptions *options = job->options;
    const char *path = options->output ? options->output : without_suffix(arena, base_name(first));
    if (interpreter_of_suffix(path))
        path = without_suffix(arena, path);
    if (!*base_name(path))
        die(EXIT_USAGE, "-output takes the function's name; -outdir takes a folder");
    if (!is_function_name(base_name(path)))
        note("'%s' is not a name that can be called; -output gives another", base_name(path));
    if (options->output_folder)
        path = arena_format(arena, "%s/%s", options->output_folder, base_name(path));
    return arena_format(arena, "%s%s", path, job->interpreter.suffix);
}

static void make_folder(Arena *arena, const char *path) {
    char *partial = arena_format(arena, "%s/", path);
    for (char *slash = partial; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            die(EXIT_FAULT, "cannot make the folder '%s': %s", partial, strerror(errno));
    }
}

void build_mex(Arena *arena, MexArguments *arguments) {
    BuildOptions *options = &arguments->build;
    const char *first = first_file(options);
    if (options->mode == MODE_RUN || options->is_partial_link)
        die(EXIT_USAGE, "-run and -r make no MEX file; they are for `llptx cc`");
    MexJob job = {arena, options, arguments->api, choose_interpreter(arena, arguments),
                  .tools = {.arena = arena, .options = options}};
    if (is_for_matlab(&job))
        leave_matlab_libraries(arena, job.interpreter.root);
    find_tools(&job.tools);
    if (options->mode == MODE_LINK)
        options->output = mex_file_path(&job, first);
    resolve_libraries(&job);
    add_compiler_options(&job, arguments->is_optimized);
    if (options->output_folder && !options->is_dry_run)
        make_folder(arena, options->output_folder);
    if (options->mode != MODE_LINK) {
        build(arena, options);
        return;
    }
    options->is_shared = true;
    build_with_linker(arena, options, plan_mex_link, &job);
    const char *summary =
        arena_format(arena, "Built '%s' for %s%s\n", options->output, job.interpreter.title,
                     options->for_simulator ? ", on the simulator" : "");
    if (!arguments->is_silent)
        print_bytes(summary, strlen(summary));
}
