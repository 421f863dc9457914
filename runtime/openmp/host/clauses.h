/* The rules of the map, to and from clauses. All of it needs the device's lock. */
#ifndef OPENMP_HOST_CLAUSES_H
#define OPENMP_HOST_CLAUSES_H

#include "items.h"
#include "mappings.h"

void enter_items(Construct *construct, const Items *items);
/* The construct's work must have ended. */
void exit_items(Construct *construct, const Items *items);
void update_items(Construct *construct, const Items *items);

/* What the device knows an item's base by. That is the host's address if it is not mapped. */
CUdeviceptr translate_base(const Construct *construct, const Item *item);

#endif
