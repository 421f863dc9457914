/* Linked into each program and shared library that has device code. The driver puts the PTX in. */
#include "abi.h"

extern const Entry __start_llvm_offload_entries[] __attribute__((weak, visibility("hidden")));
extern const Entry __stop_llvm_offload_entries[] __attribute__((weak, visibility("hidden")));

__attribute__((section(".rodata.llptx_ptx"))) static const char ptx[] = "?";

static const Image image = {ptx, __start_llvm_offload_entries, __stop_llvm_offload_entries};

/* The program's own constructors and destructors may have target regions. */
__attribute__((constructor(101))) static void start(void) {
    __llptx_omp_register(&image);
}

__attribute__((destructor(101))) static void finish(void) {
    __llptx_omp_unregister(&image);
}
