/* Compiles IR to PTX with the library.
 *
 *     cc examples/compile.c -Ibuild/include build/lib/libllptx.a -o compile && ./compile
 */
#include <llptx.h>
#include <stdio.h>

static const char IR[] = "define ptx_kernel void @answer(ptr %out) {\n"
                         "  %product = mul i32 6, 7\n"
                         "  store i32 %product, ptr %out\n"
                         "  ret void\n"
                         "}\n";

int main(void) {
    llptx_module module = {.name = "answer.ll", .data = IR, .size = sizeof IR - 1};
    const char *options[] = {"-arch=sm_75"};
    llptx_result result;
    llptx_status status = llptx_compile(&module, 1, options, 1, &result);
    fputs(result.ptx, stdout);
    fputs(result.log, stderr);
    llptx_result_free(&result);
    return status != LLPTX_OK;
}
