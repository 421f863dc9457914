/* Partial unrolling of counted loops, so that several iterations' loads are in flight together.
 *
 * A main loop runs a few iterations at a time without their tests, for as long as the counter is
 * short of a limit that leaves room for all of them. The original loop finishes the rest:
 *
 *     limit = bound - (factor - 1) * step
 *     if (limit < bound && counter < limit)
 *         do { body, `factor` times } while (counter < limit);  and leave unless counter < bound
 *     do { body } while (counter < bound)
 *
 * This needs no trip count, so no division, and holds even if the counter wraps. */
#include "opt/loops.h"

enum {
    USUAL_FACTOR = 4,
    BUDGET = 200, /* on the cost of the main loop */
    PRAGMA_BUDGET = 20000,
    UNIFORM_DEPTH = 5,
};

typedef struct Plan {
    Counted counted;
    uint32_t factor; /* zero if the loop is left alone */
} Plan;

static bool is_constant_value(const Body *body, Value value) {
    return instruction_at(body, value)->opcode == OP_CONSTANT;
}

/* Whether all threads have the same value: it comes from constants and a kernel's arguments. */
static bool is_uniform(const Work *work, Value value, unsigned depth) {
    const Instruction *instruction = instruction_at(work->body, value);
    if (instruction->opcode == OP_PARAMETER)
        return instruction->operands[1] == 0 && work->function->is_kernel;
    bool is_argument =
        instruction->opcode == OP_LOAD && instruction->access.space == SPACE_PARAMETER;
    if (depth == 0 || !(is_arithmetic(instruction) || is_argument))
        return instruction->opcode == OP_CONSTANT;
    for (unsigned i = 0; i < opcode_info[instruction->opcode].operand_count; i++)
        if (!is_uniform(work, instruction->operands[i], depth - 1))
            return false;
    return true;
}

static uint32_t choose_factor(const Work *work, const Loop *loop, const LoopSummary *summary,
                              const Counted *counted) {
    const Body *body = work->body;
    uint32_t pragma = block_at(body, loop->header)->unroll;
    if (pragma == UNROLL_NEVER)
        return 0;
    /* Threads whose counts differ would part ways between the two loops. */
    if (summary->effects & EFFECT_CONVERGENT &&
        !(is_uniform(work, counted->step, UNIFORM_DEPTH) &&
          is_uniform(work, counted->bound, UNIFORM_DEPTH) &&
          is_uniform(work, start_value(body, loop, counted->counter), UNIFORM_DEPTH)))
        return 0;
    if (pragma != UNROLL_DEFAULT && pragma != UNROLL_FULLY)
        return pragma <= 1024 && (uint64_t)pragma * summary->cost <= PRAGMA_BUDGET ? pragma : 0;
    if (loop->has_inner_loop || summary->has_call || summary->effects & EFFECT_SYNCHRONIZES)
        return 0;
    /* A loop that strides by the grid often runs once, and gains only if its loads can gather. */
    if (!is_constant_value(body, counted->step) && summary->effects != EFFECT_READS)
        return 0;
    uint32_t factor = USUAL_FACTOR;
    while (factor > 1 && (uint64_t)factor * summary->cost > BUDGET)
        factor /= 2;
    return factor > 1 ? factor : 0;
}

/* Builds the limit, and gives whether the main loop may be entered. */
static Value build_guard(Copier *copier, const Loop *loop, const Plan *plan, Value *limit) {
    Builder *builder = copier->builder;
    const Counted *counted = &plan->counted;
    Value step = copy_value(copier, counted->step);
    Value bound = copy_value(copier, counted->bound);
    Value before = copy_value(copier, start_value(copier->from, loop, counted->counter));
    if (counted->tested == counted->counter)
        before = build_binary(builder, OP_SUB, before, step);
    *limit = build_binary(builder, OP_SUB, bound,
                          build_immediate(builder, OP_MUL, step, plan->factor - 1));
    Value has_room = build_compare(builder, counted->condition, *limit, bound);
    if (!is_constant_value(copier->from, counted->step)) {
        uint64_t largest = (type_mask(type_of(builder, step)) >> 1) / plan->factor;
        has_room = build_binary(builder, OP_AND, has_room,
                                build_compare_immediate(builder, IF_LESS, step, largest));
    }
    return build_binary(builder, OP_AND, has_room,
                        build_compare(builder, counted->condition, before, *limit));
}

