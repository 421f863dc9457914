/* The checks that need a body's whole graph. Dominators are found by Lengauer and Tarjan's simple
 * algorithm, as the iterative one is quadratic on a long chain of blocks that share an exit. */
#include "read/check.h"

#define NONE UINT32_MAX

/* What is known of one block. Links are indices of blocks. */
typedef struct FlowBlock {
    uint32_t first_predecessor; /* in `predecessors`, which has those from dead blocks too */
    uint32_t predecessor_count;
    uint32_t preorder; /* NONE if it is unreachable */
    uint32_t parent;   /* in the depth-first tree */
    uint32_t visited_successors;

    uint32_t semidominator; /* as a preorder number */
    uint32_t ancestor;      /* in the forest of the blocks that are done */
    uint32_t best;          /* has the least semidominator on the path to `ancestor` */
    uint32_t bucket;        /* the first block whose semidominator this is */
    uint32_t next_in_bucket;
    uint32_t dominator; /* the immediate one */

    uint32_t tree_first; /* it dominates the blocks whose `tree_first` is under `tree_size` more */
    uint32_t tree_size;
    uint32_t tree_next;

    /* As a predecessor of the block whose phis are being checked. */
    uint32_t edge_count;
    uint32_t phi;         /* the last that named it */
    uint32_t entry_count; /* in that phi */
    LlvmValue value;      /* in that phi */
} FlowBlock;

typedef struct Flow {
    LlvmContext *context;
    LlvmBody *body;
    LlvmBlock *blocks;
    FlowBlock *facts;
    uint32_t *predecessors;
    uint32_t *preorder; /* the reachable blocks */
    uint32_t *stack;
    uint32_t *block_of; /* by instruction */
} Flow;

/* ---- The graph ---- */

static void list_predecessors(Flow *flow, Arena *scratch) {
    uint32_t block_count = flow->body->blocks.count;
    for (uint32_t block = 0; block < block_count; block++)
        for (uint32_t i = 0; i < flow->blocks[block].successor_count; i++)
            flow->facts[flow->blocks[block].successors[i]].predecessor_count++;
    uint32_t total = 0;
    for (uint32_t block = 0; block < block_count; block++) {
        total += flow->facts[block].predecessor_count;
        flow->facts[block].first_predecessor = total;
        flow->facts[block].preorder = NONE;
    }
    flow->predecessors = ALLOCATE_RAW(scratch, uint32_t, total);
    for (uint32_t block = 0; block < block_count; block++)
        for (uint32_t i = 0; i < flow->blocks[block].successor_count; i++)
            flow->predecessors[--flow->facts[flow->blocks[block].successors[i]].first_predecessor] =
                block;
}

static void discover(Flow *flow, uint32_t block, uint32_t parent) {
    FlowBlock *facts = &flow->facts[block];
    facts->preorder = flow->body->reachable_count++;
    facts->semidominator = facts->preorder;
    facts->parent = parent;
    facts->ancestor = NONE;
    facts->best = block;
    facts->bucket = NONE;
    facts->tree_size = 1;
    flow->preorder[facts->preorder] = block;
}

/* Successors are visited last to first, so that the reverse postorder has them first to last. */
static void order_blocks(Flow *flow, Arena *scratch) {
    LlvmBody *body = flow->body;
    uint32_t *order = ALLOCATE_RAW(scratch, uint32_t, body->blocks.count) + body->blocks.count;
    discover(flow, 0, NONE);
    for (uint32_t block = 0; block != NONE;) {
        const LlvmBlock *source = &flow->blocks[block];
        FlowBlock *facts = &flow->facts[block];
        if (facts->visited_successors == source->successor_count) {
            *--order = block;
            block = facts->parent;
            continue;
        }
        uint32_t successor =
            source->successors[source->successor_count - ++facts->visited_successors];
        if (flow->facts[successor].preorder == NONE) {
            discover(flow, successor, block);
            block = successor;
        }
    }
    body->order = order;
    for (uint32_t i = 0; i < body->reachable_count; i++)
        flow->blocks[order[i]].order = i;
}

/* ---- Dominators ---- */

/* The block with the least semidominator on the forest's path to `block`, which is compressed. */
static uint32_t best_on_path(Flow *flow, uint32_t block) {
    FlowBlock *facts = flow->facts;
    if (facts[block].ancestor == NONE)
        return block;
    uint32_t count = 0;
    for (uint32_t at = block; facts[facts[at].ancestor].ancestor != NONE; at = facts[at].ancestor)
        flow->stack[count++] = at;
    while (count > 0) {
        FlowBlock *below = &facts[flow->stack[--count]];
        const FlowBlock *above = &facts[below->ancestor];
        if (facts[above->best].semidominator < facts[below->best].semidominator)
            below->best = above->best;
        below->ancestor = above->ancestor;
    }
    return facts[block].best;
}

