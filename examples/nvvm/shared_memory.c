/* Threads exchange values through shared memory, whose size the IR or else the launch gives. */
#include "host.h"

int main(void) {
    CUmodule module = load_file("shared_memory.ll");
    int values[] = {1, 2, 3, 4, 5, 6, 7, 8};
    CUdeviceptr data;
    CHECK(cuMemAlloc(&data, sizeof values));
    CHECK(cuMemcpyHtoD(data, values, sizeof values));
    void *arguments[] = {&data};

    run_block(module, "reverse_static", 8, 0, arguments);
    print_integers("all reversed", data, 8);
    run_block(module, "reverse_dynamic", 5, 5 * sizeof(int), arguments);
    print_integers("the first five reversed again", data, 8);

    CHECK(cuMemFree(data));
    CHECK(cuModuleUnload(module));
    return 0;
}
