/* Rewrites what the target has no instruction for.
 *
 * An i8 stays, and lives in a 16-bit register whose high bits are undefined; only those operations
 * are left on it that do not look at them. */
#ifndef PTX_LEGALIZE_H
#define PTX_LEGALIZE_H

#include "ir/builder.h"

/* Returns whether the function needed a new body. */
bool legalize_function(Builder *builder, Function *function);

#endif
