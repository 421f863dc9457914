/* One compile or check, as the two compilers behind nvvm.h take it: llptx, and for -gen-lto alone
 * NVIDIA's own library. */
#ifndef NVVM_JOB_H
#define NVVM_JOB_H

#include "llptx.h"

#include <stdbool.h>

#pragma GCC visibility push(default)
#include "nvvm/nvvm.h"
#pragma GCC visibility pop

typedef struct Job {
    bool is_check;
    const llptx_module *modules;
    size_t module_count;
    const char **options; /* none is null */
    int option_count;
} Job;

/* Bytes on the heap. Zeroed, it stands for an empty string. */
typedef struct Output {
    char *data;
    size_t size; /* with the final NUL of a string */
} Output;

/* Both start zeroed, and are the caller's to free whatever the status. */
typedef struct Outcome {
    Output result;
    Output log;
} Outcome;

/* Gives an empty output a copy of the bytes; false if there is no memory for it. */
bool set_output(Output *output, const char *data, size_t size);

nvvmResult run_with_llptx(const Job *job, Outcome *outcome);

/* Where NVIDIA's library is missing, fails with a log that says what to do. */
nvvmResult run_with_nvidia(const Job *job, Outcome *outcome);

#endif
