/* Finds the libraries that a MEX file names, before anything is compiled. */
#ifndef MEX_LIBRARIES_H
#define MEX_LIBRARIES_H

#include "mex/job.h"

/* Completes the options with each library's file, headers and run path, and with the libraries
 * that the interpreter wants. One that is missing ends the program with the remedy. */
void resolve_libraries(const MexJob *job);

/* The -l option that would supply a symbol, or null if that is not known. */
const char *library_option_for(const char *symbol);

#endif
