/* Runs one compilation from start to finish, for each of the library's public interfaces. Whatever
 * happens, it returns, and the result's strings are all the memory that it leaves behind. */
#ifndef API_COMPILATION_H
#define API_COMPILATION_H

#include "llptx.h"

typedef enum Task { TASK_COMPILE, TASK_VERIFY } Task;

/* The arguments of llptx_compile, not yet checked. */
typedef struct Request {
    Task task;
    const llptx_module *modules;
    size_t module_count;
    const char *const *options;
    size_t option_count;
} Request;

llptx_status run_compilation(const Request *request, llptx_result *result);

/* Takes a zeroed result too, and leaves an empty one. */
void release_result(llptx_result *result);

#endif
