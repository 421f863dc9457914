/* One kernel builds a list with malloc. Another prints it with printf, and frees it. */
#include "host.h"

int main(void) {
    CUmodule module = load_file("heap_and_printf.ll");
    for (int value = 1; value <= 3; value++)
        run_block(module, "push", 1, 0, (void *[]){&value});
    run_block(module, "drain", 1, 0, NULL);
    CHECK(cuModuleUnload(module));
    return 0;
}
