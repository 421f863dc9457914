/* Keeps a MEX file to its interpreter's BLAS and LAPACK. MATLAB's take 64-bit integers and the
 * system's take 32-bit ones under the same names, so a mix links, loads, and then corrupts memory.
 */
#ifndef MEX_BLAS_H
#define MEX_BLAS_H

#include "mex/job.h"

/* Defines LLPTX_BLAS_INT as the type of their integers. */
const char *blas_integer_macro(const MexJob *job);

/* The library that -l`name` means for this interpreter. Says so if that is another. */
const char *blas_library_name(const MexJob *job, const char *name);

/* Ends the program if these libraries, which are all that the user links, would mix the two. */
void check_blas(const MexJob *job, Words paths);

#endif
