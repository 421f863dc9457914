/* Building control flow.
 *
 * A block's forward predecessors all exist when it is entered, and in a reducible graph those
 * settle its dominator. So the dominator tree grows as blocks do, and value numbering can use it.
 */
#include "ir/builder_state.h"
#include "ir/fold.h"

static Block *current_block(Builder *builder) {
    return &builder->body.blocks.items[builder->block];
}

static LabelState *label_state(Builder *builder, Label label) {
    return &builder->labels.items[label];
}

Label builder_label(Builder *builder) {
    ARRAY_PUSH(builder->program->arena, &builder->labels, (LabelState){0});
    return builder->labels.count - 1;
}

void builder_set_unroll(Builder *builder, Label header, uint32_t unroll) {
    LabelState *label = label_state(builder, header);
    label->unroll = unroll;
    if (label->block)
        builder->body.blocks.items[label->block].unroll = unroll;
}

/* Entering blocks ---------------------------------------------------------------------------- */

static uint32_t depth_of(const Builder *builder, BlockId block) {
    return builder->block_states.items[block].depth;
}

static void open_block(Builder *builder, BlockId dominator, uint32_t incoming) {
    Arena *arena = builder->program->arena;
    Body *body = &builder->body;
    BlockId block = body->blocks.count;
    uint32_t depth = block ? depth_of(builder, dominator) + 1 : 0;
    ARRAY_PUSH(arena, &body->blocks,
               (Block){.first = body->instructions.count, .dominator = dominator});
    ARRAY_PUSH(arena, &builder->block_states, (BlockState){depth});
    for (uint32_t edge = incoming; edge; edge = body->edges.items[edge].next)
        body->edges.items[edge].target = block;

    /* Rewrite the path from the bottom, until it meets the part that is still right. */
    IdArray *path = &builder->dominator_path;
    ARRAY_RESERVE(arena, path, depth + 1 > path->count ? depth + 1 - path->count : 0);
    for (BlockId above = block; !dominates_current_block(builder, above);) {
        path->items[depth_of(builder, above)] = above;
        if (!above)
            break;
        above = block_at(body, above)->dominator;
    }
    path->count = depth + 1;
    builder->block = block;
    builder->is_open = true;
    builder->parameters.count = 0;
}

static Value append_parameter(Builder *builder, Instruction parameter) {
    parameter.opcode = OP_PARAMETER;
    parameter.operands[0] = current_block(builder)->parameter_count++;
    return append_instruction(builder, &parameter);
}

static void reset_builder(Builder *builder) {
    Arena *arena = builder->program->arena;
    Body *body = &builder->body;
    body->instructions.count = body->blocks.count = body->edges.count = 0;
    body->loops.count = body->slots.count = body->pool.count = 0;
    builder->labels.count = builder->block_states.count = 0;
    builder->dominator_path.count = 0;
    builder->block = 0;
    append_instruction(builder, &(Instruction){.opcode = OP_UNDEFINED});
    ARRAY_PUSH(arena, &body->edges, (Edge){0});
    ARRAY_PUSH(arena, &body->pool, 0);             /* so that an empty list never points at null */
    ARRAY_RESERVE(arena, &builder->parameters, 1); /* likewise */
    builder_label(builder);
}

ValueList builder_start(Builder *builder, Function *function, unsigned mode) {
    builder->function = function;
    builder->mode = mode;
    builder->place = 0;
    reset_builder(builder);
    reset_numbering(builder, function->body.instructions.count);
    open_block(builder, 0, 0);
    const Signature *signature = signature_at(builder->program, function->signature);
    for (uint32_t i = 0; i < signature->argument_count; i++) {
        Value value =
            append_parameter(builder, (Instruction){.type = signature->arguments[i].type});
        ARRAY_PUSH(builder->program->arena, &builder->parameters, value);
    }
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        if (parameter->is_pointer && parameter->pointee_alignment)
            builder->body.instructions.items[builder_parameter(builder, parameter->first_piece)]
                .trailing_zeros = (uint8_t)alignment_log2_of(parameter->pointee_alignment);
    }
    return (ValueList){builder->parameters.items, builder->parameters.count};
}

/* What the block receives as argument `index`: the one value that all edges pass, if there is one,
 * or else a new parameter, whose arguments close ranks over those that were dropped. */
