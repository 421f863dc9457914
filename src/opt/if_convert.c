/* If-conversion: a branch absorbs successors that are cheap and harmless to run regardless.
 *
 * When the branch and what it absorbs all lead to one block, the branch disappears and the
 * arguments become selections. When they lead to two, as for `a && b`, one branch remains. */
#include "opt/passes.h"

enum {
    COST_LIMIT = 8, /* of all that one branch absorbs, with one for each branch */
};

/* Where control goes from a block once it has absorbed what it will. */
typedef struct Outlet {
    BlockId targets[2];
    uint32_t target_count;
    uint32_t cost; /* of running it regardless; above the limit if it must not be */
} Outlet;

typedef struct Converter {
    Work *work;
    Outlet *outlets;
    bool *is_absorbed;
} Converter;

static uint32_t speculation_cost(const Work *work, const Block *block) {
    uint32_t cost = 0;
    for (Value value = block->first; value < block->end - 1 && cost <= COST_LIMIT; value++) {
        const Instruction *instruction = instruction_at(work->body, value);
        if (!work->uses[value])
            continue;
        if (!is_speculatable(work, instruction))
            return COST_LIMIT + 1;
        uint32_t words = type_width(instruction->type) > 32 ? 2 : 1;
        cost += words * instruction_cost(work->program, instruction);
    }
    return cost;
}

static bool add_target(Outlet *outlet, BlockId target) {
    for (uint32_t i = 0; i < outlet->target_count; i++)
        if (outlet->targets[i] == target)
            return true;
    if (outlet->target_count == 2)
        return false;
    outlet->targets[outlet->target_count++] = target;
    return true;
}

/* Tries absorbing the successors in the set `sides`. A loop's own branches stay as they are, since
 * its trip count is read from them. */
static bool try_absorbing(const Converter *converter, BlockId id, unsigned sides, Outlet *outlet) {
    const Body *body = converter->work->body;
    LoopId loop = block_at(body, id)->loop;
    uint32_t exit_count = 0;
    *outlet = (Outlet){0};
    for (unsigned side = 0; side < 2; side++) {
        BlockId next = successor_edge(body, id, side)->target;
        Outlet onward = {{next}, 1, 0};
        if (sides >> side & 1) {
            if (block_at(body, next)->predecessor_count != 1 || block_at(body, next)->loop != loop)
                return false;
            onward = converter->outlets[next];
        }
        outlet->cost += onward.cost;
        exit_count += onward.target_count;
        for (uint32_t i = 0; i < onward.target_count; i++)
            if (!add_target(outlet, onward.targets[i]) || onward.targets[i] <= id ||
                block_at(body, onward.targets[i])->loop != loop)
                return false;
    }
    return outlet->cost <= COST_LIMIT && exit_count > outlet->target_count;
}

static bool plan_block(Converter *converter, BlockId id) {
    const Body *body = converter->work->body;
    const Block *block = block_at(body, id);
    Opcode opcode = terminator_of(body, id)->opcode;
    Outlet *outlet = &converter->outlets[id];
    unsigned sides = opcode == OP_BRANCH ? 3 : 0;
    while (sides && !try_absorbing(converter, id, sides, outlet))
        sides--;
    for (unsigned side = 0; side < 2; side++)
        if (sides >> side & 1)
            converter->is_absorbed[successor_edge(body, id, side)->target] = true;
    if (!sides) {
        *outlet = (Outlet){.cost = opcode == OP_JUMP || opcode == OP_BRANCH ? 0 : COST_LIMIT + 1};
        for (uint32_t i = 0; i < block->edge_count; i++)
            add_target(outlet, successor_edge(body, id, i)->target);
    }
    if (block->predecessor_count == 1)
        outlet->cost += speculation_cost(converter->work, block) + (opcode == OP_BRANCH);
    return sides;
}

/* The new form of an Outlet: to its first destination if the condition holds, else its second. */
typedef struct Exit {
    Destination destinations[2];
    uint32_t count;
    Value condition;
} Exit;

static const Destination *find_destination(const Exit *exit, Label label) {
    for (uint32_t i = 0; i < exit->count; i++)
        if (exit->destinations[i].label == label)
            return &exit->destinations[i];
    return NULL;
}

static Value leads_to(Builder *builder, const Exit *exit, Label label) {
    const Destination *found = find_destination(exit, label);
    if (!found || exit->count == 1)
        return build_constant(builder, TYPE_I1, found != NULL);
    return found == exit->destinations ? exit->condition : build_not(builder, exit->condition);
}

static Destination join_destinations(Builder *builder, Value condition, const Exit sides[2],
                                     Label label) {
    const Destination *if_true = find_destination(&sides[0], label);
    const Destination *if_false = find_destination(&sides[1], label);
    if (!if_true || !if_false)
        return if_true ? *if_true : *if_false;
    uint32_t count = if_true->arguments.count;
    Value *arguments = ALLOCATE_RAW(builder->program->scratch, Value, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] = build_select(builder, condition, if_true->arguments.items[i],
                                    if_false->arguments.items[i]);
    return destination(label, arguments, count);
}

static Exit join_exits(Builder *builder, Value condition, const Exit sides[2]) {
    Exit joined = {0};
    for (unsigned side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < sides[side].count; i++) {
            Label label = sides[side].destinations[i].label;
            if (!find_destination(&joined, label))
                joined.destinations[joined.count++] =
                    join_destinations(builder, condition, sides, label);
        }
    }
    Label first = joined.destinations[0].label;
    Value if_true = leads_to(builder, &sides[0], first);
    joined.condition =
        build_select(builder, condition, if_true, leads_to(builder, &sides[1], first));
    return joined;
}

/* Each level of recursion adds to a cost that is limited. */
static Exit copy_exit(Copier *copier, BlockId id) {
    const Converter *converter = copier->context;
    uint32_t count = block_at(copier->from, id)->edge_count;
    Exit sides[2] = {0};
    for (uint32_t side = 0; side < count; side++) {
        const Edge *edge = successor_edge(copier->from, id, side);
        sides[side] = (Exit){{copy_edge(copier, edge)}, 1, 0};
        if (converter->is_absorbed[edge->target]) {
            copier_bind_parameters(copier, edge->target,
                                   sides[side].destinations[0].arguments.items);
            copy_block_instructions(copier, edge->target);
            sides[side] = copy_exit(copier, edge->target);
        }
    }
    if (count == 1)
        return sides[0];
    Value condition = copy_value(copier, terminator_of(copier->from, id)->operands[0]);
    return join_exits(copier->builder, condition, sides);
}

bool convert_branches(Work *work) {
    const Body *body = work->body;
    Converter converter = {work, ALLOCATE_RAW(work->scratch, Outlet, body->blocks.count),
                           ALLOCATE(work->scratch, bool, body->blocks.count)};
    bool has_work = false;
    for (BlockId id = body->blocks.count; id-- > 0;)
        has_work |= plan_block(&converter, id);
    if (!has_work)
        return false;
    Copier copier;
    start_copy(work, &copier, NULL, &converter);
    for (BlockId id = 0; id < body->blocks.count; id++) {
        if (!copy_block_entry(&copier, id))
            continue;
        copy_block_instructions(&copier, id);
        if (terminator_of(body, id)->opcode != OP_BRANCH) {
            copy_terminator(&copier, id);
            continue;
        }
        Exit exit = copy_exit(&copier, id);
        if (exit.count == 1)
            build_jump(work->builder, exit.destinations[0]);
        else
            build_branch(work->builder, exit.condition, exit.destinations[0], exit.destinations[1]);
    }
    finish_copy(work, &copier);
    return true;
}
