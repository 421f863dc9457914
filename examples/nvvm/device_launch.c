/* A kernel launches kernels, through NVIDIA's device runtime. */
#include "host.h"

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: device_launch $CUDA_HOME/lib64/libcudadevrt.a\n");
        return 2;
    }
    CUmodule module = load_file_with("device_launch.ll", CU_JIT_INPUT_LIBRARY, argv[1]);
    int levels = 4;
    CUdeviceptr counts;
    CHECK(cuMemAlloc(&counts, levels * sizeof(int)));
    CHECK(cuMemsetD32(counts, 0, levels));
    run_block(module, "branch", 1, 0, (void *[]){&counts, &levels});
    print_integers("threads at each level", counts, levels);
    CHECK(cuMemFree(counts));
    CHECK(cuModuleUnload(module));
    return 0;
}
