/* Lets values share registers, so that edges and templates need few moves. */
#ifndef PTX_COALESCE_H
#define PTX_COALESCE_H

#include "ptx/select.h"

/* Needs each value's last use. `tied_templates` are those with ties, the last first. */
void coalesce(const Program *program, Selection *selection, const IdArray *tied_templates);

/* Whether an edge is the back edge of its source's innermost loop. */
static inline bool closes_own_loop(const Body *body, const Edge *edge) {
    return edge->target <= edge->source &&
           block_at(body, edge->target)->loop == block_at(body, edge->source)->loop;
}

static inline uint32_t terminator_position(const Body *body, BlockId block) {
    return 2 * (block_at(body, block)->end - 1);
}

#endif
