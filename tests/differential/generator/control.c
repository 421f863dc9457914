/* Blocks and edges, and the statements that branch.
 *
 * Threads stay converged only across branches on uniform conditions, and only converged threads
 * meet barriers and warp operations. */
#include "generator.h"

enum { DEPTH_LIMIT = 4, CASE_LIMIT = 14, TANGLE_LIMIT = 4 };

Block *new_block(void) {
    Block *block = ALLOCATE(&module.arena, Block, 1);
    block->id = module.block_count++;
    return block;
}

Node *add_parameter(Block *block, const Type *type) {
    return block->parameters[block->parameter_count++] = new_node(PARAMETER, type);
}

static void add_parameter_like(Block *block, const Node *like) {
    Node *parameter = add_parameter(block, like->type);
    parameter->room = min_u32(like->room, USUAL_ROOM);
    parameter->is_writable = like->is_writable;
}

Label *new_label(const Node *counter, unsigned carried) {
    Label *label = ALLOCATE(&module.arena, Label, 1);
    *label = (Label){.block = new_block(), .is_converged = cursor.is_converged};
    add_parameter(label->block, cursor.sum->type);
    label->takes_counter = counter != NULL;
    if (counter)
        add_parameter_like(label->block, counter);
    for (const Type *type = any_type(); carried; carried--) {
        if (chance(style.dynamic_percent / 3 + 5))
            add_parameter_like(label->block, pointer_with(4, false));
        else
            add_parameter(label->block, chance(50)   ? type
                                        : chance(15) ? integer_type(1)
                                                     : any_type());
    }
    return label;
}

static const Scope *common_scope(const Scope *left, const Scope *right) {
    while (left != right) {
        if (left->depth > right->depth)
            left = left->outer;
        else
            right = right->outer;
    }
    return left;
}

/* Along a back edge, parameters often change places or step on. */
static Node *argument_for(const Block *target, unsigned index) {
    Node *parameter = target->parameters[index];
    Node *other = target->parameters[below(target->parameter_count)];
    bool is_in_scope = false;
    for (const Scope *scope = cursor.scope; scope->node; scope = scope->outer)
        is_in_scope |= scope->node == parameter;
    if (is_in_scope && other->type == parameter->type && other->room >= parameter->room &&
        other->is_writable >= parameter->is_writable && chance(40))
        return other;
    if (parameter->type->kind == POINTER)
        return pick_pointer(parameter);
    if (is_in_scope && parameter->type->kind == INTEGER && chance(50)) {
        Node *step = pick_or_literal(parameter->type);
        return emit_binary(ONE_OF(ADD, ADD, ADD, XOR, MUL, OR, SUB), parameter, step);
    }
    return chance(15) ? random_literal(parameter->type) : pick_or_literal(parameter->type);
}

/* Edges from one block to one label pass the same arguments, as phis require. */
static void add_edge(Label *label, Node *counter, Node *case_value) {
    Block *target = label->block;
    Edge *edge = &cursor.block->edges[cursor.block->edge_count++];
    *edge = (Edge){cursor.block, target, NULL, case_value, target->incoming};
    target->incoming = edge;
    if (edge->next && edge->next->source == cursor.block) {
        edge->arguments = edge->next->arguments;
        return;
    }
    edge->arguments = ALLOCATE(&module.arena, Node *, target->parameter_count);
    for (unsigned i = 0; i < target->parameter_count; i++) {
        bool is_counter = i == 1 && label->takes_counter;
        edge->arguments[i] = !i ? cursor.sum : is_counter ? counter : argument_for(target, i);
        edge->arguments[i]->is_used = true;
    }
    label->scope = label->scope ? common_scope(label->scope, cursor.scope) : cursor.scope;
}

static void end_block(Node *decider, unsigned edge_count) {
    if (decider)
        decider->is_used = true;
    update_sum(decider ? 60 : 85);
    cursor.block->decider = decider;
    cursor.block->edges = ALLOCATE(&module.arena, Edge, edge_count);
}

void jump(Label *label, Node *counter) {
    end_block(NULL, 1);
    add_edge(label, counter, NULL);
}

void branch(Node *condition, Label *if_true, Label *if_false, Node *counter) {
    end_block(condition, 2);
    add_edge(if_true, counter, NULL);
    add_edge(if_false, counter, literal(condition->type, 0));
}

void enter(Label *label) {
    Block *block = label->block;
    ARRAY_PUSH(&module.arena, &cursor.function->blocks, block);
    cursor.block = block;
    cursor.scope = label->scope;
    cursor.is_converged = label->is_converged;
    cursor.sum = block->parameters[0];
    cursor.fresh.count = 0;
    for (unsigned i = 1; i < block->parameter_count; i++)
        offer(block->parameters[i]);
}

void generate_statements(unsigned count) {
    cursor.depth++;
    for (; count; count--) {
        bool may_nest = cursor.depth <= DEPTH_LIMIT && cursor.statements_left-- > 0;
        style.statements.items[below(may_nest ? style.statements.count : style.plain_count)]();
        if (!may_nest && chance(50))
            break;
    }
    cursor.depth--;
}

/* Statements --------------------------------------------------------------------------------- */

/* A label that threads reach by a branch on `decider`. */
static Label *label_under(const Node *decider, unsigned carried) {
    Label *label = new_label(NULL, carried);
    label->is_converged &= is_uniform(decider);
    return label;
}

static void generate_arm(Label *arm, Label *next) {
    enter(arm);
    generate_statements(ONE_OF(0, 1, 1, 2, 2, 3, 5));
    jump(next, NULL);
}

