/* Carries bytes and 16-bit integers through selections and parameters in 32 bits.
 *
 * The GPU's registers have 32 bits, and it must extend a narrower value before it can compare or
 * compute with it. A value that is chosen from extended ones needs no such step. */
#include "opt/passes.h"

typedef struct Widener {
    Work *work;
    uint8_t *extensions; /* by old value: the opcode by which it is to be extended, or zero */
    Value *twins;        /* by old value: the new one that is extended so */
    IdArray pending;
} Widener;

static bool is_narrow(const Instruction *instruction) {
    return instruction->type == TYPE_I8 || instruction->type == TYPE_I16;
}

static bool is_extremum(const Instruction *instruction) {
    return instruction->opcode >= OP_UMIN && instruction->opcode <= OP_SMAX;
}

/* The extension under which an instruction could work on its narrow operands, or zero. */
static Opcode extension_used_by(const Body *body, const Instruction *user) {
    if (!is_extension(user) && !is_extremum(user) && user->opcode != OP_COMPARE)
        return 0;
    if (!is_narrow(instruction_at(body, user->operands[0])))
        return 0;
    if (is_extension(user))
        return user->opcode;
    bool is_signed = user->opcode == OP_COMPARE
                         ? user->detail & IF_SIGNED
                         : user->opcode == OP_SMIN || user->opcode == OP_SMAX;
    return is_signed ? OP_SIGN_EXTEND : OP_ZERO_EXTEND;
}

static void demand(Widener *widener, Value value, Opcode extension) {
    const Instruction *instruction = instruction_at(widener->work->body, value);
    bool is_merge = instruction->opcode == OP_PARAMETER && instruction->operands[1] != 0;
    if (widener->extensions[value] ||
        !(is_merge || instruction->opcode == OP_SELECT || is_extremum(instruction)))
        return;
    if (is_extremum(instruction))
        extension = extension_used_by(widener->work->body, instruction);
    widener->extensions[value] = (uint8_t)extension;
    ARRAY_PUSH(widener->work->scratch, &widener->pending, value);
}

static void spread_demand(Widener *widener, Value value) {
    const Body *body = widener->work->body;
    const Instruction *instruction = instruction_at(body, value);
    Opcode extension = widener->extensions[value];
    if (instruction->opcode == OP_SELECT) {
        demand(widener, instruction->operands[1], extension);
        demand(widener, instruction->operands[2], extension);
    } else if (instruction->opcode == OP_PARAMETER) {
        for (uint32_t edge = block_at(body, instruction->operands[1])->incoming; edge;
             edge = edge_at(body, edge)->next)
            demand(widener, incoming_argument(body, edge, instruction), extension);
    }
}

static bool find_demands(Widener *widener) {
    const Body *body = widener->work->body;
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *user = instruction_at(body, value);
        Opcode extension = widener->work->uses[value] ? extension_used_by(body, user) : 0;
        for (unsigned i = 0; extension && i < opcode_info[user->opcode].operand_count; i++)
            demand(widener, user->operands[i], extension);
    }
    for (uint32_t i = 0; i < widener->pending.count; i++)
        spread_demand(widener, widener->pending.items[i]);
    return widener->pending.count;
}

static Value extended(Copier *copier, Value value, Opcode extension) {
    const Widener *widener = copier->context;
    if (widener->extensions[value] == extension)
        return widener->twins[value];
    return build_unary(copier->builder, extension, TYPE_I32, copy_value(copier, value));
}

static void set_twin(Copier *copier, Value value, Value twin) {
    const Widener *widener = copier->context;
    widener->twins[value] = twin;
    copier->map[value] =
        build_resize(copier->builder, instruction_at(copier->from, value)->type, twin, false);
}

static bool widen_instruction(Copier *copier, Value value) {
    const Widener *widener = copier->context;
    Instruction wide = *instruction_at(copier->from, value);
    Opcode extension = wide.opcode == OP_SELECT ? widener->extensions[value]
                                                : extension_used_by(copier->from, &wide);
    if (!extension)
        return false;
    for (unsigned i = 0; i < opcode_info[wide.opcode].operand_count; i++)
        wide.operands[i] = wide.opcode == OP_SELECT && i == 0
                               ? copy_value(copier, wide.operands[i])
                               : extended(copier, wide.operands[i], extension);
    if (is_extension(&wide)) {
        copier->map[value] =
            build_resize(copier->builder, wide.type, wide.operands[0], extension == OP_SIGN_EXTEND);
    } else if (wide.opcode == OP_COMPARE) {
        copier->map[value] = build(copier->builder, wide);
    } else {
        wide.type = TYPE_I32;
        set_twin(copier, value, build(copier->builder, wide));
    }
    return true;
}

static void pass_twins(Copier *copier, const Edge *edge) {
    const Widener *widener = copier->context;
    ValueList arguments = edge_arguments(copier->from, edge);
    const uint8_t *extensions = widener->extensions + block_at(copier->from, edge->target)->first;
    for (uint32_t i = 0; i < arguments.count; i++)
        if (extensions[i])
            ARRAY_PUSH(widener->work->scratch, &copier->arguments,
                       extended(copier, arguments.items[i], extensions[i]));
}

static void receive_twins(Copier *copier, BlockId id, const Value *twins) {
    const Widener *widener = copier->context;
    const Block *block = block_at(copier->from, id);
    for (Value value = block->first; value < block->first + block->parameter_count; value++)
        if (widener->extensions[value])
            set_twin(copier, value, *twins++);
}

bool widen_narrow_integers(Work *work) {
    uint32_t count = work->body->instructions.count;
    Widener widener = {.work = work, .extensions = ALLOCATE(work->scratch, uint8_t, count)};
    if (!find_demands(&widener))
        return false;
    widener.twins = ALLOCATE_RAW(work->scratch, Value, count);
    return rewrite_with_parameters(work, widen_instruction, pass_twins, receive_twins, &widener);
}
