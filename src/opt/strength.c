/* Strength reduction: an address that a loop computes as `base + counter x stride` becomes a
 * pointer that steps along with the counter. With a constant stride that pays only in an innermost
 * loop, where unrolling turns the steps into offsets. */
#include "opt/address_form.h"
#include "opt/loops.h"

enum { POINTER_LIMIT = 8 }; /* for each loop, since each holds registers */

/* An address of which one term is `counter x stride`. */
typedef struct Pointer {
    AddressForm form;
    uint32_t term;
    Value counter;
    Value stride;           /* zero if the term's scale is all of it */
    bool counter_is_signed; /* how the counter and the stride extend to the address's width */
    bool stride_is_signed;
    uint32_t next; /* of the same loop */
    Value current; /* new values: the header's parameter, and what each iteration adds */
    Value increment;
} Pointer;

typedef struct Reducer {
    Work *work;
    const BlockId *blocks;
    ARRAY(Pointer) pointers; /* number 0 is a placeholder */
    uint32_t *first_of_loop;
    uint32_t *pointer_of; /* by access */
} Reducer;

/* Whether the counter's extension steps evenly. */
static bool steps_evenly(const Body *body, const Loop *loop, const Pointer *pointer) {
    const Instruction *next = instruction_at(body, next_value(body, loop, pointer->counter));
    return next->type >= pointer->form.type ||
           next->flags & (pointer->counter_is_signed ? FLAG_NO_SIGNED_WRAP : FLAG_NO_UNSIGNED_WRAP);
}

static bool match_counter(const Reducer *reducer, const Loop *loop, Pointer *pointer) {
    const Body *body = reducer->work->body;
    Term term = pointer->form.terms[pointer->term];
    if (loop->has_inner_loop || !counter_step(body, reducer->blocks, loop, term.index))
        return false;
    const Instruction *next = instruction_at(body, next_value(body, loop, term.index));
    pointer->counter = term.index;
    pointer->counter_is_signed =
        term.is_signed ||
        (is_nonnegative(instruction_at(body, term.index)) && next->flags & FLAG_NO_SIGNED_WRAP);
    return steps_evenly(body, loop, pointer);
}

static bool match_product(const Reducer *reducer, const Loop *loop, Pointer *pointer) {
    const Body *body = reducer->work->body;
    Term term = pointer->form.terms[pointer->term];
    const Instruction *product = instruction_at(body, term.index);
    bool is_narrow = product->type < pointer->form.type;
    bool is_signed =
        term.is_signed || (is_nonnegative(product) && product->flags & FLAG_NO_SIGNED_WRAP);
    if (product->opcode != OP_MUL ||
        (is_narrow &&
         !(product->flags & (is_signed ? FLAG_NO_SIGNED_WRAP : FLAG_NO_UNSIGNED_WRAP))))
        return false;
    bool is_second = loop_contains(loop, reducer->blocks[product->operands[1]]);
    pointer->counter = product->operands[is_second];
    pointer->stride = product->operands[!is_second];
    pointer->counter_is_signed = pointer->stride_is_signed = is_signed;
    const Instruction *factor = instruction_at(body, pointer->counter);
    if (!is_narrow && is_extension(factor)) {
        pointer->counter = factor->operands[0];
        pointer->counter_is_signed = factor->opcode == OP_SIGN_EXTEND;
    }
    return !loop_contains(loop, reducer->blocks[pointer->stride]) &&
           counter_step(body, reducer->blocks, loop, pointer->counter) &&
           steps_evenly(body, loop, pointer);
}

/* Whether exactly one part of the address changes in the loop, and that part steps evenly. */
static bool match_pointer(const Reducer *reducer, const Loop *loop, Pointer *pointer) {
    uint32_t changing = loop_contains(loop, reducer->blocks[pointer->form.base]) ? 2 : 0;
    for (uint32_t i = 0; i < pointer->form.term_count; i++) {
        if (loop_contains(loop, reducer->blocks[pointer->form.terms[i].index])) {
            pointer->term = i;
            changing++;
        }
    }
    return changing == 1 &&
           (match_counter(reducer, loop, pointer) || match_product(reducer, loop, pointer));
}

