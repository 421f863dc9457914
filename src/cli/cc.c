#include "cli/commands.h"
#include "driver/build.h"
#include "driver/files.h"
#include "driver/plan.h"
#include "llptx.h"

static const char HELP[] =
    "usage: llptx cc [OPTION...] FILE...\n"
    "\n"
    "  llptx cc -O2 app.cu -o app\n"
    "\n"
    "Builds CUDA and OpenMP programs from .cu, .c, .cpp, .ll, .bc, .ptx, .o and .a files.\n"
    "Takes nvcc's options and gcc's; llptx-nvcc is the same command.\n"
    "\n"
    "  -o OUT                   the output (default: a.out, or named after the source)\n"
    "  -c  -ptx  -cubin  -fatbin  -E  -M  -lib  -shared   what to make, if not a program\n"
    "  -arch=sm_NN|native|all|all-major   the GPUs (default: those present, and PTX)\n"
    "  -gencode arch=compute_NN,code=sm_NN   one more GPU\n"
    "  -fopenmp                 run the target regions of C and C++ files on the GPU\n"
    "  -foffload=disable        with -fopenmp: run them on CPU threads\n"
    "  --sim                    build for the simulator\n"
    "  -rdc=true  -dc  -dlink   separate compilation of device code\n"
    "  -O0 ... -O3  -g          optimize or debug host code; device code is always optimized\n"
    "  -G  -lineinfo            debug device code, or give it source lines\n"
    "  --use_fast_math          faster, less exact single precision\n"
    "  -maxrregcount=N          limit each kernel to N registers\n"
    "  --report                 print each kernel's registers, spills, memory and occupancy\n"
    "  -D  -I  -L  -l  -std  -MD  -MF   as for gcc\n"
    "  -Xcompiler  -Xlinker  -Xptxas    pass options to one tool\n"
    "  -ccbin COMPILER          compiles C and C++ files, and links (default: g++)\n"
    "  -v  --dryrun  --keep     show the steps, only show them, or keep their files\n";

/* CMake, Meson and PyTorch each read a part of nvcc's banner. Meson takes what follows the last
 * capital V. */
static const char *banner(Arena *arena, const BuildOptions *options) {
    Plan plan = {.arena = arena, .options = options};
    find_tools(&plan);
    unsigned major = plan.toolkit.major;
    unsigned minor = plan.toolkit.minor;
    return arena_format(arena,
                        "llptx %s, in the place of\n"
                        "nvcc: NVIDIA (R) Cuda compiler driver\n"
                        "Cuda compilation tools, release %u.%u, V%u.%u.%u\n",
                        llptx_version(), major, minor, major, minor, plan.toolkit_build);
}

static const char *list_of_targets(Arena *arena, const BuildOptions *options) {
    Plan plan = {.arena = arena, .options = options};
    find_tools(&plan);
    Architectures all = supported_architectures(arena, &plan.toolkit);
    Text text = {.escape = arena->escape};
    for (uint32_t i = 0; i < all.count; i++) {
        unsigned number = all.items[i].number;
        if (options->lists_real_targets && options->lists_virtual_targets)
            text_format(&text, "arch=compute_%u,code=sm_%u\n", number, number);
        else
            text_format(&text, "%s_%u\n", options->lists_real_targets ? "sm" : "compute", number);
    }
    return finish_text(arena, &text).data;
}

void command_cc(Arena *arena, CommandLine *line) {
    BuildOptions options = read_build_options(arena, take_remaining(arena, line));
    const char *answer = NULL;
    if (options.wants_help)
        answer = HELP;
    else if (options.wants_version)
        answer = banner(arena, &options);
    else if (options.lists_real_targets || options.lists_virtual_targets)
        answer = list_of_targets(arena, &options);
    if (answer) {
        print_bytes(answer, strlen(answer));
        return;
    }
    options.for_simulator |= chosen_device() == DEVICE_SIMULATOR;
    build(arena, &options);
}
