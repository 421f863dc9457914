#include "mex/link.h"

#include "driver/files.h"
#include "driver/host_source.h"
#include "driver/link.h"
#include "driver/messages.h"
#include "driver/process.h"
#include "mex/libraries.h"
#include "mex/symbols.h"

#include <stdio.h>

static const char *matlab_file(const MexJob *job, const char *name) {
    const char *path = find_below(job->arena, job->interpreter.root, WORDS(name));
    if (!path)
        die(EXIT_FAULT, "%s lacks %s; name one from R2016b on with --matlab=ROOT",
            job->interpreter.title, name);
    return path;
}

/* The version of the library that holds the API from Octave 10 on, or null. */
static const char *octave_soversion(const MexJob *job) {
    const char *path =
        find_below(job->arena, job->interpreter.libraries, WORDS("liboctmex.so.[0-9]*"));
    const char *version = path ? base_name(path) + strlen("liboctmex.so.") : NULL;
    return version ? arena_format(job->arena, "%.*s", (int)strcspn(version, "."), version) : NULL;
}

/* Compiles what tells the interpreter which API the file was built for. Null if nothing has to. */
static Step *plan_version_object(Plan *plan, const MexJob *job) {
    Arena *arena = plan->arena;
    Unit unit = {.kind = INPUT_CXX, .stem = "mex_version"};
    const char *soversion = octave_soversion(job);
    if (is_for_matlab(job))
        unit.path = matlab_file(job, "extern/version/c_mexapi_version.c");
    else if (soversion || job->api == API_R2018A)
        unit.path = own_path(arena, "/mex/octave.cpp");
    else
        return NULL;
    Step *step = plan_host_source(plan, &unit);
    ADD(arena, &step->command, "-w", "-fvisibility=default");
    if (soversion)
        add_word(arena, &step->command,
                 arena_format(arena, "-DLLPTX_OCTAVE_SOVERSION=%s", soversion));
    return step;
}

/* The functions that runtime/mex/octave.cpp mends. */
static const char OCTAVE_WRAPS[] =
    "-Wl,--wrap=mxCreateDoubleMatrix_interleaved,--wrap=mxCreateSparse_interleaved,"
    "--wrap=mxCreateNumericMatrix_interleaved,--wrap=mxCreateUninitNumericMatrix_interleaved,"
    "--wrap=mxCreateNumericArray_interleaved,--wrap=mxCreateUninitNumericArray_interleaved,"
    "--wrap=mxDuplicateArray";

/* Hiding the rest also lets the file be unloaded: a "unique" symbol of C++ would pin it. */
static const char *export_map(const MexJob *job) {
    if (is_for_matlab(job))
        return matlab_file(job, "extern/lib/glnxa64/c_exportsmexfileversion.map");
    return own_path(job->arena, "/mex/octave.map");
}

static void check_entry(Arena *arena, const char *file, Words exported) {
    if (has_word(exported, "mexFunction"))
        return;
    Words defined = symbols_of(arena, file, SYMBOLS_DEFINED);
    if (has_word(defined, "mexFunction"))
        die(EXIT_FAULT, "mexFunction is hidden\nDrop `static` or -fvisibility=hidden");
    die(EXIT_FAULT,
        "%s\nInclude mex.h, and define: "
        "void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[])",
        has_word_starting(defined, WORDS("_Z11mexFunction"))
            ? "mexFunction is a C++ function, and not the one that mex.h declares"
            : "no input defines mexFunction");
}

/* The headers rename functions for the interleaved layout. Objects that `-c` built for one layout
 * would get arrays in the other. */
static void check_layout(const MexJob *job, Words imported) {
    bool is_interleaved = job->api == API_R2018A;
    for (uint32_t i = 0; i < imported.count; i++) {
        const char *name = imported.items[i];
        if (!starts_with(name, "mx"))
            continue;
        bool needs_interleaved = strstr(name, "_interleaved") || strstr(name, "_800") ||
                                 starts_with(name, "mxGetComplex");
        bool needs_separate = has_word(WORDS("mxGetPi", "mxGetImagData", "mxCreateDoubleMatrix",
                                             "mxCreateNumericMatrix", "mxCreateNumericArray"),
                                       name);
        if (is_interleaved ? needs_separate : needs_interleaved)
            die(EXIT_FAULT,
                "an input calls %s, which is for %s complex arrays\n%s -R2018a, for the link and "
                "for every object",
                name, is_interleaved ? "separate" : "interleaved", is_interleaved ? "Drop" : "Add");
    }
}

static _Noreturn void die_of_undefined(Arena *arena, String messages, Words imported) {
    fwrite(messages.data, 1, messages.length, stderr);
    Words options = {0};
    for (uint32_t i = 0; i < imported.count; i++) {
        const char *option = library_option_for(imported.items[i]);
        if (option && !has_word(options, option) && find_text(messages, imported.items[i]))
            add_word(arena, &options, option);
    }
    die(EXIT_FAULT, "the MEX file would not load, since nothing defines the names above\nAdd %s",
        options.count ? join_words(arena, options, " ") : "the source or the -l option for each");
}

/* Its command links the file once more, with nothing left undefined. */
static void run_check(Arena *arena, const Step *step) {
    const char *file = step->needs.items[0]->output;
    Words exported = symbols_of(arena, file, SYMBOLS_EXPORTED);
    Words imported = symbols_of(arena, file, SYMBOLS_IMPORTED);
    check_entry(arena, file, exported);
    /* MATLAB's C++ API chooses the layout itself. */
    if (!has_word(exported, "mexCreateMexFunction"))
        check_layout(step->data, imported);
    const char *log = scratch_path(arena, "messages");
    if (run_program(step->command, NULL, log))
        die_of_undefined(arena, read_file(arena, log), imported);
}

/* The file itself does not name Octave's libraries, whose versions change with each release. */
static void plan_check(Plan *plan, const MexJob *job, Step *link) {
    Arena *arena = plan->arena;
    Step *step = add_step(&plan->graph, "checked.so");
    const char *file = need(&plan->graph, step, link);
    for (uint32_t i = 0; i < link->command.count; i++)
        add_word(arena, &step->command,
                 link->command.items[i] == file ? step->output : link->command.items[i]);
    ADD(arena, &step->command, "-Wl,--no-undefined", "-s");
    if (!is_for_matlab(job)) {
        const char *folder = job->interpreter.libraries;
        ADD(arena, &step->command, arena_format(arena, "-L%s", folder), "-loctinterp", "-loctave");
    }
    step->run = run_check;
    step->data = job;
}

Step *plan_mex_link(Plan *plan, Step *const *objects, const void *data) {
    Arena *arena = plan->arena;
    const MexJob *job = data;
    Step *version = plan_version_object(plan, job);
    Step *link = plan_link(plan, objects);
    if (version)
        add_word(arena, &link->command, need(&plan->graph, link, version));
    if (!is_for_matlab(job) && job->api == API_R2018A)
        add_word(arena, &link->command, OCTAVE_WRAPS);
    /* Only the older kind of run path outranks LD_LIBRARY_PATH, where MATLAB puts its own CUDA. */
    ADD(arena, &link->command, "-Wl,--disable-new-dtags", "-Xlinker",
        arena_format(arena, "--version-script=%s", export_map(job)));
    plan_check(plan, job, link);
    return link;
}
