/* Builds a MEX file for MATLAB or Octave. A failure ends the program, and leaves the old file
 * whole. */
#ifndef MEX_MEX_H
#define MEX_MEX_H

#include "mex/arguments.h"

void build_mex(Arena *arena, MexArguments *arguments);

#endif
