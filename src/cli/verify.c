#include "cli/commands.h"
#include "cli/compilation.h"

static const char HELP[] =
    "usage: llptx verify [OPTION...] FILE...\n"
    "\n"
    "  llptx verify -arch=sm_90 kernel.ll\n"
    "\n"
    "Checks LLVM IR, unused functions included, and reports every fault with its place.\n"
    "Prints nothing if there is none. Takes the compiler options of `llptx ptx`.\n";

void command_verify(Arena *arena, CommandLine *line) {
    if (find_source(line))
        die(EXIT_USAGE, "'%s' is not LLVM IR; `llptx ptx` or `llptx cc` checks a source",
            find_source(line));
    Compilation compilation = {.arena = arena};
    while (*line->words && !take_separator(line)) {
        take_help(line, HELP);
        take_compiler_word(&compilation, line);
    }
    take_files(&compilation, line);
    read_modules(&compilation);
    verify_modules(&compilation);
}
