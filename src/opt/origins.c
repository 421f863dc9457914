/* Origins flow forward from slots, symbols and a kernel's arguments, and are assumed to agree
 * around a loop until a round shows otherwise. The host can only name global memory, so that is
 * where any address that a kernel is given points. */
#include "opt/origins.h"

#include "ir/fold.h"

enum { ROUND_LIMIT = 12 }; /* after which loops' parameters are given up on */

static const Origin UNKNOWN = {.may_be_null = true, .is_reached = true};

static uint32_t add_object(const Work *work, Origins *origins, Object object) {
    ARRAY_PUSH(work->scratch, &origins->objects, object);
    return origins->objects.count - 1;
}

static Origin origin_of_symbol(const Work *work, Origins *origins, SymbolId id) {
    const Symbol *symbol = symbol_at(work->program, id);
    if (symbol->kind != SYMBOL_VARIABLE)
        return UNKNOWN;
    Origin origin = {.space = symbol->space, .is_reached = true};
    origin.may_be_null = symbol->linkage == LINKAGE_IMPORTED_WEAK;
    /* All arrays of dynamic shared memory begin at one address. */
    if (symbol->space != SPACE_SHARED || symbol->linkage < LINKAGE_IMPORTED)
        origin.object = add_object(
            work, origins, (Object){OBJECT_VARIABLE, symbol->variable->is_read_only, true, true});
    return origin;
}

static void seed_arguments(const Work *work, Origins *origins) {
    const Signature *signature = signature_at(work->program, work->function->signature);
    Origin *arguments = origins->of + block_at(work->body, 0)->first;
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        for (uint32_t k = parameter->first_piece;
             k < parameter->first_piece + parameter->piece_count; k++) {
            arguments[k] = UNKNOWN;
            if (!work->function->is_kernel || signature->arguments[k].type != TYPE_I64 ||
                (parameter->is_pointer && parameter->pointee_space > SPACE_GLOBAL))
                continue;
            bool is_by_address = parameter->passing == PASS_BY_ADDRESS;
            bool is_noalias = is_by_address || (parameter->is_pointer && parameter->is_noalias);
            Object object = {is_noalias ? OBJECT_NOALIAS_PARAMETER : OBJECT_PARAMETER,
                             is_by_address, false, parameter->is_pointer};
            arguments[k].object = add_object(work, origins, object);
            arguments[k].space = is_by_address ? SPACE_PARAMETER : SPACE_GLOBAL;
        }
    }
}

static void seed_floating_values(const Work *work, Origins *origins) {
    const Body *body = work->body;
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (instruction->opcode == OP_SLOT)
            origins->of[value] = (Origin){1 + instruction->operands[0], SPACE_LOCAL, false, true};
        else if (instruction->opcode == OP_SYMBOL)
            origins->of[value] = origin_of_symbol(work, origins, instruction->operands[0]);
        else if (instruction->opcode == OP_CONSTANT)
            origins->of[value] =
                constant_bits(instruction) ? UNKNOWN : (Origin){.may_be_null = true};
    }
}

static Origin meet(Origin left, Origin right) {
    Origin result = left.is_reached ? left : right;
    if (left.is_reached && right.is_reached) {
        result.object = left.object == right.object ? left.object : 0;
        result.space = left.space == right.space ? left.space : SPACE_GENERIC;
    }
    result.may_be_null = left.may_be_null || right.may_be_null;
    return result;
}

static Origin origin_of_parameter(const Body *body, const Origin *of,
                                  const Instruction *parameter) {
    Origin origin = {0};
    for (uint32_t edge = block_at(body, parameter->operands[1])->incoming; edge;
         edge = edge_at(body, edge)->next)
        origin = meet(origin, of[incoming_argument(body, edge, parameter)]);
    return origin;
}

/* Rounding an address to an alignment, by integer arithmetic, keeps it in its space. */
static bool is_small_adjustment(const Body *body, const Instruction *instruction) {
    uint64_t bits = 0;
    return (has_immediate(body, instruction, OP_ADD, &bits) && bits < 4096) ||
           (has_immediate(body, instruction, OP_AND, &bits) && ~bits < 4096);
}

/* Whether a value is plainly a count of bytes, and no address or distance between two. */
static bool is_number(const Body *body, const Origins *origins, Value value, unsigned depth) {
    const Instruction *instruction = instruction_at(body, value);
    if (instruction->opcode == OP_PARAMETER)
        return instruction->operands[1] == 0 &&
               origins->objects.items[origins->of[value].object].kind == OBJECT_PARAMETER &&
               !origins->objects.items[origins->of[value].object].is_pointer;
    if (instruction->opcode == OP_ADD || instruction->opcode == OP_SUB)
        return depth && is_number(body, origins, instruction->operands[0], depth - 1) &&
               is_number(body, origins, instruction->operands[1], depth - 1);
    return instruction->opcode == OP_CONSTANT || instruction->opcode == OP_MUL ||
           instruction->opcode == OP_SHL || is_extension(instruction);
}

int pointer_in_sum(const Body *body, const Origins *origins, const Instruction *sum) {
    for (int side = 0; side < 2 && sum->opcode == OP_ADD; side++) {
        const Object *object = &origins->objects.items[origins->of[sum->operands[side]].object];
        if (object->kind == OBJECT_PARAMETER && object->is_pointer &&
            is_number(body, origins, sum->operands[!side], 4))
            return side;
    }
    return -1;
}

