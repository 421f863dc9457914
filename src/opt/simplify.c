/* Simplifies control flow, beyond what any copy does.
 *
 * - An edge skips a block that only jumps on.
 * - An edge skips a block that only decides where to go, if its arguments or the branches before it
 *   settle the decision. This takes apart the flags and status codes that front ends use for `&&`,
 *   iterators and cleanups.
 * - A loop's parameter that only ever holds one value gives way to that value. */
#include "ir/evaluate.h"
#include "opt/loops.h"

enum {
    DECISION_SIZE_LIMIT = 8, /* live instructions in a block that may be copied for each edge */
    PURE_DECISION_SIZE = 1,
    DECISION_DEPTH_LIMIT = 4,
    SKIP_LIMIT = 32, /* blocks that one edge may skip */
    ROUND_LIMIT = 8, /* of the search for redundant parameters */
};

typedef struct Simplifier {
    Work *work;
    uint32_t *regions; /* nonzero for a block that edges may skip */
    Value *same_as;    /* for a parameter: the one value that it holds, which may be itself */
    IdArray arguments;
} Simplifier;

/* Redundant parameters ----------------------------------------------------------------------- */

/* Zero for a parameter that has not been reached yet, of which the best is assumed. */
static Value held_value(const Simplifier *simplifier, Value value) {
    bool is_parameter = instruction_at(simplifier->work->body, value)->opcode == OP_PARAMETER;
    return is_parameter ? simplifier->same_as[value] : value;
}

static Value common_argument(const Simplifier *simplifier, const Block *block, uint32_t index) {
    const Body *body = simplifier->work->body;
    Value parameter = block->first + index;
    Value common = 0;
    for (uint32_t edge = block->incoming; edge; edge = edge_at(body, edge)->next) {
        Value held = held_value(simplifier, edge_arguments(body, edge_at(body, edge)).items[index]);
        if (!held || held == parameter)
            continue;
        if (common && common != held)
            return parameter;
        common = held;
    }
    return common ? common : parameter;
}

/* Returns whether the search settled and found any. */
static bool find_redundant_parameters(Simplifier *simplifier) {
    const Work *work = simplifier->work;
    const Body *body = work->body;
    for (unsigned round = 0; round < ROUND_LIMIT; round++) {
        bool changed = false;
        bool found = false;
        for (BlockId id = 0; id < body->blocks.count; id++) {
            const Block *block = block_at(body, id);
            for (uint32_t i = 0; i < block->parameter_count; i++) {
                Value parameter = block->first + i;
                if (!work->uses[parameter] || simplifier->same_as[parameter] == parameter)
                    continue;
                Value common = common_argument(simplifier, block, i);
                changed |= simplifier->same_as[parameter] != common;
                found |= common != parameter;
                simplifier->same_as[parameter] = common;
            }
        }
        if (!changed || !found)
            return found;
    }
    return false;
}

/* Other blocks' redundant parameters vanish in the builder, once the headers' are gone. */
static void drop_redundant_parameters(const Simplifier *simplifier) {
    const Body *body = simplifier->work->body;
    for (LoopId loop = 1; loop < body->loops.count; loop++) {
        const Block *header = block_at(body, loop_at(body, loop)->header);
        for (Value value = header->first; value < header->first + header->parameter_count; value++)
            if (simplifier->same_as[value] != value)
                simplifier->work->uses[value] = 0;
    }
}

static void bind_dropped_parameters(Copier *copier, BlockId header) {
    const Simplifier *simplifier = copier->context;
    const Block *block = block_at(copier->from, header);
    for (Value value = block->first; value < block->first + block->parameter_count; value++)
        if (!copier->uses[value] && simplifier->same_as[value])
            copier->map[value] = copy_value(copier, simplifier->same_as[value]);
}

/* Blocks to skip ----------------------------------------------------------------------------- */

/* What is known on one way into a block: each parameter's argument, as a value of `known`. */
typedef struct Arrival {
    const Body *body;
    const Block *block;
    const Body *known;
    const Value *arguments;
    const Edge *edge;
} Arrival;

/* A repeated test is only worth skipping where it ends a loop. Elsewhere that joins two guarded
 * stretches into one, across which more values stay alive. */
static bool leaves_loop(const Arrival *arrival) {
    BlockId id = arrival->edge->target;
    return exit_side(arrival->body, loop_at(arrival->body, arrival->block->loop), id) >= 0;
}