/* The condition may be two, with a branch on each. */
void if_statement(void) {
    Node *condition = pick_condition(cursor.is_converged && chance(50));
    Label *join = new_label(NULL, below(4));
    Label *first = label_under(condition, 0);
    Label *second = chance(60) ? label_under(condition, 0) : join;
    if (chance(25)) {
        Label *rest = label_under(condition, 0);
        branch(condition, rest, chance(50) ? first : second, NULL);
        enter(rest);
        generate_statements(below(2));
        condition = pick_condition(cursor.is_converged);
    }
    branch(condition, first, second, NULL);
    generate_arm(first, join);
    if (second != join)
        generate_arm(second, join);
    enter(join);
}

static void end_with_switch(Node *selector, Label *const *targets, unsigned count, Node *counter) {
    const Type *type = selector->type;
    unsigned case_count = count + below(chance(25) ? CASE_LIMIT - 4 : 4);
    if (mask_of(type->width) < CASE_LIMIT)
        case_count = 3;
    Wide value = chance(70) ? 0 : -(Wide)below(4);
    Wide gap = type->width < 32 || chance(80) ? 1 : ONE_OF(2, 3, 1000, 1U << 28);
    end_block(selector, 1 + max_u32(case_count, count));
    for (unsigned i = 0; i <= case_count; i++) {
        Label *target = targets[i < count ? i : below(count)];
        add_edge(target, counter, i ? literal(type, value + (i - 1) * gap) : NULL);
    }
}

static Node *new_selector(void) {
    const Type *type = any_scalar(INTEGER);
    Node *selector = pick(type->width > 1 ? type : integer_type(8));
    return chance(80) ? bounded(selector, 2 + below(CASE_LIMIT)) : selector;
}

void switch_statement(void) {
    Node *selector = new_selector();
    unsigned count = 1 + below(3);
    Label *labels[4];
    for (unsigned i = 0; i < count; i++)
        labels[i] = label_under(selector, below(2));
    labels[count] = new_label(NULL, below(3));
    end_with_switch(selector, labels, count + chance(50), NULL);
    for (unsigned i = 0; i < count; i++)
        generate_arm(labels[i], labels[chance(25) ? i + 1 : count]);
    enter(labels[count]);
}

/* As `break`, `continue` and `return` do, out of any number of loops. */
void leave_statement(void) {
    Label *exit = cursor.exits;
    while (exit->outer && chance(45))
        exit = exit->outer;
    if (exit->is_converged && !cursor.is_converged)
        return;
    Node *condition = pick_condition(exit->is_converged);
    Label *rest = new_label(NULL, 0);
    Label *leaving = chance(50) ? exit : new_label(NULL, 0);
    branch(condition, leaving, rest, NULL);
    if (leaving != exit && !exit->outer && !cursor.data) {
        enter(leaving);
        emit_return();
    } else if (leaving != exit) {
        generate_arm(leaving, exit);
    }
    enter(rest);
}

/* The interpreter disables a condition that ever holds. */
void unreachable_statement(void) {
    Node *condition = new_condition();
    Label *never = new_label(NULL, 0);
    Label *rest = new_label(NULL, 0);
    condition->fallback = literal(condition->type, 0);
    branch(condition, never, rest, NULL);
    enter(never);
    emit(UNREACHABLE, scalar_type(VOID, 0), NULL, NULL, NULL)->fallback = condition;
    enter(rest);
}

/* Uses a pointer that may be null, after testing it. */
void null_statement(void) {
    Node *null = literal(scalar_type(POINTER, GENERIC), 0);
    null->cells->bits = pointer_bits(NOWHERE, 0);
    null->text = "null";
    Node *valid = pick_pointer(&(Node){.type = null->type, .room = 4});
    Node *pointer = emit(SELECT, null->type, pick_condition(false), valid, null);
    pointer->fallback = valid;
    expect_like(pointer, valid);
    Node *is_valid = emit_compare(NE, pointer, null);
    Label *join = new_label(NULL, 1);
    Label *arm = label_under(is_valid, 0);
    branch(is_valid, arm, join, NULL);
    enter(arm);
    offer(emit_load(integer_type(32), offer(pointer)));
    generate_statements(below(3));
    jump(join, NULL);
    enter(join);
}

/* Blocks that jump to each other at random, and are entered at several, until their fuel is spent.
 */
void tangle_statement(void) {
    unsigned count = 2 + below(TANGLE_LIMIT - 1);
    unsigned trips = 1 + below(min_u32(trip_limit(), 8));
    Node *fuel = chance(50) ? secret(integer_type(32), trips) : literal(integer_type(32), trips);
    Node *selector = new_selector();
    Label *exit = new_label(NULL, below(3));
    Label *labels[TANGLE_LIMIT] = {0};
    cursor.is_converged = false;
    for (unsigned i = 0; i < count; i++)
        labels[i] = new_label(fuel, below(3));
    const Scope *scope = cursor.scope;
    end_with_switch(selector, labels, count, fuel);
    cursor.weight *= trips;
    for (unsigned i = 0; i < count; i++) {
        labels[i]->scope = scope;
        enter(labels[i]);
        generate_statements(below(4));
        fuel = emit_immediate(SUB, labels[i]->block->parameters[1], 1);
        Node *has_fuel = emit_compare(SGT, fuel, literal(fuel->type, 0));
        Label *onward = chance(50) ? labels[(i + 1) % count] : new_label(NULL, 0);
        branch(has_fuel, onward, exit, fuel);
        if (onward->takes_counter)
            continue;
        enter(onward);
        Label *other = labels[below(count)];
        branch(pick_condition(false), labels[(i + 1) % count], other, fuel);
    }
    cursor.weight /= trips;
    enter(exit);
}
