/* What can be put on a stream or into a graph. All of these need the driver's lock. */
#ifndef SIM_DRIVER_WORK_H
#define SIM_DRIVER_WORK_H

#include "sim/driver/driver.h"

typedef CUresult WorkFunction(Context *context, const void *arguments);

/* A function, with arguments that belong to whoever made it until a graph copies them. */
typedef struct Work {
    CUgraphNodeType type;
    WorkFunction *run; /* null if there is nothing to do */
    const void *arguments;
    size_t size;
} Work;

/* Does the work, or records it if the stream is being captured. */
CUresult submit(Context *context, CUstream handle, Work work);

/* Adds a node that does the work. */
CUresult add_node(NEW_NODE_PARAMETERS, Work work);

/* Its arguments last until the next call. */
CUresult kernel_node_work(const CUDA_KERNEL_NODE_PARAMS *launch, Work *work);

#endif
