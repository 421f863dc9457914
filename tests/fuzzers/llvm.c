/* The libFuzzer target for text and for bitcode; its seeds decide which it explores. The input is
 * verified, compiled for debugging and for speed, and searched as a lazy module. */
#include "entry.h"
#include "llptx.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char CALLER[] = "declare void @test(ptr, i32)\n"
                             "define void @caller(ptr %out) {\n"
                             "  call void @test(ptr %out, i32 0)\n"
                             "  ret void\n"
                             "}\n";

static const char INTERNAL_FAULT[] = "error: internal fault";

/* A failure must say why, and must be the input's. Messages quote the input, which the fuzzer
 * learns to fill with the very words that are sought. */
static void check(llptx_status status, llptx_result *result, const llptx_module *input) {
    bool is_internal = strstr(result->log, INTERNAL_FAULT) &&
                       !memmem(input->data, input->size, INTERNAL_FAULT, sizeof INTERNAL_FAULT - 1);
    if (is_internal || (status == LLPTX_OK) != (result->log_size == 0))
        abort();
    llptx_result_free(result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *options[] = {"-arch=sm_90", "--verify-each", "-O0", "-g"};
    llptx_module modules[] = {{"input", data, size, 0}, {"caller", CALLER, sizeof CALLER - 1, 0}};
    llptx_result result;
    check(llptx_verify(modules, 1, options, 1, &result), &result, modules);
    check(llptx_compile(modules, 1, options, 4, &result), &result, modules);
    check(llptx_compile(modules, 1, options, 2, &result), &result, modules);
    modules[0].lazy = 1;
    check(llptx_compile(modules, 2, options, 3, &result), &result, modules);
    return 0;
}
