/* What the parts that build one MEX file share. */
#ifndef MEX_JOB_H
#define MEX_JOB_H

#include "driver/plan.h"
#include "mex/arguments.h"

typedef struct MexJob {
    Arena *arena;
    BuildOptions *options; /* the user's, which the parts complete */
    MatrixApi api;
    Interpreter interpreter;
    Plan tools; /* it has the toolkit and the compilers, and no steps */
} MexJob;

static inline bool is_for_matlab(const MexJob *job) {
    return job->interpreter.kind == INTERPRETER_MATLAB;
}

#endif
