/* Reads compiler options, in libNVVM's, nvcc's or llc's spelling. docs/library.md lists them. */
#ifndef API_OPTIONS_H
#define API_OPTIONS_H

#include "ir/options.h"
#include "support/diagnostics.h"

/* The defaults, changed by each word in turn. Reports every word that is faulty, and returns. */
Options parse_options(Diagnostics *diagnostics, const char *const *words, size_t count);

#endif
