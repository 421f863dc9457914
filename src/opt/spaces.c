/* Names the space of each access whose address is known to lie in one, and marks the loads from
 * memory that a kernel never writes.
 *
 * A global address serves as it is. Any other gets a twin in its own space, computed alongside the
 * generic one, which usually ends up dead. */
#include "opt/origins.h"

typedef struct Spaces {
    Work *work;
    Origins origins;
    Value *twins;               /* by old value; a new one */
    bool *is_written;           /* by object */
    bool writes_shared_objects; /* anything in global memory that is not one private object */
} Spaces;

/* The space in which a generic address has a twin, or SPACE_GENERIC. */
static Space twin_space(const Spaces *spaces, Value value) {
    Space space = spaces->origins.of[value].space;
    return space == SPACE_GLOBAL || instruction_at(spaces->work->body, value)->type != TYPE_I64
               ? SPACE_GENERIC
               : space;
}

static Value twin_of(Copier *copier, Value value, Space space) {
    const Spaces *spaces = copier->context;
    if (spaces->twins[value] && twin_space(spaces, value) == space)
        return spaces->twins[value];
    return build_space_cast(copier->builder, copy_value(copier, value), SPACE_GENERIC, space);
}

/* Twins follow offsets, selections and parameters. Casting anything else is as good. */
static void build_twin(Copier *copier, Value value, Space space) {
    const Spaces *spaces = copier->context;
    Builder *builder = copier->builder;
    const Value *operands = instruction_at(copier->from, value)->operands;
    if (instruction_at(copier->from, value)->opcode == OP_OFFSET) {
        Value base = twin_of(copier, operands[0], space);
        Value offset =
            build_resize(builder, address_type(space), copy_value(copier, operands[1]), true);
        spaces->twins[value] = build_binary(builder, OP_OFFSET, base, offset);
    } else {
        Value if_true = twin_of(copier, operands[1], space);
        Value if_false = twin_of(copier, operands[2], space);
        spaces->twins[value] =
            build_select(builder, copy_value(copier, operands[0]), if_true, if_false);
    }
}

static void pass_twins(Copier *copier, const Edge *edge) {
    const Spaces *spaces = copier->context;
    ValueList arguments = edge_arguments(copier->from, edge);
    Value first = block_at(copier->from, edge->target)->first;
    for (uint32_t i = 0; i < arguments.count; i++) {
        Space space = twin_space(spaces, first + i);
        if (copier->uses[first + i] && space != SPACE_GENERIC)
            ARRAY_PUSH(spaces->work->scratch, &copier->arguments,
                       twin_of(copier, arguments.items[i], space));
    }
}

static void receive_twins(Copier *copier, BlockId id, const Value *twins) {
    const Spaces *spaces = copier->context;
    const Block *block = block_at(copier->from, id);
    for (Value value = block->first; id && value < block->first + block->parameter_count; value++)
        if (copier->uses[value] && twin_space(spaces, value) != SPACE_GENERIC)
            spaces->twins[value] = *twins++;
}

/* Read-only memory --------------------------------------------------------------------------- */

static void find_writes(Spaces *spaces) {
    const Work *work = spaces->work;
    for (Value value = 1; value < work->body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(work->body, value);
        unsigned effects = instruction_effects(work->program, work->body, instruction);
        if (!(effects & EFFECTS_KEPT) || is_terminator(instruction))
            continue;
        if (!is_memory_operation(instruction) || instruction->opcode == OP_FENCE) {
            spaces->writes_shared_objects |= (effects & EFFECT_WRITES) != 0;
            continue;
        }
        /* A volatile or atomic read hints that someone else writes, so it counts as a write. */
        Origin origin = spaces->origins.of[operands_of(work->body, instruction).items[0]];
        spaces->is_written[origin.object] = true;
        bool may_be_global =
            instruction->access.space <= SPACE_GLOBAL && origin.space <= SPACE_GLOBAL;
        if (effects & EFFECT_SYNCHRONIZES ||
            (may_be_global && (effects & EFFECT_VOLATILE ||
                               !is_private(&spaces->origins.objects.items[origin.object]))))
            spaces->writes_shared_objects = true;
    }
}

static bool reads_invariant_memory(const Spaces *spaces, const Instruction *load, Space space) {
    if (load->opcode != OP_LOAD || !access_is_plain(load->access))
        return false;
    uint32_t id = spaces->origins.of[load->operands[0]].object;
    const Object *object = &spaces->origins.objects.items[id];
    if (object->is_read_only || space == SPACE_CONSTANT || space == SPACE_PARAMETER)
        return true;
    if (space != SPACE_GLOBAL || !spaces->work->function->is_kernel)
        return false;
    return is_private(object) ? !spaces->is_written[id] : !spaces->writes_shared_objects;
}

/* Rewriting ---------------------------------------------------------------------------------- */

static Access improved_access(const Spaces *spaces, const Instruction *instruction) {
    Access access = instruction->access;
    Space known = spaces->origins.of[instruction->operands[0]].space;
    if (access.space == SPACE_GENERIC && space_allows(known, instruction))
        access.space = known;
    access.is_invariant |= reads_invariant_memory(spaces, instruction, access.space);
    return access;
}

static bool has_one_address(const Instruction *instruction) {
    return is_scalar_access(instruction) || instruction->opcode == OP_COMPARE_SWAP;
}