static Value merge_argument(Builder *builder, uint32_t incoming, uint32_t index) {
    Body *body = &builder->body;
    Value only = 0;
    Value undefined = 0;
    bool differs = false;
    Instruction parameter = {.leading_zeros = UINT8_MAX, .trailing_zeros = UINT8_MAX};
    for (uint32_t edge = incoming; edge; edge = edge_at(body, edge)->next) {
        Value value = body->pool.items[edge_at(body, edge)->arguments + index];
        const Instruction *argument = built(builder, value);
        parameter.type = argument->type;
        parameter.leading_zeros = min_u32(parameter.leading_zeros, argument->leading_zeros);
        parameter.trailing_zeros = min_u32(parameter.trailing_zeros, argument->trailing_zeros);
        if (argument->opcode == OP_UNDEFINED) {
            undefined = value;
        } else {
            differs |= only && only != value;
            only = value;
        }
    }
    if (!only)
        return undefined;
    if (!differs && (!undefined || builder_can_use(builder, only)))
        return only;
    uint32_t position = current_block(builder)->parameter_count;
    for (uint32_t edge = incoming; edge; edge = edge_at(body, edge)->next) {
        Value *arguments = body->pool.items + edge_at(body, edge)->arguments;
        arguments[position] = arguments[index];
    }
    return append_parameter(builder, parameter);
}

static void record_condition(Builder *builder, Value condition, bool value, unsigned depth) {
    builder->values[condition].known_in[value] = builder->block;
    const Instruction *instruction = built(builder, condition);
    if (instruction->opcode == OP_COMPARE && is_constant(builder, instruction->operands[1]))
        builder->values[instruction->operands[0]].bound = condition;
    if (depth && instruction->opcode == (value ? OP_AND : OP_OR)) {
        record_condition(builder, instruction->operands[0], value, depth - 1);
        record_condition(builder, instruction->operands[1], value, depth - 1);
    }
}

static bool look_up_condition(const Builder *builder, Value condition, bool *value) {
    for (unsigned outcome = 0; outcome < 2; outcome++) {
        BlockId block = builder->values[condition].known_in[outcome];
        if (block && dominates_current_block(builder, block)) {
            *value = outcome;
            return true;
        }
    }
    return false;
}

/* Whether a branch on another comparison of the same integer with a constant settles this one. */
static bool follows_from_bound(const Builder *builder, const Instruction *comparison, bool *value) {
    Value bound = builder->values[comparison->operands[0]].bound;
    bool holds = false;
    if (!bound || !is_constant(builder, comparison->operands[1]) ||
        !look_up_condition(builder, bound, &holds))
        return false;
    const Instruction *known = built(builder, bound);
    unsigned facts = (holds ? known->detail : negated_condition(known)) & IF_ORDERED;
    if ((known->detail ^ comparison->detail) & IF_SIGNED || facts == IF_NOT_EQUAL)
        return false;
    /* With their sign bits flipped, signed numbers compare as unsigned ones. */
    uint64_t mask = type_mask(type_of(builder, known->operands[0]));
    uint64_t bias = known->detail & IF_SIGNED ? (mask >> 1) + 1 : 0;
    uint64_t limit = constant_bits(built(builder, known->operands[1])) ^ bias;
    uint64_t asked = constant_bits(built(builder, comparison->operands[1])) ^ bias;
    uint64_t least = facts & IF_LESS ? 0 : limit + !(facts & IF_EQUAL);
    uint64_t most = facts & IF_GREATER ? mask : limit - !(facts & IF_EQUAL);
    unsigned possible = (least < asked ? IF_LESS : 0) | (most > asked ? IF_GREATER : 0) |
                        (least <= asked && asked <= most ? IF_EQUAL : 0);
    *value = possible & comparison->detail;
    return !*value || !(possible & ~comparison->detail);
}

bool condition_is_known(const Builder *builder, Value condition, bool *value) {
    Instruction instruction = *built(builder, condition);
    if (instruction.opcode == OP_CONSTANT || instruction.opcode == OP_UNDEFINED) {
        *value = instruction.operands[0];
        return true;
    }
    if (look_up_condition(builder, condition, value))
        return true;
    if (!is_comparison(&instruction) || builder->mode & BUILD_VERBATIM)
        return false;
    if (instruction.opcode == OP_COMPARE && follows_from_bound(builder, &instruction, value))
        return true;
    instruction.detail = (uint16_t)negated_condition(&instruction);
    Value opposite = find_equal(builder, &instruction);
    if (!opposite || !look_up_condition(builder, opposite, value))
        return false;
    *value = !*value;
    return true;
}

