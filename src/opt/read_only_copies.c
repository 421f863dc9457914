/* Removes a slot that only ever holds a copy of a kernel's parameter or of a constant, and reads
 * the original instead. Unlike promotion this allows indexing by a variable, which is how tables
 * and parameter structures stay out of local memory. */
#include "ir/fold.h"
#include "opt/origins.h"

/* An address that is available everywhere: a symbol or one of the function's parameters. */
typedef struct Source {
    Value root;
    Space space;
    uint64_t offset;
} Source;

static Source read_only_source(const Work *work, const Instruction *copy) {
    const Body *body = work->body;
    if (copy->opcode != OP_MEMCPY || !access_is_plain(copy->access))
        return (Source){0};
    Source source = {copy->operands[1], copy->access.source_space, 0};
    for (;;) {
        const Instruction *address = instruction_at(body, source.root);
        uint64_t offset = 0;
        if (has_immediate(body, address, OP_OFFSET, &offset))
            source.offset += offset;
        else if (address->opcode == OP_TO_GENERIC)
            source.space = address->detail;
        else
            break;
        source.root = address->operands[0];
    }
    const Instruction *root = instruction_at(body, source.root);
    if (root->opcode == OP_SYMBOL) {
        const Symbol *symbol = symbol_at(work->program, root->operands[0]);
        if (symbol->kind == SYMBOL_VARIABLE &&
            (symbol->variable->is_read_only || symbol->space == SPACE_CONSTANT))
            return source;
    }
    bool is_parameter = root->opcode == OP_PARAMETER && root->operands[1] == 0;
    return is_parameter && source.space == SPACE_PARAMETER ? source : (Source){0};
}

static bool fills_slot_from_read_only(const Work *work, const Instruction *copy) {
    if (!read_only_source(work, copy).root)
        return false;
    const Instruction *address = instruction_at(work->body, copy->operands[0]);
    const Instruction *size = instruction_at(work->body, copy->operands[2]);
    if (address->opcode != OP_SLOT || size->opcode != OP_CONSTANT)
        return false;
    Slot slot = work->body->slots.items[address->operands[0]];
    /* The slot's accesses may count on its alignment. */
    unsigned source_alignment =
        max_u32(copy->access.source_alignment_log2,
                instruction_at(work->body, copy->operands[1])->trailing_zeros);
    return constant_bits(size) == slot.size &&
           source_alignment >= alignment_log2_of(slot.alignment);
}

/* Counts the writes to each slot. A read that is volatile or names the slot's own space counts too,
 * since it cannot be pointed elsewhere. */
static uint32_t *count_writes(const Work *work, const Origins *origins) {
    const Body *body = work->body;
    uint32_t *counts = ALLOCATE(work->scratch, uint32_t, origins->objects.count);
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (!work->uses[value])
            continue;
        if (instruction->opcode == OP_FROM_GENERIC ||
            (instruction->opcode == OP_SLOT && instruction->detail != SPACE_GENERIC))
            counts[origins->of[value].object]++;
        else if (is_memory_operation(instruction) && instruction->opcode != OP_FENCE &&
                 instruction_effects(work->program, body, instruction) != EFFECT_READS)
            counts[origins->of[operands_of(body, instruction).items[0]].object]++;
        if (is_block_operation(instruction) && instruction->access.is_volatile)
            counts[origins->of[instruction->operands[1]].object]++;
    }
    return counts;
}

/* Accesses come to name the parameter space, but a comparison, as memmove makes to choose its
 * direction, needs a parameter's generic address, which older targets lack. */
static bool *find_unfit_for_parameters(const Work *work, const Origins *origins) {
    Target target = work->program->options->target;
    bool *is_unfit = ALLOCATE(work->scratch, bool, origins->objects.count);
    if (target.architecture >= 70 && (!target.ptx_version || target.ptx_version >= 77))
        return is_unfit;
    for (Value value = 1; value < work->body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(work->body, value);
        bool compares = instruction->opcode == OP_COMPARE || instruction->opcode == OP_MEMMOVE;
        for (unsigned i = 0; i < 2 && compares && work->uses[value]; i++)
            is_unfit[origins->of[instruction->operands[i]].object] = true;
    }
    return is_unfit;
}

bool forward_read_only_copies(Work *work) {
    const Body *body = work->body;
    if (!body->slots.count || !body_has(work, fills_slot_from_read_only))
        return false;
    Origins origins = find_origins(work);
    const uint32_t *write_counts = count_writes(work, &origins);
    const bool *is_unfit = find_unfit_for_parameters(work, &origins);
    IdArray copies = {0};
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *copy = instruction_at(body, value);
        if (!fills_slot_from_read_only(work, copy))
            continue;
        uint32_t object = origins.of[copy->operands[0]].object;
        if (is_unfit[object] && read_only_source(work, copy).space == SPACE_PARAMETER)
            continue;
        if (write_counts[object] == 1 && !origins.objects.items[object].escapes)
            ARRAY_PUSH(work->scratch, &copies, value);
    }
    if (!copies.count)
        return false;
    Copier copier;
    start_copy(work, &copier, NULL, NULL);
    for (uint32_t i = 0; i < copies.count; i++) {
        const Instruction *copy = instruction_at(body, copies.items[i]);
        Source source = read_only_source(work, copy);
        Value address = build_space_cast(work->builder, copy_value(&copier, source.root),
                                         source.space, SPACE_GENERIC);
        copier.map[copy->operands[0]] =
            build_immediate(work->builder, OP_OFFSET, address, source.offset);
        work->uses[copies.items[i]] = 0;
    }
    copy_blocks(&copier, 0, body->blocks.count);
    finish_copy(work, &copier);
    return true;
}
