#include "cli/compilation.h"

#include "cli/opencl.h"
#include "cli/outline.h"
#include "driver/files.h"
#include "opencl/language.h"
#include "toolkit/cuda.h"

#include <stdio.h>
#include <stdlib.h>

/* The compiler's options whose value may be the next word. The library wants them in one. */
static const char *const OPTIONS_WITH_VALUES[] = {
    "arch",   "gpu-architecture", "mcpu",       "mattr",        "march",
    "maxreg", "maxrregcount",     "ftz",        "prec-div",     "prec-sqrt",
    "fmad",   "mtriple",          "dump-after", "disable-pass", "opencl-platform",
};

/* Refuses an unknown option at once, or its value would be taken for a file. */
static void check_spelling(Arena *arena, const CommandLine *line, const char *option) {
    static const char unknown[] = "error: unknown option";
    llptx_result result;
    llptx_verify(NULL, 0, &option, 1, &result);
    const char *log = arena_copy(arena, result.log, result.log_size + 1);
    llptx_result_free(&result);
    if (!starts_with(log, unknown))
        return;
    refuse_mistyped(arena, option, line->help);
    log += strlen("error: ");
    die(EXIT_USAGE, "%.*s", (int)strcspn(log, "\n"), log);
}

void take_compiler_word(Compilation *compilation, CommandLine *line) {
    const char *word = *line->words;
    if (!is_option(word)) {
        ARRAY_PUSH(compilation->arena, &compilation->paths, *line->words++);
        return;
    }
    if (compilation->is_opencl && take_opencl_option(compilation, line))
        return;
    if (take_value(line, "libdevice", &compilation->libdevice)) {
        compilation->without_libdevice = false;
        return;
    }
    const char *library;
    if (take_value(line, "library", &library)) {
        ARRAY_PUSH(compilation->arena, &compilation->libraries, library);
        return;
    }
    if (take_flag(line, "no-libdevice")) {
        compilation->without_libdevice = true;
        return;
    }
    compilation->is_whole_program |= strcmp(word + strspn(word, "-"), "whole-program") == 0;
    const char *value = NULL;
    for (size_t i = 0; i < COUNT_OF(OPTIONS_WITH_VALUES) && !value && !strchr(word, '='); i++)
        take_value(line, OPTIONS_WITH_VALUES[i], &value);
    if (value)
        word = arena_format(compilation->arena, "%s=%s", word, value);
    else
        line->words++;
    check_spelling(compilation->arena, line, word);
    ARRAY_PUSH(compilation->arena, &compilation->options, word);
}

void take_files(Compilation *compilation, CommandLine *line) {
    while (*line->words)
        ARRAY_PUSH(compilation->arena, &compilation->paths, *line->words++);
}

static void protect_input(const char *input, const char *output) {
    if (input && would_overwrite(output, input))
        die(EXIT_USAGE, "writing '%s' would destroy the input '%s'", output, input_name(input));
}

void protect_inputs(const Compilation *compilation, const char *output) {
    for (uint32_t i = 0; i < compilation->paths.count; i++)
        protect_input(compilation->paths.items[i], output);
    for (uint32_t i = 0; i < compilation->libraries.count; i++)
        protect_input(compilation->libraries.items[i], output);
    protect_input(compilation->libdevice, output);
}

void add_module(Compilation *compilation, const char *path, bool is_lazy) {
    String contents = read_input(compilation, path);
    ARRAY_PUSH(compilation->arena, &compilation->modules,
               (llptx_module){input_name(path), contents.data, contents.length, is_lazy});
}

void read_modules(Compilation *compilation) {
    if (!compilation->paths.count)
        die(EXIT_USAGE, "no input file; `-` stands for standard input");
    for (uint32_t i = 0; i < compilation->paths.count; i++)
        add_module(compilation, compilation->paths.items[i], false);
}

/* Calls llptx_compile or llptx_verify. */
static String call_library(const Compilation *compilation, __typeof__(llptx_compile) *function) {
    llptx_result result;
    llptx_status status = function(compilation->modules.items, compilation->modules.count,
                                   compilation->options.items, compilation->options.count, &result);
    fwrite(result.log, 1, result.log_size, stderr);
    if (status == LLPTX_ERROR_MEMORY && !result.log_size)
        die(EXIT_FAULT, "out of memory");
    String ptx = {arena_copy(compilation->arena, result.ptx, result.ptx_size + 1),
                  (uint32_t)result.ptx_size};
    llptx_result_free(&result);
    if (status != LLPTX_OK)
        exit(status == LLPTX_ERROR_OPTION ? EXIT_USAGE : EXIT_FAULT);
    return ptx;
}

/* Whether NVIDIA's driver may have the function. */
static bool is_system_call(const char *name) {
    return has_word(WORDS("vprintf", "malloc", "free"), name) ||
           (starts_with_any(name, WORDS("__", "cuda", "cnp")) && !starts_with(name, "__cxa_"));
}

static void refuse_missing_functions(const Compilation *compilation, String ptx,
                                     bool lacks_libdevice) {
    Arena *arena = compilation->arena;
    Outline outline = outline_ptx(arena, ptx);
    for (uint32_t i = 0; i < outline.externals.count; i++) {
        const char *name = terminated(arena, outline.externals.items[i]);
        if (lacks_libdevice && starts_with(name, "__nv_"))
            die(EXIT_FAULT,
                "'%s' is in NVIDIA's libdevice, which %s\n"
                "Install it with `pip install nvidia-nvvm` or with a CUDA toolkit; set CUDA_HOME "
                "to a "
                "toolkit, or name libdevice.10.bc with --libdevice.",
                name,
                compilation->without_libdevice ? "--no-libdevice leaves out" : "was not found");
        if (!compilation->is_whole_program || is_system_call(name))
            continue;
        const char *plain = program_output(arena, WORDS("c++filt", name));
        die(EXIT_FAULT,
            "device code calls '%.*s', which is not defined; a call from one CUDA source to "
            "another needs -rdc=true",
            (int)strcspn(plain ? plain : name, "\n"), plain ? plain : name);
    }
}

String link_with_libdevice(Compilation *compilation) {
    for (uint32_t i = 0; i < compilation->libraries.count; i++)
        add_module(compilation, compilation->libraries.items[i], true);
    const char *libdevice = NULL;
    if (!compilation->without_libdevice)
        libdevice =
            compilation->libdevice ? compilation->libdevice : find_libdevice(compilation->arena);
    if (libdevice)
        add_module(compilation, libdevice, true);
    String ptx = call_library(compilation, llptx_compile);
    bool lacks_libdevice =
        !libdevice && (!compilation->without_libdevice || compilation->is_whole_program);
    if (lacks_libdevice || (compilation->is_whole_program && find_text(ptx, ".extern .func")))
        refuse_missing_functions(compilation, ptx, lacks_libdevice);
    return ptx;
}

String compile_modules(Compilation *compilation) {
    if (!compilation->is_opencl)
        return link_with_libdevice(compilation);
    OpenclOptions options =
        read_opencl_options(compilation->arena, compilation->opencl_options, OPENCL_COMPILING);
    return compile_opencl_modules(compilation, options.compiler);
}

void verify_modules(const Compilation *compilation) {
    call_library(compilation, llptx_verify);
}
