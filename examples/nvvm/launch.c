/* Compiles IR through nvvm.h, and launches it through the driver API. */
#include "host.h"

#include <stdlib.h>

int main(void) {
    char *ptx = compile_file("launch.ll", open_device());
    CUmodule module;
    CUfunction squares;
    CHECK(cuModuleLoadData(&module, ptx));
    CHECK(cuModuleGetFunction(&squares, module, "squares"));
    free(ptx);

    unsigned count = 10, threads = 4, blocks = (count + threads - 1) / threads;
    CUdeviceptr out;
    CHECK(cuMemAlloc(&out, count * sizeof(int)));
    void *arguments[] = {&out, &count};
    CHECK(cuLaunchKernel(squares, blocks, 1, 1, threads, 1, 1, 0, NULL, arguments, NULL));
    print_integers("squares", out, count);

    CHECK(cuMemFree(out));
    CHECK(cuModuleUnload(module));
    return 0;
}