static void copy_main_loop(Copier *copier, const Loop *loop, const Plan *plan, Value limit,
                           Label main, Label rest) {
    Builder *builder = copier->builder;
    const Counted *counted = &plan->counted;
    const Edge *back_edge = loop_back_edge(copier->from, loop);
    Destination onward = destination(main, builder->parameters.items, builder->parameters.count);
    copier_bind_parameters(copier, loop->header, onward.arguments.items);
    copier_keep_known_bits(copier, loop->header);
    for (uint32_t i = 0; i < plan->factor; i++) {
        if (!copy_iteration(copier, loop, onward.arguments.items))
            return;
        onward = copy_edge(copier, back_edge);
    }
    onward.label = main;
    Label after = builder_label(builder);
    Value tested = copy_value(copier, counted->tested);
    build_branch(builder, build_compare(builder, counted->condition, tested, limit), onward,
                 destination(after, NULL, 0));
    copier->labels[loop->header] = rest;
    if (builder_enter(builder, after))
        copy_terminator(copier, loop->latch);
}

/* The preheader's instructions have been copied, but not its jump. */
static void unroll_loop(Copier *copier, const Loop *loop, const Plan *plan) {
    Builder *builder = copier->builder;
    Value limit = 0;
    Value may_enter = build_guard(copier, loop, plan, &limit);
    Destination rest = copy_edge(copier, loop_entry_edge(copier->from, loop));
    Destination main = {builder_label(builder), rest.arguments, 0};
    build_branch(builder, may_enter, main, rest);
    uint32_t pragma = block_at(copier->from, loop->header)->unroll;
    if (pragma == plan->factor)
        builder_set_unroll(builder, main.label, UNROLL_NEVER);
    if (builder_enter_loop(builder, main.label))
        copy_main_loop(copier, loop, plan, limit, main.label, rest.label);
    copy_remaining_loop(copier, loop, rest.label);
}

bool unroll_partially(Work *work) {
    const Body *body = work->body;
    if (body->loops.count == 1)
        return false;
    const BlockId *blocks = find_value_blocks(work->scratch, body);
    const LoopSummary *summaries = summarize_loops(work, blocks);
    Plan *loops = ALLOCATE(work->scratch, Plan, body->loops.count);
    uint32_t *regions = ALLOCATE(work->scratch, uint32_t, body->blocks.count);
    bool has_work = false;
    for (LoopId id = 1; id < body->loops.count; id++) {
        const Loop *loop = loop_at(body, id);
        if (!regions[loop->header] && summaries[id].exit_count == 1 &&
            match_counted_loop(body, blocks, loop, &loops[id].counted))
            loops[id].factor = choose_factor(work, loop, &summaries[id], &loops[id].counted);
        for (BlockId block = loop->header; block <= loop->latch && loops[id].factor; block++)
            regions[block] = id;
        has_work |= loops[id].factor != 0;
    }
    if (!has_work)
        return false;
    Copier copier;
    start_copy(work, &copier, NULL, NULL);
    copier_keep_in_memory(&copier, regions);
    for (BlockId id = 0; id < body->blocks.count; id++) {
        if (regions[id] || !copy_block_entry(&copier, id))
            continue;
        copy_block_instructions(&copier, id);
        LoopId entered = loop_entered_from(body, id);
        if (loops[entered].factor)
            unroll_loop(&copier, loop_at(body, entered), &loops[entered]);
        else
            copy_terminator(&copier, id);
    }
    finish_copy(work, &copier);
    return true;
}
