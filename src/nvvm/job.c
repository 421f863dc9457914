#include "nvvm/job.h"

#include "support/base.h"

/* What libNVVM does unless it is told otherwise, where libllptx would follow the IR. A later option
 * overrides an earlier one. */
static const char *const DEFAULT_OPTIONS[] = {
    "-arch=compute_75", "-ftz=0", "-prec-div=1", "-prec-sqrt=1", "-fma=1", "-keep-debug-info",
};

bool set_output(Output *output, const char *data, size_t size) {
    output->data = malloc(size);
    if (!output->data)
        return false;
    output->size = size;
    memcpy(output->data, data, size);
    return true;
}

static bool keep_string(Output *output, const char *string, size_t length) {
    return !length || set_output(output, string, length + 1);
}

static nvvmResult result_of(const Job *job, llptx_status status) {
    switch (status) {
    case LLPTX_OK:
        return NVVM_SUCCESS;
    case LLPTX_ERROR_INPUT:
        return job->is_check ? NVVM_ERROR_INVALID_IR : NVVM_ERROR_COMPILATION;
    case LLPTX_ERROR_OPTION:
        return NVVM_ERROR_INVALID_OPTION;
    default:
        return NVVM_ERROR_OUT_OF_MEMORY;
    }
}

nvvmResult run_with_llptx(const Job *job, Outcome *outcome) {
    size_t count = COUNT_OF(DEFAULT_OPTIONS);
    const char **options = malloc((count + (size_t)job->option_count) * sizeof *options);
    if (!options)
        return NVVM_ERROR_OUT_OF_MEMORY;
    memcpy(options, DEFAULT_OPTIONS, sizeof DEFAULT_OPTIONS);
    for (int i = 0; i < job->option_count; i++)
        options[count++] = job->options[i];

    llptx_result result;
    llptx_status status = (job->is_check ? llptx_verify : llptx_compile)(
        job->modules, job->module_count, options, count, &result);
    if (!keep_string(&outcome->log, result.log, result.log_size) ||
        !keep_string(&outcome->result, result.ptx, result.ptx_size))
        status = LLPTX_ERROR_MEMORY;
    llptx_result_free(&result);
    free(options);
    return result_of(job, status);
}
