/* llptx: compiles LLVM IR of any version to PTX.
 *
 * The library keeps no global state, writes to no stream and never ends the process. Any number of
 * threads may call it at once, and the same input always gives the same bytes.
 *
 *     llptx_module module = {.name = "saxpy.ll", .data = text, .size = size};
 *     const char *options[] = {"-arch=sm_90"};
 *     llptx_result result;
 *     if (llptx_compile(&module, 1, options, 1, &result) == LLPTX_OK)
 *         fputs(result.ptx, stdout);
 *     fputs(result.log, stderr);
 *     llptx_result_free(&result);
 */
#ifndef LLPTX_H
#define LLPTX_H

#include <stddef.h>

#ifdef __GNUC__
#define LLPTX_API __attribute__((visibility("default")))
#else
#define LLPTX_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum llptx_status {
    LLPTX_OK = 0,
    LLPTX_ERROR_INPUT = 1,  /* the IR is faulty, or needs something that the target lacks */
    LLPTX_ERROR_OPTION = 2, /* an option is unknown or has a bad value, or an argument is null */
    LLPTX_ERROR_MEMORY = 3, /* an allocation failed */
} llptx_status;

/* One module of LLVM IR. The library reads it in place and keeps no pointer to it. */
typedef struct llptx_module {
    const char *name; /* what messages call it; may be null */
    const void *data; /* text or bitcode; needs no alignment and no final NUL */
    size_t size;
    int lazy; /* nonzero for a library such as libdevice: it gives only what the others use */
} llptx_module;

/* Both strings end in a NUL that their sizes do not count, and neither is ever null. */
typedef struct llptx_result {
    const char *ptx; /* empty unless a compile succeeded */
    size_t ptx_size;
    const char *log; /* errors, as `file:line:column: error: what`, and any dumps asked for */
    size_t log_size;
} llptx_result;

/* Links the modules and compiles them to PTX. Options take libNVVM's, nvcc's or llc's spelling,
 * one to a string; a later one overrides an earlier one. Always fills `result`. */
LLPTX_API llptx_status llptx_compile(const llptx_module *modules, size_t module_count,
                                     const char *const *options, size_t option_count,
                                     llptx_result *result);

/* Checks the modules that are not lazy, unused functions included, and logs every fault that it
 * finds. Takes the options of llptx_compile. Always fills `result`. */
LLPTX_API llptx_status llptx_verify(const llptx_module *modules, size_t module_count,
                                    const char *const *options, size_t option_count,
                                    llptx_result *result);

/* Releases a result's strings and leaves it empty. */
LLPTX_API void llptx_result_free(llptx_result *result);

/* The library's version, such as "1.2.3". */
LLPTX_API const char *llptx_version(void);

#ifdef __cplusplus
}
#endif

#endif
