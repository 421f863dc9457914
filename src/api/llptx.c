/* The functions of llptx.h. */
#include "llptx.h"

#include "api/compilation.h"

llptx_status llptx_compile(const llptx_module *modules, size_t module_count,
                           const char *const *options, size_t option_count, llptx_result *result) {
    Request request = {TASK_COMPILE, modules, module_count, options, option_count};
    return result ? run_compilation(&request, result) : LLPTX_ERROR_OPTION;
}

llptx_status llptx_verify(const llptx_module *modules, size_t module_count,
                          const char *const *options, size_t option_count, llptx_result *result) {
    Request request = {TASK_VERIFY, modules, module_count, options, option_count};
    return result ? run_compilation(&request, result) : LLPTX_ERROR_OPTION;
}

void llptx_result_free(llptx_result *result) {
    if (result)
        release_result(result);
}

const char *llptx_version(void) {
    return LLPTX_VERSION;
}
