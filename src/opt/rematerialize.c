/* Rematerializing: computes a cheap value again after a barrier, in place of keeping it in a
 * register. Value numbering makes each phase of a kernel share what the one before derived from the
 * same items, such as digits and addresses, and so can triple the registers that an item takes.
 *
 * Lifetimes are taken to be intervals in the order of the instructions, which is close enough. */
#include "opt/passes.h"

enum {
    CROWDED_REGISTERS = 40, /* with fewer, a multiprocessor holds nearly all the threads it can */
    SHORTEST_PHASE = 64,    /* in instructions */
    DEEPEST_CHAIN = 5,
    SLACK = 16,      /* instructions by which an operand may be made to live longer */
    SHARED_USES = 8, /* a value with this many uses is worth keeping for the sake of its users */
};

static const Value FOREVER = UINT32_MAX;

typedef struct Life {
    Value last_use;
    Value reach;    /* up to here it can be computed from what is alive anyway; zero if never */
    uint32_t phase; /* how many crowded barriers come before it */
    LoopId loop;
    uint8_t depth;  /* of the chain that computes it */
    bool is_pinned; /* a terminator or an inner loop uses it */
} Life;

static bool is_barrier(const Work *work, const Instruction *instruction) {
    return instruction_effects(work->program, work->body, instruction) & EFFECT_SYNCHRONIZES;
}

static void note_uses(const Body *body, Life *lives, ValueList values, Value user) {
    for (uint32_t i = 0; i < values.count; i++) {
        Life *life = &lives[values.items[i]];
        Value last = user;
        const Loop *loop = loop_at(body, lives[user].loop);
        for (; loop->depth > loop_at(body, life->loop)->depth; loop = loop_at(body, loop->parent))
            last = block_at(body, loop->latch)->end - 1;
        life->last_use = max_u32(life->last_use, last);
        life->is_pinned |= is_terminator(instruction_at(body, last));
    }
}

static void find_last_uses(const Work *work, Life *lives) {
    const Body *body = work->body;
    for (BlockId id = 0; id < body->blocks.count; id++) {
        const Block *block = block_at(body, id);
        for (Value value = block->first; value < block->end; value++) {
            lives[value].loop = block->loop;
            if (work->uses[value])
                note_uses(body, lives, operands_of(body, instruction_at(body, value)), value);
        }
        for (uint32_t i = 0; i < block->edge_count; i++)
            note_uses(body, lives, edge_arguments(body, successor_edge(body, id, i)),
                      block->end - 1);
    }
}

/* Returns whether there is more than one phase. */
static bool find_phases(const Work *work, Life *lives) {
    uint32_t count = work->body->instructions.count;
    uint32_t *freed = ALLOCATE(work->scratch, uint32_t, count);
    uint32_t registers = 0;
    uint32_t phase = 0;
    Value start = 0;
    for (Value value = 1; value < count; value++) {
        const Instruction *instruction = instruction_at(work->body, value);
        registers -= freed[value];
        if (!is_floating(instruction) && lives[value].last_use > value) {
            registers += register_count(instruction->type);
            freed[lives[value].last_use] += register_count(instruction->type);
        }
        lives[value].phase = phase;
        if (registers > CROWDED_REGISTERS && value - start >= SHORTEST_PHASE &&
            is_barrier(work, instruction)) {
            phase++;
            start = value;
        }
    }
    return phase > 0;
}

static bool is_cheap(const Instruction *instruction) {
    Opcode opcode = instruction->opcode;
    return instruction->type >= TYPE_I32 &&
           (opcode == OP_ADD || opcode == OP_SUB || opcode == OP_OFFSET || is_shift(opcode) ||
            (opcode >= OP_AND && opcode <= OP_XOR) || is_extension(instruction));
}

/* Whether an operand is the common part of many values, such as a mask or a base address. */
static bool is_shared(const Work *work, ValueList operands, uint32_t index) {
    uint32_t uses = work->uses[operands.items[index]];
    Value other = operands.items[operands.count - 1 - index];
    if (is_floating(instruction_at(work->body, other)))
        return uses >= 2 * SHARED_USES;
    return uses >= SHARED_USES && uses > work->uses[other];
}

static void find_reach(const Work *work, Life *lives, Value value) {
    const Instruction *instruction = instruction_at(work->body, value);
    Life *life = &lives[value];
    if (!is_cheap(instruction) || life->is_pinned)
        return;
    life->reach = FOREVER;
    ValueList operands = operands_of(work->body, instruction);
    for (uint32_t i = 0; i < operands.count; i++) {
        Value operand = operands.items[i];
        if (is_floating(instruction_at(work->body, operand)) || is_shared(work, operands, i))
            continue;
        const Life *source = &lives[operand];
        bool extends = source->reach > source->last_use + SLACK && source->depth < DEEPEST_CHAIN;
        life->reach = min_u32(life->reach, extends ? source->reach : source->last_use + SLACK);
        if (extends)
            life->depth = (uint8_t)max_u32(life->depth, source->depth);
    }
    life->depth++;
}

/* The value as `user` is to have it: computed in the user's phase, if that pays. Value numbering
 * shares such a copy among the users that it dominates. */
static Value fresh_copy(Copier *copier, Value value, Value user, unsigned depth) {
    const Life *lives = copier->context;
    const Life *life = &lives[value];
    uint32_t phase = lives[user].phase;
    if (life->phase == phase || life->reach < max_u32(user, life->last_use) ||
        depth == DEEPEST_CHAIN)
        return copy_value(copier, value);
    Instruction copy = *instruction_at(copier->from, value);
    for (unsigned i = 0; i < opcode_info[copy.opcode].operand_count; i++)
        copy.operands[i] = fresh_copy(copier, copy.operands[i], user, depth + 1);
    copy.flags |= (1 + phase % LAST_COPY_NUMBER) * FLAG_COPY_NUMBER;
    return build(copier->builder, copy);
}

static bool rewrite(Copier *copier, Value value) {
    ValueList operands = operands_of(copier->from, instruction_at(copier->from, value));
    Arena *scratch = copier->builder->program->scratch;
    Value *usual = ALLOCATE_RAW(scratch, Value, operands.count);
    Value *fresh = ALLOCATE_RAW(scratch, Value, operands.count);
    for (uint32_t i = 0; i < operands.count; i++) {
        usual[i] = copy_value(copier, operands.items[i]);
        fresh[i] = fresh_copy(copier, operands.items[i], value, 0);
    }
    for (uint32_t i = 0; i < operands.count; i++)
        copier->map[operands.items[i]] = fresh[i];
    copy_instruction(copier, value);
    for (uint32_t i = 0; i < operands.count; i++)
        copier->map[operands.items[i]] = usual[i];
    return true;
}

bool rematerialize_values(Work *work) {
    uint32_t count = work->body->instructions.count;
    if (count < SHORTEST_PHASE || !body_has(work, is_barrier))
        return false;
    Life *lives = ALLOCATE(work->scratch, Life, count);
    find_last_uses(work, lives);
    if (!find_phases(work, lives))
        return false;
    bool has_work = false;
    for (Value value = 1; value < count; value++) {
        if (!work->uses[value])
            continue;
        find_reach(work, lives, value);
        const Life *life = &lives[value];
        has_work |=
            life->reach >= max_u32(life->last_use, 1) && lives[life->last_use].phase > life->phase;
    }
    return has_work && rewrite_body(work, rewrite, lives);
}
