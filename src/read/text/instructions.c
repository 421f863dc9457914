/* The operands of instructions, which go on the reader's stacks for the builder to check. */
#include "read/constants.h"
#include "read/text/scan.h"

/* ---- Operands ---- */

static uint32_t refer_forward(Parser *parser, Name name, LlvmType type, const char *start) {
    return builder_forward(parser->builder, (Forward){.name = {name.data, name.length},
                                                      .number = name.number,
                                                      .type = type,
                                                      .position = position_at(parser, start)});
}

static LlvmValue parse_local(Parser *parser, LlvmType type) {
    const char *start = parser->at;
    Name name = scan_name(parser);
    uint32_t index = name_map_get(&parser->locals, name) - 1;
    const LlvmBody *body = parser->builder->body;
    if (index < body->instructions.count && body->instructions.items[index].type == type)
        return index;
    /* A reference of the wrong type is reported with the others that are settled later. */
    if (type == LLVM_LABEL)
        FAULT_AT(parser, start, "a label cannot be used as a value");
    return refer_forward(parser, name, type, start);
}

static ALWAYS_INLINE void push_value(Parser *parser, LlvmType type) {
    LlvmValue value = *parser->at == '%' ? parse_local(parser, type) : parse_constant(parser, type);
    reader_push_operand(&parser->reader, value, type);
}

static ALWAYS_INLINE LlvmType push_typed_value(Parser *parser) {
    LlvmType type = parse_type(parser);
    push_value(parser, type);
    return type;
}

static ALWAYS_INLINE void push_typed_values(Parser *parser, uint32_t count) {
    push_typed_value(parser);
    for (uint32_t i = 1; i < count; i++) {
        expect(parser, ',');
        push_typed_value(parser);
    }
}

static void push_block(Parser *parser) {
    const char *start = parser->at;
    if (*start != '%')
        fault_expected(parser, "the name of a block");
    reader_push_word(&parser->reader, refer_forward(parser, scan_name(parser), LLVM_LABEL, start));
}

static void push_label(Parser *parser) {
    expect_word(parser, "label");
    push_block(parser);
}

/* Takes a comma, unless it starts the attachments. */
static ALWAYS_INLINE bool accept_comma(Parser *parser) {
    const char *start = parser->at;
    if (!accept(parser, ','))
        return false;
    if (*parser->at != '!')
        return true;
    parser->at = start;
    return false;
}

/* ---- Control flow ---- */

static void parse_return(Parser *parser) {
    LlvmType type = parse_type(parser);
    if (type != LLVM_VOID)
        push_value(parser, type);
}

static void parse_branch(Parser *parser) {
    if (!is_at_word(parser, "label")) {
        push_typed_value(parser);
        expect(parser, ',');
        push_label(parser);
        expect(parser, ',');
    }
    push_label(parser);
}

static void parse_switch(Parser *parser) {
    push_typed_value(parser);
    expect(parser, ',');
    push_label(parser);
    expect(parser, '[');
    while (!accept(parser, ']')) {
        push_typed_value(parser);
        expect(parser, ',');
        push_label(parser);
    }
}

static void parse_phi(Parser *parser, LlvmInstruction *phi) {
    phi->type = parse_type(parser);
    if (*parser->at != '[')
        return;
    do {
        expect(parser, '[');
        push_value(parser, phi->type);
        expect(parser, ',');
        push_block(parser);
        expect(parser, ']');
    } while (accept_comma(parser));
}

/* ---- Memory ---- */

static void parse_access_alignment(Parser *parser, LlvmInstruction *access) {
    access->alignment_log2 = NO_ALIGNMENT;
    if (accept_comma(parser)) {
        expect_word(parser, "align");
        access->alignment_log2 = (uint8_t)trailing_zeros(parse_alignment(parser));
    }
}

static uint8_t parse_ordering(Parser *parser) {
    Word word = peek_word(parser);
    if (word.class != WORD_ORDERING)
        fault_expected(parser, "an ordering");
    advance_to(parser, word.end);
    return (uint8_t)word.value;
}

static void parse_scope_and_ordering(Parser *parser, LlvmInstruction *access) {
    if (accept_word(parser, "syncscope")) {
        expect(parser, '(');
        Position position = position_at(parser, parser->at);
        access->atomic.scope = llvm_scope_named(&parser->reader, scan_string(parser), position);
        expect(parser, ')');
    }
    access->atomic.ordering = parse_ordering(parser);
}

