#include "ir/copy.h"

#include "ir/builder_state.h"

static Arena *scratch_of(const Copier *copier) {
    return copier->builder->program->scratch;
}

/* Liveness ----------------------------------------------------------------------------------- */

typedef struct UseCounter {
    uint32_t *uses;
    Value *late; /* live values that the sweep has already passed */
    uint32_t late_count;
    Value sweep;
} UseCounter;

static inline void count_use(UseCounter *counter, Value value) {
    if (UNLIKELY(value > counter->sweep) && !counter->uses[value])
        counter->late[counter->late_count++] = value;
    counter->uses[value]++;
}

static inline void count_uses_by(const Body *body, const Instruction *user, UseCounter *counter) {
    ValueList operands = operands_of(body, user);
    for (uint32_t i = 0; i < operands.count; i++)
        count_use(counter, operands.items[i]);
    if (user->opcode != OP_PARAMETER)
        return;
    for (uint32_t edge = block_at(body, user->operands[1])->incoming; edge;
         edge = edge_at(body, edge)->next)
        count_use(counter, incoming_argument(body, edge, user));
}

/* One sweep backward finds all uses but those along back edges. */
void count_uses_into(const Program *program, const Body *body, uint32_t *uses) {
    uint32_t count = body->instructions.count;
    memset(uses, 0, count * sizeof *uses);
    ArenaMark mark = arena_mark(program->scratch);
    UseCounter counter = {uses, ALLOCATE_RAW(program->scratch, Value, count), 0, count - 1};
    const Instruction *instructions = body->instructions.items;
    for (; counter.sweep > 0; counter.sweep--) {
        const Instruction *user = &instructions[counter.sweep];
        if (is_floating(user))
            continue;
        if (is_arithmetic(user)) {
            /* The operands that it lacks are zero, so no branch has to guess their number. */
            uint32_t is_live = uses[counter.sweep] != 0;
            for (unsigned i = 0; i < COUNT_OF(user->operands); i++)
                uses[user->operands[i]] += is_live;
            continue;
        }
        uses[counter.sweep] += (instruction_effects(program, body, user) & EFFECTS_KEPT) != 0;
        if (uses[counter.sweep])
            count_uses_by(body, user, &counter);
    }
    while (counter.late_count)
        count_uses_by(body, &instructions[counter.late[--counter.late_count]], &counter);
    uses[0] = 0;
    arena_rewind(program->scratch, mark);
}

uint32_t *count_uses(const Program *program, const Body *body) {
    uint32_t *uses = ALLOCATE_RAW(program->scratch, uint32_t, body->instructions.count);
    count_uses_into(program, body, uses);
    return uses;
}

/* Values kept in memory ---------------------------------------------------------------------- */

static Access home_access(void) {
    return access_in(SPACE_GENERIC, sizeof(uint64_t));
}

static bool house_if_foreign(Copier *copier, const BlockId *blocks, Value value, BlockId user) {
    uint32_t region = copier->regions[blocks[value]];
    const Instruction *instruction = instruction_at(copier->from, value);
    if (!region || region == copier->regions[user] || is_floating(instruction))
        return false;
    if (!copier->homes[value])
        copier->homes[value] =
            build_slot(copier->builder, type_size(instruction->type), sizeof(uint64_t));
    return true;
}

bool copier_keep_in_memory(Copier *copier, const uint32_t *regions) {
    const Body *body = copier->from;
    const BlockId *blocks = find_value_blocks(scratch_of(copier), body);
    copier->regions = regions;
    copier->homes = ALLOCATE(scratch_of(copier), Value, body->instructions.count);
    bool any = false;
    for (BlockId id = 0; id < body->blocks.count; id++) {
        const Block *block = block_at(body, id);
        for (Value value = block->first; value < block->end; value++) {
            ValueList operands = operands_of(body, instruction_at(body, value));
            for (uint32_t i = 0; i < operands.count && copier->uses[value]; i++)
                any |= house_if_foreign(copier, blocks, operands.items[i], id);
        }
        for (uint32_t k = 0; k < block->edge_count; k++) {
            const Edge *edge = successor_edge(body, id, k);
            ValueList arguments = edge_arguments(body, edge);
            for (uint32_t i = 0; i < arguments.count; i++)
                if (copier->uses[block_at(body, edge->target)->first + i])
                    any |= house_if_foreign(copier, blocks, arguments.items[i], id);
        }
    }
    if (!any)
        copier->homes = NULL;
    return any;
}

