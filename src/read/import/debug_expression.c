/* Turns a debug record's DIExpression into instructions. Its stack holds i64s. */
#include "read/import/debug.h"

enum { STACK_LIMIT = 16 };

typedef struct Evaluation {
    Importer *importer;
    const LlvmValue *operands;
    uint32_t operand_count;
    const uint64_t *next; /* the operations that are left */
    const uint64_t *end;
    Value stack[STACK_LIMIT];
    uint32_t depth;
} Evaluation;

/* ---- Operands ---- */

static bool is_word(const Importer *importer, LlvmType type) {
    const LlvmTypeInfo *info = type_info(importer, type);
    if (info->kind != LLVM_TYPE_POINTER)
        return info->kind == LLVM_TYPE_INTEGER && info->bits <= 64;
    return info->address_space <= ADDRESS_GLOBAL ||
           (info->address_space >= ADDRESS_SHARED && info->address_space <= ADDRESS_LOCAL);
}

/* Whether importing a constant can neither fail nor make the program need a further symbol. */
static bool is_harmless(Importer *importer, LlvmValue value) {
    for (;;) {
        const LlvmConstant *constant = llvm_constant(importer->llvm, value);
        if (constant->kind == LLVM_CONSTANT_FLOAT)
            return type_info(importer, constant->type)->size <= sizeof(double);
        if (!is_word(importer, constant->type))
            return false;
        if (constant->kind == LLVM_CONSTANT_GLOBAL)
            return constant->global->imported && entity_of(importer, constant->global)->symbol;
        if (constant->kind != LLVM_CONSTANT_EXPRESSION)
            return constant->kind == LLVM_CONSTANT_INTEGER || constant->kind == LLVM_CONSTANT_ZERO;
        const LlvmInstruction *expression = constant->expression;
        for (uint32_t i = 1; i < expression->operand_count; i++)
            if (llvm_constant(importer->llvm, expression->operands[i])->kind !=
                LLVM_CONSTANT_INTEGER)
                return false;
        value = expression->operands[0];
    }
}

/* Whether one of the record's values exists at this point; if so, gives it. */
static bool find_operand(const Evaluation *evaluation, uint64_t index, Operand *operand) {
    Importer *importer = evaluation->importer;
    if (index >= evaluation->operand_count)
        return false;
    LlvmValue value = evaluation->operands[index];
    if (llvm_is_constant(value) ? !is_harmless(importer, value) : !importer->frame.values[value])
        return false;
    *operand = operand_of(importer, value);
    for (uint32_t i = 0; i < operand->count; i++)
        if (!builder_can_use(importer->builder, operand->parts[i]))
            return false;
    return true;
}

static bool push(Evaluation *evaluation, Value value) {
    if (evaluation->depth == STACK_LIMIT)
        return false;
    evaluation->stack[evaluation->depth++] = value;
    return true;
}

static bool push_operand(Evaluation *evaluation, uint64_t index) {
    Importer *importer = evaluation->importer;
    Operand operand;
    if (!find_operand(evaluation, index, &operand) || !is_word(importer, operand.type))
        return false;
    if (type_info(importer, operand.type)->kind == LLVM_TYPE_POINTER)
        return push(evaluation, address_in(importer, operand, SPACE_GENERIC));
    return push(evaluation, build_resize(importer->builder, TYPE_I64, operand.parts[0], false));
}

/* ---- Operations ---- */

static Opcode binary_opcode(uint64_t operation) {
    static const uint8_t opcodes[DW_OP_xor + 1] = {
        [DW_OP_and] = OP_AND,  [DW_OP_minus] = OP_SUB, [DW_OP_mul] = OP_MUL,  [DW_OP_or] = OP_OR,
        [DW_OP_plus] = OP_ADD, [DW_OP_shl] = OP_SHL,   [DW_OP_shr] = OP_LSHR, [DW_OP_xor] = OP_XOR,
    };
    return operation < COUNT_OF(opcodes) ? opcodes[operation] : 0;
}

static Value extend_from(Builder *builder, Value value, uint64_t width, uint64_t encoding) {
    unsigned spare = width < 64 ? 64 - (unsigned)width : 0;
    return build_immediate(builder, encoding == DW_ATE_signed ? OP_ASHR : OP_LSHR,
                           build_immediate(builder, OP_SHL, value, spare), spare);
}

static bool apply(Evaluation *evaluation, const uint64_t *operation) {
    Builder *builder = evaluation->importer->builder;
    if (*operation == DW_OP_LLVM_arg)
        return push_operand(evaluation, operation[1]);
    if (*operation == DW_OP_constu || *operation == DW_OP_consts)
        return push(evaluation, build_constant(builder, TYPE_I64, operation[1]));
    if (!evaluation->depth)
        return false;
    Value top = evaluation->stack[--evaluation->depth];
    if (*operation == DW_OP_plus_uconst)
        return push(evaluation, build_immediate(builder, OP_OFFSET, top, operation[1]));
    if (*operation == DW_OP_LLVM_convert)
        return push(evaluation, extend_from(builder, top, operation[1], operation[2]));
    Opcode opcode = binary_opcode(*operation);
    if (!opcode || !evaluation->depth)
        return false;
    if (is_shift(opcode))
        top = build_resize(builder, TYPE_I32, top, false);
    Value left = evaluation->stack[--evaluation->depth];
    return push(evaluation, build_binary(builder, opcode, left, top));
}

