/* On Linux, -gen-lto is passed to NVIDIA's library. */
#include "nvvm/job.h"

nvvmResult run_with_nvidia(const Job *job, Outcome *outcome) {
    static const char message[] =
        "error: -gen-lto asks for a private format that only NVIDIA's libNVVM writes\n"
        "note: leave out -gen-lto, since PTX links with LTO code\n";
    (void)job;
    return set_output(&outcome->log, message, sizeof message) ? NVVM_ERROR_INVALID_OPTION
                                                              : NVVM_ERROR_OUT_OF_MEMORY;
}