/* Whether the way to an edge has just branched on a condition, and if so how. */
static bool was_tested(const Body *body, const Edge *edge, Value condition, uint64_t *bits) {
    for (unsigned step = 0; step < DECISION_DEPTH_LIMIT; step++) {
        const Block *source = block_at(body, edge->source);
        const Instruction *terminator = terminator_of(body, edge->source);
        if (terminator->opcode == OP_BRANCH && terminator->operands[0] == condition) {
            *bits = edge == edge_at(body, source->first_edge);
            return true;
        }
        if (source->predecessor_count != 1)
            return false;
        edge = edge_at(body, source->incoming);
    }
    return false;
}

static bool evaluate_on_arrival(const Arrival *arrival, Value value, unsigned depth,
                                uint64_t *bits) {
    const Instruction *instruction = instruction_at(arrival->body, value);
    bool is_local = value >= arrival->block->first && value < arrival->block->end;
    if (is_local && is_arithmetic(instruction) && depth) {
        uint64_t operands[3] = {0};
        for (unsigned i = 0; i < opcode_info[instruction->opcode].operand_count; i++)
            if (!evaluate_on_arrival(arrival, instruction->operands[i], depth - 1, &operands[i]))
                return false;
        Type type = instruction_at(arrival->body, instruction->operands[0])->type;
        return evaluate(instruction, type, operands, bits);
    }
    if (!is_local && instruction->type == TYPE_I1 && leaves_loop(arrival) &&
        was_tested(arrival->body, arrival->edge, value, bits))
        return true;
    if (is_local && instruction->opcode == OP_PARAMETER)
        instruction = instruction_at(arrival->known, arrival->arguments[instruction->operands[0]]);
    *bits = constant_bits(instruction);
    return instruction->opcode == OP_CONSTANT;
}

/* The edge by which the block will be left, or null if that is not known. */
static const Edge *departure(const Arrival *arrival) {
    const Instruction *terminator = instruction_at(arrival->body, arrival->block->end - 1);
    const Edge *edges = edge_at(arrival->body, arrival->block->first_edge);
    uint64_t bits = 0;
    if (terminator->opcode == OP_JUMP)
        return edges;
    if (!evaluate_on_arrival(arrival, terminator->operands[0], DECISION_DEPTH_LIMIT, &bits))
        return NULL;
    if (terminator->opcode == OP_BRANCH)
        return &edges[!bits];
    for (uint32_t i = 1; i < arrival->block->edge_count; i++)
        if (edges[i].case_value == bits)
            return &edges[i];
    return edges;
}

/* How many live instructions a block has besides its terminator, or UINT32_MAX if one of them is
 * not cheap arithmetic. */
static uint32_t arithmetic_size(const Work *work, const Block *block) {
    uint32_t size = 0;
    for (Value value = block->first + block->parameter_count; value < block->end - 1; value++) {
        const Instruction *instruction = instruction_at(work->body, value);
        if (!work->uses[value] || is_floating(instruction))
            continue;
        if (!is_arithmetic(instruction) || opcode_info[instruction->opcode].cost > 1)
            return UINT32_MAX;
        size++;
    }
    return size;
}

static bool only_jumps_on(const Work *work, BlockId id) {
    const Body *body = work->body;
    if (terminator_of(body, id)->opcode != OP_JUMP || is_loop_header(body, id))
        return false;
    BlockId target = successor_edge(body, id, 0)->target;
    return !is_loop_header(body, target) && arithmetic_size(work, block_at(body, id)) == 0;
}

/* Whether the edges into a block settle its decision. Threads that have skipped it join the others
 * later, so a block that some must still pass is only skipped if it does nothing but decide. */
static bool is_decided_by_edges(const Simplifier *simplifier, BlockId id) {
    const Body *body = simplifier->work->body;
    const Block *block = block_at(body, id);
    if (block->edge_count < 2 || block->edge_count > SKIP_LIMIT || block->predecessor_count < 2 ||
        is_loop_header(body, id))
        return false;
    uint32_t size = arithmetic_size(simplifier->work, block);
    uint32_t decided_count = 0;
    for (uint32_t edge = block->incoming; edge && size <= DECISION_SIZE_LIMIT;
         edge = edge_at(body, edge)->next) {
        const Edge *way = edge_at(body, edge);
        Arrival arrival = {body, block, body, edge_arguments(body, way).items, way};
        decided_count += departure(&arrival) != NULL;
    }
    return decided_count == block->predecessor_count ||
           (decided_count && size <= PURE_DECISION_SIZE);
}

/* The edge by which a block that may be skipped is left, for these arguments to its live
 * parameters; or null. */
