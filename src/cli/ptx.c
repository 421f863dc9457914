#include "cli/commands.h"
#include "cli/opencl.h"
#include "driver/build.h"
#include "driver/files.h"

static const char HELP[] =
    "usage: llptx ptx [OPTION...] FILE... [-o OUT]\n"
    "\n"
    "  llptx ptx -arch=sm_90 kernel.ll helpers.bc -o kernel.ptx\n"
    "\n"
    "Links LLVM IR, as text or bitcode, and compiles it to PTX. `-` is standard input.\n"
    "Options may be spelled as for libNVVM, nvcc or llc. A .cu file may be among the inputs,\n"
    "and then so may the options of `llptx cc`. With .cl files, so may OpenCL's build options.\n"
    "\n"
    "  -o OUT               write to OUT, not to standard output\n"
    "  -arch=sm_NN          the GPU to compile for (default: sm_75)\n"
    "  -mattr=+ptxNN        the PTX version (default: the lowest that serves)\n"
    "  -O0 ... -O3          how much to optimize (default: -O3)\n"
    "  -ftz=0|1             flush single-precision denormals to zero (default: 0)\n"
    "  -prec-div=0|1        divide exactly in single precision (default: 1)\n"
    "  -prec-sqrt=0|1       take exact single-precision square roots (default: 1)\n"
    "  -fma=0|1             fuse multiplications with additions (default: 1)\n"
    "  --use_fast_math      -ftz=1 -prec-div=0 -prec-sqrt=0 -fma=1\n"
    "  -maxrregcount=N      limit each kernel to N registers\n"
    "  -g, -lineinfo        ask for debug information, or for source lines alone\n"
    "  --library FILE       take from FILE only the definitions that the others use\n"
    "  --libdevice FILE     take NVIDIA's maths library from FILE, and do not search\n"
    "  --no-libdevice       leave calls of __nv_* functions for a later link\n"
    "  --whole-program      export no functions but kernels, and refuse calls of undefined ones\n"
    "  --opencl-platform=nvidia  compile OpenCL C for NVIDIA's platform, and not for llptx's\n"
    "  -fopenmp             the IR is clang's for OpenMP offload; `llptx cc` passes this\n"
    "  --dump-after=PASS    print the IR on standard error after PASS, or after `all`\n"
    "  --disable-pass=PASS  skip PASS\n"
    "  --verify-each        check the compiler's own IR after each pass\n";

/* Takes an option that `cc` lacks or reads otherwise, as one word; or returns null. */
static const char *take_compiler_option(Arena *arena, CommandLine *line) {
    static const char *const with_values[] = {"opt",     "mattr",     "fma",        "fmad",
                                              "ftz",     "prec-div",  "prec-sqrt",  "maxreg",
                                              "library", "libdevice", "dump-after", "disable-pass"};
    const char *word = *line->words;
    for (size_t i = 0; i < COUNT_OF(with_values); i++) {
        const char *value;
        if (take_value(line, with_values[i], &value))
            return arena_format(arena, "-%s=%s", with_values[i], value);
    }
    if (starts_with(word, "-O"))
        return *line->words++;
    bool is_flag = take_flag(line, "verify-each") || take_flag(line, "no-libdevice") ||
                   take_flag(line, "whole-program");
    return is_flag ? word : NULL;
}

static void take_two(Arena *arena, CommandLine *line, Words *words) {
    ADD(arena, words, line->words[0], line->words[1]);
    line->words += 2;
}

static void compile_cuda(Arena *arena, CommandLine *line) {
    Words words = copy_words(arena, WORDS("-ptx", "-o", "-"));
    Words compiler = {0};
    while (*line->words) {
        const char *architecture;
        take_help(line, HELP);
        const char *option = take_compiler_option(arena, line);
        if (option)
            add_word(arena, &compiler, option);
        else if (take_value(line, "mcpu", &architecture))
            ADD(arena, &words, "-arch", architecture);
        else if (take_flag(line, "g"))
            add_word(arena, &words, "-G");
        else if (takes_next_word(*line->words) && line->words[1])
            take_two(arena, line, &words);
        else if (!take_separator(line))
            add_word(arena, &words, *line->words++);
    }
    BuildOptions options = read_build_options(arena, words);
    add_words(arena, &options.compiler, compiler);
    if (!options.architecture && !options.gencodes.count)
        options.architecture = "compute_75";
    build(arena, &options);
}

void command_ptx(Arena *arena, CommandLine *line) {
    if (find_source(line)) {
        compile_cuda(arena, line);
        return;
    }
    Compilation compilation = {.arena = arena, .is_opencl = names_opencl_source(line, true)};
    const char *output = "-";
    while (*line->words && !take_separator(line)) {
        take_help(line, HELP);
        if (!take_value(line, "o", &output) && !take_value(line, "output-file", &output))
            take_compiler_word(&compilation, line);
    }
    take_files(&compilation, line);
    protect_inputs(&compilation, output);
    read_modules(&compilation);
    String ptx = compile_modules(&compilation);
    write_file(arena, output, ptx.data, ptx.length);
}
