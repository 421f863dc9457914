/* Keeps a location in a register while a loop updates it, as in `c[i] += a[k] * b[k]`.
 *
 * The loop's loads of it go to a stack slot, which is then promoted. If nothing else in the loop
 * may read the location, its stores wait for the exit as well. */
#include "opt/alias.h"
#include "opt/loops.h"

enum { TOUCH_LIMIT = 256 }; /* in a loop that is looked at */

typedef struct Accumulator {
    Value load;  /* the one to repeat before the loop */
    Value store; /* the one to repeat after it, or zero if the stores stay */
    Value slot;
    uint32_t next; /* of the same loop */
} Accumulator;

typedef struct Accumulation {
    Work *work;
    Aliases aliases;
    const LoopSummary *summaries;
    const BlockId *blocks;
    ARRAY(Accumulator) accumulators; /* number 0 is a placeholder */
    uint32_t *accumulator_of;        /* by load or store */
    uint32_t *first_of_loop;
} Accumulation;

static bool accesses_alike(const Body *body, const Touch *touch, const Touch *load) {
    return is_plain_touch(touch) && same_region(&touch->region, &load->region) &&
           accessed_type(body, touch->value) == accessed_type(body, load->value);
}

static bool is_certain(const Accumulation *state, LoopId loop, const Touch *touch) {
    return runs_in_every_iteration(state->work->body, &state->summaries[loop],
                                   state->blocks[touch->value]);
}

/* Tries for the region of one load. The touches from `first` up to `end` are the loop's. */
static void consider(Accumulation *state, LoopId id, const Touch *load, const Touch *first,
                     const Touch *end) {
    const Body *body = state->work->body;
    Accumulator accumulator = {.load = load->value, .next = state->first_of_loop[id]};
    bool is_stored = false;
    bool can_wait = state->summaries[id].exit_count == 1 &&
                    exit_side(body, loop_at(body, id), loop_at(body, id)->latch) >= 0;
    for (const Touch *touch = first; touch < end; touch++) {
        if (accesses_alike(body, touch, load)) {
            is_stored |= touch->effects == EFFECT_WRITES;
            if (touch->effects == EFFECT_WRITES && is_certain(state, id, touch))
                accumulator.store = touch->value;
        } else if (may_touch(&state->aliases, touch, &load->region)) {
            if (touch->effects != EFFECT_READS)
                return;
            can_wait = false;
        }
    }
    if (!is_stored)
        return;
    if (!can_wait)
        accumulator.store = 0;
    state->first_of_loop[id] = state->accumulators.count;
    for (const Touch *touch = first; touch < end; touch++)
        if (accesses_alike(body, touch, load))
            state->accumulator_of[touch->value] = state->accumulators.count;
    ARRAY_PUSH(state->work->scratch, &state->accumulators, accumulator);
}

static void search_loop(Accumulation *state, LoopId id) {
    const Loop *loop = loop_at(state->work->body, id);
    const TouchList *all = &state->aliases.all;
    const Touch *first = all->touches.items + all->first[loop->header];
    const Touch *end = all->touches.items + all->first[loop->latch + 1];
    for (const Touch *touch = first; touch < end && end - first <= TOUCH_LIMIT; touch++)
        if (is_plain_touch(touch) && touch->effects == EFFECT_READS &&
            !state->accumulator_of[touch->value] &&
            !loop_contains(loop, state->blocks[touch->region.address]) &&
            is_certain(state, id, touch))
            consider(state, id, touch, first, end);
}

static Access slot_access(void) {
    return access_in(SPACE_GENERIC, sizeof(uint64_t));
}

