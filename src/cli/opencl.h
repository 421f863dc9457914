/* The part of each subcommand that is about OpenCL. A failure ends the program with a message. */
#ifndef CLI_OPENCL_H
#define CLI_OPENCL_H

#include "cli/compilation.h"
#include "cli/launch.h"

/* Whether a .cl file is among the words before `--`, or after it if they are files too. */
bool names_opencl_source(const CommandLine *line, bool has_files_last);

/* Reads the next word, with its value, if it is one of OpenCL's build options. */
bool take_opencl_option(Compilation *compilation, CommandLine *line);

/* What a file gives the compiler: for OpenCL C, its IR. */
String read_input(Compilation *compilation, const char *path);

/* compile_modules for modules of OpenCL's IR. Gives an executable of opencl/binary.h, or with
 * --opencl-platform=nvidia bare PTX. */
String compile_opencl_modules(Compilation *compilation, Words options);

/* Sets the arguments and the shared memory of a launch, if its PTX is such an executable. */
bool parse_opencl_arguments(Arena *arena, Launch *launch, char **words);

#endif