static uint16_t parse_elementwise(Parser *parser) {
    return accept_word(parser, "elementwise") ? LLVM_FLAG_ELEMENTWISE : 0;
}

static ALWAYS_INLINE void parse_load_or_store(Parser *parser, LlvmInstruction *access,
                                              bool is_load) {
    bool is_atomic = accept_word(parser, "atomic");
    access->flags = accept_word(parser, "volatile") ? LLVM_FLAG_VOLATILE : 0;
    if (is_atomic)
        access->flags |= parse_elementwise(parser);
    if (is_load)
        access->type = parse_type(parser);
    else
        push_typed_value(parser);
    expect(parser, ',');
    push_typed_value(parser);
    if (is_atomic)
        parse_scope_and_ordering(parser, access);
    parse_access_alignment(parser, access);
}

static uint8_t parse_atomic_operation(Parser *parser) {
    static const char names[LLVM_ATOMIC_COUNT][12] = {
        "xchg",     "add",      "sub",      "and",         "nand",        "or",
        "xor",      "max",      "min",      "umax",        "umin",        "fadd",
        "fsub",     "fmax",     "fmin",     "uinc_wrap",   "udec_wrap",   "usub_cond",
        "usub_sat", "fmaximum", "fminimum", "fmaximumnum", "fminimumnum",
    };
    String name = {parser->at, word_length(parser->at)};
    for (size_t operation = 0; operation < COUNT_OF(names); operation++) {
        if (string_is(name, names[operation])) {
            scan_word(parser);
            return (uint8_t)operation;
        }
    }
    fault_expected(parser, "an operation of 'atomicrmw'");
}

static void parse_atomic_update(Parser *parser, LlvmInstruction *update) {
    bool is_exchange = update->opcode == LLVM_OP_CMPXCHG;
    if (is_exchange)
        accept_word(parser, "weak");
    update->flags = parse_flags(parser, update->opcode);
    if (!is_exchange) {
        update->flags |= parse_elementwise(parser);
        update->atomic.operation = parse_atomic_operation(parser);
    }
    push_typed_values(parser, is_exchange ? 3 : 2);
    parse_scope_and_ordering(parser, update);
    if (is_exchange)
        update->atomic.failure_ordering = parse_ordering(parser);
    parse_access_alignment(parser, update);
}

static void parse_alloca(Parser *parser, LlvmInstruction *alloca) {
    Reader *reader = &parser->reader;
    accept_word(parser, "inalloca");
    accept_word(parser, "swifterror");
    alloca->element_type = parse_type(parser);
    alloca->type = LLVM_POINTER;
    alloca->alignment_log2 = NO_ALIGNMENT;
    while (accept_comma(parser)) {
        if (accept_word(parser, "align"))
            alloca->alignment_log2 = (uint8_t)trailing_zeros(parse_alignment(parser));
        else if (is_at_word(parser, "addrspace"))
            alloca->type =
                reader_pointer_type(reader, parse_address_space(parser), alloca->position);
        else if (reader->operands.count == 0)
            push_typed_value(parser);
        else
            fault_expected_word(parser, "align");
    }
    if (reader->operands.count == 0)
        reader_push_operand(
            reader, constant_simple(reader->context, LLVM_CONSTANT_INTEGER, LLVM_I32, 1), LLVM_I32);
}

static void parse_address(Parser *parser, LlvmInstruction *address) {
    address->flags = parse_flags(parser, LLVM_OP_GETELEMENTPTR);
    address->element_type = parse_type(parser);
    expect(parser, ',');
    do
        push_typed_value(parser);
    while (accept_comma(parser));
}

static void push_indices(Parser *parser) {
    while (accept_comma(parser)) {
        uint64_t index = scan_unsigned(parser);
        reader_push_word(&parser->reader, index > UINT32_MAX ? UINT32_MAX : (uint32_t)index);
    }
}

/* ---- Debug records ---- */

/* Pushes the values that say where a variable is. */
static void push_debug_values(Parser *parser) {
    if (*parser->at != '!') {
        push_typed_value(parser);
    } else if (accept_word(parser, "!DIArgList")) {
        expect(parser, '(');
        if (*parser->at != ')') {
            do
                push_typed_value(parser);
            while (accept(parser, ','));
        }
        expect(parser, ')');
    } else {
        parse_metadata(parser);
    }
}

