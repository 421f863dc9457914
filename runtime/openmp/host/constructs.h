/* The entry points for `target` constructs are in constructs.c. */
#ifndef OPENMP_HOST_CONSTRUCTS_H
#define OPENMP_HOST_CONSTRUCTS_H

#include "platform.h"

enum { ON_HOST = -1 };

/* The device that a clause's number means, where -1 is the default one; or ON_HOST. */
int choose_device(const Location *location, int64_t number);

#endif