static void store_in_home(Copier *copier, Value value) {
    if (!copier->homes[value])
        return;
    build_store(copier->builder, copier->map[value], copier->homes[value], 0, home_access());
    ARRAY_PUSH(scratch_of(copier), &copier->housed, value);
}

/* Outside its region, a value that has a home is found there and not in the map. */
static void enter_region_of(Copier *copier, BlockId block) {
    if (copier->regions[block] != copier->region)
        while (copier->housed.count)
            copier->map[ARRAY_POP(&copier->housed)] = 0;
    copier->region = copier->regions[block];
}

/* Instructions ------------------------------------------------------------------------------- */

/* Notes that a value's copy is exact, if it is new and the folder can tell it from no other. */
static void note_if_exact(Copier *copier, Value value, Value first_new) {
    Value copy = copier->map[value];
    const Instruction *old = instruction_at(copier->from, value);
    if (copy >= first_new &&
        memcmp(old, built(copier->builder, copy), offsetof(Instruction, operands)) == 0)
        copier->exact[value] = copy;
}

Value copy_unmapped_value(Copier *copier, Value value) {
    Builder *builder = copier->builder;
    Instruction instruction = *instruction_at(copier->from, value);
    if (!is_floating(&instruction))
        return build_load(builder, instruction.type, copier->homes[value], 0, home_access());
    if (instruction.opcode == OP_SLOT) {
        Value *address = &copier->slots[instruction.operands[0]];
        Slot slot = copier->from->slots.items[instruction.operands[0]];
        if (!*address)
            *address = build_slot(builder, slot.size, slot.alignment);
        instruction.operands[0] = built(builder, *address)->operands[0];
    }
    copier->map[value] = build(builder, instruction);
    note_if_exact(copier, value, 0);
    return copier->map[value];
}

Instruction copy_operands(Copier *copier, Value value) {
    Instruction instruction = *instruction_at(copier->from, value);
    unsigned count = opcode_info[instruction.opcode].operand_count;
    for (unsigned i = 0; i < count; i++)
        instruction.operands[i] = copy_value(copier, instruction.operands[i]);
    return instruction;
}

/* The new values, on the stack of arguments. */
static ValueList copy_list(Copier *copier, ValueList list) {
    IdArray *stack = &copier->arguments;
    ARRAY_RESERVE(scratch_of(copier), stack, list.count + 1);
    Value *copies = stack->items + stack->count;
    for (uint32_t i = 0; i < list.count; i++)
        copies[i] = copy_value(copier, list.items[i]);
    return (ValueList){copies, list.count};
}

