/* Asks the OpenCL platforms about themselves, for `llptx devices`. */
#ifndef CLI_OPENCL_DEVICES_H
#define CLI_OPENCL_DEVICES_H

#include "cli/json.h"

/* A list of the platforms that the loader offers, and of ours whether it is registered or not. Each
 * has a list of "devices". */
json_t *describe_opencl_platforms(Arena *arena);

#endif
