#include "cli/commands.h"
#include "driver/options.h"
#include "driver/process.h"
#include "toolkit/opencl.h"

#include <stdlib.h>
#include <unistd.h>

static const char HELP[] =
    "usage: llptx sim PROGRAM [ARGUMENT...]\n"
    "\n"
    "  llptx sim ./app --size 100\n"
    "\n"
    "Runs a program with the simulator as its GPU, and exits as the program does. The program\n"
    "must use the CUDA driver API or OpenCL, or have been built with `-cudart shared` or "
    "`--sim`.\n";

void prefer_simulator(Arena *arena) {
    const char *folder = find_simulator_folder(arena);
    if (!folder)
        die(EXIT_FAULT, "%s", SIMULATOR_IS_MISSING);
    /* The program would silently get the real driver, or none. */
    if (strpbrk(folder, ":;"))
        die(EXIT_FAULT, "LD_LIBRARY_PATH cannot hold '%s'; move llptx to a path with no ':' or ';'",
            folder);
    const char *others = getenv("LD_LIBRARY_PATH");
    const char *folders = others && *others ? arena_format(arena, "%s:%s", folder, others) : folder;
    if (setenv("LD_LIBRARY_PATH", folders, 1) != 0 || setenv("LLPTX_DEVICE", "sim", 1) != 0)
        die(EXIT_FAULT, "out of memory");
}

void command_sim(Arena *arena, CommandLine *line) {
    take_help(line, HELP);
    if (!take_separator(line) && *line->words && is_option(*line->words))
        die(EXIT_USAGE, "`llptx sim` has no option '%s'", *line->words);
    if (!*line->words)
        die(EXIT_USAGE, "no program to run; see `llptx sim --help`");

    const char *program = *line->words;
    if (kind_of_file(program) <= INPUT_PTX)
        die(EXIT_USAGE, "'%s' is not a program; `llptx run` builds one and runs it", program);
    if (!find_program(arena, program) && !strchr(program, '/') && access(program, X_OK) == 0)
        die(EXIT_FAULT, "'%s' is not on PATH; did you mean './%s'?", program, program);
    prefer_simulator(arena);
    select_opencl_platform(arena);
    become_program(take_remaining(arena, line));
}
