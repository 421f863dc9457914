/* Links IR with a CUDA C function that nvcc compiled. Each of the two calls the other. */
#include "host.h"

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: cuda_linking collatz.ptx\n");
        return 2;
    }
    CUmodule module = load_file_with("cuda_linking.ll", CU_JIT_INPUT_PTX, argv[1]);
    unsigned count = 9;
    CUdeviceptr steps, peaks;
    CHECK(cuMemAlloc(&steps, count * sizeof(int)));
    CHECK(cuMemAlloc(&peaks, count * sizeof(int)));
    run_block(module, "tabulate", count, 0, (void *[]){&steps, &peaks});
    print_integers("steps", steps, count);
    print_integers("peaks", peaks, count);
    CHECK(cuMemFree(steps));
    CHECK(cuMemFree(peaks));
    CHECK(cuModuleUnload(module));
    return 0;
}
