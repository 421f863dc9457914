/* What the builder's own files share. */
#ifndef IR_BUILDER_STATE_H
#define IR_BUILDER_STATE_H

#include "ir/builder.h"

typedef struct LabelState {
    uint32_t incoming; /* a list of edges */
    uint32_t argument_count;
    BlockId block; /* zero until it is entered */
    uint32_t unroll;
} LabelState;

typedef struct ValueState {
    BlockId block;
    BlockId known_in[2]; /* for an i1: a block under which it is false, and one where it is true */
    Value bound;         /* the comparison with a constant that a branch settled last */
    Value first_user;    /* see numbering.c */
    Value next_user;
} ValueState;

typedef struct BlockState {
    uint32_t depth; /* in the dominator tree */
} BlockState;

static inline bool dominates_current_block(const Builder *builder, BlockId block) {
    uint32_t depth = builder->block_states.items[block].depth;
    return depth < builder->dominator_path.count && builder->dominator_path.items[depth] == block;
}

/* builder.c: makes room for more instructions, and their states. */
void grow_instructions(Builder *builder);

static inline void reserve_instruction(Builder *builder) {
    if (UNLIKELY(builder->body.instructions.count == builder->body.instructions.capacity))
        grow_instructions(builder);
}

/* Adds an instruction as it is, to the current block. */
static inline Value append_instruction(Builder *builder, const Instruction *instruction) {
    reserve_instruction(builder);
    Value value = builder->body.instructions.count++;
    Instruction *added = &builder->body.instructions.items[value];
    *added = *instruction;
    if (!added->place)
        added->place = builder->place;
    ValueState *state = &builder->values[value];
    memset(state, 0, sizeof *state);
    state->block = is_floating(instruction) ? 0 : builder->block;
    return value;
}

/* builder.c: copies values to the end of the pool and returns where they begin. */
uint32_t append_list(Builder *builder, ValueList values);

/* numbering.c: empties the value numbering, and sizes it for about so many instructions. */
void reset_numbering(Builder *builder, uint32_t expected_count);

/* An instruction equal to this one that was built earlier, dominating or not; else zero. */
Value find_equal(const Builder *builder, const Instruction *instruction);

/* An equal instruction that dominates this spot, or else a new one. */
Value append_numbered(Builder *builder, const Instruction *instruction);

/* The same for the instruction that was appended last, which is taken back if it has an equal. */
Value number_latest(Builder *builder);

/* The same, and quicker, for arithmetic: the first user of its latest operand has no equal. */
static inline Value number_arithmetic(Builder *builder, Value value, Value latest_operand) {
    if (builder->values[latest_operand].first_user)
        return number_latest(builder);
    builder->values[latest_operand].first_user = value;
    return value;
}

/* builder_flow.c: whether the branches that lead here settle an i1, and if so, how. */
bool condition_is_known(const Builder *builder, Value condition, bool *value);

/* known_bits.c: fills in the zero counts of an integer result, and adds the no-wrap flags that its
 * operands' counts prove. */
void derive_known_bits(const Builder *builder, Instruction *instruction);

/* Does the same for the parameters of loop headers, once their back edges exist. */
void derive_loop_known_bits(Body *body);

/* shape.c: gives the finished graph the shape that function.h promises. */
void shape_body(Builder *builder);

/* Appends a block with parameters of the types of `model`, or none, for a graph edit to end. */
BlockId append_block(Builder *builder, ValueList model);

/* Ends the block appended last, with the edges that were added since. */
void end_appended_block(Builder *builder, Instruction terminator);

/* Leads some edges, which share a target, through a new block that jumps there. */
BlockId funnel_edges(Builder *builder, const uint32_t *edges, uint32_t count);

/* Makes the lists of incoming edges agree with the edges. */
void link_incoming_edges(Body *body);

/* Moves each block to the place that `positions` gives for it. */
void renumber_blocks(Builder *builder, const BlockId *positions);

/* irreducible.c: gives every cycle one header with one preheader, and puts the blocks in an order
 * where only back edges go backward. */
void make_reducible(Builder *builder);

#endif
