/* What only C can try on the library: null arguments, and an allocation that fails. */
#include "allocator.h"
#include "llptx.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

static const char good_text[] = "define i8 @f(i8 %a) {\n %b = udiv i8 7, %a\n ret i8 %b\n}";
static const llptx_module good = {.data = good_text, .size = sizeof good_text - 1};

static void expect_refusal(llptx_status status, llptx_result *result, const char *message) {
    assert_int_equal(status, LLPTX_ERROR_OPTION);
    assert_string_equal(result->ptx, "");
    assert_non_null(strstr(result->log, message));
    llptx_result_free(result);
}

static void null_arguments(void **state) {
    (void)state;
    const llptx_module no_data = {.size = 5};
    const char *const no_option[] = {NULL};
    llptx_result result;
    expect_refusal(llptx_compile(NULL, 1, NULL, 0, &result), &result, "no module");
    expect_refusal(llptx_verify(&good, 0, NULL, 0, &result), &result, "no module");
    expect_refusal(llptx_compile(&no_data, 1, NULL, 0, &result), &result, "module 0 is null");
    expect_refusal(llptx_compile(&good, 1, NULL, 1, &result), &result, "option 0 is null");
    expect_refusal(llptx_compile(&good, 1, no_option, 1, &result), &result, "option 0 is null");
    assert_int_equal(llptx_compile(&good, 1, NULL, 0, NULL), LLPTX_ERROR_OPTION);
    llptx_result_free(NULL);
    llptx_result_free(&result);
    assert_int_equal(live_blocks, 0);
}

static void empty_module(void **state) {
    (void)state;
    llptx_result result;
    assert_int_equal(llptx_compile(&(llptx_module){0}, 1, NULL, 0, &result), LLPTX_OK);
    assert_int_equal(strlen(result.ptx), result.ptx_size);
    assert_non_null(strstr(result.ptx, ".target"));
    llptx_result_free(&result);
}

/* Fails each allocation in turn, until the compilation gets by with those before it. */
static void fail_each_allocation(const llptx_module *module, llptx_status expected) {
    const char *const options[] = {"--dump-after=all"};
    for (long count = 0;; count++) {
        llptx_result result;
        allocations_left = count;
        llptx_status status = llptx_compile(module, 1, options, 1, &result);
        bool has_failed = allocations_left < 0;
        allocations_left = -1;
        assert_int_equal(status, has_failed ? LLPTX_ERROR_MEMORY : expected);
        assert_int_equal(result.ptx_size != 0, status == LLPTX_OK);
        assert_int_equal(strlen(result.log), result.log_size);
        llptx_result_free(&result);
        assert_int_equal(live_blocks, 0);
        if (!has_failed) {
            assert_true(count > 0);
            return;
        }
    }
}

static void failed_allocations(void **state) {
    (void)state;
    fail_each_allocation(&good, LLPTX_OK);
    fail_each_allocation(&(llptx_module){.data = good_text, .size = good.size - 4},
                         LLPTX_ERROR_INPUT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_arguments),
        cmocka_unit_test(empty_module),
        cmocka_unit_test(failed_allocations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
