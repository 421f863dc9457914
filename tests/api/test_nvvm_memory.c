/* Fails each allocation that the calls of nvvm.h make, in turn. */
#include "allocator.h"
#include "nvvm/nvvm.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static const char CALLER[] = "declare i8 @g()\ndefine i8 @f() {\n %a = call i8 @g()\n ret i8 %a\n}";
static const char LIBRARY[] = "define i8 @g() {\n ret i8 7\n}";

/* Stops at the first call that fails. */
static nvvmResult use_program(const char *module, const char *option) {
    nvvmProgram program = NULL;
    nvvmResult result = nvvmLLVMVersion("compute_90", NULL);
    if (!result)
        result = nvvmCreateProgram(&program);
    if (!result)
        result = nvvmAddModuleToProgram(program, module, strlen(module), "module");
    for (int i = 0; i < 10 && !result; i++)
        result = nvvmLazyAddModuleToProgram(program, LIBRARY, sizeof LIBRARY, NULL);
    if (!result)
        result = nvvmCompileProgram(program, 1, &option);
    if (!result)
        result = nvvmVerifyProgram(program, 1, &option);
    nvvmDestroyProgram(&program);
    return result;
}

static void fail_each_call(const char *module, const char *option, nvvmResult expected) {
    for (long count = 0;; count++) {
        allocations_left = count;
        nvvmResult result = use_program(module, option);
        long left = allocations_left;
        allocations_left = -1;
        assert_int_equal(result, left < 0 ? NVVM_ERROR_OUT_OF_MEMORY : expected);
        assert_int_equal(live_blocks, 0);
        if (left >= 0) {
            assert_true(count > 10);
            return;
        }
    }
}

static void failed_allocations(void **state) {
    (void)state;
    fail_each_call(CALLER, "-opt=3", NVVM_SUCCESS);
    fail_each_call("junk", "-opt=3", NVVM_ERROR_COMPILATION);
    setenv("LLPTX_NVIDIA_LIBNVVM", "/no/such/library", 1);
    fail_each_call(CALLER, "-gen-lto", NVVM_ERROR_INVALID_OPTION);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(failed_allocations)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