static void find_semidominator(Flow *flow, uint32_t block) {
    FlowBlock *facts = &flow->facts[block];
    for (uint32_t i = 0; i < facts->predecessor_count; i++) {
        uint32_t predecessor = flow->predecessors[facts->first_predecessor + i];
        if (flow->facts[predecessor].preorder != NONE)
            facts->semidominator = min_u32(
                facts->semidominator, flow->facts[best_on_path(flow, predecessor)].semidominator);
    }
    FlowBlock *owner = &flow->facts[flow->preorder[facts->semidominator]];
    facts->next_in_bucket = owner->bucket;
    owner->bucket = block;
    facts->ancestor = facts->parent;
}

static void find_dominators(Flow *flow) {
    FlowBlock *facts = flow->facts;
    uint32_t count = flow->body->reachable_count;
    for (uint32_t i = count - 1; i > 0; i--) {
        uint32_t parent = facts[flow->preorder[i]].parent;
        find_semidominator(flow, flow->preorder[i]);
        for (uint32_t block = facts[parent].bucket; block != NONE;
             block = facts[block].next_in_bucket) {
            uint32_t best = best_on_path(flow, block);
            facts[block].dominator =
                facts[best].semidominator < facts[block].semidominator ? best : parent;
        }
        facts[parent].bucket = NONE;
    }
    for (uint32_t i = 1; i < count; i++) {
        FlowBlock *block = &facts[flow->preorder[i]];
        if (block->dominator != flow->preorder[block->semidominator])
            block->dominator = facts[block->dominator].dominator;
    }
}

/* Numbers the dominator tree so that each subtree is a range. A dominator precedes in preorder. */
static void number_dominator_tree(Flow *flow) {
    FlowBlock *facts = flow->facts;
    uint32_t count = flow->body->reachable_count;
    for (uint32_t i = count - 1; i > 0; i--)
        facts[facts[flow->preorder[i]].dominator].tree_size += facts[flow->preorder[i]].tree_size;
    facts[0].tree_next = 1;
    for (uint32_t i = 1; i < count; i++) {
        FlowBlock *child = &facts[flow->preorder[i]];
        FlowBlock *dominator = &facts[child->dominator];
        child->tree_first = dominator->tree_next;
        child->tree_next = child->tree_first + 1;
        dominator->tree_next += child->tree_size;
    }
}

/* `block` is reachable. An unreachable block has a tree of size zero. */
static bool dominates(const Flow *flow, uint32_t dominator, uint32_t block) {
    const FlowBlock *above = &flow->facts[dominator];
    return flow->facts[block].tree_first - above->tree_first < above->tree_size;
}

static void find_loops(Flow *flow) {
    LlvmBody *body = flow->body;
    for (uint32_t i = 0; i < body->reachable_count; i++) {
        const LlvmBlock *source = &flow->blocks[body->order[i]];
        for (uint32_t j = 0; j < source->successor_count; j++) {
            uint32_t target = source->successors[j];
            if (flow->blocks[target].order > i)
                continue;
            flow->blocks[target].is_loop_header = true;
            body->is_irreducible |= !dominates(flow, target, body->order[i]);
        }
    }
}

/* ---- Checks ---- */

/* Equal constants may have different ids. Those with parts are taken on trust. */
static bool may_be_equal(const LlvmContext *context, LlvmValue left, LlvmValue right) {
    if (!llvm_is_constant(left) || !llvm_is_constant(right))
        return left == right;
    const LlvmConstant *first = llvm_constant(context, left);
    const LlvmConstant *second = llvm_constant(context, right);
    if (first->kind == LLVM_CONSTANT_GLOBAL && second->kind == LLVM_CONSTANT_GLOBAL)
        return first->global == second->global;
    if (first->kind == LLVM_CONSTANT_INTEGER || first->kind == LLVM_CONSTANT_FLOAT)
        return first->kind == second->kind && first->bits == second->bits;
    return true;
}

