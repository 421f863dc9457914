/* Plans SSA form for variables that are read and written in a body's blocks: which write each read
 * sees, and which blocks need a parameter to merge the writes that reach them. */
#ifndef OPT_SSA_H
#define OPT_SSA_H

#include "ir/function.h"

/* A write, by its index among the events, or a merge, by its index plus the number of events. Zero
 * stands for no write at all, so event 0 is a placeholder. */
typedef uint32_t Definition;

typedef struct Event {
    uint32_t variable : 31;
    uint32_t is_write : 1;
    Definition seen; /* by a read; the plan fills it in */
} Event;

typedef struct SsaPlan {
    /* Given. Those of a block run from its entry in `first_event` to the next block's. */
    Event *events;
    uint32_t *first_event;
    uint32_t event_count;
    uint32_t variable_count;
    /* Found. */
    uint32_t *first_merge; /* by block, likewise */
    uint32_t *merged;      /* the variable of each merge */
    Definition **passed;   /* by edge: what it brings to each merge of its target */
    bool *is_needed;       /* by Definition: some read sees it, maybe through merges */
} SsaPlan;

void plan_ssa(Arena *arena, const Body *body, SsaPlan *plan);

#endif
