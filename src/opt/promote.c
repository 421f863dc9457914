/* Scalar replacement: stack slots become SSA values.
 *
 * Each piece of a slot is a variable. The accesses are listed as reads and writes of variables,
 * that list gives a plan of SSA form, and the copy replays the list as it meets the accesses. */
#include "opt/bytes.h"
#include "opt/slot_pieces.h"
#include "opt/ssa.h"

typedef struct Promoter {
    Work *work;
    SlotPieces slots;
    SsaPlan plan;
    Value *values;       /* of each Definition */
    uint32_t next_event; /* in the block being copied */
    ARRAY(Part) parts;   /* what the current instruction has read */
} Promoter;

/* The pieces of a stretch: from the first, up to but not including the one returned in `end`. */
static uint32_t pieces_of(const SlotPieces *slots, Stretch stretch, uint32_t *end) {
    uint32_t first = stretch.spot ? slots->piece_at[stretch.spot] : 0;
    *end = first;
    while (stretch.spot && slots->pieces.items[*end].spot < stretch.spot + stretch.size)
        ++*end;
    return first;
}

static const SlotAccess *access_by(const Promoter *promoter, Value value) {
    uint32_t index = promoter->slots.access_of[value];
    return index ? &promoter->slots.accesses.items[index] : NULL;
}

static void list_events(Promoter *promoter) {
    Work *work = promoter->work;
    const Body *body = work->body;
    ARRAY(Event) events = {0};
    ARRAY_RESERVE(work->scratch, &events, body->instructions.count);
    ARRAY_PUSH(work->scratch, &events, (Event){0});
    uint32_t *first_event = ALLOCATE_RAW(work->scratch, uint32_t, body->blocks.count + 1);
    for (BlockId id = 0; id < body->blocks.count; id++) {
        first_event[id] = events.count;
        for (Value value = block_at(body, id)->first; value < block_at(body, id)->end; value++) {
            const SlotAccess *access = access_by(promoter, value);
            if (!access)
                continue;
            uint32_t end = 0;
            for (uint32_t i = pieces_of(&promoter->slots, access->read, &end); i < end; i++)
                ARRAY_PUSH(work->scratch, &events, (Event){.variable = i});
            for (uint32_t i = pieces_of(&promoter->slots, access->written, &end); i < end; i++)
                ARRAY_PUSH(work->scratch, &events, (Event){.variable = i, .is_write = true});
        }
    }
    first_event[body->blocks.count] = events.count;
    promoter->plan = (SsaPlan){.events = events.items,
                               .first_event = first_event,
                               .event_count = events.count,
                               .variable_count = promoter->slots.pieces.count};
}

static Value value_of(const Promoter *promoter, Definition definition, uint32_t piece) {
    if (definition)
        return promoter->values[definition];
    return build_undefined(promoter->work->builder, promoter->slots.pieces.items[piece].type);
}

static void read_stretch(Promoter *promoter, Stretch stretch) {
    uint32_t end = 0;
    promoter->parts.count = 0;
    for (uint32_t i = pieces_of(&promoter->slots, stretch, &end); i < end; i++) {
        Value value = value_of(promoter, promoter->plan.events[promoter->next_event++].seen, i);
        int32_t offset = (int32_t)(promoter->slots.pieces.items[i].spot - stretch.spot);
        ARRAY_PUSH(promoter->work->scratch, &promoter->parts, (Part){value, offset});
    }
}

/* What a store, copy or fill puts at an offset within what it writes. */
static Value written_value(Copier *copier, const Instruction *instruction, int32_t offset,
                           Type type) {
    const Promoter *promoter = copier->context;
    Builder *builder = copier->builder;
    if (promoter->parts.count)
        return read_parts(builder, promoter->parts.items, promoter->parts.count, offset, type);
    Value source = copy_value(copier, instruction->operands[1]);
    if (instruction->opcode == OP_STORE)
        return type_of(builder, source) == type ? source
                                                : extract_part(builder, source, offset, type);
    if (instruction->opcode == OP_MEMSET)
        return repeat_byte(builder, source, type);
    uint32_t size = instruction_at(copier->from, instruction->operands[2])->operands[0];
    return build_load(builder, type, source, offset,
                      piece_of_read(source_access(instruction->access), (uint32_t)offset, size));
}

static bool rewrite_access(Copier *copier, Value value) {
    Promoter *promoter = copier->context;
    const Instruction *instruction = instruction_at(copier->from, value);
    const SlotAccess *access = access_by(promoter, value);
    if (!access)
        return false;
    read_stretch(promoter, access->read);
    const Part *parts = promoter->parts.items;
    if (instruction->opcode == OP_LOAD) {
        copier->map[value] =
            read_parts(copier->builder, parts, promoter->parts.count, 0, instruction->type);
    } else if (!access->written.spot) {
        Value address = copy_value(copier, instruction->operands[0]);
        for (uint32_t i = 0; i < promoter->parts.count; i++)
            if (built(copier->builder, parts[i].value)->opcode != OP_UNDEFINED)
                build_store(copier->builder, parts[i].value, address, parts[i].offset,
                            access_moved(destination_access(instruction->access), parts[i].offset));
    }
    uint32_t end = 0;
    for (uint32_t i = pieces_of(&promoter->slots, access->written, &end); i < end; i++) {
        SlotPiece piece = promoter->slots.pieces.items[i];
        Definition write = promoter->next_event++;
        if (promoter->plan.is_needed[write])
            promoter->values[write] = written_value(
                copier, instruction, (int32_t)(piece.spot - access->written.spot), piece.type);
    }
    return true;
}

static void pass_variables(Copier *copier, const Edge *edge) {
    const Promoter *promoter = copier->context;
    const SsaPlan *plan = &promoter->plan;
    const Definition *passed = plan->passed[edge - copier->from->edges.items];
    uint32_t first = plan->first_merge[edge->target];
    for (uint32_t merge = first; merge < plan->first_merge[edge->target + 1]; merge++)
        if (plan->is_needed[plan->event_count + merge])
            ARRAY_PUSH(promoter->work->scratch, &copier->arguments,
                       value_of(promoter, passed[merge - first], plan->merged[merge]));
}

static void receive_variables(Copier *copier, BlockId block, const Value *values) {
    Promoter *promoter = copier->context;
    const SsaPlan *plan = &promoter->plan;
    for (uint32_t merge = plan->first_merge[block]; merge < plan->first_merge[block + 1]; merge++)
        if (plan->is_needed[plan->event_count + merge])
            promoter->values[plan->event_count + merge] = *values++;
    promoter->next_event = plan->first_event[block];
}

bool promote_slots(Work *work) {
    Promoter promoter = {.work = work};
    if (!find_slot_pieces(work, &promoter.slots))
        return false;
    uint32_t block_count = work->body->blocks.count;
    list_events(&promoter);
    plan_ssa(work->scratch, work->body, &promoter.plan);
    promoter.values = ALLOCATE_RAW(
        work->scratch, Value, promoter.plan.event_count + promoter.plan.first_merge[block_count]);
    return rewrite_with_parameters(work, rewrite_access, pass_variables, receive_variables,
                                   &promoter);
}