static Origin origin_of_instruction(const Body *body, const Origins *origins,
                                    const Instruction *instruction) {
    const Origin *of = origins->of;
    if (instruction->type != TYPE_I64 && instruction->type != TYPE_I32)
        return UNKNOWN;
    Origin origin = UNKNOWN;
    switch (instruction->opcode) {
    case OP_SELECT:
        return meet(of[instruction->operands[1]], of[instruction->operands[2]]);
    case OP_OFFSET:
    case OP_FREEZE:
        return of[instruction->operands[0]].is_reached ? of[instruction->operands[0]] : UNKNOWN;
    case OP_TO_GENERIC:
    case OP_FROM_GENERIC:
        origin = of[instruction->operands[0]].is_reached ? of[instruction->operands[0]] : UNKNOWN;
        origin.space = instruction->detail;
        return origin;
    case OP_LOAD:
        if (instruction->type == TYPE_I64 &&
            (instruction->access.space == SPACE_PARAMETER ||
             of[instruction->operands[0]].space == SPACE_PARAMETER))
            origin.space = SPACE_GLOBAL;
        return origin;
    case OP_ADD:
    case OP_AND:
        if (pointer_in_sum(body, origins, instruction) >= 0)
            return of[instruction->operands[pointer_in_sum(body, origins, instruction)]];
        if (is_small_adjustment(body, instruction) &&
            of[instruction->operands[0]].space != SPACE_PARAMETER)
            origin.space = of[instruction->operands[0]].space;
        return origin;
    default:
        return origin;
    }
}

/* A counter that starts at zero would otherwise pass for a null pointer, and cost a round. */
static bool is_counter(const Body *body, BlockId header, const Instruction *parameter) {
    Value next = incoming_argument(body, block_at(body, header)->incoming, parameter);
    return instruction_at(body, next)->opcode == OP_ADD;
}

static void propagate(const Work *work, const Origins *origins, bool gives_up) {
    Origin *of = origins->of;
    const Body *body = work->body;
    for (BlockId id = 0; id < body->blocks.count; id++) {
        const Block *block = block_at(body, id);
        Value value = block->first;
        for (; value < block->first + block->parameter_count; value++) {
            const Instruction *parameter = instruction_at(body, value);
            if (id == 0 || !work->uses[value])
                continue;
            Origin merged = origin_of_parameter(body, of, parameter);
            if (!is_loop_header(body, id))
                of[value] = merged;
            else if (gives_up || (!merged.is_reached && is_counter(body, id, parameter)))
                of[value] = UNKNOWN;
            else
                of[value] = meet(of[value], merged);
        }
        for (; value < block->end - 1; value++) {
            const Instruction *instruction = instruction_at(body, value);
            if (work->uses[value] && !is_floating(instruction))
                of[value] = origin_of_instruction(body, origins, instruction);
        }
    }
}

/* Whether what the back edges bring agrees with what was assumed of the loops' parameters. */
static bool has_settled(const Work *work, const Origin *of) {
    const Body *body = work->body;
    for (LoopId loop = 1; loop < body->loops.count; loop++) {
        const Block *header = block_at(body, loop_at(body, loop)->header);
        for (Value value = header->first; value < header->first + header->parameter_count;
             value++) {
            if (!work->uses[value])
                continue;
            Origin old = of[value];
            Origin merged = meet(old, origin_of_parameter(body, of, instruction_at(body, value)));
            if (old.object != merged.object || old.space != merged.space ||
                old.may_be_null != merged.may_be_null || old.is_reached != merged.is_reached)
                return false;
        }
    }
    return true;
}

static bool is_address_operand(const Instruction *instruction, uint32_t index) {
    if (instruction->opcode == OP_MEMCPY || instruction->opcode == OP_MEMMOVE)
        return index < 2;
    return is_memory_operation(instruction) && index == 0;
}

/* An object escapes through any use that does not access it, compare it or keep track of it. */
static void find_escapes(const Work *work, Origins *origins) {
    const Body *body = work->body;
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(body, value);
        if (!work->uses[value] || instruction->opcode == OP_COMPARE)
            continue;
        uint32_t kept = origins->of[value].object;
        ValueList operands = operands_of(body, instruction);
        for (uint32_t i = 0; i < operands.count; i++) {
            uint32_t object = origins->of[operands.items[i]].object;
            if (object != kept && !is_address_operand(instruction, i))
                origins->objects.items[object].escapes = true;
        }
        if (instruction->opcode != OP_PARAMETER || kept)
            continue;
        for (uint32_t edge = block_at(body, instruction->operands[1])->incoming; edge;
             edge = edge_at(body, edge)->next) {
            Value argument = incoming_argument(body, edge, instruction);
            origins->objects.items[origins->of[argument].object].escapes = true;
        }
    }
}

/* Only these care whether they escape. */
static bool has_private_candidate(const Origins *origins) {
    for (uint32_t i = 0; i < origins->objects.count; i++)
        if (is_private(&origins->objects.items[i]))
            return true;
    return false;
}

Origins find_origins(const Work *work) {
    const Body *body = work->body;
    Origins origins = {.of = ALLOCATE(work->scratch, Origin, body->instructions.count)};
    add_object(work, &origins, (Object){.kind = OBJECT_UNKNOWN});
    for (uint32_t slot = 0; slot < body->slots.count; slot++)
        add_object(work, &origins, (Object){.kind = OBJECT_SLOT});
    seed_arguments(work, &origins);
    seed_floating_values(work, &origins);
    unsigned round = 0;
    do
        propagate(work, &origins, round++ == ROUND_LIMIT);
    while (!has_settled(work, origins.of));
    if (has_private_candidate(&origins))
        find_escapes(work, &origins);
    return origins;
}
