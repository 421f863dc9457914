/* The numbers that constants and variables take. */
#ifndef NUMBERS_H
#define NUMBERS_H

#include "ir/instruction.h"

typedef struct Numbers {
    uint64_t *items;
    unsigned count;
} Numbers;

/* Each set holds the one before. */
typedef enum Density {
    CORNERS, /* a dozen or two */
    EDGES,   /* around every boundary that a rule cares for, and a few at random */
    DENSE,   /* all of up to 8 bits, else the edges */
    VAST,    /* all of up to 16 bits, else as many at random */
    DENSITY_COUNT,
} Density;

Numbers numbers_of(Type type, Density density);

/* The amounts worth shifting a type by. */
Numbers amounts_for(Type type, Density density);

/* A float lies near the one before as often as not, so that sums cancel and ties occur. */
uint64_t random_number(Type type);

#endif
