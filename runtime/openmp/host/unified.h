/* Unified shared memory on a system whose GPU cannot page in the host's. While a kernel runs, the
 * process's memory is pinned, which shows it to the device at the same addresses. */
#ifndef OPENMP_HOST_UNIFIED_H
#define OPENMP_HOST_UNIFIED_H

#include "device.h"

/* Only one thread at a time is between these two. */
void pin_host_memory(Construct *construct);
void unpin_host_memory(void);

#endif
