/* The interface of libNVVM, as llptx implements it. It has the names and the binary interface of
 * NVIDIA's, so a program built with either header runs on either library.
 *
 * Any number of threads may call the library at once, each with programs of its own. A function
 * that is given a null program returns NVVM_ERROR_INVALID_PROGRAM, and one that is given no buffer
 * returns NVVM_ERROR_INVALID_INPUT. */
#ifndef NVVM_H
#define NVVM_H

#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    NVVM_SUCCESS = 0,
    NVVM_ERROR_OUT_OF_MEMORY = 1,
    NVVM_ERROR_PROGRAM_CREATION_FAILURE = 2,
    NVVM_ERROR_IR_VERSION_MISMATCH = 3,
    NVVM_ERROR_INVALID_INPUT = 4,
    NVVM_ERROR_INVALID_PROGRAM = 5,
    NVVM_ERROR_INVALID_IR = 6,
    NVVM_ERROR_INVALID_OPTION = 7,
    NVVM_ERROR_NO_MODULE_IN_PROGRAM = 8,
    NVVM_ERROR_COMPILATION = 9,
    NVVM_ERROR_CANCELLED = 10
} nvvmResult;

/* Modules to be linked, with the result and the log of what was last done to them. */
typedef struct _nvvmProgram *nvvmProgram;

/* The result's name. */
const char *nvvmGetErrorString(nvvmResult result);

/* The versions of the interface, of NVVM IR and of its debug metadata. Any pointer may be null. */
nvvmResult nvvmVersion(int *major, int *minor);
nvvmResult nvvmIRVersion(int *major, int *minor, int *debug_major, int *debug_minor);

/* The version of LLVM whose IR to send for a target such as "compute_90". Any other is read too. */
nvvmResult nvvmLLVMVersion(const char *architecture, int *major);

nvvmResult nvvmCreateProgram(nvvmProgram *program);

/* Sets the handle to null. */
nvvmResult nvvmDestroyProgram(nvvmProgram *program);

/* Copies a module of text or bitcode, which is not read yet. The name may be null. */
nvvmResult nvvmAddModuleToProgram(nvvmProgram program, const char *buffer, size_t size,
                                  const char *name);

/* The same for a library such as libdevice, which gives only what the other modules use. */
nvvmResult nvvmLazyAddModuleToProgram(nvvmProgram program, const char *buffer, size_t size,
                                      const char *name);

/* Links the modules and compiles them to PTX. Faulty IR gives NVVM_ERROR_COMPILATION. */
nvvmResult nvvmCompileProgram(nvvmProgram program, int option_count, const char **options);

/* Checks the modules that are not lazy. Faulty IR gives NVVM_ERROR_INVALID_IR. */
nvvmResult nvvmVerifyProgram(nvvmProgram program, int option_count, const char **options);

/* The result of the last compile, which is empty if that failed. The size counts a final NUL. */
nvvmResult nvvmGetCompiledResultSize(nvvmProgram program, size_t *size);
nvvmResult nvvmGetCompiledResult(nvvmProgram program, char *buffer);

/* The errors of the last compile or check. The size counts a final NUL. */
nvvmResult nvvmGetProgramLogSize(nvvmProgram program, size_t *size);
nvvmResult nvvmGetProgramLog(nvvmProgram program, char *buffer);

#ifdef __cplusplus
}
#endif

#endif
