/* The host and a kernel use a managed variable and a managed allocation in place, with no copies.
 */
#include "host.h"

#include <stdio.h>

int main(void) {
    CUmodule module = load_file("unified_memory.ll");
    CUdeviceptr variable, allocation;
    CHECK(cuModuleGetGlobal(&variable, NULL, module, "total"));
    CHECK(cuMemAllocManaged(&allocation, 4 * sizeof(int), CU_MEM_ATTACH_GLOBAL));
    int *total = (int *)variable;
    int *values = (int *)allocation;

    printf("the total starts as %d\n", *total);
    *total += 100;
    for (int i = 0; i < 4; i++)
        values[i] = i + 1;
    run_block(module, "accumulate", 4, 0, (void *[]){&allocation});
    printf("the total ends as %d, and the last value as %d\n", *total, values[3]);

    CHECK(cuMemFree(allocation));
    CHECK(cuModuleUnload(module));
    return 0;
}
