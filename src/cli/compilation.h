/* What the subcommands that read IR share: its files, the compiler's options, and libdevice. A
 * failure prints the compiler's log and ends the program. */
#ifndef CLI_COMPILATION_H
#define CLI_COMPILATION_H

#include "cli/command_line.h"
#include "llptx.h"

/* Starts zeroed but for `arena`. */
typedef struct Compilation {
    Arena *arena;
    ARRAY(const char *) paths;
    Words libraries; /* files that give only what the others use */
    Words options;
    ARRAY(llptx_module) modules; /* one for each path, once they have been read */
    const char *libdevice;       /* null to search for it */
    bool without_libdevice;
    bool is_whole_program; /* nothing will be linked with the PTX later */
    bool is_opencl;        /* some file is OpenCL C */
    Words opencl_options;
} Compilation;

/* Reads the next word as a file or, with its value, as an option for the compiler. */
void take_compiler_word(Compilation *compilation, CommandLine *line);

/* Reads the remaining words as files. */
void take_files(Compilation *compilation, CommandLine *line);

/* Refuses an output that is one of the inputs. */
void protect_inputs(const Compilation *compilation, const char *output);

void read_modules(Compilation *compilation);

void add_module(Compilation *compilation, const char *path, bool is_lazy);

/* Each returns the PTX, which ends in a NUL. The second knows nothing of OpenCL. */
String compile_modules(Compilation *compilation);
String link_with_libdevice(Compilation *compilation);

void verify_modules(const Compilation *compilation);

#endif
