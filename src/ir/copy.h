/* Copying a body through the builder, which is how every pass changes one.
 *
 * A copy by itself drops dead code and folds what it can. A pass steps in where it wants something
 * else, and says in `map` what stands for the value that it replaced:
 *
 *     static bool rewrite(Copier *copier, Value value) { ... }
 *     copy_function(builder, function, 0, rewrite, &context);
 *
 * Passes that change control flow drive the steps below themselves. A block may be copied many
 * times; `map` then holds its latest copy. All memory comes from the program's scratch arena. */
#ifndef IR_COPY_H
#define IR_COPY_H

#include "ir/builder.h"

typedef struct Copier Copier;

/* Builds the replacement for a live instruction other than a terminator and returns true, or
 * returns false to have it copied. It may leave the builder in a later block. */
typedef bool Rewrite(Copier *copier, Value value);

/* Adds to the copier's `arguments` what an edge passes after its target's own parameters. */
typedef void ExtendEdge(Copier *copier, const Edge *edge);

struct Copier {
    Builder *builder;
    const Body *from;
    const uint32_t *uses;         /* how many live uses each value has; zero only if it is dead */
    Value *map;                   /* the new value of each old one */
    Label *labels;                /* where edges into each old block lead; made on first use */
    Rewrite *rewrite;             /* may be null */
    void *context;                /* the pass's own */
    ExtendEdge *extend_edge;      /* may be null */
    IdArray arguments;            /* a stack of the lists that are being put together */
    uint32_t own_parameter_count; /* how many of the builder's parameters the old block took */
    /* The rest is the copier's own. */
    Value *exact; /* those of `map` that are known to be just like their originals */
    Value *slots; /* the new address of each old slot */
    /* For copier_keep_in_memory: */
    const uint32_t *regions;
    uint32_t region; /* that of the block being copied */
    Value *homes;    /* the slot of each value that needs one */
    IdArray housed;  /* those of them that are in `map` */
};

/* Counts each value's uses by live code. An instruction that is kept for its effects has one
 * more, and a live OP_RESULT uses its instruction. */
uint32_t *count_uses(const Program *program, const Body *body);
void count_uses_into(const Program *program, const Body *body, uint32_t *uses);

/* Replaces the function's body by a copy. `mode` is the builder's. */
void copy_function(Builder *builder, Function *function, unsigned mode, Rewrite *rewrite,
                   void *context);

/* Prepares to copy `from` into the builder's current block, with `arguments` for the parameters of
 * its entry. `uses` is from count_uses, or null to have them counted. */
void copier_start(Copier *copier, Builder *builder, const Body *from, const uint32_t *uses,
                  ValueList arguments);

Value copy_unmapped_value(Copier *copier, Value value);

/* The new value for an operand. */
static inline Value copy_value(Copier *copier, Value value) {
    Value copy = copier->map[value];
    return copy ? copy : copy_unmapped_value(copier, value);
}

/* An instruction that has no list, with its operands replaced by their new values. */
Instruction copy_operands(Copier *copier, Value value);

/* Copies one instruction that is no parameter and no terminator, bypassing `rewrite`. */
void copy_instruction(Copier *copier, Value value);

/* The same for one with a list or several results, given as the pass has altered it. */
void copy_with_lists(Copier *copier, Value value, Instruction instruction);

Label copier_label(Copier *copier, BlockId block);

/* The steps of copying a block. The first returns false if nothing leads there. */
bool copy_block_entry(Copier *copier, BlockId id);
void copy_block_instructions(Copier *copier, BlockId id);
void copy_terminator(Copier *copier, BlockId block);

/* The last step, with the caller's own destination for each edge. */
void copy_terminator_to(Copier *copier, BlockId block, const Destination *targets);

/* All three steps, for the blocks from `first` up to but not including `end`. */
void copy_blocks(Copier *copier, BlockId first, BlockId end);

/* The new label and arguments for an edge. The arguments are those of the target's live
 * parameters, and last until the next block's entry. */
Destination copy_edge(Copier *copier, const Edge *edge);

/* Gives a block's live parameters these values, in order, as entering it would. */
void copier_bind_parameters(Copier *copier, BlockId id, const Value *values);

/* Passes what is known of a header's parameters on to the new parameters that they are bound to. */
void copier_keep_known_bits(Copier *copier, BlockId id);

/* For blocks that will be copied more than once: gives a stack slot to each value of theirs that
 * is used outside its region, so that no use depends on which copy ran. Promoting the slots then
 * restores SSA form. `regions` has a number for each block, zero for those that are copied once.
 * Returns whether any slot was needed. */
bool copier_keep_in_memory(Copier *copier, const uint32_t *regions);

#endif