static bool rewrite_access(Copier *copier, Value value) {
    const Instruction *old = instruction_at(copier->from, value);
    Instruction instruction = copy_operands(copier, value);
    instruction.access = improved_access(copier->context, old);
    if (instruction.access.space != old->access.space && instruction.access.space != SPACE_GLOBAL)
        instruction.operands[0] = twin_of(copier, old->operands[0], instruction.access.space);
    copier->map[value] = build(copier->builder, instruction);
    return true;
}

/* Offsets within a space are small, so as signed numbers they keep their order even just below it.
 */
static bool rewrite_comparison(Copier *copier, Value value) {
    const Spaces *spaces = copier->context;
    const Instruction *comparison = instruction_at(copier->from, value);
    const Value *operands = comparison->operands;
    Space space = twin_space(spaces, operands[0]);
    if (space != SPACE_SHARED || twin_space(spaces, operands[1]) != space ||
        spaces->origins.of[operands[0]].may_be_null || spaces->origins.of[operands[1]].may_be_null)
        return false;
    Value left = twin_of(copier, operands[0], space);
    copier->map[value] = build_compare(copier->builder, comparison->detail | IF_SIGNED, left,
                                       twin_of(copier, operands[1], space));
    return true;
}

/* The space that a `wmma` load or store could name for its first input, or SPACE_GENERIC. */
static Space matrix_space(const Spaces *spaces, const Instruction *instruction) {
    if (instruction->opcode != OP_ASSEMBLY ||
        !template_at(spaces->work->program, instruction->operands[2])->space_position)
        return SPACE_GENERIC;
    Space space = spaces->origins.of[operands_of(spaces->work->body, instruction).items[0]].space;
    return space == SPACE_GLOBAL || space == SPACE_SHARED ? space : SPACE_GENERIC;
}

static TemplateId template_in_space(const Work *work, TemplateId id, Space space) {
    Template template = *template_at(work->program, id);
    String name = string_of(space_name(space));
    uint32_t position = template.space_position;
    char *text = arena_allocate(work->scratch, template.text.length + 1 + name.length);
    memcpy(text, template.text.data, position + 1); /* up to and including a dot */
    memcpy(text + position + 1, name.data, name.length);
    memcpy(text + position + 1 + name.length, template.text.data + position,
           template.text.length - position);
    template.text = (String){text, template.text.length + 1 + name.length};
    template.space_position = 0;
    return program_intern_template(work->program, &template);
}

static bool rewrite_matrix_access(Copier *copier, Value value) {
    const Spaces *spaces = copier->context;
    Instruction access = *instruction_at(copier->from, value);
    Space space = matrix_space(spaces, &access);
    if (space == SPACE_GENERIC)
        return false;
    Value address = operands_of(copier->from, &access).items[0];
    Value generic = copy_value(copier, address);
    if (space != SPACE_GLOBAL)
        copier->map[address] = twin_of(copier, address, space);
    access.operands[2] = template_in_space(spaces->work, access.operands[2], space);
    copy_with_lists(copier, value, access);
    copier->map[address] = generic;
    return true;
}

static bool rewrite_sum(Copier *copier, Value value) {
    const Spaces *spaces = copier->context;
    int side = pointer_in_sum(copier->from, &spaces->origins, instruction_at(copier->from, value));
    if (side < 0)
        return false;
    Instruction sum = copy_operands(copier, value);
    copier->map[value] =
        build_binary(copier->builder, OP_OFFSET, sum.operands[side], sum.operands[!side]);
    return true;
}

static bool rewrite_instruction(Copier *copier, Value value) {
    const Instruction *instruction = instruction_at(copier->from, value);
    if (has_one_address(instruction))
        return rewrite_access(copier, value);
    if (instruction->opcode == OP_ASSEMBLY)
        return rewrite_matrix_access(copier, value);
    if (instruction->opcode == OP_ADD)
        return rewrite_sum(copier, value);
    if (instruction->opcode == OP_COMPARE)
        return rewrite_comparison(copier, value);
    if (instruction->opcode == OP_FROM_GENERIC) {
        copier->map[value] = twin_of(copier, instruction->operands[0], instruction->detail);
        return true;
    }
    Space space = twin_space(copier->context, value);
    if ((instruction->opcode == OP_OFFSET || instruction->opcode == OP_SELECT) &&
        space != SPACE_GENERIC)
        build_twin(copier, value, space);
    return false;
}

static bool finds_anything(const Spaces *spaces) {
    const Work *work = spaces->work;
    for (Value value = 1; value < work->body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(work->body, value);
        if (!work->uses[value])
            continue;
        if (instruction->opcode == OP_FROM_GENERIC || matrix_space(spaces, instruction))
            return true;
        if (!has_one_address(instruction))
            continue;
        Instruction improved = {.access = improved_access(spaces, instruction)};
        if (improved.modifiers != instruction->modifiers)
            return true;
    }
    return false;
}

bool infer_spaces(Work *work) {
    const Body *body = work->body;
    Spaces spaces = {.work = work, .origins = find_origins(work)};
    spaces.is_written = ALLOCATE(work->scratch, bool, spaces.origins.objects.count);
    find_writes(&spaces);
    if (!finds_anything(&spaces))
        return false;
    spaces.twins = ALLOCATE(work->scratch, Value, body->instructions.count);
    return rewrite_with_parameters(work, rewrite_instruction, pass_twins, receive_twins, &spaces);
}