/* A node, or else zero for a value, which is pushed. */
static LlvmMetadata parse_debug_argument(Parser *parser) {
    expect(parser, ',');
    accept_word(parser, "metadata");
    if (*parser->at == '!')
        return parse_metadata(parser);
    push_typed_value(parser);
    return 0;
}

/* Parses the arguments of a record, or of a call that stands for one. Gives the last in `last`. */
static uint32_t parse_debug_arguments(Parser *parser, LlvmOpcode opcode, Position position,
                                      LlvmMetadata *last) {
    if (*parser->at != '(')
        fault_expected_character(parser, '(');
    if (opcode == LLVM_OP_FAULTY) {
        skip_token(parser);
        return NO_INSTRUCTION;
    }
    expect(parser, '(');
    accept_word(parser, "metadata");
    push_debug_values(parser);
    LlvmDebugRecord record = {0};
    while (!(record.variable = parse_debug_argument(parser)))
        parser->reader.operands.count--; /* an offset, up to LLVM 5 */
    record.expression = parse_debug_argument(parser);
    for (bool follows_address = false; !accept(parser, ')'); follows_address = !*last) {
        *last = parse_debug_argument(parser);
        if (follows_address)
            record.address_expression = *last;
    }
    return builder_add_debug_record(parser->builder, opcode, record, position);
}

void parse_debug_record(Parser *parser) {
    const char *start = parser->at++;
    String name = scan_word(parser);
    if (!string_consume(&name, "dbg_"))
        FAULT_AT(parser, start, "expected a debug record, such as #dbg_value");
    LlvmMetadata location = 0;
    uint32_t index = parse_debug_arguments(parser, builder_debug_opcode(parser->builder, name),
                                           position_at(parser, start), &location);
    if (index != NO_INSTRUCTION)
        builder_attach(parser->builder, index, LLVM_ATTACHED_DEBUG, location);
}

/* ---- Calls ---- */

static LlvmValue parse_assembly(Parser *parser) {
    LlvmAssembly *assembly = ALLOCATE(parser->reader.arena, LlvmAssembly, 1);
    assembly->has_side_effects = accept_word(parser, "sideeffect");
    accept_word(parser, "alignstack");
    accept_word(parser, "inteldialect");
    accept_word(parser, "unwind");
    assembly->text = scan_string(parser);
    expect(parser, ',');
    assembly->constraints = scan_string(parser);
    return constant_assembly(parser->reader.context, assembly);
}

/* Since LLVM 18 an intrinsic needs no declaration. It takes the type of each call, so the global
 * that this returns is the call's own, and has none yet. */
static LlvmGlobal *parse_callee_name(Parser *parser) {
    const char *start = parser->at;
    Name name = scan_name(parser);
    String text = {name.data, name.length};
    uint32_t number = global_number(parser, name);
    if (number)
        return reader_global(&parser->reader, number - 1);
    if (!string_starts_with(text, STRING("llvm.")))
        fault_undefined(parser, start);
    LlvmGlobal *intrinsic = ALLOCATE(parser->reader.arena, LlvmGlobal, 1);
    *intrinsic = (LlvmGlobal){.name = text,
                              .module = parser->reader.module,
                              .position = position_at(parser, start),
                              .kind = LLVM_GLOBAL_FUNCTION,
                              .resolved = intrinsic};
    reader_address_global(&parser->reader, intrinsic);
    return intrinsic;
}

/* Returns the callee, if it is a global. */
static LlvmGlobal *push_callee(Parser *parser, LlvmType pointer) {
    Reader *reader = &parser->reader;
    if (*parser->at == '@') {
        const char *start = parser->at;
        LlvmGlobal *callee = parse_callee_name(parser);
        reader_push_operand(reader, check_constant_type(parser, start, callee->address, pointer),
                            pointer);
        return callee;
    }
    if (accept_word(parser, "asm"))
        reader_push_operand(reader, parse_assembly(parser), LLVM_POINTER);
    else
        push_value(parser, pointer);
    return NULL;
}

