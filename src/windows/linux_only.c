/* Stands in for the parts of the command that need Linux, and so keeps it to LLVM IR. */
#include "cli/commands.h"
#include "cli/opencl.h"
#include "driver/build.h"
#include "driver/files.h"
#include "opencl/language.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static _Noreturn void refuse(void) {
    die(EXIT_USAGE, "this needs Linux; on Windows, llptx has `ptx` and `verify`, for LLVM IR");
}

#define REFUSED(declaration)                                                                       \
    declaration {                                                                                  \
        refuse();                                                                                  \
    }

/* clang-format off */
REFUSED(void command_cc(Arena *arena, CommandLine *line))
REFUSED(void command_devices(Arena *arena, CommandLine *line))
REFUSED(void command_doctor(Arena *arena, CommandLine *line))
REFUSED(void command_mex(Arena *arena, CommandLine *line))
REFUSED(void command_opencl_build(Arena *arena, CommandLine *line))
REFUSED(void command_run(Arena *arena, CommandLine *line))
REFUSED(void command_sim(Arena *arena, CommandLine *line))
REFUSED(void build(Arena *arena, const BuildOptions *options))
REFUSED(BuildOptions read_build_options(Arena *arena, Words words))
REFUSED(bool device_choice(DeviceChoice *choice))
REFUSED(bool take_opencl_option(Compilation *compilation, CommandLine *line))
REFUSED(OpenclOptions read_opencl_options(Arena *arena, Words words, OpenclStage stage))
REFUSED(String compile_opencl_modules(Compilation *compilation, Words options))
/* clang-format on */

String read_input(Compilation *compilation, const char *path) {
    const char *suffix = strrchr(base_name(path), '.');
    if (suffix && has_word(WORDS(".cu", ".cl", ".c", ".cpp"), suffix))
        refuse();
    return read_file(compilation->arena, path);
}

InputKind kind_of_file(const char *path) {
    return INPUT_IR;
}

bool takes_next_word(const char *word) {
    return false;
}

bool names_opencl_source(const CommandLine *line, bool has_files_last) {
    return false;
}
