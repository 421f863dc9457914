#include "cli/commands.h"
#include "cli/compilation.h"
#include "driver/files.h"

static const char HELP[] =
    "usage: llptx ptx [OPTION...] FILE... [-o OUT]\n"
    "\n"
    "  llptx ptx -arch=sm_90 kernel.ll helpers.bc -o kernel.ptx\n"
    "\n"
    "Links LLVM IR, as text or bitcode, and compiles it to PTX. `-` is standard input.\n"
    "Options may be spelled as for libNVVM, nvcc or llc.\n"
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
    "  --libdevice FILE     take NVIDIA's maths library from FILE, and do not search\n"
    "  --no-libdevice       leave calls of __nv_* functions for a later link\n"
    "  --dump-after=PASS    print the IR on standard error after PASS, or after `all`\n"
    "  --disable-pass=PASS  skip PASS\n"
    "  --verify-each        check the compiler's own IR after each pass\n";

void command_ptx(Arena *arena, CommandLine *line) {
    Compilation compilation = {.arena = arena};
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
