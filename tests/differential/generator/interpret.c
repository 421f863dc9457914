/* Runs a module's threads, each in turn up to its next barrier or warp operation. */
#include "machine.h"

enum { STEP_LIMIT = 150000, DEPTH_LIMIT = 8, ROUND_LIMIT = 30, THREAD_LIMIT = 64, WARP_SIZE = 32 };

typedef struct Frame {
    const Block *block;
    Node *node; /* the next to run; null for the block's terminator */
    Cell *cells;
    Holdings held;
    struct Frame *caller;
    unsigned depth;
} Frame;

static struct Run {
    Arena *arena;
    Frame *threads[THREAD_LIMIT]; /* null once it has ended */
    unsigned steps;
    bool has_mended;
    bool has_failed;
} run;

static Cell *cells_of(const Frame *frame, const Node *node) {
    return node->cells ? node->cells : frame->cells + node->first_cell;
}

static void copy_cells(Cell *to, const Cell *from, const Type *type) {
    for (unsigned i = 0; i < type->leaf_count; i++)
        to[i] = from[i];
}

static void copy_observed(Cell *to, const Cell *from, const Type *type) {
    for (unsigned i = 0; i < type->leaf_count; i++) {
        observe(&from[i]);
        to[i] = (Cell){.bits = from[i].bits};
    }
}

/* A cell remembers one poisoner, so any other gives up its promises. */
static void inherit_poison(Cell *cell, const Cell *operand) {
    if (!cell->poisoner)
        cell->poisoner = operand->poisoner;
    else if (cell->poisoner != operand->poisoner)
        observe(operand);
}

static void disable(Node *node) {
    node->is_disabled = true;
    run.has_mended = true;
    run.has_failed |= !node->fallback && node->type->kind != VOID;
}

/* Values ------------------------------------------------------------------------------------- */

static bool run_lanes(Node *node, const Cell *const *operands, Cell *result) {
    for (unsigned i = 0; i < node->type->leaf_count; i++) {
        Wide bits[3] = {0};
        result[i].poisoner = NULL;
        for (unsigned k = 0; k < node->operand_count; k++) {
            bits[k] = operands[k][i].bits;
            inherit_poison(&result[i], &operands[k][i]);
        }
        if (node->operation >= UDIV && node->operation <= SREM)
            observe(&result[i]);
        Lane lane = compute(node->operation, node->detail, lane_type(node->operands[0]->type),
                            lane_type(node->type), bits);
        if (lane.is_undefined)
            return false;
        result[i].bits = lane.bits;
        poison(&result[i], node, lane.broken);
    }
    return true;
}

static void run_select(const Node *node, const Cell *const *operands, Cell *result) {
    for (unsigned i = 0; i < node->type->leaf_count; i++) {
        const Cell *condition = &operands[0][node->operands[0]->type->kind == VECTOR ? i : 0];
        result[i] = operands[condition->bits ? 1 : 2][i];
        inherit_poison(&result[i], condition);
    }
}

static bool run_bitcast(const Node *node, const Cell *operand, Cell *result) {
    const Type *from = node->operands[0]->type;
    unsigned from_width = lane_type(from)->width;
    unsigned to_width = lane_type(node->type)->width;
    Wide bits = 0;
    for (unsigned i = 0; i < from->leaf_count; i++) {
        if (is_nan(lane_type(from), operand[i].bits))
            return false;
        observe(&operand[i]);
        bits |= operand[i].bits << i * from_width;
    }
    for (unsigned i = 0; i < node->type->leaf_count; i++)
        result[i] = (Cell){.bits = bits >> i * to_width & mask_of(to_width)};
    return true;
}

/* Combines two cells into the first by the operation in a node's `detail`. */
static unsigned combine(const Node *node, Cell *cell, const Cell *other) {
    const Type *type = lane_type(node->operands[0]->type);
    Lane lane = compute(node->detail, 0, type, type, (Wide[3]){cell->bits, other->bits});
    cell->bits = lane.bits;
    inherit_poison(cell, other);
    return lane.broken;
}

static bool run_lane_access(const Node *node, const Cell *const *operands, Cell *result) {
    const Cell *index = operands[node->operation == EXTRACT_LANE ? 1 : 2];
    observe(index);
    if (index->bits >= node->operands[0]->type->count)
        return false;
    if (node->operation == EXTRACT_LANE) {
        *result = operands[0][index->bits];
    } else {
        copy_cells(result, operands[0], node->type);
        result[index->bits] = *operands[1];
    }
    return true;
}

