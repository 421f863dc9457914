#include "cli/commands.h"
#include "driver/files.h"
#include "llptx.h"
#include "support/spelling.h"

#include <stdio.h>

static const char HELP[] =
    "usage: llptx COMMAND [ARGUMENT...]\n"
    "\n"
    "  llptx cc app.cu -o app\n"
    "  llptx ptx -arch=sm_90 kernel.ll -o kernel.ptx\n"
    "\n"
    "commands:\n"
    "  cc       build CUDA programs; takes nvcc's options\n"
    "  mex      build a MEX file for MATLAB or Octave; takes mex's options\n"
    "  ptx      link and compile LLVM IR or CUDA to PTX\n"
    "  verify   check LLVM IR and report every fault\n"
    "  run      build a program or a kernel and run it, on a GPU or the simulator\n"
    "  sim      run a program with the simulator as its GPU\n"
    "  devices  print each device's properties\n"
    "  doctor   show what was found, what is missing, and how to mend it\n"
    "\n"
    "`llptx COMMAND --help` describes each. `llptx --version` prints the version.\n";

static const struct {
    const char *name;
    void (*run)(Arena *arena, CommandLine *line);
} COMMANDS[] = {
    {"cc", command_cc},   {"devices", command_devices}, {"doctor", command_doctor},
    {"mex", command_mex}, {"ptx", command_ptx},         {"run", command_run},
    {"sim", command_sim}, {"verify", command_verify},   {"opencl-build", command_opencl_build},
};

static void dispatch(Arena *arena, CommandLine *line) {
    take_help(line, HELP);
    if (take_flag(line, "version")) {
        const char *banner = arena_format(arena, "llptx %s\n", llptx_version());
        print_bytes(banner, strlen(banner));
        return;
    }
    const char *name = *line->words++;
    Guess guess = {.typed = option_name(name)};
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        guess_consider(&guess, string_of(COMMANDS[i].name));
        if (strcmp(name, COMMANDS[i].name) == 0) {
            COMMANDS[i].run(arena, line);
            return;
        }
    }
    if (is_option(name))
        refuse_mistyped(arena, name, HELP);
    if (strchr(name, '.'))
        die(EXIT_USAGE, "a command must come before '%s', such as `cc`, `ptx` or `run`", name);
    if (guess.best.length)
        die(EXIT_USAGE, "'%s' is not a command; did you mean '%s'?", name, guess.best.data);
    die(EXIT_USAGE, "'%s' is not a command; `llptx --help` lists them", name);
}

int main(int count, char **words) {
    bool is_nvcc = count > 0 && strstr(base_name(words[0]), "nvcc");
    if (count < 2 && !is_nvcc) {
        fputs(HELP, stderr);
        return EXIT_USAGE;
    }
    /* `llptx help ptx` is `llptx ptx --help`. */
    if (!is_nvcc && strcmp(words[1], "help") == 0) {
        words[1] = words[count - 1];
        words[count - 1] = "--help";
    }
    jmp_buf escape;
    if (setjmp(escape))
        die(EXIT_FAULT, "out of memory");
    Arena arena = {.escape = &escape};
    (is_nvcc ? command_cc : dispatch)(&arena, &(CommandLine){.words = words + 1});
    arena_free(&arena);
    return 0;
}
