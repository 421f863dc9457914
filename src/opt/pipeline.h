/* The optimizer as a whole. */
#ifndef OPT_PIPELINE_H
#define OPT_PIPELINE_H

#include "ir/builder.h"

/* Runs the passes that the options ask for, and sets `is_used` on each symbol that the output
 * needs. At every level, what is left has no OP_MEMCPY, OP_MEMMOVE or OP_MEMSET, and no access that
 * is aligned to less than its size. Bodies may hold dead instructions. */
void optimize_program(Builder *builder);

/* Passes are numbered from zero. The name is null past the last, and the number negative for an
 * unknown name. */
const char *pass_name(unsigned pass);
int find_pass(String name);

#endif