/* With its arguments. */
static unsigned length_of(uint64_t operation) {
    if (operation == DW_OP_LLVM_fragment || operation == DW_OP_LLVM_convert)
        return 3;
    return operation == DW_OP_constu || operation == DW_OP_consts ||
                   operation == DW_OP_plus_uconst || operation == DW_OP_LLVM_arg
               ? 2
               : 1;
}

/* The result, or zero. The first operand is implied unless the expression names any. */
static Value run(Evaluation *evaluation) {
    bool names_operands = evaluation->next < evaluation->end && *evaluation->next == DW_OP_LLVM_arg;
    if (!names_operands && !push_operand(evaluation, 0))
        return 0;
    for (; evaluation->next < evaluation->end; evaluation->next += length_of(*evaluation->next))
        if (!apply(evaluation, evaluation->next))
            return 0;
    return evaluation->depth ? evaluation->stack[evaluation->depth - 1] : 0;
}

/* ---- Records ---- */

/* The last operation, or null if there is none or one lacks its arguments. */
static const uint64_t *last_operation(const Evaluation *evaluation) {
    for (const uint64_t *at = evaluation->next; at < evaluation->end; at += length_of(*at))
        if (evaluation->end - at <= length_of(*at))
            return evaluation->end - at == length_of(*at) ? at : NULL;
    return NULL;
}

/* Takes an operation off the end if it is there, and returns it. */
static const uint64_t *take_last(Evaluation *evaluation, DwarfOperation wanted) {
    const uint64_t *last = last_operation(evaluation);
    if (!last || *last != wanted)
        return NULL;
    evaluation->end = last;
    return last;
}

/* clang ends an address with its space, which the address itself tells us. */
static bool drop_address_space(Evaluation *evaluation) {
    return !take_last(evaluation, DW_OP_xderef) ||
           (take_last(evaluation, DW_OP_swap) && take_last(evaluation, DW_OP_constu));
}

/* Takes all from the first DW_OP_deref on off the end, if it is only more of them and offsets. */
static bool take_route(Evaluation *evaluation, Route *route) {
    const uint64_t *first = evaluation->next;
    while (first < evaluation->end && *first != DW_OP_deref)
        first += length_of(*first);
    for (const uint64_t *at = first; at < evaluation->end; at += length_of(*at)) {
        if (*at == DW_OP_deref && route->pointer_count < LONGEST_ROUTE)
            route->pointer_count++;
        else if (*at == DW_OP_plus_uconst &&
                 at[1] <= UINT32_MAX - route->offsets[route->pointer_count])
            route->offsets[route->pointer_count] += (uint32_t)at[1];
        else
            return false;
    }
    evaluation->end = first;
    return true;
}

/* Fails if an operation lacks its arguments. */
static bool start_evaluation(Evaluation *evaluation, LlvmMetadata node) {
    LlvmNode expression = llvm_node(evaluation->importer->llvm, node);
    if (expression.kind != LLVM_NODE_EXPRESSION || !expression.count)
        return true;
    evaluation->next = expression.numbers;
    evaluation->end = expression.numbers + expression.count;
    return last_operation(evaluation) != NULL;
}

Whereabouts evaluate_debug_record(Importer *importer, const LlvmInstruction *instruction) {
    const LlvmDebugRecord *record = llvm_debug_record(importer->frame.body, instruction);
    Evaluation evaluation = {
        .importer = importer,
        .operands = record->values,
        .operand_count = record->value_count - (record->address_expression != 0),
    };
    Whereabouts found = {.kind = IS_UNKNOWN};
    if (!start_evaluation(&evaluation, record->expression))
        return found;
    const uint64_t *fragment = take_last(&evaluation, DW_OP_LLVM_fragment);
    found.offset = fragment ? fragment[1] / 8 : 0;
    found.size = fragment ? fragment[2] / 8 + (fragment[2] < 8) : 0;
    if ((fragment && (fragment[1] | fragment[2]) % 8) || !drop_address_space(&evaluation))
        return found;

    bool is_declared = instruction->opcode == LLVM_OP_DEBUG_DECLARE;
    if (!is_declared && evaluation.next == evaluation.end) {
        found.kind = find_operand(&evaluation, 0, &found.value) ? IS_VALUE : IS_UNKNOWN;
    } else if (take_last(&evaluation, DW_OP_stack_value)) {
        found.value = (Operand){LLVM_I64, 1, one_part(importer, run(&evaluation))};
        found.kind = found.value.parts[0] ? IS_VALUE : IS_UNKNOWN;
    } else {
        /* What a value's expression reads last is the variable itself. */
        if (!is_declared)
            take_last(&evaluation, DW_OP_deref);
        found.address = take_route(&evaluation, &found.route) ? run(&evaluation) : 0;
        found.kind = found.address ? IS_IN_MEMORY : IS_UNKNOWN;
    }
    return found;
}

Value assigned_address(Importer *importer, const LlvmDebugRecord *record) {
    if (!record->address_expression)
        return 0;
    Evaluation evaluation = {.importer = importer,
                             .operands = record->values + record->value_count - 1,
                             .operand_count = 1};
    return start_evaluation(&evaluation, record->address_expression) ? run(&evaluation) : 0;
}
