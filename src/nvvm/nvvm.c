/* The functions of nvvm.h. A program only keeps copies of its modules; job.h does the work. */
#include "nvvm/job.h"
#include "support/base.h"

/* The newest LLVM whose text and bitcode the readers are tested on. */
enum { LLVM_VERSION = 22 };

struct _nvvmProgram {
    llptx_module *modules; /* each one's data and name share a block, which starts with the data */
    size_t module_count;
    size_t module_capacity;
    bool has_eager_module;
    Outcome outcome;
};

const char *nvvmGetErrorString(nvvmResult result) {
#define NAME(result) [result] = #result
    static const char *const names[] = {
        NAME(NVVM_SUCCESS),
        NAME(NVVM_ERROR_OUT_OF_MEMORY),
        NAME(NVVM_ERROR_PROGRAM_CREATION_FAILURE),
        NAME(NVVM_ERROR_IR_VERSION_MISMATCH),
        NAME(NVVM_ERROR_INVALID_INPUT),
        NAME(NVVM_ERROR_INVALID_PROGRAM),
        NAME(NVVM_ERROR_INVALID_IR),
        NAME(NVVM_ERROR_INVALID_OPTION),
        NAME(NVVM_ERROR_NO_MODULE_IN_PROGRAM),
        NAME(NVVM_ERROR_COMPILATION),
        NAME(NVVM_ERROR_CANCELLED),
    };
#undef NAME
    return (size_t)result < COUNT_OF(names) ? names[result] : "NVVM_ERROR not found";
}

static void answer(int *place, int value) {
    if (place)
        *place = value;
}

nvvmResult nvvmVersion(int *major, int *minor) {
    answer(major, 2);
    answer(minor, 0);
    return NVVM_SUCCESS;
}

nvvmResult nvvmIRVersion(int *major, int *minor, int *debug_major, int *debug_minor) {
    answer(major, 2);
    answer(minor, 0);
    answer(debug_major, 3);
    answer(debug_minor, 2);
    return NVVM_SUCCESS;
}

nvvmResult nvvmLLVMVersion(const char *architecture, int *major) {
    char option[32] = "-arch=";
    if (!architecture || strlen(option) + strlen(architecture) >= sizeof option)
        return NVVM_ERROR_INVALID_INPUT;
    memcpy(option + strlen(option), architecture, strlen(architecture));
    llptx_result result;
    llptx_status status = llptx_verify(&(llptx_module){0}, 1, &(const char *){option}, 1, &result);
    llptx_result_free(&result);
    if (status != LLPTX_OK)
        return status == LLPTX_ERROR_MEMORY ? NVVM_ERROR_OUT_OF_MEMORY : NVVM_ERROR_INVALID_INPUT;
    answer(major, LLVM_VERSION);
    return NVVM_SUCCESS;
}

nvvmResult nvvmCreateProgram(nvvmProgram *program) {
    if (!program)
        return NVVM_ERROR_INVALID_PROGRAM;
    *program = calloc(1, sizeof **program);
    return *program ? NVVM_SUCCESS : NVVM_ERROR_OUT_OF_MEMORY;
}

static void clear_output(Output *output) {
    free(output->data);
    *output = (Output){0};
}

nvvmResult nvvmDestroyProgram(nvvmProgram *program) {
    if (!program || !*program)
        return NVVM_ERROR_INVALID_PROGRAM;
    nvvmProgram old = *program;
    *program = NULL;
    for (size_t i = 0; i < old->module_count; i++)
        free((void *)old->modules[i].data);
    free(old->modules);
    clear_output(&old->outcome.result);
    clear_output(&old->outcome.log);
    free(old);
    return NVVM_SUCCESS;
}

static bool make_room_for_module(nvvmProgram program) {
    if (program->module_count < program->module_capacity)
        return true;
    size_t capacity = 2 * program->module_capacity + 8;
    llptx_module *modules = realloc(program->modules, capacity * sizeof *modules);
    if (!modules)
        return false;
    program->modules = modules;
    program->module_capacity = capacity;
    return true;
}