static bool is_lone_jump(const Builder *builder, uint32_t incoming) {
    const Edge *edge = edge_at(&builder->body, incoming);
    return !edge->next && terminator_of(&builder->body, edge->source)->opcode == OP_JUMP;
}

/* Takes back the jump that ended the current block, which then goes on. */
static void reopen_block(Builder *builder, uint32_t argument_count) {
    Body *body = &builder->body;
    Edge edge = ARRAY_POP(&body->edges);
    Value jump = current_block(builder)->end - 1;
    if (jump == body->instructions.count - 1) {
        body->instructions.count--;
    } else {
        body->instructions.items[jump] = (Instruction){.opcode = OP_UNDEFINED};
    }
    builder->parameters.count = 0;
    for (uint32_t i = 0; i < argument_count; i++)
        ARRAY_PUSH(builder->program->arena, &builder->parameters,
                   body->pool.items[edge.arguments + i]);
    builder->is_open = true;
}

bool builder_enter(Builder *builder, Label label) {
    Body *body = &builder->body;
    LabelState state = *label_state(builder, label);
    if (!state.incoming)
        return false;
    const Edge *latest = edge_at(body, state.incoming);
    if (latest->source == builder->block && is_lone_jump(builder, state.incoming)) {
        reopen_block(builder, state.argument_count);
        return true;
    }
    open_block(builder, dominator_of_sources(body, latest), state.incoming);
    const Instruction *branch = terminator_of(body, latest->source);
    if (!latest->next && branch->opcode == OP_BRANCH) {
        bool is_first_edge = state.incoming == block_at(body, latest->source)->first_edge;
        record_condition(builder, branch->operands[0], is_first_edge, 3);
    }
    for (uint32_t i = 0; i < state.argument_count; i++) {
        Value value = merge_argument(builder, state.incoming, i);
        ARRAY_PUSH(builder->program->arena, &builder->parameters, value);
    }
    return true;
}

bool builder_enter_loop(Builder *builder, Label label) {
    if (!label_state(builder, label)->incoming)
        return false;
    if (!is_lone_jump(builder, label_state(builder, label)->incoming)) {
        builder_enter(builder, label); /* as the preheader */
        label_state(builder, label)->incoming = 0;
        build_jump(builder,
                   destination(label, builder->parameters.items, builder->parameters.count));
    }
    LabelState *state = label_state(builder, label);
    Edge entry = *edge_at(&builder->body, state->incoming);
    /* Without reducibility, an edge still to come may bypass anything but the entry block. */
    open_block(builder, builder->mode & BUILD_IRREDUCIBLE ? 0 : entry.source, state->incoming);
    state->block = builder->block;
    current_block(builder)->unroll = state->unroll;
    for (uint32_t i = 0; i < state->argument_count; i++) {
        Type type = type_of(builder, builder->body.pool.items[entry.arguments + i]);
        Value value = append_parameter(builder, (Instruction){.type = type});
        ARRAY_PUSH(builder->program->arena, &builder->parameters, value);
    }
    return true;
}

/* Terminators -------------------------------------------------------------------------------- */

static void end_block(Builder *builder, Instruction terminator) {
    Value value = append_instruction(builder, &terminator);
    Block *block = current_block(builder);
    block->end = value + 1;
    block->first_edge = builder->body.edges.count;
    block->edge_count = 0;
    builder->is_open = false;
}

static void add_edge(Builder *builder, const Destination *target) {
    LabelState *label = label_state(builder, target->label);
    Edge edge = {.source = builder->block,
                 .target = label->block,
                 .arguments = append_list(builder, target->arguments),
                 .next = label->incoming,
                 .case_value = target->case_value};
    label->incoming = builder->body.edges.count;
    label->argument_count = target->arguments.count;
    ARRAY_PUSH(builder->program->arena, &builder->body.edges, edge);
    current_block(builder)->edge_count++;
}

void build_jump(Builder *builder, Destination target) {
    end_block(builder, (Instruction){.opcode = OP_JUMP});
    add_edge(builder, &target);
}

static void build_selecting_jump(Builder *builder, Value condition, Destination if_true,
                                 Destination if_false) {
    Arena *scratch = builder->program->scratch;
    ArenaMark mark = arena_mark(scratch);
    uint32_t count = if_true.arguments.count;
    Value *arguments = ALLOCATE_RAW(scratch, Value, count);
    for (uint32_t i = 0; i < count; i++) {
        arguments[i] = if_true.arguments.items[i];
        if (arguments[i] != if_false.arguments.items[i])
            arguments[i] =
                build_select(builder, condition, arguments[i], if_false.arguments.items[i]);
    }
    build_jump(builder, destination(if_true.label, arguments, count));
    arena_rewind(scratch, mark);
}

