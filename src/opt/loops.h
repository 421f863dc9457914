/* What the loop passes ask of a loop, and how they copy one. */
#ifndef OPT_LOOPS_H
#define OPT_LOOPS_H

#include "opt/passes.h"

typedef struct LoopSummary {
    uint32_t cost;       /* of an iteration once it is unrolled, inner loops' included */
    uint32_t exit_count; /* edges that leave it */
    unsigned effects;
    bool indexes_slot; /* it computes an address in a stack slot */
    bool has_call;
    /* The last block that dominates the latch and every exit. A block that dominates this one runs
     * in every iteration, the first included. */
    BlockId last_certain;
} LoopSummary;

/* By LoopId. `blocks` is from find_value_blocks, here and below. */
LoopSummary *summarize_loops(const Work *work, const BlockId *blocks);

static inline bool runs_in_every_iteration(const Body *body, const LoopSummary *summary,
                                           BlockId block) {
    return dominates(body, block, summary->last_certain);
}

/* What each iteration adds to a value that is a parameter of the header, if that is one amount from
 * outside the loop; else zero. */
Value counter_step(const Body *body, const BlockId *blocks, const Loop *loop, Value value);

/* A loop whose latch compares a counter with a bound that it moves toward. */
typedef struct Counted {
    Value counter; /* a parameter of the header */
    Value step;
    Value tested; /* the counter or its next value */
    Value bound;
    unsigned condition; /* `tested condition bound` is enough for the loop to go on */
} Counted;

bool match_counted_loop(const Body *body, const BlockId *blocks, const Loop *loop,
                        Counted *counted);

/* Copies one iteration, with the header's live parameters bound to `arguments`, all but the latch's
 * terminator. Returns false if the latch is not reached. */
bool copy_iteration(Copier *copier, const Loop *loop, const Value *arguments);

/* Copies the loop as a loop, entered by `label`, after iterations of it have been copied. */
void copy_remaining_loop(Copier *copier, const Loop *loop, Label label);

/* trip_count.c: how many times the header runs at most, or zero if that is unknown or over `limit`.
 * It counts only on exits whose conditions will fold when the iterations are copied. */
uint32_t find_trip_count(const Work *work, const BlockId *blocks, const Loop *loop, uint32_t limit);

#endif
