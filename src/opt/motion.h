/* Moving instructions to other blocks. */
#ifndef OPT_MOTION_H
#define OPT_MOTION_H

#include "opt/passes.h"

/* Copies the body with each value in its block of `destinations`. What moves to an earlier block
 * goes at its end, and what moves to a later one at its start, all in their old order. */
void move_instructions(Work *work, const BlockId *destinations);

/* Whether an instruction can move on its own: it has one result, and belongs to a block. */
static inline bool is_movable(const Body *body, Value value) {
    return instruction_at(body, value)->opcode > OP_RESULT && result_count(body, value) == 1;
}

#endif