/* Metadata that wraps a local value is of use only to debug records, and is given as null. */
static void push_metadata_argument(Parser *parser) {
    Reader *reader = &parser->reader;
    LlvmMetadata node = 0;
    if (*parser->at == '!') {
        node = parse_metadata(parser);
    } else {
        push_typed_value(parser);
        LlvmValue value = ARRAY_POP(&reader->operands).value;
        if (llvm_is_constant(value))
            node = reader_add_node(reader, (LlvmNode){.kind = LLVM_NODE_VALUE, .value = value});
    }
    reader_push_operand(reader, constant_metadata(reader->context, node), LLVM_METADATA);
}

/* Returns how many there are. */
static uint32_t push_arguments(Parser *parser, uint32_t attribute_base) {
    uint32_t count = 0;
    expect(parser, '(');
    while (!accept(parser, ')')) {
        if (count > 0)
            expect(parser, ',');
        if (UNLIKELY(*parser->at == '.') && is_at_word(parser, "..."))
            builder_refuse_forwarding(parser->builder, position_at(parser, parser->at));
        LlvmType type = parse_type(parser);
        if (*parser->at != '%')
            parse_parameter_attributes(parser, attribute_base, count);
        if (type == LLVM_METADATA)
            push_metadata_argument(parser);
        else
            push_value(parser, type);
        count++;
    }
    return count;
}

/* The type of a call that states only its result. It is nearly always the callee's. */
static LlvmType infer_call_type(Parser *parser, LlvmType result, uint32_t count,
                                LlvmType callee_type, Position position) {
    Reader *reader = &parser->reader;
    const TypedValue *arguments = reader->operands.items + 1;
    const LlvmTypeInfo *callee = reader_type(reader, callee_type);
    bool is_same = callee->kind == LLVM_TYPE_FUNCTION && callee->result == result &&
                   callee->count == count && !callee->is_variadic;
    for (uint32_t i = 0; i < count && is_same; i++)
        is_same = callee->members[i] == arguments[i].type;
    if (is_same)
        return callee_type;
    for (uint32_t i = 0; i < count; i++)
        reader_push_word(reader, arguments[i].type);
    reader->words.count = 0;
    LlvmTypeInfo shape = {.kind = LLVM_TYPE_FUNCTION,
                          .result = result,
                          .count = count,
                          .members = reader->words.items};
    return reader_compound_type(reader, shape, position);
}

static uint32_t parse_call(Parser *parser, LlvmInstruction *instruction) {
    Reader *reader = &parser->reader;
    BodyBuilder *builder = parser->builder;
    LlvmAttributes attributes = {0};
    FunctionTraits traits = {0};
    do
        instruction->flags |= parse_flags(parser, LLVM_OP_CALL);
    while (may_be_keyword(parser) && accept_result_attribute(parser, &attributes.result, &traits));
    LlvmType pointer =
        reader_pointer_type(reader, parse_address_space(parser), instruction->position);
    LlvmCall call = {.type = parse_type(parser), .attributes = &NO_ATTRIBUTES};
    LlvmGlobal *callee = push_callee(parser, pointer);

    LlvmOpcode opcode = builder_call_opcode(builder, reader->operands.items[0].value);
    if (opcode != LLVM_OP_CALL) {
        reader->operands.count = 0;
        uint32_t index =
            parse_debug_arguments(parser, opcode, instruction->position, &(LlvmMetadata){0});
        while (accept_function_attribute(parser, &traits))
            continue;
        return index;
    }
    uint32_t attribute_base = parser->parameters.count;
    call.argument_count = push_arguments(parser, attribute_base);
    pop_parameters(parser, attribute_base, builder->scratch, &attributes);
    while (accept_function_attribute(parser, &traits))
        continue;
    if (reader_type(reader, call.type)->kind != LLVM_TYPE_FUNCTION)
        call.type = infer_call_type(parser, call.type, call.argument_count,
                                    callee ? callee->type : LLVM_NO_TYPE, instruction->position);
    if (callee && callee->type == LLVM_NO_TYPE)
        callee->type = call.type;
    if (*parser->at == '[')
        skip_token(parser); /* operand bundles */
    attributes.flags = traits_flags(&traits);
    if (attributes.flags || attributes.parameter_count || attributes.result.flags ||
        attributes.result.alignment || attributes.result.stack_alignment)
        call.attributes = arena_copy(builder->scratch, &attributes, sizeof attributes);
    return builder_add_call(builder, instruction, call);
}

/* ---- Exceptions ---- */