static bool run_composite(const Node *node, const Cell *const *operands, Cell *result) {
    const Type *first = node->operands[0]->type;
    switch (node->operation) {
    case UNSIGNED_OVERFLOW:
    case SIGNED_OVERFLOW: {
        *result = *operands[0];
        unsigned broken = combine(node, result, operands[1]);
        result[1] = (Cell){(broken & (node->operation == SIGNED_OVERFLOW ? NSW : NUW)) != 0,
                           result->poisoner};
        return true;
    }
    case REDUCE:
        *result = *operands[0];
        for (unsigned i = 1; i < first->count; i++)
            combine(node, result, &operands[0][i]);
        return true;
    case PERMUTE:
        for (unsigned i = 0; i < node->type->count; i++) {
            unsigned lane = (unsigned)operands[2][i].bits;
            result[i] = operands[lane / first->count][lane % first->count];
        }
        return true;
    case EXTRACT:
        copy_cells(result, operands[0] + first_leaf_of(first, node->detail), node->type);
        return true;
    case INSERT:
        copy_cells(result, operands[0], first);
        copy_cells(result + first_leaf_of(first, node->detail), operands[1],
                   node->operands[1]->type);
        return true;
    default:
        return run_lane_access(node, operands, result);
    }
}

/* False if the behaviour is undefined. */
static bool run_node(Frame *frame, Node *node, unsigned thread) {
    const Cell *operands[OPERAND_LIMIT];
    Cell *result = cells_of(frame, node);
    operands[0] = operands[1] = operands[2] = result;
    for (unsigned i = 0; i < node->operand_count; i++)
        operands[i] = cells_of(frame, node->operands[i]);
    if (node->operation <= UITOFP)
        return run_lanes(node, operands, result);
    if (node->operation >= ALLOCA)
        return run_memory_operation(node, operands, result, &frame->held);
    switch (node->operation) {
    case SELECT:
        run_select(node, operands, result);
        return true;
    case FREEZE:
        copy_observed(result, operands[0], node->type);
        return true;
    case BITCAST:
        return run_bitcast(node, operands[0], result);
    case THREAD_INDEX:
        *result = (Cell){.bits = thread};
        return true;
    case UNREACHABLE: /* its fallback is the condition that leads here */
        disable(node->fallback);
        run.threads[thread] = NULL;
        return true;
    default:
        return run_composite(node, operands, result);
    }
}

/* Gives a disabled node its fallback's value, and checks an idle guard against it. */
static void apply_fallback(const Frame *frame, Node *node) {
    if (!node->fallback || !(node->is_disabled || node->promises & IDLE))
        return;
    Cell *result = cells_of(frame, node);
    const Cell *fallback = cells_of(frame, node->fallback);
    for (unsigned i = 0; i < node->type->leaf_count; i++) {
        if (node->is_disabled)
            result[i] = fallback[i];
        else if (result[i].bits != fallback[i].bits)
            poison(&result[i], node, IDLE);
    }
}

/* Control ------------------------------------------------------------------------------------ */

static Frame *new_frame(const Function *function, Frame *caller) {
    Frame *frame = ALLOCATE(run.arena, Frame, 1);
    *frame = (Frame){.block = entry_of(function),
                     .node = entry_of(function)->first,
                     .cells = ALLOCATE_RAW(run.arena, Cell, function->cell_count),
                     .caller = caller,
                     .depth = caller ? caller->depth + 1 : 0};
    run.has_failed |= frame->depth > DEPTH_LIMIT;
    return frame;
}

static bool enter_call(Frame *caller, const Node *call, unsigned thread) {
    const Cell *callee = cells_of(caller, call->operands[0]);
    observe(callee);
    Frame *frame = new_frame(module.functions.items[callee->bits], caller);
    for (unsigned i = 0; i < frame->block->parameter_count; i++) {
        Node *parameter = frame->block->parameters[i];
        Cell *cells = cells_of(frame, parameter);
        copy_observed(cells, cells_of(caller, call->operands[i + 1]), parameter->type);
        if (parameter->type->kind == POINTER && !receive_pointer(parameter, cells, &frame->held)) {
            release(frame->held);
            return false;
        }
        apply_fallback(frame, parameter);
    }
    run.threads[thread] = frame;
    return true;
}

static void leave_call(const Frame *frame, unsigned thread) {
    Frame *caller = frame->caller;
    run.threads[thread] = caller;
    release(frame->held);
    if (!caller)
        return;
    if (frame->block->decider)
        copy_observed(cells_of(caller, caller->node), cells_of(frame, frame->block->decider),
                      caller->node->type);
    caller->node = caller->node->next;
}

static const Edge *chosen_edge(const Frame *frame) {
    const Block *block = frame->block;
    if (!block->decider)
        return block->edges;
    const Cell *decider = cells_of(frame, block->decider);
    observe(decider);
    for (unsigned i = 1; i < block->edge_count; i++)
        if (block->edges[i].case_value->cells->bits == decider->bits)
            return &block->edges[i];
    return block->edges;
}

