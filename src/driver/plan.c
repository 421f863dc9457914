#include "driver/plan.h"

#include "driver/files.h"
#include "driver/messages.h"
#include "toolkit/opencl.h"

void find_tools(Plan *plan) {
    Arena *arena = plan->arena;
    const char *choice = plan->options->host_compiler;
    plan->toolkit = find_toolkit(arena);
    Words missing = missing_parts(arena, &plan->toolkit);
    if (missing.count)
        die(EXIT_FAULT, "%s\nSet CUDA_HOME to a whole one, or install one with: %s",
            plan->toolkit.root ? arena_format(arena, "the CUDA toolkit in '%s' lacks %s",
                                              plan->toolkit.root, join_words(arena, missing, ", "))
                               : "no CUDA toolkit was found",
            toolkit_remedy());
    plan->toolkit_build = toolkit_build(arena, &plan->toolkit);
    plan->clang = find_clang(arena);
    plan->host_compiler = find_host_compiler(arena, choice, &plan->clang);
    if (!plan->host_compiler && choice)
        die(EXIT_FAULT, "-ccbin names '%s', which is no compiler and no folder with one", choice);
    if (!plan->host_compiler)
        die(EXIT_FAULT, "no C++ compiler was found; install g++");
    plan->gcc_installation = gcc_installation(arena, plan->host_compiler);
}

Step *add_unit_step(Plan *plan, const Unit *unit, const char *suffix) {
    return add_step(&plan->graph, arena_format(plan->arena, "%s%s", unit->stem, suffix));
}

const char *dependencies_path(Arena *arena, const Step *step) {
    return sibling(arena, step->output, ".dependencies");
}

void track_headers(Plan *plan, Unit *unit, Step *step) {
    if (!unit->tracks_headers)
        return;
    ADD(plan->arena, &step->command, plan->options->omits_system_headers ? "-MMD" : "-MD", "-MT",
        "target", "-MF", dependencies_path(plan->arena, step));
    ARRAY_PUSH(plan->arena, &unit->readers, step);
}

void place_side_files(const Plan *plan, Words *command) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    Words writers = WORDS("--coverage", "-ftest-coverage", "-fprofile-", "-gsplit-dwarf",
                          "-fstack-usage", "-ftime-trace", "-fdump-", "-fsave-optimization");
    const char *folder =
        options->output ? parent_folder(arena, options->output) : options->output_folder;
    if (has_word_starting(options->host, writers))
        ADD(arena, command, "-dumpdir", arena_format(arena, "%s/", folder ? folder : "."));
}

Words preprocessor_options(const Plan *plan) {
    Arena *arena = plan->arena;
    const Toolkit *toolkit = &plan->toolkit;
    Words words = {0};
    ADD(arena, &words, "-D__NVCC__",
        arena_format(arena, "-D__CUDACC_VER_MAJOR__=%u", toolkit->major),
        arena_format(arena, "-D__CUDACC_VER_MINOR__=%u", toolkit->minor),
        arena_format(arena, "-D__CUDACC_VER_BUILD__=%u", plan->toolkit_build),
        arena_format(arena, "-D__CUDA_API_VER_MAJOR__=%u", toolkit->major),
        arena_format(arena, "-D__CUDA_API_VER_MINOR__=%u", toolkit->minor));
    if (plan->options->stream && strcmp(plan->options->stream, "per-thread") == 0)
        add_word(arena, &words, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
    add_words(arena, &words, plan->options->preprocessor);
    /* Naming the system's own folder would put it before the C++ library's. */
    if (strcmp(toolkit->headers, "/usr/include") != 0)
        ADD(arena, &words, "-isystem", toolkit->headers);
    if (toolkit->cccl)
        ADD(arena, &words, "-isystem", toolkit->cccl);
    const char *opencl = find_opencl_headers(arena);
    if (opencl && strcmp(opencl, "/usr/include") != 0)
        ADD(arena, &words, "-idirafter", opencl);
    return words;
}
