#include "mex/libraries.h"

#include "driver/files.h"
#include "driver/messages.h"
#include "mex/blas.h"
#include "mex/symbols.h"

/* The libraries that we can give advice on. Of two that match a symbol, the first counts. */
static const struct Known {
    const char *option;
    const char *symbols; /* what their names start with */
    const char *debian;  /* the package; null for a part of the toolkit */
    const char *conda;
} KNOWN[] = {
    {"-lcufft", "cufft", NULL, "libcufft-dev"},
    {"-lcublasLt", "cublasLt", NULL, "libcublas-dev"},
    {"-lcublas", "cublas", NULL, "libcublas-dev"},
    {"-lcurand", "curand", NULL, "libcurand-dev"},
    {"-lcusolver", "cusolver", NULL, "libcusolver-dev"},
    {"-lcusparse", "cusparse", NULL, "libcusparse-dev"},
    {"-lfftw3_threads", "fftw_init_threads fftw_plan_with_nthreads fftw_cleanup_threads",
     "libfftw3-dev", "fftw"},
    {"-lfftw3f_threads", "fftwf_init_threads fftwf_plan_with_nthreads fftwf_cleanup_threads",
     "libfftw3-dev", "fftw"},
    {"-lfftw3", "fftw_", "libfftw3-dev", "fftw"},
    {"-lfftw3f", "fftwf_", "libfftw3-dev", "fftw"},
    {"-lblas", "", "libblas-dev", "libblas"},
    {"-llapack", "", "liblapack-dev", "liblapack"},
};

typedef struct Resolver {
    const MexJob *job;
    Arena *arena;
    BuildOptions resolved; /* only its inputs count */
    Words run_paths;
    Words files; /* the user's libraries, but for the toolkit's */
} Resolver;

/* Fortran's routines end in an underscore, and start with the letter of a precision. */
static bool is_like_blas(const char *symbol) {
    size_t length = strspn(symbol, "abcdefghijklmnopqrstuvwxyz0123456789");
    return length >= 4 && length <= 7 && strchr("sdczi", *symbol) &&
           strcmp(symbol + length, "_") == 0;
}

static bool starts_with_one_of(const char *symbol, const char *prefixes) {
    for (size_t length; (length = strcspn(prefixes, " ")); prefixes += strspn(prefixes, " ")) {
        if (strncmp(symbol, prefixes, length) == 0)
            return true;
        prefixes += length;
    }
    return false;
}

const char *library_option_for(const char *symbol) {
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (starts_with_one_of(symbol, KNOWN[i].symbols))
            return KNOWN[i].option;
    return is_like_blas(symbol) ? "-llapack -lblas" : NULL;
}

static const char *installation_advice(const Resolver *resolver, const struct Known *known) {
    Arena *arena = resolver->arena;
    const Toolkit *toolkit = &resolver->job->tools.toolkit;
    bool is_in_conda = setting("CONDA_PREFIX") &&
                       (known->debian || starts_with(toolkit->root, setting("CONDA_PREFIX")));
    if (is_in_conda)
        return arena_format(arena, "Install it with: conda install -c conda-forge %s",
                            known->conda);
    if (known->debian)
        return arena_format(arena, "Install it with: sudo apt-get install %s", known->debian);
    const char *part = known->conda + strlen("lib");
    return arena_format(arena,
                        "The toolkit in '%s' lacks it. Set CUDA_HOME to a whole one, or install "
                        "one with: python3 -m pip install 'cuda-toolkit[nvcc,cccl,%.*s]==%u.%u.*'",
                        toolkit->root, (int)strcspn(part, "-"), part, toolkit->major,
                        toolkit->minor);
}

static _Noreturn void die_of_missing(const Resolver *resolver, const char *name) {
    const char *advice = "Name its folder with -L, or that of its .pc file in PKG_CONFIG_PATH";
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (strcmp(KNOWN[i].option + strlen("-l"), name) == 0)
            advice = installation_advice(resolver, &KNOWN[i]);
    die(EXIT_FAULT, "the library -l%s was not found\n%s", name, advice);
}

static void add_input(Resolver *resolver, InputKind kind, const char *text) {
    ARRAY_PUSH(resolver->arena, &resolver->resolved.inputs, (Input){kind, text});
}