static uint32_t find_pointer(Reducer *reducer, LoopId loop, const Instruction *access) {
    Pointer pointer = {.next = reducer->first_of_loop[loop]};
    if (!find_address_form(reducer->work->body, access->operands[0], 0, &pointer.form) ||
        pointer.form.type != TYPE_I64 || pointer.form.constant != 0 ||
        !match_pointer(reducer, loop_at(reducer->work->body, loop), &pointer))
        return 0;
    uint32_t count = 0;
    for (uint32_t id = pointer.next; id; id = reducer->pointers.items[id].next, count++)
        if (same_variable_part(&reducer->pointers.items[id].form, &pointer.form))
            return id;
    if (count == POINTER_LIMIT)
        return 0;
    reducer->first_of_loop[loop] = reducer->pointers.count;
    ARRAY_PUSH(reducer->work->scratch, &reducer->pointers, pointer);
    return reducer->first_of_loop[loop];
}

/* How far the address is from its invariant part when the counter is `count`. */
static Value build_distance(Copier *copier, const Pointer *pointer, Value count) {
    Builder *builder = copier->builder;
    Term term = {.is_signed = pointer->stride_is_signed,
                 .scale = pointer->form.terms[pointer->term].scale};
    Value stride = pointer->stride
                       ? build_term(builder, TYPE_I64, term, copy_value(copier, pointer->stride))
                       : build_constant(builder, TYPE_I64, (uint64_t)term.scale);
    return build_binary(
        builder, OP_MUL, stride,
        build_resize(builder, TYPE_I64, copy_value(copier, count), pointer->counter_is_signed));
}

static Value build_start(Copier *copier, const Loop *loop, Pointer *pointer) {
    const Reducer *reducer = copier->context;
    Builder *builder = copier->builder;
    Value address = copy_value(copier, pointer->form.base);
    for (uint32_t i = 0; i < pointer->form.term_count; i++) {
        Term term = pointer->form.terms[i];
        Value offset =
            i == pointer->term
                ? build_distance(copier, pointer, start_value(copier->from, loop, pointer->counter))
                : build_term(builder, TYPE_I64, term, copy_value(copier, term.index));
        address = build_binary(builder, OP_OFFSET, address, offset);
    }
    pointer->increment = build_distance(
        copier, pointer, counter_step(copier->from, reducer->blocks, loop, pointer->counter));
    return address;
}

static void pass_pointers(Copier *copier, const Edge *edge) {
    Reducer *reducer = copier->context;
    LoopId id = loop_headed_by(copier->from, edge->target);
    for (uint32_t i = reducer->first_of_loop[id]; i; i = reducer->pointers.items[i].next) {
        Pointer *pointer = &reducer->pointers.items[i];
        Value value =
            edge->source < edge->target
                ? build_start(copier, loop_at(copier->from, id), pointer)
                : build_binary(copier->builder, OP_OFFSET, pointer->current, pointer->increment);
        ARRAY_PUSH(reducer->work->scratch, &copier->arguments, value);
    }
}

static bool use_pointer(Copier *copier, Value value) {
    const Reducer *reducer = copier->context;
    if (!reducer->pointer_of[value])
        return false;
    Instruction access = copy_operands(copier, value);
    access.operands[0] = reducer->pointers.items[reducer->pointer_of[value]].current;
    copier->map[value] = build(copier->builder, access);
    return true;
}

static void receive_pointers(Copier *copier, BlockId block, const Value *values) {
    Reducer *reducer = copier->context;
    for (uint32_t i = reducer->first_of_loop[loop_headed_by(copier->from, block)]; i;
         i = reducer->pointers.items[i].next)
        reducer->pointers.items[i].current = *values++;
}

bool reduce_strength(Work *work) {
    const Body *body = work->body;
    if (body->loops.count == 1)
        return false;
    Reducer reducer = {.work = work,
                       .blocks = find_value_blocks(work->scratch, body),
                       .first_of_loop = ALLOCATE(work->scratch, uint32_t, body->loops.count),
                       .pointer_of = ALLOCATE(work->scratch, uint32_t, body->instructions.count)};
    ARRAY_PUSH(work->scratch, &reducer.pointers, (Pointer){0});
    for (Value value = 1; value < body->instructions.count; value++) {
        BlockId block = reducer.blocks[value];
        LoopId loop = block_at(body, block)->loop;
        if (loop && work->uses[value] && is_scalar_access(instruction_at(body, value)) &&
            dominates(body, block, loop_at(body, loop)->latch))
            reducer.pointer_of[value] = find_pointer(&reducer, loop, instruction_at(body, value));
    }
    return reducer.pointers.count > 1 &&
           rewrite_with_parameters(work, use_pointer, pass_pointers, receive_pointers, &reducer);
}
