#include "mex/mex.h"
#include "cli/commands.h"
#include "driver/files.h"

static const char HELP[] =
    "usage: llptx mex [OPTION...] FILE... [-o OUT]\n"
    "\n"
    "  llptx mex blur.cu -lcufft -lfftw3 -lblas\n"
    "\n"
    "Builds a MEX file for MATLAB or Octave from CUDA, C, C++ and OpenMP sources.\n"
    "Takes the options of mex, and those of `llptx cc`.\n"
    "\n"
    "  --matlab[=ROOT]  --octave[=ROOT]   the interpreter (default: MATLAB, else Octave)\n"
    "  -R2017b  -R2018a         separate (default) or interleaved complex arrays\n"
    "  -output NAME  -o NAME    the function's name (default: that of the first file)\n"
    "  -outdir FOLDER           where the file goes\n"
    "  -lNAME                   a library, such as cufft, cublas, fftw3f, blas or lapack\n"
    "  -I  -L  -D  -U           folders and macros\n"
    "  --portable               for every GPU that the toolkit knows (default: those present)\n"
    "  --sim                    for the simulator\n"
    "  -fopenmp                 OpenMP, with offload\n"
    "  -g  -O  -G               debug host code, optimize it all the same, debug device code\n"
    "  -c                       only compile\n"
    "  -v  -n  -silent          show the steps, only show them, or print no summary\n"
    "\n"
    "At the prompt of MATLAB or Octave, llptx_mex does the same, after:\n"
    "\n";

void command_mex(Arena *arena, CommandLine *line) {
    MexArguments arguments = read_mex_arguments(arena, take_remaining(arena, line), HELP);
    if (arguments.build.wants_help) {
        String folder = replace_text(arena, string_of(own_path(arena, "/mex")), "'", "''");
        const char *help = arena_format(arena, "%s  addpath('%s')\n", HELP, folder.data);
        print_bytes(help, strlen(help));
        return;
    }
    arguments.build.for_simulator |= chosen_device() == DEVICE_SIMULATOR;
    build_mex(arena, &arguments);
}