void copy_with_lists(Copier *copier, Value value, Instruction instruction) {
    const Body *from = copier->from;
    ValueList operands = {0};
    if (instruction.opcode == OP_LOAD_VECTOR)
        instruction = copy_operands(copier, value);
    else
        operands = copy_list(copier, operands_of(from, &instruction));
    ArenaMark mark = arena_mark(scratch_of(copier));
    uint32_t count = result_count(from, value);
    Type *types = ALLOCATE_RAW(scratch_of(copier), Type, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = instruction_at(from, value + i)->type;
    Value first = build_with_lists(copier->builder, instruction, operands, types, count);
    for (uint32_t i = 0; i < count; i++)
        copier->map[value + i] = first + i;
    arena_rewind(scratch_of(copier), mark);
}

/* Most of a body is left as it is by most passes. An instruction whose operands are exact copies,
 * all the way up, has been folded before, and need only be numbered. Returns whether it was. */
static inline bool copy_exactly(Copier *copier, Value value, const Instruction *old) {
    /* A selection is not among these, since a branch may have come to settle it. */
    unsigned count = opcode_info[old->opcode].operand_count;
    if (old->opcode < OP_ADD || old->opcode > OP_STORE || count > 2)
        return false;
    Builder *builder = copier->builder;
    Value a = copy_value(copier, old->operands[0]);
    Value b = count > 1 ? copy_value(copier, old->operands[1]) : 0;
    if (copier->exact[old->operands[0]] != a)
        return false;
    bool is_numbered = old->opcode < OP_LOAD;
    if (is_numbered && count > 1 &&
        (copier->exact[old->operands[1]] != b ||
         ((old->operands[0] < old->operands[1]) != (a < b) && !is_constant(builder, b))))
        return false;
    Value copy = append_instruction(builder, old);
    builder->body.instructions.items[copy].operands[0] = a;
    builder->body.instructions.items[copy].operands[1] = b;
    copier->map[value] = is_numbered ? number_arithmetic(builder, copy, max_u32(a, b)) : copy;
    if (copier->map[value] == copy)
        copier->exact[value] = copy;
    return true;
}

static bool has_exact_operands(const Copier *copier, const Instruction *instruction) {
    for (unsigned i = 0; i < opcode_info[instruction->opcode].operand_count; i++)
        if (copier->exact[instruction->operands[i]] != copier->map[instruction->operands[i]])
            return false;
    return true;
}

static void copy_through_folder(Copier *copier, Value value, const Instruction *old) {
    if (old->opcode == OP_RESULT)
        return;
    Value first_new = copier->builder->body.instructions.count;
    if (old->opcode >= OP_LOAD_VECTOR)
        copy_with_lists(copier, value, *old);
    else
        copier->map[value] = build(copier->builder, copy_operands(copier, value));
    if (!is_arithmetic(old) || has_exact_operands(copier, old))
        note_if_exact(copier, value, first_new);
}

void copy_instruction(Copier *copier, Value value) {
    const Instruction *old = instruction_at(copier->from, value);
    if (!copy_exactly(copier, value, old))
        copy_through_folder(copier, value, old);
}

/* Blocks ------------------------------------------------------------------------------------- */

void copier_start(Copier *copier, Builder *builder, const Body *from, const uint32_t *uses,
                  ValueList arguments) {
    Arena *scratch = builder->program->scratch;
    *copier = (Copier){.builder = builder,
                       .from = from,
                       .uses = uses ? uses : count_uses(builder->program, from),
                       .map = ALLOCATE(scratch, Value, from->instructions.count),
                       .exact = ALLOCATE(scratch, Value, from->instructions.count),
                       .labels = ALLOCATE(scratch, Label, from->blocks.count),
                       .slots = ALLOCATE(scratch, Value, from->slots.count)};
    for (uint32_t i = 0; i < arguments.count; i++)
        copier->map[block_at(from, 0)->first + i] = arguments.items[i];
}

Label copier_label(Copier *copier, BlockId block) {
    if (!copier->labels[block])
        copier->labels[block] = builder_label(copier->builder);
    return copier->labels[block];
}

void copier_bind_parameters(Copier *copier, BlockId id, const Value *values) {
    const Block *block = block_at(copier->from, id);
    if (copier->homes)
        enter_region_of(copier, id);
    uint32_t count = 0;
    for (Value value = block->first; value < block->first + block->parameter_count; value++) {
        if (!copier->uses[value])
            continue;
        copier->map[value] = values[count++];
        if (copier->homes)
            store_in_home(copier, value);
    }
    copier->own_parameter_count = count;
}

void copier_keep_known_bits(Copier *copier, BlockId id) {
    const Block *header = block_at(copier->from, id);
    for (Value value = header->first; value < header->first + header->parameter_count; value++) {
        if (!copier->uses[value])
            continue;
        const Instruction *old = instruction_at(copier->from, value);
        Instruction *copy = &copier->builder->body.instructions.items[copier->map[value]];
        copy->leading_zeros = old->leading_zeros;
        copy->trailing_zeros = old->trailing_zeros;
    }
}

static void note_exact_parameters(Copier *copier, const Block *block, Value first_new) {
    for (Value value = block->first; value < block->first + block->parameter_count; value++)
        if (copier->uses[value])
            note_if_exact(copier, value, first_new);
}

bool copy_block_entry(Copier *copier, BlockId id) {
    Builder *builder = copier->builder;
    const Block *block = block_at(copier->from, id);
    copier->arguments.count = 0;
    if (id == 0) {
        if (builder->body.instructions.count == block->first + block->parameter_count)
            note_exact_parameters(copier, block, 0);
        return true;
    }
    Value first_new = builder->body.instructions.count;
    Label label = copier->labels[id];
    bool is_header = is_loop_header(copier->from, id);
    if (!label || !(is_header ? builder_enter_loop : builder_enter)(builder, label))
        return false;
    copier_bind_parameters(copier, id, builder->parameters.items);
    if (is_header) {
        builder_set_unroll(builder, label, block->unroll);
        copier_keep_known_bits(copier, id);
    }
    note_exact_parameters(copier, block, first_new);
    return true;
}

void copy_block_instructions(Copier *copier, BlockId id) {
    const Block *block = block_at(copier->from, id);
    for (Value value = block->first + block->parameter_count; value < block->end - 1; value++) {
        const Instruction *instruction = instruction_at(copier->from, value);
        if (!copier->uses[value] || is_floating(instruction))
            continue;
        copier->builder->place = instruction->place;
        if (!(copier->rewrite && copier->rewrite(copier, value)) &&
            !copy_exactly(copier, value, instruction))
            copy_through_folder(copier, value, instruction);
        if (copier->homes)
            store_in_home(copier, value);
    }
    copier->builder->place = terminator_of(copier->from, id)->place;
}

Destination copy_edge(Copier *copier, const Edge *edge) {
    IdArray *stack = &copier->arguments;
    ValueList arguments = edge_arguments(copier->from, edge);
    const uint32_t *uses = copier->uses + block_at(copier->from, edge->target)->first;
    uint32_t start = stack->count;
    ARRAY_RESERVE(scratch_of(copier), stack, arguments.count + 1);
    for (uint32_t i = 0; i < arguments.count; i++)
        if (uses[i])
            stack->items[stack->count++] = copy_value(copier, arguments.items[i]);
    if (copier->extend_edge)
        copier->extend_edge(copier, edge);
    return (Destination){copier_label(copier, edge->target),
                         {stack->items + start, stack->count - start},
                         edge->case_value};
}

void copy_terminator_to(Copier *copier, BlockId block, const Destination *targets) {
    Builder *builder = copier->builder;
    const Instruction *terminator = terminator_of(copier->from, block);
    builder->place = terminator->place;
    switch (terminator->opcode) {
    case OP_JUMP:
        build_jump(builder, targets[0]);
        break;
    case OP_BRANCH:
        build_branch(builder, copy_value(copier, terminator->operands[0]), targets[0], targets[1]);
        break;
    case OP_SWITCH:
        build_switch(builder, copy_value(copier, terminator->operands[0]), targets,
                     block_at(copier->from, block)->edge_count);
        break;
    case OP_RETURN:
        build_return(builder, copy_list(copier, operands_of(copier->from, terminator)));
        break;
    default:
        build_unreachable(builder);
        break;
    }
}

void copy_terminator(Copier *copier, BlockId block) {
    uint32_t count = block_at(copier->from, block)->edge_count;
    Destination few[2] = {0};
    Destination *targets = count <= 2 ? few : ALLOCATE_RAW(scratch_of(copier), Destination, count);
    for (uint32_t i = 0; i < count; i++)
        targets[i] = copy_edge(copier, successor_edge(copier->from, block, i));
    copy_terminator_to(copier, block, targets);
}

void copy_blocks(Copier *copier, BlockId first, BlockId end) {
    for (BlockId block = first; block < end; block++) {
        if (copy_block_entry(copier, block)) {
            copy_block_instructions(copier, block);
            copy_terminator(copier, block);
        }
    }
}

void copy_function(Builder *builder, Function *function, unsigned mode, Rewrite *rewrite,
                   void *context) {
    ArenaMark mark = arena_mark(builder->program->scratch);
    Copier copier;
    copier_start(&copier, builder, &function->body, NULL, builder_start(builder, function, mode));
    copier.rewrite = rewrite;
    copier.context = context;
    copy_blocks(&copier, 0, function->body.blocks.count);
    builder_finish(builder);
    arena_rewind(builder->program->scratch, mark);
}
