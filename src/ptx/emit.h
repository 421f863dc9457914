/* The back end as a whole. */
#ifndef PTX_EMIT_H
#define PTX_EMIT_H

#include "ir/builder.h"

/* Writes the used symbols of the builder's optimized program as one PTX module. A feature that the
 * target lacks fails the compilation. Functions may be given new bodies on the way. */
void emit_ptx(Builder *builder, Text *output);

#endif
