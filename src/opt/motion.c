#include "opt/motion.h"

typedef struct Arrivals {
    Value from_earlier; /* lists, linked through `next` */
    Value from_later;
} Arrivals;

static void copy_arrivals(Copier *copier, Value first, const Value *next) {
    for (Value value = first; value; value = next[value]) {
        copier->builder->place = instruction_at(copier->from, value)->place;
        copy_instruction(copier, value);
    }
}

void move_instructions(Work *work, const BlockId *destinations) {
    const Body *body = work->body;
    Arrivals *arrivals = ALLOCATE(work->scratch, Arrivals, body->blocks.count);
    Value *next = ALLOCATE_RAW(work->scratch, Value, body->instructions.count);
    for (BlockId id = body->blocks.count; id-- > 0;) {
        const Block *block = block_at(body, id);
        for (Value value = block->end - 1; value-- > block->first;) {
            BlockId to = destinations[value];
            if (to == id || !work->uses[value] || is_floating(instruction_at(body, value)))
                continue;
            Value *list = to > id ? &arrivals[to].from_earlier : &arrivals[to].from_later;
            next[value] = *list;
            *list = value;
            work->uses[value] = 0; /* so that its own block leaves it out */
        }
    }
    Copier copier;
    start_copy(work, &copier, NULL, NULL);
    for (BlockId id = 0; id < body->blocks.count; id++) {
        if (!copy_block_entry(&copier, id))
            continue;
        copy_arrivals(&copier, arrivals[id].from_earlier, next);
        copy_block_instructions(&copier, id);
        copy_arrivals(&copier, arrivals[id].from_later, next);
        copy_terminator(&copier, id);
    }
    finish_copy(work, &copier);
}
