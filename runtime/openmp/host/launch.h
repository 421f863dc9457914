/* Running a kernel: its arguments, and the shape of its grid. */
#ifndef OPENMP_HOST_LAUNCH_H
#define OPENMP_HOST_LAUNCH_H

#include "images.h"

/* Needs the lock, but lets go of it while the kernel runs. The items must have been mapped. */
void launch_region(Construct *construct, const void *region, const Clauses *clauses,
                   const KernelArguments *arguments);

/* Needs the lock, and keeps it. */
void launch_constructors(Construct *construct, CUfunction function);

#endif
