/* Passes a job on to NVIDIA's libNVVM, which alone can write the format that nvJitLink takes for
 * link-time optimization. */
#include "nvvm/job.h"
#include "support/text.h"
#include "toolkit/cuda.h"

#include <dlfcn.h>

#define PATH_VARIABLE "LLPTX_NVIDIA_LIBNVVM"

#define NVIDIA_FUNCTIONS(X)                                                                        \
    X(nvvmAddModuleToProgram)                                                                      \
    X(nvvmCompileProgram)                                                                          \
    X(nvvmCreateProgram)                                                                           \
    X(nvvmDestroyProgram)                                                                          \
    X(nvvmGetCompiledResult)                                                                       \
    X(nvvmGetCompiledResultSize)                                                                   \
    X(nvvmGetProgramLog)                                                                           \
    X(nvvmGetProgramLogSize)                                                                       \
    X(nvvmLazyAddModuleToProgram)                                                                  \
    X(nvvmVerifyProgram)

typedef struct Nvidia {
#define NVIDIA_POINTER(name) __typeof__(name) *name;
    NVIDIA_FUNCTIONS(NVIDIA_POINTER)
#undef NVIDIA_POINTER
} Nvidia;

/* False unless the file is NVIDIA's library: a copy of ours would pass the job on without end, and
 * lacks __nvvmHandle. The library stays loaded, since loading it takes longer than a compile. */
static bool load(const char *path, Nvidia *nvidia) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return false;
    bool is_whole = dlsym(library, "__nvvmHandle");
#define NVIDIA_LOAD(name)                                                                          \
    nvidia->name = (__typeof__(name) *)dlsym(library, #name);                                      \
    is_whole = is_whole && nvidia->name;
    NVIDIA_FUNCTIONS(NVIDIA_LOAD)
#undef NVIDIA_LOAD
    dlclose(library);
    return is_whole;
}

static bool is_nvidias(const char *path) {
    return load(path, &(Nvidia){0});
}

static const char *search(Arena *arena) {
    static const char *const places[] = {
        "nvvm/lib64/libnvvm.so.4",                                 /* NVIDIA's installer, conda */
        "lib/*-linux-gnu/libnvvm.so.4",                            /* Debian and Ubuntu */
        "lib/python3*/*-packages/nvidia/*/lib/libnvvm.so.4",       /* pip, CUDA 13 */
        "lib/python3*/*-packages/nvidia/*/nvvm/lib64/libnvvm.so*", /* pip, CUDA 12 */
        "lib/libnvvm.so.4",
        NULL,
    };
    return find_cuda_file(arena, &(CudaFile){places, is_nvidias});
}

static nvvmResult find_and_load(Arena *arena, Nvidia *nvidia, Output *log) {
    if (setjmp(*arena->escape))
        return NVVM_ERROR_OUT_OF_MEMORY;
    const char *chosen = getenv(PATH_VARIABLE);
    const char *path = chosen && *chosen ? chosen : search(arena);
    if (path && load(path, nvidia))
        return NVVM_SUCCESS;
    const char *message = arena_format(
        arena,
        "error: -gen-lto asks for a private format that only NVIDIA's libNVVM writes, and %s\n"
        "note: leave out -gen-lto, since PTX links with LTO code; or install NVIDIA's library "
        "(pip install nvidia-nvvm), and set " PATH_VARIABLE " to its path\n",
        path ? arena_format(arena, "'%s' is not that library", path) : "that was not found");
    return set_output(log, message, strlen(message) + 1) ? NVVM_ERROR_INVALID_OPTION
                                                         : NVVM_ERROR_OUT_OF_MEMORY;
}

static nvvmResult fetch(nvvmProgram program, nvvmResult (*get_size)(nvvmProgram, size_t *),
                        nvvmResult (*get)(nvvmProgram, char *), Output *output) {
    size_t size = 0;
    nvvmResult status = get_size(program, &size);
    if (status != NVVM_SUCCESS || !size)
        return status;
    output->data = malloc(size);
    if (!output->data)
        return NVVM_ERROR_OUT_OF_MEMORY;
    output->size = size;
    return get(program, output->data);
}

static nvvmResult run(const Nvidia *nvidia, nvvmProgram program, const Job *job, Outcome *outcome) {
    for (size_t i = 0; i < job->module_count; i++) {
        const llptx_module *module = &job->modules[i];
        nvvmResult status =
            (module->lazy ? nvidia->nvvmLazyAddModuleToProgram : nvidia->nvvmAddModuleToProgram)(
                program, module->data, module->size, module->name);
        if (status != NVVM_SUCCESS)
            return status;
    }
    nvvmResult verdict = (job->is_check ? nvidia->nvvmVerifyProgram : nvidia->nvvmCompileProgram)(
        program, job->option_count, job->options);
    nvvmResult status =
        fetch(program, nvidia->nvvmGetProgramLogSize, nvidia->nvvmGetProgramLog, &outcome->log);
    if (verdict != NVVM_SUCCESS)
        return verdict;
    if (status != NVVM_SUCCESS)
        return status;
    return fetch(program, nvidia->nvvmGetCompiledResultSize, nvidia->nvvmGetCompiledResult,
                 &outcome->result);
}

nvvmResult run_with_nvidia(const Job *job, Outcome *outcome) {
    jmp_buf escape;
    Arena arena = {.escape = &escape};
    Nvidia nvidia;
    nvvmResult status = find_and_load(&arena, &nvidia, &outcome->log);
    arena_free(&arena);
    nvvmProgram program = NULL;
    if (status == NVVM_SUCCESS)
        status = nvidia.nvvmCreateProgram(&program);
    if (status != NVVM_SUCCESS)
        return status;
    status = run(&nvidia, program, job, outcome);
    nvidia.nvvmDestroyProgram(&program);
    return status;
}