static bool redirect_access(Copier *copier, Value value) {
    const Accumulation *state = copier->context;
    if (!state->accumulator_of[value])
        return false;
    const Accumulator *accumulator = &state->accumulators.items[state->accumulator_of[value]];
    const Instruction *access = instruction_at(copier->from, value);
    if (access->opcode == OP_LOAD) {
        copier->map[value] =
            build_load(copier->builder, access->type, accumulator->slot, 0, slot_access());
        return true;
    }
    build_store(copier->builder, copy_value(copier, access->operands[1]), accumulator->slot, 0,
                slot_access());
    return accumulator->store != 0;
}

static void load_accumulators(Copier *copier, uint32_t list) {
    Accumulation *state = copier->context;
    for (; list; list = state->accumulators.items[list].next) {
        Accumulator *accumulator = &state->accumulators.items[list];
        Value value = build(copier->builder, copy_operands(copier, accumulator->load));
        accumulator->slot = build_slot(copier->builder, sizeof(uint64_t), sizeof(uint64_t));
        build_store(copier->builder, value, accumulator->slot, 0, slot_access());
    }
}

/* Ends the latch, with the stores that waited on the edge that leaves. */
static void store_accumulators(Copier *copier, const Loop *loop, int side, uint32_t list) {
    const Accumulation *state = copier->context;
    Builder *builder = copier->builder;
    Destination targets[2] = {copy_edge(copier, successor_edge(copier->from, loop->latch, 0)),
                              copy_edge(copier, successor_edge(copier->from, loop->latch, 1))};
    Destination exit = targets[side];
    targets[side] = destination(builder_label(builder), NULL, 0);
    copy_terminator_to(copier, loop->latch, targets);
    if (!builder_enter(builder, targets[side].label))
        return;
    for (; list; list = state->accumulators.items[list].next) {
        const Accumulator *accumulator = &state->accumulators.items[list];
        if (!accumulator->store)
            continue;
        const Instruction *store = instruction_at(copier->from, accumulator->store);
        Value value = build_load(builder, accessed_type(copier->from, accumulator->store),
                                 accumulator->slot, 0, slot_access());
        build_store(builder, value, copy_value(copier, store->operands[0]), access_offset(store),
                    store->access);
    }
    build_jump(builder, exit);
}

static void copy_with_accumulators(Accumulation *state) {
    const Body *body = state->work->body;
    Copier copier;
    start_copy(state->work, &copier, redirect_access, state);
    for (BlockId id = 0; id < body->blocks.count; id++) {
        if (!copy_block_entry(&copier, id))
            continue;
        copy_block_instructions(&copier, id);
        load_accumulators(&copier, state->first_of_loop[loop_entered_from(body, id)]);
        LoopId own = block_at(body, id)->loop;
        const Loop *loop = loop_at(body, own);
        int side = state->first_of_loop[own] && id == loop->latch ? exit_side(body, loop, id) : -1;
        if (side >= 0)
            store_accumulators(&copier, loop, side, state->first_of_loop[own]);
        else
            copy_terminator(&copier, id);
    }
    finish_copy(state->work, &copier);
}

bool accumulate_in_registers(Work *work) {
    const Body *body = work->body;
    if (body->loops.count == 1)
        return false;
    Accumulation state = {.work = work, .blocks = find_value_blocks(work->scratch, body)};
    state.summaries = summarize_loops(work, state.blocks);
    if (!(state.summaries[0].effects & EFFECT_WRITES))
        return false;
    state.aliases = find_aliases(work);
    state.accumulator_of = ALLOCATE(work->scratch, uint32_t, body->instructions.count);
    state.first_of_loop = ALLOCATE(work->scratch, uint32_t, body->loops.count);
    ARRAY_PUSH(work->scratch, &state.accumulators, (Accumulator){0});
    for (LoopId id = 1; id < body->loops.count; id++)
        if (!loop_at(body, id)->has_inner_loop &&
            state.summaries[id].effects == (EFFECT_READS | EFFECT_WRITES))
            search_loop(&state, id);
    if (state.accumulators.count == 1)
        return false;
    copy_with_accumulators(&state);
    promote_slots(work);
    return true;
}
