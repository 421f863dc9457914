#include "opt/alias.h"

enum { WRITE_SEARCH_LIMIT = 512 };

static Touch describe(const Work *work, const Origins *origins, Value value, unsigned effects) {
    const Instruction *instruction = instruction_at(work->body, value);
    Touch touch = {.value = value, .effects = (uint8_t)effects};
    if (!is_scalar_access(instruction) && instruction->opcode != OP_COMPARE_SWAP)
        return touch;
    Origin origin = origins->of[instruction->operands[0]];
    touch.has_region = true;
    touch.region = (Region){
        .address = instruction->operands[0],
        .offset = is_scalar_access(instruction) ? access_offset(instruction) : 0,
        .size = type_size(accessed_type(work->body, value)),
        .object = origin.object,
        .space = instruction->access.space ? instruction->access.space : origin.space,
        .is_invariant = instruction->opcode == OP_LOAD && instruction->access.is_invariant};
    return touch;
}

Aliases find_aliases(const Work *work) {
    const Body *body = work->body;
    Aliases aliases = {.origins = find_origins(work)};
    aliases.all.first = ALLOCATE_RAW(work->scratch, uint32_t, body->blocks.count + 1);
    aliases.writes.first = ALLOCATE_RAW(work->scratch, uint32_t, body->blocks.count + 1);
    for (BlockId id = 0;; id++) {
        aliases.all.first[id] = aliases.all.touches.count;
        aliases.writes.first[id] = aliases.writes.touches.count;
        if (id == body->blocks.count)
            return aliases;
        for (Value value = block_at(body, id)->first; value < block_at(body, id)->end - 1;
             value++) {
            const Instruction *instruction = instruction_at(body, value);
            if (instruction->opcode < OP_LOAD || !work->uses[value])
                continue;
            unsigned effects = instruction_effects(work->program, body, instruction);
            if (!(effects & ~(unsigned)EFFECT_CONVERGENT))
                continue;
            Touch touch = describe(work, &aliases.origins, value, effects);
            ARRAY_PUSH(work->scratch, &aliases.all.touches, touch);
            if (effects & (EFFECT_WRITES | EFFECT_SYNCHRONIZES))
                ARRAY_PUSH(work->scratch, &aliases.writes.touches, touch);
        }
    }
}

static bool spaces_may_overlap(Space left, Space right) {
    return left == right || left == SPACE_GENERIC || right == SPACE_GENERIC ||
           (address_type(left) == TYPE_I32 && address_type(right) == TYPE_I32);
}

static bool objects_may_overlap(const Object *left, const Object *right) {
    if (left->kind == OBJECT_UNKNOWN || right->kind == OBJECT_UNKNOWN)
        return !is_private(left) && !is_private(right);
    /* An ordinary argument may point into a variable, or where another one does. */
    if (left->kind == OBJECT_PARAMETER)
        return right->kind == OBJECT_PARAMETER || right->kind == OBJECT_VARIABLE;
    return left->kind == OBJECT_VARIABLE && right->kind == OBJECT_PARAMETER;
}

static bool regions_may_overlap(const Aliases *aliases, const Region *left, const Region *right) {
    if (left->is_invariant || right->is_invariant || !spaces_may_overlap(left->space, right->space))
        return false;
    if (left->address == right->address && left->space == right->space)
        return left->offset < (int64_t)right->offset + right->size &&
               right->offset < (int64_t)left->offset + left->size;
    const Object *objects = aliases->origins.objects.items;
    return left->object == right->object ||
           objects_may_overlap(&objects[left->object], &objects[right->object]);
}

bool may_touch(const Aliases *aliases, const Touch *touch, const Region *region) {
    if (region->is_invariant)
        return false;
    if (touch->has_region && regions_may_overlap(aliases, &touch->region, region))
        return true;
    if (touch->has_region && !(touch->effects & EFFECT_SYNCHRONIZES))
        return false;
    /* Other threads run the same code, so only a thread's own frame is safe from them. */
    const Object *object = &aliases->origins.objects.items[region->object];
    return object->kind != OBJECT_SLOT || object->escapes;
}

bool may_be_written(const Aliases *aliases, uint32_t first, uint32_t end, const Region *region) {
    if (region->is_invariant)
        return false;
    if (end - first > WRITE_SEARCH_LIMIT)
        return true;
    for (uint32_t i = first; i < end; i++)
        if (may_touch(aliases, &aliases->writes.touches.items[i], region))
            return true;
    return false;
}