/* Null if nothing is wrong. */
static const char *phi_problem(Flow *flow, uint32_t block, uint32_t index) {
    const LlvmInstruction *phi = &flow->body->instructions.items[index];
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        uint32_t source = llvm_phi_blocks(phi)[i];
        FlowBlock *facts = &flow->facts[source];
        LlvmValue value = phi->operands[i];
        if (facts->phi != index + 1) {
            facts->phi = index + 1;
            facts->entry_count = 0;
            facts->value = value;
        }
        if (++facts->entry_count > facts->edge_count)
            return facts->edge_count ? "this phi names a block more often than it branches here"
                                     : "this phi names a block that does not branch here";
        if (!may_be_equal(flow->context, value, facts->value))
            return "this phi has different values for the same block";
        phi->operands[i] = facts->value;
        if (!llvm_is_constant(value) && facts->preorder != NONE &&
            !dominates(flow, flow->block_of[value], source))
            return "a value of this phi does not dominate the end of the block that it comes from";
    }
    if (phi->operand_count != flow->facts[block].predecessor_count)
        return "this phi lacks a value for a block that branches here";
    return NULL;
}

static void count_edges(Flow *flow, uint32_t block, uint32_t step) {
    const FlowBlock *facts = &flow->facts[block];
    for (uint32_t i = 0; i < facts->predecessor_count; i++)
        flow->facts[flow->predecessors[facts->first_predecessor + i]].edge_count += step;
}

/* Returns the index of the first instruction after the phis. */
static uint32_t check_phis(Flow *flow, uint32_t block) {
    const LlvmInstruction *instructions = flow->body->instructions.items;
    uint32_t index = flow->blocks[block].first;
    if (instructions[index].opcode != LLVM_OP_PHI && instructions[index].opcode != LLVM_OP_FAULTY)
        return index;
    count_edges(flow, block, 1);
    for (;; index++) {
        if (instructions[index].opcode == LLVM_OP_FAULTY)
            continue;
        if (instructions[index].opcode != LLVM_OP_PHI)
            break;
        const char *problem = phi_problem(flow, block, index);
        if (problem)
            report(flow->context->diagnostics, instructions[index].position, "%s", problem);
    }
    count_edges(flow, block, (uint32_t)-1);
    return index;
}

static const char *use_problem(const Flow *flow, uint32_t block, uint32_t user, LlvmValue value) {
    if (value == user)
        return "this instruction uses its own result";
    if (flow->block_of[value] == block)
        return value < user ? NULL : "this instruction uses a value before its definition";
    if (!dominates(flow, flow->block_of[value], block))
        return "this instruction uses a value whose definition does not dominate it";
    return NULL;
}

static void check_block(Flow *flow, uint32_t block) {
    const LlvmBlock *extent = &flow->blocks[block];
    bool is_reachable = extent->order != LLVM_UNREACHED;
    for (uint32_t index = check_phis(flow, block); index < extent->end; index++) {
        const LlvmInstruction *instruction = &flow->body->instructions.items[index];
        const char *problem = NULL;
        if (instruction->opcode == LLVM_OP_PHI)
            problem = "a phi must come before the other instructions of its block";
        for (uint32_t i = 0; i < instruction->operand_count && is_reachable && !problem; i++) {
            LlvmValue value = instruction->operands[i];
            bool is_earlier_in_block = value - extent->first < index - extent->first;
            if (!is_earlier_in_block && !llvm_is_constant(value))
                problem = use_problem(flow, block, index, value);
        }
        if (problem)
            report(flow->context->diagnostics, instruction->position, "%s", problem);
    }
}

void check_flow(LlvmContext *context, LlvmBody *body, Arena *scratch) {
    uint32_t block_count = body->blocks.count;
    Flow flow = {
        .context = context,
        .body = body,
        .blocks = body->blocks.items,
        .facts = ALLOCATE(scratch, FlowBlock, block_count),
        .preorder = ALLOCATE_RAW(scratch, uint32_t, block_count),
        .stack = ALLOCATE_RAW(scratch, uint32_t, block_count),
        .block_of = ALLOCATE_RAW(scratch, uint32_t, body->instructions.count),
    };
    /* Parameters count as the entry block's. */
    for (uint32_t block = 0, index = 0; block < block_count; block++)
        while (index < flow.blocks[block].end)
            flow.block_of[index++] = block;

    list_predecessors(&flow, scratch);
    if (flow.facts[0].predecessor_count) {
        const LlvmBlock *source = &flow.blocks[flow.predecessors[0]];
        report(context->diagnostics, body->instructions.items[source->end - 1].position,
               "nothing may branch to the entry block");
    }
    order_blocks(&flow, scratch);
    find_dominators(&flow);
    number_dominator_tree(&flow);
    find_loops(&flow);
    for (uint32_t block = 0; block < block_count; block++)
        check_block(&flow, block);
}
