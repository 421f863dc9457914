/* Full unrolling of loops with a known bound on their iterations.
 *
 * Its main gain is that arrays indexed by the counter can then live in registers, so such loops get
 * a far larger budget than others. The iterations are peeled off, and the loop itself follows them;
 * the folder finds that it is never reached. So the count need not be trusted. Inner loops go
 * first, and the pipeline comes back for the outer ones. */
#include "opt/loops.h"

/* Limits on the cost of an unrolled loop. */
enum {
    ARITHMETIC_BUDGET = 320, /* where unrolling saves little more than the branches */
    ORDINARY_BUDGET = 1000,
    SLOT_BUDGET = 8000,
    PRAGMA_BUDGET = 10000, /* ptxas takes minutes over a few times this, for nothing */
    SLOT_PRAGMA_BUDGET = 100000,
    BODY_LIMIT = 400000, /* on the instructions of the whole function */
    ORDINARY_TRIP_LIMIT = 64,
    TRIP_LIMIT = 4096,
};

/* The most iterations that are worth copying. */
static uint32_t trip_limit(const Body *body, const Loop *loop, const LoopSummary *summary) {
    uint32_t pragma = block_at(body, loop->header)->unroll;
    uint32_t cost = max_u32(summary->cost, 1);
    if (pragma == UNROLL_NEVER)
        return 0;
    /* A loop that tests first runs its header once more than its body. */
    if (pragma != UNROLL_DEFAULT) {
        uint32_t budget = summary->indexes_slot ? SLOT_PRAGMA_BUDGET : PRAGMA_BUDGET;
        return min_u32(min_u32(pragma, TRIP_LIMIT), budget / cost) + 1;
    }
    if (summary->indexes_slot)
        return min_u32(4 * ORDINARY_TRIP_LIMIT, SLOT_BUDGET / cost) + 1;
    if (loop->has_inner_loop && cost > ORDINARY_BUDGET / 8)
        return 2;
    uint32_t budget = summary->effects & EFFECT_READS ? ORDINARY_BUDGET : ARITHMETIC_BUDGET;
    return max_u32(min_u32(ORDINARY_TRIP_LIMIT, budget / cost), 1) + 1;
}

/* Fills in, by LoopId, how many iterations to peel, and the regions of the chosen loops. */
static bool choose_loops(const Work *work, uint32_t *trips, uint32_t *regions) {
    const Body *body = work->body;
    const BlockId *blocks = find_value_blocks(work->scratch, body);
    const LoopSummary *summaries = summarize_loops(work, blocks);
    bool *holds_chosen = ALLOCATE(work->scratch, bool, body->loops.count);
    uint64_t size = body->instructions.count;
    for (LoopId id = body->loops.count - 1; id > 0; id--) {
        const Loop *loop = loop_at(body, id);
        if (!holds_chosen[id])
            trips[id] = find_trip_count(work, blocks, loop, trip_limit(body, loop, &summaries[id]));
        uint64_t growth = (uint64_t)trips[id] * summaries[id].cost;
        if (size + growth > work->calls->program_size + BODY_LIMIT)
            trips[id] = 0;
        holds_chosen[loop->parent] |= holds_chosen[id] || trips[id];
        for (BlockId block = loop->header; block <= loop->latch && trips[id]; block++)
            regions[block] = id;
        size += trips[id] ? growth : 0;
    }
    return holds_chosen[0];
}

static void peel_iterations(Copier *copier, const Loop *loop, uint32_t count) {
    Builder *builder = copier->builder;
    Label label = copier_label(copier, loop->header);
    for (uint32_t i = 0; i < count; i++) {
        if (!builder_enter(builder, label) ||
            !copy_iteration(copier, loop, builder->parameters.items))
            return;
        copy_terminator(copier, loop->latch);
        label = copier->labels[loop->header];
    }
    copy_remaining_loop(copier, loop, label);
}

bool unroll_fully(Work *work) {
    const Body *body = work->body;
    if (body->loops.count == 1)
        return false;
    uint32_t *trips = ALLOCATE(work->scratch, uint32_t, body->loops.count);
    uint32_t *regions = ALLOCATE(work->scratch, uint32_t, body->blocks.count);
    if (!choose_loops(work, trips, regions))
        return false;
    Copier copier;
    start_copy(work, &copier, NULL, NULL);
    copier_keep_in_memory(&copier, regions);
    BlockId next = 0;
    for (LoopId id = 1; id < body->loops.count; id++) {
        const Loop *loop = loop_at(body, id);
        if (!trips[id])
            continue;
        copy_blocks(&copier, next, loop->header);
        peel_iterations(&copier, loop, trips[id]);
        next = loop->latch + 1;
    }
    copy_blocks(&copier, next, body->blocks.count);
    finish_copy(work, &copier);
    return true;
}