static uint32_t parse_invoke(Parser *parser, Position position) {
    uint32_t call = parse_instruction(parser, LLVM_OP_CALL, position);
    expect_word(parser, "to");
    push_label(parser);
    expect_word(parser, "unwind");
    push_label(parser);
    builder_end_invoke(parser->builder, position);
    return call;
}

static uint32_t parse_landing_pad(Parser *parser, Position position) {
    LlvmType type = parse_type(parser);
    accept_word(parser, "cleanup");
    while (accept_word(parser, "catch") || accept_word(parser, "filter"))
        parse_typed_constant(parser);
    return builder_add_landing_pad(parser->builder, type, position);
}

uint32_t parse_exception_handling(Parser *parser, ExceptionWord word, Position position) {
    if (word == EXCEPTION_INVOKE)
        return parse_invoke(parser, position);
    if (word == EXCEPTION_LANDING_PAD)
        return parse_landing_pad(parser, position);
    push_typed_value(parser);
    parser->reader.operands.count = 0;
    return parse_instruction(parser, LLVM_OP_UNREACHABLE, position);
}

/* ---- Any instruction ---- */

/* Arithmetic, comparisons and casts. */
static void parse_operator(Parser *parser, LlvmInstruction *instruction) {
    LlvmOpcode opcode = instruction->opcode;
    instruction->flags = parse_flags(parser, opcode);
    if (opcode == LLVM_OP_ICMP || opcode == LLVM_OP_FCMP)
        instruction->predicate = parse_predicate(parser, opcode);
    else if (opcode == LLVM_OP_ADDRSPACECAST)
        accept_word(parser, "nonnull");
    LlvmType type = push_typed_value(parser);
    if (opcode >= LLVM_OP_TRUNC && opcode <= LLVM_OP_ADDRSPACECAST) {
        expect_word(parser, "to");
        instruction->type = parse_type(parser);
    } else if (opcode != LLVM_OP_FNEG && opcode != LLVM_OP_FREEZE) {
        expect(parser, ',');
        push_value(parser, type);
    }
}

uint32_t parse_instruction(Parser *parser, LlvmOpcode opcode, Position position) {
    LlvmInstruction instruction = {.opcode = opcode, .position = position};
    switch (opcode) {
    case LLVM_OP_RET:
        parse_return(parser);
        break;
    case LLVM_OP_BR:
        parse_branch(parser);
        break;
    case LLVM_OP_SWITCH:
        parse_switch(parser);
        break;
    case LLVM_OP_UNREACHABLE:
        break;
    case LLVM_OP_PHI:
        instruction.flags = parse_flags(parser, opcode);
        parse_phi(parser, &instruction);
        break;
    case LLVM_OP_SELECT:
    case LLVM_OP_BITINSERT:
    case LLVM_OP_INSERTELEMENT:
    case LLVM_OP_SHUFFLEVECTOR:
    case LLVM_OP_EXTRACTELEMENT:
        instruction.flags = parse_flags(parser, opcode);
        push_typed_values(parser, opcode == LLVM_OP_EXTRACTELEMENT ? 2 : 3);
        break;
    case LLVM_OP_EXTRACTVALUE:
        push_typed_value(parser);
        push_indices(parser);
        break;
    case LLVM_OP_INSERTVALUE:
        push_typed_values(parser, 2);
        push_indices(parser);
        break;
    case LLVM_OP_BITEXTRACT:
        instruction.type = parse_type(parser);
        expect(parser, ',');
        push_typed_values(parser, 2);
        break;
    case LLVM_OP_ALLOCA:
        parse_alloca(parser, &instruction);
        break;
    case LLVM_OP_GETELEMENTPTR:
        parse_address(parser, &instruction);
        break;
    case LLVM_OP_LOAD:
        parse_load_or_store(parser, &instruction, true);
        break;
    case LLVM_OP_STORE:
        parse_load_or_store(parser, &instruction, false);
        break;
    case LLVM_OP_ATOMICRMW:
    case LLVM_OP_CMPXCHG:
        parse_atomic_update(parser, &instruction);
        break;
    case LLVM_OP_FENCE:
        parse_scope_and_ordering(parser, &instruction);
        break;
    case LLVM_OP_CALL:
        return parse_call(parser, &instruction);
    case LLVM_OP_VA_ARG:
        push_typed_value(parser);
        expect(parser, ',');
        instruction.type = parse_type(parser);
        break;
    default:
        parse_operator(parser, &instruction);
    }
    return builder_add(parser->builder, &instruction);
}
