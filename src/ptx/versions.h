/* Tells from a user's PTX text which version of PTX it needs. */
#ifndef PTX_VERSIONS_H
#define PTX_VERSIONS_H

#include "support/base.h"

/* The lowest version, from `least` on, that has the instructions, modifiers and special registers
 * in `text`, given a target that has them. */
unsigned ptx_version_for(String text, unsigned least);

#endif
