/* The optimizer's passes, each described at the top of its file.
 *
 * A pass looks before it copies: one that finds nothing to do returns false and leaves the body as
 * it is. It allocates from `scratch`, which the pipeline rewinds afterwards. */
#ifndef OPT_PASSES_H
#define OPT_PASSES_H

#include "ir/copy.h"
#include "opt/call_graph.h"

typedef struct OpenMp OpenMp;

/* The function that is being optimized, and what a pass needs for that. */
typedef struct Work {
    Program *program;
    Builder *builder;
    Arena *scratch;
    CallGraph *calls;
    OpenMp *openmp; /* null without -fopenmp */
    SymbolId symbol;
    Function *function;
    const Body *body; /* the function's own */
    uint32_t *uses;   /* count_uses of the body, which a pass may zero to drop an instruction */
    uint32_t uses_capacity;
} Work;

typedef bool Pass(Work *work);

Pass inline_small_calls, inline_calls, forward_read_only_copies, split_selected_addresses,
    promote_slots, simplify_flow, convert_branches, unroll_fully, rotate_loops, remove_dead_loops,
    expand_block_operations, infer_spaces, reassociate_addresses, forward_memory, hoist_invariants,
    accumulate_in_registers, reduce_strength, unroll_partially, expand_divisions,
    widen_narrow_integers, contract_multiply_adds, split_misaligned_accesses, vectorize_accesses,
    rematerialize_values, sink_instructions;

/* Turns to another function. */
void select_function(Work *work, SymbolId symbol);

/* Records the function's size for its callers' decisions; its callees must have theirs. */
void measure_for_inlining(Work *work);

/* Starts a new body for the function, and a copier from the old one into it. */
void start_copy(Work *work, Copier *copier, Rewrite *rewrite, void *context);

/* Replaces the body. If the copier kept values in memory, they return to SSA form. */
void finish_copy(Work *work, const Copier *copier);

/* Both of the above, around a copy of all blocks. Returns true, for the pass to return. */
bool rewrite_body(Work *work, Rewrite *rewrite, void *context);

/* The same for a pass that gives blocks further parameters. On entering each block, the entry too,
 * `receive` is told what `extend_edge` passed there. */
typedef void Receive(Copier *copier, BlockId block, const Value *values);
bool rewrite_with_parameters(Work *work, Rewrite *rewrite, ExtendEdge *extend_edge,
                             Receive *receive, void *context);

/* Whether any live instruction is of a kind. */
static inline bool body_has(const Work *work,
                            bool (*is_wanted)(const Work *, const Instruction *)) {
    for (Value value = 1; value < work->body->instructions.count; value++)
        if (work->uses[value] && is_wanted(work, instruction_at(work->body, value)))
            return true;
    return false;
}

/* Roughly, in machine instructions. */
static inline uint32_t instruction_cost(const Program *program, const Instruction *instruction) {
    if (instruction->opcode == OP_ASSEMBLY)
        return template_at(program, instruction->operands[2])->cost;
    return opcode_info[instruction->opcode].cost;
}

/* How many of a thread's 32-bit registers a value takes. Predicates have registers of their own. */
static inline uint32_t register_count(Type type) {
    return type == TYPE_I1 ? 0 : (type_size(type) + 3) / 4;
}

/* The parameter that is passed by address, if a value is that address; else null. */
const Parameter *parameter_at(const Work *work, Value address);

/* Whether a load reads a fixed place within one of the kernel's arguments, aligned as it says. */
static inline bool reads_argument(const Work *work, const Instruction *load) {
    const Parameter *parameter =
        load->access.space == SPACE_PARAMETER ? parameter_at(work, load->operands[0]) : NULL;
    uint32_t alignment = access_alignment(load->access);
    return parameter && (uint64_t)load->operands[2] + type_size(load->type) <= parameter->size &&
           (parameter->alignment | load->operands[2]) % alignment == 0;
}

/* Whether running it where it was not going to run does no harm. */
static inline bool is_speculatable(const Work *work, const Instruction *instruction) {
    if (instruction->opcode == OP_LOAD)
        return reads_argument(work, instruction);
    if (instruction->opcode != OP_ASSEMBLY)
        return instruction->opcode <= OP_SELECT;
    const Template *template = template_at(work->program, instruction->operands[2]);
    /* Inline assembly that declares no effect may still name an address. */
    return !template->effects &&
           (template->name.length || !memchr(template->text.data, '[', template->text.length));
}

#endif