static void add_run_path(Resolver *resolver, const char *library) {
    const char *folder = real_path(resolver->arena, parent_folder(resolver->arena, library));
    if (!folder || is_archive(library) || is_system_library_folder(folder) ||
        has_word(resolver->run_paths, folder))
        return;
    if (strchr(folder, ':'))
        die(EXIT_FAULT, "'%s' could not be loaded, since a run path cannot hold ':'; move it",
            library);
    add_word(resolver->arena, &resolver->run_paths, folder);
    Words words = WORDS("-Xlinker", "-rpath", "-Xlinker", folder);
    for (uint32_t i = 0; i < words.count; i++)
        add_input(resolver, INPUT_LINKER_WORD, words.items[i]);
}

/* The path is absolute, since a library with no name of its own is loaded by it. */
static void add_library_file(Resolver *resolver, const char *path) {
    Arena *arena = resolver->arena;
    const char *folder = real_path(arena, parent_folder(arena, path));
    if (folder && !is_archive(path))
        path = arena_format(arena, "%s/%s", folder, base_name(path));
    add_run_path(resolver, path);
    add_input(resolver, INPUT_BINARY, path);
    add_word(arena, &resolver->files, path);
}

/* The files that -l`name` may stand for, the better one first. */
static Words file_names(Arena *arena, const char *name) {
    if (name[0] == ':')
        return copy_words(arena, WORDS(name + 1));
    return copy_words(
        arena, WORDS(arena_format(arena, "lib%s.so", name), arena_format(arena, "lib%s.a", name)));
}

static const char *find_in_folders(Arena *arena, Words folders, const char *name) {
    const char *path = NULL;
    for (uint32_t i = 0; i < folders.count && !path; i++)
        path = find_below(arena, folders.items[i], file_names(arena, name));
    return path;
}

static const char *find_by_compiler(const Resolver *resolver, const char *name) {
    Arena *arena = resolver->arena;
    Words names = file_names(arena, name);
    for (uint32_t i = 0; i < names.count; i++) {
        const char *option = arena_format(arena, "-print-file-name=%s", names.items[i]);
        const char *line = program_output(arena, WORDS(resolver->job->tools.host_compiler, option));
        if (line && line[0] == '/')
            return arena_format(arena, "%.*s", (int)strcspn(line, "\n"), line);
    }
    return NULL;
}

/* The linker will find the same file by itself. */
static bool add_by_name(Resolver *resolver, const char *name, const char *path) {
    if (!path)
        return false;
    add_run_path(resolver, path);
    add_input(resolver, INPUT_LIBRARY, name);
    add_word(resolver->arena, &resolver->files, path);
    return true;
}

static bool add_from_toolkit(Resolver *resolver, const char *name) {
    Arena *arena = resolver->arena;
    const MexJob *job = resolver->job;
    const char *folder = job->tools.toolkit.libraries;
    const char *shared = find_below(arena, folder, WORDS(arena_format(arena, "lib%s.so*", name)));
    /* Debian's toolkit shares its folder with everything else. */
    bool is_nvidias = starts_with_any(name, WORDS("cu", "nv", "npp", "nccl"));
    if (strcmp(name, "cuda") != 0 &&
        !(is_nvidias && (shared || find_in_folders(arena, WORDS(folder), name))))
        return false;
    if (job->options->for_simulator && shared)
        note("-l%s is linked, but NVIDIA's libraries do not run on the simulator", name);
    add_input(resolver, INPUT_LIBRARY, name);
    return true;
}

static void add_package_library(Resolver *resolver, Words folders, const char *name) {
    const char *path = find_in_folders(resolver->arena, folders, name);
    if (path)
        add_library_file(resolver, path);
    else if (!add_by_name(resolver, name, find_by_compiler(resolver, name)))
        die_of_missing(resolver, name);
}

/* FFTW's variants for threads have no package of their own. */
static const char *package_of(Arena *arena, const char *name) {
    return starts_with(name, "fftw3") ? arena_format(arena, "%.*s", (int)strcspn(name, "_"), name)
                                      : name;
}