void build_branch(Builder *builder, Value condition, Destination if_true, Destination if_false) {
    bool outcome = false;
    Value opposite = operand_of_not(builder, condition);
    if (if_true.label == if_false.label) {
        build_selecting_jump(builder, condition, if_true, if_false);
    } else if (!(builder->mode & BUILD_IRREDUCIBLE) &&
               condition_is_known(builder, condition, &outcome)) {
        build_jump(builder, outcome ? if_true : if_false);
    } else {
        end_block(builder, (Instruction){.opcode = OP_BRANCH,
                                         .operands = {opposite ? opposite : condition}});
        add_edge(builder, opposite ? &if_false : &if_true);
        add_edge(builder, opposite ? &if_true : &if_false);
    }
}

static bool same_destination(const Destination *left, const Destination *right) {
    if (left->label != right->label)
        return false;
    for (uint32_t i = 0; i < left->arguments.count; i++)
        if (left->arguments.items[i] != right->arguments.items[i])
            return false;
    return true;
}

/* Whether a case leads anywhere that the default does not, for a value that can occur. */
static bool case_matters(const Builder *builder, Value selector, const Destination *targets,
                         uint32_t index) {
    if (same_destination(&targets[index], &targets[0]))
        return false;
    if (builder->mode & BUILD_IRREDUCIBLE)
        return true;
    const Instruction *instruction = built(builder, selector);
    if (instruction->opcode == OP_CONSTANT)
        return targets[index].case_value == constant_bits(instruction);
    return !(targets[index].case_value & ~possible_bits(instruction));
}

void build_switch(Builder *builder, Value selector, const Destination *targets, uint32_t count) {
    if (type_of(builder, selector) == TYPE_I1)
        selector = build_resize(builder, TYPE_I32, selector, false);
    uint32_t case_count = 0;
    uint32_t last_case = 0;
    for (uint32_t i = 1; i < count; i++) {
        if (case_matters(builder, selector, targets, i)) {
            case_count++;
            last_case = i;
        }
    }
    if (case_count == 0) {
        build_jump(builder, targets[0]);
    } else if (case_count == 1 && !(builder->mode & BUILD_VERBATIM)) {
        Value is_case =
            build_compare_immediate(builder, IF_EQUAL, selector, targets[last_case].case_value);
        build_branch(builder, is_case, targets[last_case], targets[0]);
    } else {
        end_block(builder, (Instruction){.opcode = OP_SWITCH, .operands = {selector}});
        for (uint32_t i = 0; i < count; i++)
            if (i == 0 || case_matters(builder, selector, targets, i))
                add_edge(builder, &targets[i]);
    }
}

void build_return(Builder *builder, ValueList results) {
    uint32_t list = append_list(builder, results);
    end_block(builder, (Instruction){.opcode = OP_RETURN, .operands = {list, results.count}});
}

void build_unreachable(Builder *builder) {
    end_block(builder, (Instruction){.opcode = OP_UNREACHABLE});
}

/* Finishing ---------------------------------------------------------------------------------- */

/* The function keeps its arrays from pass to pass, so memory does not grow with their number. */
#define REPLACE_ITEMS(arena, to, from)                                                             \
    ((to)->count = 0, ARRAY_RESERVE(arena, to, (from)->count + 1), (to)->count = (from)->count,    \
     (from)->count ? memcpy((to)->items, (from)->items, (from)->count * sizeof *(from)->items)     \
                   : NULL)

void builder_finish(Builder *builder) {
    Arena *arena = builder->program->arena;
    ArenaMark mark = arena_mark(builder->program->scratch);
    shape_body(builder);
    arena_rewind(builder->program->scratch, mark);
    Body *from = &builder->body;
    Body *to = &builder->function->body;
    derive_loop_known_bits(from);
    REPLACE_ITEMS(arena, &to->instructions, &from->instructions);
    REPLACE_ITEMS(arena, &to->blocks, &from->blocks);
    REPLACE_ITEMS(arena, &to->edges, &from->edges);
    REPLACE_ITEMS(arena, &to->loops, &from->loops);
    REPLACE_ITEMS(arena, &to->slots, &from->slots);
    REPLACE_ITEMS(arena, &to->pool, &from->pool);
}
