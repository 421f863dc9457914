/* Puts a function's blocks in reverse postorder. The scheduler runs the lanes that are furthest
 * back first, so in this order lanes that took different paths meet again where the paths join,
 * wherever the compiler happened to put the blocks. */
#include "sim/parse/parser.h"

#include <stdlib.h>

/* The blocks go by the index of their first instruction. */
typedef struct Layout {
    Parser *parser;
    const Instruction *code;
    bool *starts_block;
    bool *is_seen;
    IdArray postorder;
} Layout;

/* On the stack of the search, marks a block whose successors have all been visited. */
#define FINISHED ((uint32_t)1 << 31)

static bool is_jump(const Instruction *instruction) {
    return instruction->flow == FLOW_BRANCH || instruction->flow == FLOW_SWITCH;
}

static bool ends_block(const Instruction *instruction) {
    return is_jump(instruction) || instruction->flow == FLOW_RETURN ||
           instruction->flow == FLOW_EXIT;
}

static bool falls_through(const Instruction *instruction) {
    return !ends_block(instruction) || instruction->guard;
}

static uint32_t block_end(const Layout *layout, uint32_t block) {
    uint32_t end = block + 1;
    while (!layout->starts_block[end])
        end++;
    return end;
}

static int compare_indexes(const void *left, const void *right) {
    uint32_t first = *(const uint32_t *)left;
    uint32_t second = *(const uint32_t *)right;
    return (first > second) - (first < second);
}

/* The successor that is last in the text ends on top. It is then finished first and placed last, so
 * the text's order is kept where it can be, and a loop's exit stays after its body. */
static void push_successors(Layout *layout, IdArray *stack, uint32_t block) {
    Arena *scratch = &layout->parser->scratch;
    uint32_t end = block_end(layout, block);
    const Instruction *last = &layout->code[end - 1];
    uint32_t first = stack->count;
    if (falls_through(last))
        ARRAY_PUSH(scratch, stack, end);
    if (is_jump(last)) {
        const uint32_t *targets = &layout->parser->function->targets.items[last->immediate];
        for (uint32_t i = 1; i <= targets[0]; i++)
            ARRAY_PUSH(scratch, stack, targets[i]);
    }
    qsort(stack->items + first, stack->count - first, sizeof *stack->items, compare_indexes);
}

static void search(Layout *layout) {
    Arena *scratch = &layout->parser->scratch;
    IdArray stack = {0};
    ARRAY_PUSH(scratch, &stack, 0);
    while (stack.count) {
        uint32_t block = ARRAY_POP(&stack);
        if (block & FINISHED) {
            ARRAY_PUSH(scratch, &layout->postorder, block & ~FINISHED);
        } else if (!layout->is_seen[block]) {
            layout->is_seen[block] = true;
            ARRAY_PUSH(scratch, &stack, block | FINISHED);
            push_successors(layout, &stack, block);
        }
    }
}

static void mark_blocks(Layout *layout, uint32_t count) {
    const IdArray *targets = &layout->parser->function->targets;
    for (uint32_t list = 0; list < targets->count; list += targets->items[list] + 1)
        for (uint32_t i = 1; i <= targets->items[list]; i++)
            layout->starts_block[targets->items[list + i]] = true;
    for (uint32_t i = 0; i < count; i++)
        layout->starts_block[i + 1] |= ends_block(&layout->code[i]);
}

/* Copies the blocks in their new order. A branch's `immediate` becomes its old target. */
static uint32_t copy_blocks(Layout *layout, const Form *branch, Instruction *code,
                            uint32_t *moved) {
    const uint32_t *targets = layout->parser->function->targets.items;
    uint32_t count = 0;
    for (uint32_t i = layout->postorder.count; i--;) {
        uint32_t block = layout->postorder.items[i];
        uint32_t end = block_end(layout, block);
        moved[block] = count;
        memcpy(code + count, layout->code + block, (end - block) * sizeof *code);
        count += end - block;
        Instruction *last = &code[count - 1];
        if (last->flow == FLOW_BRANCH)
            last->immediate = targets[last->immediate + 1];
        if (falls_through(last) && (!i || layout->postorder.items[i - 1] != end))
            code[count++] = (Instruction){
                .form = branch, .flow = FLOW_BRANCH, .immediate = end, .place = last->place};
    }
    return count;
}

void lay_out_code(Parser *parser) {
    Function *function = parser->function;
    const Form *branch = form_named(parser, STRING("bra"));
    uint32_t old_count = parser->code.count;
    ArenaMark mark = arena_mark(&parser->scratch);
    Layout layout = {
        .parser = parser,
        .code = parser->code.items,
        .starts_block = ALLOCATE(&parser->scratch, bool, old_count + 1),
        .is_seen = ALLOCATE(&parser->scratch, bool, old_count),
    };
    mark_blocks(&layout, old_count);
    search(&layout);

    uint32_t *moved = ALLOCATE(&parser->scratch, uint32_t, old_count);
    Instruction *code =
        ALLOCATE_RAW(parser->arena, Instruction, old_count + layout.postorder.count);
    uint32_t count = copy_blocks(&layout, branch, code, moved);
    for (uint32_t i = 0; i < count; i++)
        if (code[i].flow == FLOW_BRANCH)
            code[i].immediate = (int64_t)moved[code[i].immediate] - i;
    uint32_t *targets = function->targets.items;
    for (uint32_t list = 0; list < function->targets.count; list += targets[list] + 1)
        for (uint32_t i = 1; i <= targets[list]; i++)
            targets[list + i] = moved[targets[list + i]];
    function->code = code;
    arena_rewind(&parser->scratch, mark);
}