static void follow_edge(Frame *frame, const Edge *edge) {
    const Block *target = edge->target;
    Cell passed[OPERAND_LIMIT][LEAF_LIMIT];
    for (unsigned i = 0; i < target->parameter_count; i++)
        copy_cells(passed[i], cells_of(frame, edge->arguments[i]), edge->arguments[i]->type);
    for (unsigned i = 0; i < target->parameter_count; i++) {
        copy_cells(cells_of(frame, target->parameters[i]), passed[i], edge->arguments[i]->type);
        apply_fallback(frame, target->parameters[i]);
    }
    frame->block = target;
    frame->node = target->first;
}

/* Up to the thread's end, or to a node that it runs together with the others. */
static void run_thread(unsigned thread) {
    switch_to_thread(thread);
    while (run.threads[thread] && !run.has_failed) {
        Frame *frame = run.threads[thread];
        Node *node = frame->node;
        run.has_failed = ++run.steps > STEP_LIMIT;
        if (!node) {
            if (frame->block->edge_count)
                follow_edge(frame, chosen_edge(frame));
            else
                leave_call(frame, thread);
            continue;
        }
        if (!node->is_disabled) {
            if (node->operation >= BARRIER && node->operation <= BALLOT)
                return;
            if (node->operation == CALL && enter_call(frame, node, thread))
                continue;
            if (node->operation == CALL || !run_node(frame, node, thread))
                disable(node);
        }
        apply_fallback(frame, node);
        frame->node = node->next;
    }
}

static Wide operand_in_thread(const Node *node, unsigned operand, unsigned thread) {
    const Cell *cell = cells_of(run.threads[thread], node->operands[operand]);
    observe(cell);
    return cell->bits;
}

/* A block of fewer threads than a warp is one segment of it. */
static Wide warp_result(const Node *node, unsigned thread) {
    unsigned width = min_u32(module.thread_count, WARP_SIZE);
    unsigned lane = thread % width;
    if (node->operation == BALLOT) {
        Wide votes = 0;
        for (unsigned i = 0; i < width; i++)
            votes |= operand_in_thread(node, 0, thread - lane + i) << i;
        return votes;
    }
    unsigned amount = (unsigned)operand_in_thread(node, 1, thread);
    run.has_failed |= amount >= width;
    const unsigned sources[] = {amount, lane - amount, lane + amount, lane ^ amount};
    unsigned source = sources[node->detail] < width ? sources[node->detail] : lane;
    return operand_in_thread(node, 0, thread - lane + source);
}

/* Runs the node at which all threads wait. False if there is none. */
static bool run_together(void) {
    const Node *node = run.threads[0] ? run.threads[0]->node : NULL;
    for (unsigned thread = 0; thread < module.thread_count; thread++)
        run.has_failed |= (run.threads[thread] ? run.threads[thread]->node : NULL) != node;
    if (!node || run.has_failed)
        return false;
    if (node->operation == BARRIER)
        pass_barrier();
    for (unsigned thread = 0; thread < module.thread_count; thread++) {
        if (node->operation != BARRIER)
            *cells_of(run.threads[thread], node) = (Cell){.bits = warp_result(node, thread)};
        run.threads[thread]->node = node->next;
    }
    return true;
}

static void start_threads(void) {
    const Function *kernel = ARRAY_LAST(&module.functions);
    for (unsigned thread = 0; thread < module.thread_count; thread++)
        run.threads[thread] = new_frame(kernel, NULL);
    for (unsigned i = 0; i < entry_of(kernel)->parameter_count; i++) {
        Node *parameter = entry_of(kernel)->parameters[i];
        Holdings forever = NULL;
        Cell argument = *module.arguments[i]->cells;
        if (parameter->promises & NOALIAS)
            receive_pointer(parameter, &argument, &forever);
        for (unsigned thread = 0; thread < module.thread_count; thread++) {
            Frame *frame = run.threads[thread];
            if (parameter->pointee)
                argument = copy_of_value(parameter, module.arguments[i], &frame->held);
            *cells_of(frame, parameter) = argument;
            apply_fallback(frame, parameter);
        }
    }
}

bool settle_module(Outcome *outcome) {
    static Arena arena;
    arena.escape = module.arena.escape;
    for (unsigned round = 0; round < ROUND_LIMIT; round++) {
        arena_rewind(&arena, (ArenaMark){0});
        run = (struct Run){.arena = &arena};
        start_memory(&arena);
        start_threads();
        do {
            for (unsigned thread = 0; thread < module.thread_count; thread++)
                run_thread(thread);
        } while (run_together());
        if (!run.has_mended) {
            finish_memory(outcome);
            return !run.has_failed;
        }
    }
    return false;
}
