/* What the runtime prints. Each line starts with the place of a construct, if there is one. */
#ifndef OPENMP_HOST_MESSAGES_H
#define OPENMP_HOST_MESSAGES_H

#include "abi.h"
#include "support/base.h"

/* Ends the program, with status 1. */
_Noreturn void stop(const Location *location, const char *format, ...) PRINTF_LIKE(2);

void trace(const Location *location, const char *format, ...) PRINTF_LIKE(2);

/* A list item as the source spells it. `name` is one of Clauses.names, or null. */
String item_name(const char *name);

/* realloc, which ends the program if it fails. */
void *resize(void *memory, size_t size);

#endif