static bool add_from_package(Resolver *resolver, const char *name) {
    Arena *arena = resolver->arena;
    const char *package = package_of(arena, name);
    const char *flags =
        program_output(arena, WORDS("pkg-config", "--cflags", "--libs", "--", package));
    if (!flags)
        return false;
    Words words = split_words(arena, string_of(flags), " \t\n");
    Words folders = {0};
    for (uint32_t i = 0; i < words.count; i++)
        if (starts_with(words.items[i], "-L"))
            add_word(arena, &folders, words.items[i] + 2);
    if (strcmp(package, name) != 0)
        add_package_library(resolver, folders, name);
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        Words *preprocessor = &resolver->job->options->preprocessor;
        if (starts_with(word, "-l"))
            add_package_library(resolver, folders, word + 2);
        else if (starts_with_any(word, WORDS("-I", "-D", "-U")))
            add_word(arena, preprocessor, word);
        else if (strcmp(word, "-isystem") == 0 && i + 1 < words.count)
            add_word(arena, preprocessor, arena_format(arena, "-isystem%s", words.items[++i]));
        else if (!starts_with(word, "-L"))
            add_input(resolver, INPUT_LINKER_WORD, word);
    }
    return true;
}

/* By their paths, since a -L for these folders would bring MATLAB's copies of other libraries. It
 * has set up the search for them when it loads a MEX file. */
static bool add_from_matlab(Resolver *resolver, const char *name) {
    Arena *arena = resolver->arena;
    const Interpreter *matlab = &resolver->job->interpreter;
    if (!is_for_matlab(resolver->job))
        return false;
    Words folders =
        WORDS(matlab->libraries, arena_format(arena, "%s/extern/bin/glnxa64", matlab->root));
    const char *path = find_in_folders(arena, folders, name);
    if (path) {
        add_input(resolver, INPUT_LINKER_WORD, path);
        add_word(arena, &resolver->files, path);
    }
    return path;
}

static void need_from_matlab(Resolver *resolver, const char *name) {
    if (!add_from_matlab(resolver, name))
        die(EXIT_FAULT, "%s lacks lib%s.so; install it again, or name another with --matlab=ROOT",
            resolver->job->interpreter.title, name);
}

static void add_library(Resolver *resolver, const char *name) {
    const MexJob *job = resolver->job;
    /* Every MEX file has these. CUDA's runtime is static, or MATLAB's copy would stand in for it.
     */
    if (has_word(WORDS("cudart", "cudart_static", "stdc++", "mx", "mex"), name))
        return;
    name = blas_library_name(job, name);
    if (has_word(WORDS("mwblas", "mwlapack"), name)) {
        need_from_matlab(resolver, name);
        return;
    }
    const char *path = find_in_folders(resolver->arena, job->options->library_folders, name);
    if (!add_by_name(resolver, name, path) && !add_from_toolkit(resolver, name) &&
        !add_from_package(resolver, name) &&
        !add_by_name(resolver, name, find_by_compiler(resolver, name)) &&
        !add_from_matlab(resolver, name))
        die_of_missing(resolver, name);
}

/* MATLAB loads its own libstdc++, which may be older than the compiler's, so the file gets a hidden
 * copy. libgcc stays shared: MATLAB's errors are exceptions, and all their frames need one
 * unwinder. */
static void add_matlab_libraries(Resolver *resolver) {
    static const char *const optional[] = {"mat", "MatlabDataArray", "mwgpu", "mwgpumexbinder"};
    if (!find_by_compiler(resolver, ":libstdc++.a"))
        die(EXIT_FAULT, "MEX files for MATLAB need libstdc++.a, which the compiler lacks\n"
                        "Install it with: sudo dnf install libstdc++-static");
    add_input(resolver, INPUT_LINKER_WORD, "-Wl,--as-needed");
    add_input(resolver, INPUT_LINKER_WORD, "-l:libstdc++.a");
    need_from_matlab(resolver, "mx");
    need_from_matlab(resolver, "mex");
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        add_from_matlab(resolver, optional[i]);
}

void resolve_libraries(const MexJob *job) {
    Resolver resolver = {.job = job, .arena = job->arena};
    BuildOptions *options = job->options;
    for (uint32_t i = 0; i < options->inputs.count; i++) {
        const Input *input = &options->inputs.items[i];
        bool is_library = is_archive(input->text) || strstr(base_name(input->text), ".so");
        if (input->kind == INPUT_LIBRARY)
            add_library(&resolver, input->text);
        else if (input->kind == INPUT_BINARY && is_library)
            add_library_file(&resolver, input->text);
        else
            add_input(&resolver, input->kind, input->text);
    }
    if (options->mode == MODE_LINK) {
        check_blas(job, resolver.files);
        const char *api = find_below(job->arena, job->interpreter.libraries, WORDS("liboctmex.so"));
        if (is_for_matlab(job))
            add_matlab_libraries(&resolver);
        else if (api) /* since Octave 10 */
            add_library_file(&resolver, api);
    }
    options->inputs = resolver.resolved.inputs;
}