static nvvmResult add_module(nvvmProgram program, llptx_module module) {
    if (!program)
        return NVVM_ERROR_INVALID_PROGRAM;
    if (!module.data)
        return NVVM_ERROR_INVALID_INPUT;
    if (!module.name || !*module.name)
        module.name = "<unnamed>";
    size_t name_size = strlen(module.name) + 1;
    if (module.size > PTRDIFF_MAX - name_size || !make_room_for_module(program))
        return NVVM_ERROR_OUT_OF_MEMORY;
    char *block = malloc(module.size + name_size);
    if (!block)
        return NVVM_ERROR_OUT_OF_MEMORY;
    module.data = memcpy(block, module.data, module.size);
    module.name = memcpy(block + module.size, module.name, name_size);
    program->modules[program->module_count++] = module;
    program->has_eager_module |= !module.lazy;
    return NVVM_SUCCESS;
}

nvvmResult nvvmAddModuleToProgram(nvvmProgram program, const char *buffer, size_t size,
                                  const char *name) {
    return add_module(program, (llptx_module){name, buffer, size, .lazy = false});
}

nvvmResult nvvmLazyAddModuleToProgram(nvvmProgram program, const char *buffer, size_t size,
                                      const char *name) {
    return add_module(program, (llptx_module){name, buffer, size, .lazy = true});
}

static nvvmResult run_job(const Job *job, Outcome *outcome) {
    bool wants_lto = false;
    for (int i = 0; i < job->option_count; i++) {
        if (!job->options || !job->options[i])
            return NVVM_ERROR_INVALID_OPTION;
        wants_lto |= strcmp(job->options[i], "-gen-lto") == 0;
    }
    if (job->option_count < 0)
        return NVVM_ERROR_INVALID_OPTION;
    return wants_lto ? run_with_nvidia(job, outcome) : run_with_llptx(job, outcome);
}

/* A check replaces the log, and leaves the last compile's result. */
static nvvmResult process(nvvmProgram program, bool is_check, int option_count,
                          const char **options) {
    if (!program)
        return NVVM_ERROR_INVALID_PROGRAM;
    if (!program->has_eager_module)
        return NVVM_ERROR_NO_MODULE_IN_PROGRAM;
    Job job = {is_check, program->modules, program->module_count, options, option_count};
    Outcome outcome = {0};
    nvvmResult status = run_job(&job, &outcome);
    clear_output(&program->outcome.log);
    program->outcome.log = outcome.log;
    if (is_check) {
        clear_output(&outcome.result);
    } else {
        clear_output(&program->outcome.result);
        program->outcome.result = outcome.result;
    }
    return status;
}

nvvmResult nvvmCompileProgram(nvvmProgram program, int option_count, const char **options) {
    return process(program, false, option_count, options);
}

nvvmResult nvvmVerifyProgram(nvvmProgram program, int option_count, const char **options) {
    return process(program, true, option_count, options);
}

static nvvmResult get_size(const Output *output, size_t *size) {
    if (!size)
        return NVVM_ERROR_INVALID_INPUT;
    *size = output->data ? output->size : 1;
    return NVVM_SUCCESS;
}

static nvvmResult get_bytes(const Output *output, char *buffer) {
    if (!buffer)
        return NVVM_ERROR_INVALID_INPUT;
    if (output->data)
        memcpy(buffer, output->data, output->size);
    else
        *buffer = '\0';
    return NVVM_SUCCESS;
}

nvvmResult nvvmGetCompiledResultSize(nvvmProgram program, size_t *size) {
    return program ? get_size(&program->outcome.result, size) : NVVM_ERROR_INVALID_PROGRAM;
}

nvvmResult nvvmGetCompiledResult(nvvmProgram program, char *buffer) {
    return program ? get_bytes(&program->outcome.result, buffer) : NVVM_ERROR_INVALID_PROGRAM;
}

nvvmResult nvvmGetProgramLogSize(nvvmProgram program, size_t *size) {
    return program ? get_size(&program->outcome.log, size) : NVVM_ERROR_INVALID_PROGRAM;
}

nvvmResult nvvmGetProgramLog(nvvmProgram program, char *buffer) {
    return program ? get_bytes(&program->outcome.log, buffer) : NVVM_ERROR_INVALID_PROGRAM;
}
