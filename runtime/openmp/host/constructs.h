/* Which device a construct is for. The entry points of `target` constructs are in constructs.c. */
#ifndef OPENMP_HOST_CONSTRUCTS_H
#define OPENMP_HOST_CONSTRUCTS_H

#include "platform.h"

/* These are omp_initial_device and omp_invalid_device too. */
enum { ON_HOST = -1, INVALID_DEVICE = -2 };

_Noreturn void refuse_device(const Location *location, int64_t number);

/* The device that a clause's number means, where -1 is the default one; or ON_HOST. */
int choose_device(const Location *location, int64_t number);

#endif