static const Edge *skip_to(Copier *copier, const Edge *edge, ValueList live_arguments) {
    Simplifier *simplifier = copier->context;
    BlockId id = edge->target;
    const Block *block = block_at(copier->from, id);
    if (!simplifier->regions[id])
        return NULL;
    simplifier->arguments.count = 0;
    for (uint32_t i = 0, next = 0; i < block->parameter_count; i++)
        ARRAY_PUSH(simplifier->work->scratch, &simplifier->arguments,
                   copier->uses[block->first + i] ? live_arguments.items[next++] : 0);
    return departure(
        &(Arrival){copier->from, block, &copier->builder->body, simplifier->arguments.items, edge});
}

/* Goes on from an edge for as long as blocks can be skipped. Their arithmetic lands
 * in the current block. */
static Destination follow(Copier *copier, const Edge *edge, Destination arrival) {
    uint64_t case_value = arrival.case_value;
    for (unsigned step = 0; step < SKIP_LIMIT; step++) {
        const Edge *next = skip_to(copier, edge, arrival.arguments);
        if (!next)
            break;
        copier_bind_parameters(copier, edge->target, arrival.arguments.items);
        copy_block_instructions(copier, edge->target);
        arrival = copy_edge(copier, next);
        edge = next;
    }
    arrival.case_value = case_value;
    return arrival;
}

static void copy_terminator_skipping(Copier *copier, BlockId id) {
    Builder *builder = copier->builder;
    Arena *scratch = builder->program->scratch;
    uint32_t count = block_at(copier->from, id)->edge_count;
    const Edge *edges = successor_edge(copier->from, id, 0);
    Destination *direct = ALLOCATE_RAW(scratch, Destination, 2 * count);
    Destination *taken = direct + count;
    /* Skipping may store to the homes of values, and that must happen on the one edge alone. */
    bool needs_detours = copier->homes && count > 1;
    for (uint32_t i = 0; i < count; i++)
        direct[i] = taken[i] = copy_edge(copier, &edges[i]);
    for (uint32_t i = 0; i < count; i++) {
        if (!needs_detours)
            taken[i] = follow(copier, &edges[i], direct[i]);
        else if (skip_to(copier, &edges[i], direct[i].arguments))
            taken[i] = (Destination){builder_label(builder), {0}, edges[i].case_value};
    }
    copy_terminator_to(copier, id, taken);
    for (uint32_t i = 0; i < count && needs_detours; i++)
        if (taken[i].label != direct[i].label && builder_enter(builder, taken[i].label))
            build_jump(builder, follow(copier, &edges[i], direct[i]));
}

/* A lone edge into a block is a sign of folding that a plain copy will finish. */
static bool can_merge(const Body *body, BlockId id) {
    const Block *block = block_at(body, id);
    return block->predecessor_count == 1 &&
           (block->parameter_count ||
            terminator_of(body, edge_at(body, block->incoming)->source)->opcode == OP_JUMP);
}

bool simplify_flow(Work *work) {
    const Body *body = work->body;
    if (body->blocks.count == 1)
        return false;
    Simplifier simplifier = {.work = work,
                             .regions = ALLOCATE(work->scratch, uint32_t, body->blocks.count),
                             .same_as = ALLOCATE(work->scratch, Value, body->instructions.count)};
    bool has_redundant = body->loops.count > 1 && find_redundant_parameters(&simplifier);
    bool has_work = has_redundant;
    for (BlockId id = 1; id < body->blocks.count; id++) {
        /* Dropped parameters look up their values from outside any region, so not both at once. */
        if (can_merge(body, id))
            has_work = true;
        else if (only_jumps_on(work, id) ? !can_merge(body, successor_edge(body, id, 0)->target)
                                         : !has_redundant && is_decided_by_edges(&simplifier, id))
            simplifier.regions[id] = id;
        has_work |= simplifier.regions[id] != 0;
    }
    if (!has_work)
        return false;
    Copier copier;
    start_copy(work, &copier, NULL, &simplifier);
    if (has_redundant)
        drop_redundant_parameters(&simplifier);
    else
        copier_keep_in_memory(&copier, simplifier.regions);
    for (BlockId id = 0; id < body->blocks.count; id++) {
        if (!copy_block_entry(&copier, id))
            continue;
        if (has_redundant && is_loop_header(body, id))
            bind_dropped_parameters(&copier, id);
        copy_block_instructions(&copier, id);
        copy_terminator_skipping(&copier, id);
    }
    finish_copy(work, &copier);
    return true;
}
