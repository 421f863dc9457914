/* The steps that link a MEX file, and find at build time what would stop it from loading. */
#ifndef MEX_LINK_H
#define MEX_LINK_H

#include "mex/job.h"

/* A Linker; its data is the MexJob. */
Step *plan_mex_link(Plan *plan, Step *const *objects, const void *data);

#endif
