/* The records of instructions. An operand is how far back its value is; one that lies ahead is
 * followed by its type, unless the instruction implies that. */
#include "read/bitcode/decoder.h"
#include "read/constants.h"

enum {
    CODE_BINARY = 2,
    CODE_CAST = 3,
    CODE_EXTRACT_ELEMENT = 6,
    CODE_INSERT_ELEMENT = 7,
    CODE_SHUFFLE = 8,
    CODE_RETURN = 10,
    CODE_BRANCH = 11,
    CODE_SWITCH = 12,
    CODE_INVOKE = 13,
    CODE_UNREACHABLE = 15,
    CODE_PHI = 16,
    CODE_ALLOCA = 19,
    CODE_LOAD = 20,
    CODE_VA_ARG = 23,
    CODE_EXTRACT_VALUE = 26,
    CODE_INSERT_VALUE = 27,
    CODE_COMPARISON = 28,
    CODE_SELECT = 29,
    CODE_CALL = 34,
    CODE_FENCE = 36,
    CODE_UNTYPED_ATOMIC_UPDATE = 38, /* up to LLVM 12 */
    CODE_RESUME = 39,
    CODE_ATOMIC_LOAD = 41,
    CODE_ADDRESS = 43,
    CODE_STORE = 44,
    CODE_ATOMIC_STORE = 45,
    CODE_EXCHANGE = 46,
    CODE_LANDING_PAD = 47,
    CODE_NEGATION = 56,
    CODE_FREEZE = 58,
    CODE_ATOMIC_UPDATE = 59,
    CODE_BIT_INSERT = 67,
    CODE_BIT_EXTRACT = 68,
};

/* ---- Operands ---- */

static _Noreturn void fault(const BodyDecoder *body, const char *what) {
    record_fault(body->decoder, body->record, what);
}

static bool has_more(const BodyDecoder *body) {
    return body->next < body->record->count;
}

static uint64_t take(BodyDecoder *body) {
    return operand_at(body->decoder, body->record, body->next++);
}

static uint64_t take_optional(BodyDecoder *body) {
    return record_optional(body->record, body->next++);
}

static LlvmType take_type(BodyDecoder *body) {
    body->stated_type = type_reference(body->decoder, body->record, take(body));
    return reader_resolve_type(&body->decoder->reader, body->stated_type);
}

/* Distances wrap round in 32 bits. */
static uint32_t take_number(BodyDecoder *body) {
    return body->decoder->values.count - (uint32_t)take(body);
}

static void push_forward(BodyDecoder *body, uint32_t number, LlvmType type) {
    Forward forward = {.number = number, .type = type, .position = body->position};
    reader_push_operand(&body->decoder->reader, builder_forward(body->builder, forward), type);
}

static void push_numbered(BodyDecoder *body, uint32_t number, LlvmType type) {
    if (number >= body->decoder->values.count) {
        push_forward(body, number, type);
        return;
    }
    TypedValue value = numbered_value(body->decoder, body->record, number, false);
    if (value.type != type)
        fault(body, "an operand has the wrong type");
    reader_push_operand(&body->decoder->reader, value.value, type);
}

static void push_value(BodyDecoder *body, LlvmType type) {
    push_numbered(body, take_number(body), type);
}

static LlvmType push_operand(BodyDecoder *body, bool is_callee) {
    uint32_t number = take_number(body);
    if (number >= body->decoder->values.count) {
        LlvmType type = take_type(body);
        push_forward(body, number, type);
        return type;
    }
    TypedValue value = numbered_value(body->decoder, body->record, number, is_callee);
    reader_push_operand(&body->decoder->reader, value.value, value.type);
    return value.type;
}

static LlvmType push_typed_value(BodyDecoder *body) {
    return push_operand(body, false);
}

static void push_block(BodyDecoder *body) {
    uint64_t block = take(body);
    if (block >= body->block_count)
        fault(body, "a block's number is out of range");
    reader_push_word(&body->decoder->reader, (uint32_t)block);
}

/* Makes the operand that was pushed last the first. */
static void rotate_operands(BodyDecoder *body) {
    Reader *reader = &body->decoder->reader;
    TypedValue last = ARRAY_LAST(&reader->operands);
    for (uint32_t i = reader->operands.count - 1; i > 0; i--)
        reader->operands.items[i] = reader->operands.items[i - 1];
    reader->operands.items[0] = last;
}

static String scope_name(BodyDecoder *body, uint64_t number) {
    Decoder *decoder = body->decoder;
    Arena *arena = decoder->reader.arena;
    if (decoder->scope_block.end) {
        Cursor cursor = stream_enter(&decoder->stream, decoder->scope_block, arena);
        decoder->scope_block = (Extent){0};
        while (stream_next_record(&cursor)) {
            String name = record_string(&decoder->stream, &cursor.record, 0);
            ARRAY_PUSH(arena, &decoder->scope_names, name);
        }
    }
    if (number >= decoder->scope_names.count)
        fault(body, "the name of a scope is missing");
    return decoder->scope_names.items[number];
}

/* ---- Control flow ---- */

static void decode_branch(BodyDecoder *body) {
    push_block(body);
    if (has_more(body)) {
        push_block(body);
        push_value(body, LLVM_I1);
    }
}

static void decode_switch(BodyDecoder *body) {
    LlvmType type = take_type(body);
    push_value(body, type);
    push_block(body);
    while (has_more(body)) {
        push_numbered(body, (uint32_t)take(body), type);
        push_block(body);
    }
}

static void decode_phi(BodyDecoder *body, LlvmInstruction *phi) {
    phi->type = take_type(body);
    while (body->next + 1 < body->record->count) {
        uint32_t distance = (uint32_t)decode_signed(take(body));
        push_numbered(body, body->decoder->values.count - distance, phi->type);
        push_block(body);
    }
}

/* ---- Memory ---- */

static uint8_t alignment_log2(BodyDecoder *body, uint64_t code) {
    uint32_t alignment = decode_alignment(body->decoder, body->record, code);
    return alignment ? (uint8_t)trailing_zeros(alignment) : NO_ALIGNMENT;
}

static uint8_t take_ordering(BodyDecoder *body) {
    uint64_t ordering = take(body);
    if (ordering == LLVM_NOT_ATOMIC || ordering > LLVM_SEQ_CST)
        fault(body, "an ordering is invalid");
    return (uint8_t)ordering;
}

static void take_ordering_and_scope(BodyDecoder *body, LlvmInstruction *access) {
    Decoder *decoder = body->decoder;
    access->atomic.ordering = take_ordering(body);
    uint64_t scope = take(body);
    if (scope < 2)
        access->atomic.scope = scope ? LLVM_SCOPE_SYSTEM : LLVM_SCOPE_THREAD;
    else
        access->atomic.scope =
            llvm_scope_named(&decoder->reader, scope_name(body, scope), body->position);
}

static void take_volatility(BodyDecoder *body, LlvmInstruction *access) {
    access->flags |= take(body) ? LLVM_FLAG_VOLATILE : 0;
}

static void decode_load_or_store(BodyDecoder *body, LlvmInstruction *access) {
    push_typed_value(body);
    if (access->opcode == LLVM_OP_LOAD) {
        access->type = take_type(body);
    } else {
        push_typed_value(body);
        rotate_operands(body);
    }
    access->alignment_log2 = alignment_log2(body, take(body));
    take_volatility(body, access);
    if (body->record->code == CODE_ATOMIC_LOAD || body->record->code == CODE_ATOMIC_STORE) {
        take_ordering_and_scope(body, access);
        access->flags |= take_optional(body) ? LLVM_FLAG_ELEMENTWISE : 0;
    }
}

static void push_untyped_update(BodyDecoder *body) {
    Reader *reader = &body->decoder->reader;
    uint32_t number = take_number(body);
    LlvmType type = number < body->decoder->values.count
                        ? numbered_value(body->decoder, body->record, number, false).type
                        : pointee_of(body, ARRAY_LAST(&reader->operands).value);
    if (type == LLVM_NO_TYPE)
        READER_FAULT(reader, body->position,
                     "bitcode from before LLVM 13 leaves the type of this 'atomicrmw' in doubt; "
                     "give the module as text");
    push_numbered(body, number, type);
}

static void decode_atomic_update(BodyDecoder *body, LlvmInstruction *update) {
    enum { ELEMENTWISE = 1 << 5 };
    push_typed_value(body);
    if (body->record->code == CODE_UNTYPED_ATOMIC_UPDATE)
        push_untyped_update(body);
    else
        push_typed_value(body);
    uint64_t operation = take(body);
    update->flags = operation & ELEMENTWISE ? LLVM_FLAG_ELEMENTWISE : 0;
    operation &= ~(uint64_t)ELEMENTWISE;
    if (operation >= LLVM_ATOMIC_COUNT)
        fault(body, "an operation of 'atomicrmw' is unknown");
    update->atomic.operation = (uint8_t)operation;
    take_volatility(body, update);
    take_ordering_and_scope(body, update);
    update->alignment_log2 = alignment_log2(body, take_optional(body));
}

static void decode_exchange(BodyDecoder *body, LlvmInstruction *exchange) {
    push_typed_value(body);
    push_value(body, push_typed_value(body));
    take_volatility(body, exchange);
    take_ordering_and_scope(body, exchange);
    exchange->atomic.failure_ordering = take_ordering(body);
    take(body); /* whether it is weak */
    exchange->alignment_log2 = alignment_log2(body, take_optional(body));
}

static void decode_alloca(BodyDecoder *body, LlvmInstruction *alloca) {
    enum { EXPLICIT_TYPE = 1 << 6 };
    alloca->element_type = take_type(body);
    LlvmType count_type = take_type(body);
    push_numbered(body, (uint32_t)take(body), count_type);
    uint64_t bits = take(body);
    if (!(bits & EXPLICIT_TYPE))
        fault(body, "an 'alloca' is written as only LLVM before 3.7 wrote it");
    alloca->alignment_log2 = alignment_log2(body, (bits & 31) | (bits >> 8 & 7) << 5);
    uint64_t space = has_more(body) ? take(body) : body->decoder->alloca_space;
    alloca->type = reader_pointer_type(&body->decoder->reader, space, body->position);
}

static void decode_address(BodyDecoder *body, LlvmInstruction *address) {
    address->flags = decode_flags(LLVM_OP_GETELEMENTPTR, take(body));
    address->element_type = take_type(body);
    do
        push_typed_value(body);
    while (has_more(body));
}

static void push_indices(BodyDecoder *body) {
    while (has_more(body)) {
        uint64_t index = take(body);
        reader_push_word(&body->decoder->reader, index > UINT32_MAX ? UINT32_MAX : (uint32_t)index);
    }
}

/* ---- Calls ---- */

/* A debug record may be moved before the instruction whose result it names, so even a value that
 * is known is left to be settled. */
void push_debug_value(BodyDecoder *body, uint64_t number, LlvmType type) {
    if (number < body->decoder->module_value_count)
        push_numbered(body, (uint32_t)number, type);
    else
        push_forward(body, (uint32_t)number, type);
}

LlvmMetadata push_assigned_address(BodyDecoder *body, uint64_t address, uint64_t expression) {
    uint32_t count = body->decoder->reader.operands.count;
    push_wrapped_values(body, address);
    if (body->decoder->reader.operands.count == count)
        return 0;
    return node_numbered(body->decoder, &body->scope, body->record, expression);
}

uint32_t add_debug_record(BodyDecoder *body, LlvmOpcode opcode, uint64_t variable,
                          uint64_t expression, LlvmMetadata address_expression) {
    LlvmDebugRecord record = {
        .address_expression = address_expression,
        .variable = node_numbered(body->decoder, &body->scope, body->record, variable),
        .expression = node_numbered(body->decoder, &body->scope, body->record, expression),
    };
    return builder_add_debug_record(body->builder, opcode, record, body->position);
}

static uint32_t decode_debug_call(BodyDecoder *body, LlvmOpcode opcode, const LlvmTypeInfo *type) {
    body->decoder->reader.operands.count = 0;
    if (opcode == LLVM_OP_FAULTY)
        return NO_INSTRUCTION;
    push_wrapped_values(body, take_number(body));
    body->next += type->count == 4; /* an offset, up to LLVM 5 */
    uint32_t variable = take_number(body);
    uint32_t expression = take_number(body);
    LlvmMetadata address_expression = 0;
    if (type->count == 6) {
        take_number(body); /* an assignment's id */
        uint32_t address = take_number(body);
        address_expression = push_assigned_address(body, address, take_number(body));
    }
    return add_debug_record(body, opcode, variable, expression, address_expression);
}

static void push_metadata(BodyDecoder *body, uint64_t number) {
    Reader *reader = &body->decoder->reader;
    LlvmMetadata node = node_numbered(body->decoder, &body->scope, body->record, number);
    reader_push_operand(reader, constant_metadata(reader->context, node), LLVM_METADATA);
}

/* From the function type on. */
static uint32_t decode_callee_and_arguments(BodyDecoder *body, LlvmInstruction *instruction,
                                            uint64_t attributes, bool has_type) {
    Decoder *decoder = body->decoder;
    Reader *reader = &decoder->reader;
    TypeReference written = type_reference(decoder, body->record, take(body));
    if (!has_type || written_type(decoder, written)->kind != LLVM_TYPE_FUNCTION)
        fault(body, "a call lacks a function type");
    LlvmCall call = {.type = reader_resolve_type(reader, written)};
    const LlvmTypeInfo *type = reader_type(reader, call.type);
    push_operand(body, true);

    LlvmOpcode opcode = builder_call_opcode(body->builder, reader->operands.items[0].value);
    if (opcode != LLVM_OP_CALL)
        return decode_debug_call(body, opcode, type);
    for (uint64_t i = 0; i < type->count; i++) {
        if (type->members[i] == LLVM_METADATA)
            push_metadata(body, take_number(body));
        else
            push_value(body, type->members[i]);
    }
    while (has_more(body))
        push_typed_value(body);
    call.argument_count = reader->operands.count - 1;
    call.attributes =
        decode_attributes(decoder, body->record, attributes, written, call.argument_count, NULL);
    body->stated_type = written_type(decoder, written)->element;
    return builder_add_call(body->builder, instruction, call);
}

static uint32_t decode_call(BodyDecoder *body, LlvmInstruction *call) {
    enum { MUST_TAIL = 1 << 14, EXPLICIT_TYPE = 1 << 15, HAS_FLAGS = 1 << 17 };
    uint64_t attributes = take(body);
    uint64_t marks = take(body);
    if (marks & HAS_FLAGS)
        call->flags = decode_flags(LLVM_OP_CALL, take(body));
    if (marks & MUST_TAIL &&
        reader_type(&body->decoder->reader, type_at(body->decoder, body->record, body->next))
            ->is_variadic)
        builder_refuse_forwarding(body->builder, body->position);
    return decode_callee_and_arguments(body, call, attributes, marks & EXPLICIT_TYPE);
}

static uint32_t decode_invoke(BodyDecoder *body, LlvmInstruction *call) {
    enum { EXPLICIT_TYPE = 1 << 13 };
    uint64_t attributes = take(body);
    uint64_t marks = take(body);
    uint32_t blocks = body->next;
    body->next += 2;
    uint32_t index = decode_callee_and_arguments(body, call, attributes, marks & EXPLICIT_TYPE);
    body->next = blocks;
    push_block(body);
    push_block(body);
    builder_end_invoke(body->builder, body->position);
    return index;
}

/* ---- Any instruction ---- */

static _Noreturn void fault_unsupported(const BodyDecoder *body) {
    static const char names[][12] = {
        [31] = "indirectbr", [48] = "cleanupret",  [49] = "catchret", [50] = "catchpad",
        [51] = "cleanuppad", [52] = "catchswitch", [57] = "callbr",
    };
    uint32_t code = body->record->code;
    if (code >= COUNT_OF(names) || !names[code][0])
        fault(body, "an instruction is unknown");
    builder_refuse(body->builder, string_of(names[code]), body->position);
}

/* Those that may end in flags. */
static void decode_operator(BodyDecoder *body, LlvmInstruction *instruction) {
    uint32_t code = body->record->code;
    if (code == CODE_PHI) {
        decode_phi(body, instruction);
    } else if (code == CODE_CAST) {
        push_typed_value(body);
        instruction->type = take_type(body);
        instruction->opcode = decode_cast_opcode(body->decoder, body->record, take(body));
    } else if (code == CODE_NEGATION) {
        push_typed_value(body);
        take(body);
    } else {
        LlvmType type = push_typed_value(body);
        push_value(body, type);
        if (code == CODE_BINARY) {
            instruction->opcode =
                decode_binary_opcode(body->decoder, body->record, take(body), type);
        } else if (code == CODE_COMPARISON) {
            instruction->predicate = (uint32_t)take(body);
            instruction->opcode = comparison_opcode(instruction->predicate);
        } else {
            push_typed_value(body);
            rotate_operands(body);
        }
    }
    if (has_more(body))
        instruction->flags = decode_flags(instruction->opcode, take(body));
}

static void decode_vector_operation(BodyDecoder *body, LlvmOpcode opcode) {
    LlvmType type = push_typed_value(body);
    const LlvmTypeInfo *vector = reader_type(&body->decoder->reader, type);
    if (opcode != LLVM_OP_EXTRACTELEMENT) {
        bool takes_element = opcode == LLVM_OP_INSERTELEMENT && vector->kind == LLVM_TYPE_VECTOR;
        reader_refuse_foreign(&body->decoder->reader, type, body->position);
        push_value(body, takes_element ? vector->element : type);
    }
    push_typed_value(body);
}

static void decode_bit_access(BodyDecoder *body, LlvmInstruction *access) {
    if (access->opcode == LLVM_OP_BITEXTRACT)
        access->type = take_type(body);
    else
        push_typed_value(body);
    push_typed_value(body);
    push_typed_value(body);
}

/* By the code of a record. For some, an operand picks the opcode among its kind. */
static const uint8_t OPCODES[] = {
    [CODE_BINARY] = LLVM_OP_ADD,
    [CODE_CAST] = LLVM_OP_BITCAST,
    [CODE_EXTRACT_ELEMENT] = LLVM_OP_EXTRACTELEMENT,
    [CODE_INSERT_ELEMENT] = LLVM_OP_INSERTELEMENT,
    [CODE_SHUFFLE] = LLVM_OP_SHUFFLEVECTOR,
    [CODE_RETURN] = LLVM_OP_RET,
    [CODE_BRANCH] = LLVM_OP_BR,
    [CODE_SWITCH] = LLVM_OP_SWITCH,
    [CODE_INVOKE] = LLVM_OP_CALL,
    [CODE_UNREACHABLE] = LLVM_OP_UNREACHABLE,
    [CODE_PHI] = LLVM_OP_PHI,
    [CODE_ALLOCA] = LLVM_OP_ALLOCA,
    [CODE_LOAD] = LLVM_OP_LOAD,
    [CODE_VA_ARG] = LLVM_OP_VA_ARG,
    [CODE_EXTRACT_VALUE] = LLVM_OP_EXTRACTVALUE,
    [CODE_INSERT_VALUE] = LLVM_OP_INSERTVALUE,
    [CODE_COMPARISON] = LLVM_OP_ICMP,
    [CODE_SELECT] = LLVM_OP_SELECT,
    [CODE_CALL] = LLVM_OP_CALL,
    [CODE_FENCE] = LLVM_OP_FENCE,
    [CODE_UNTYPED_ATOMIC_UPDATE] = LLVM_OP_ATOMICRMW,
    [CODE_RESUME] = LLVM_OP_UNREACHABLE,
    [CODE_ATOMIC_LOAD] = LLVM_OP_LOAD,
    [CODE_ADDRESS] = LLVM_OP_GETELEMENTPTR,
    [CODE_STORE] = LLVM_OP_STORE,
    [CODE_ATOMIC_STORE] = LLVM_OP_STORE,
    [CODE_EXCHANGE] = LLVM_OP_CMPXCHG,
    [CODE_LANDING_PAD] = LLVM_OP_FREEZE,
    [CODE_NEGATION] = LLVM_OP_FNEG,
    [CODE_FREEZE] = LLVM_OP_FREEZE,
    [CODE_ATOMIC_UPDATE] = LLVM_OP_ATOMICRMW,
    [CODE_BIT_INSERT] = LLVM_OP_BITINSERT,
    [CODE_BIT_EXTRACT] = LLVM_OP_BITEXTRACT,
};

uint32_t decode_instruction(BodyDecoder *body) {
    uint32_t code = body->record->code;
    LlvmOpcode opcode = code < COUNT_OF(OPCODES) ? OPCODES[code] : LLVM_OP_FAULTY;
    LlvmInstruction instruction = {.opcode = opcode, .position = body->position};
    body->next = 0;
    body->stated_type = LLVM_NO_TYPE;
    switch (opcode) {
    case LLVM_OP_FAULTY:
        fault_unsupported(body);
    case LLVM_OP_RET:
        if (has_more(body))
            push_typed_value(body);
        break;
    case LLVM_OP_BR:
        decode_branch(body);
        break;
    case LLVM_OP_SWITCH:
        decode_switch(body);
        break;
    case LLVM_OP_UNREACHABLE:
        break;
    case LLVM_OP_FREEZE:
        if (code == CODE_LANDING_PAD)
            return builder_add_landing_pad(body->builder, take_type(body), body->position);
        push_typed_value(body);
        break;
    case LLVM_OP_EXTRACTELEMENT:
    case LLVM_OP_INSERTELEMENT:
    case LLVM_OP_SHUFFLEVECTOR:
        decode_vector_operation(body, opcode);
        break;
    case LLVM_OP_EXTRACTVALUE:
    case LLVM_OP_INSERTVALUE:
        push_typed_value(body);
        if (opcode == LLVM_OP_INSERTVALUE)
            push_typed_value(body);
        push_indices(body);
        break;
    case LLVM_OP_BITEXTRACT:
    case LLVM_OP_BITINSERT:
        decode_bit_access(body, &instruction);
        break;
    case LLVM_OP_ALLOCA:
        decode_alloca(body, &instruction);
        break;
    case LLVM_OP_GETELEMENTPTR:
        decode_address(body, &instruction);
        break;
    case LLVM_OP_LOAD:
    case LLVM_OP_STORE:
        decode_load_or_store(body, &instruction);
        break;
    case LLVM_OP_ATOMICRMW:
        decode_atomic_update(body, &instruction);
        break;
    case LLVM_OP_CMPXCHG:
        decode_exchange(body, &instruction);
        break;
    case LLVM_OP_FENCE:
        take_ordering_and_scope(body, &instruction);
        break;
    case LLVM_OP_CALL:
        return (code == CODE_CALL ? decode_call : decode_invoke)(body, &instruction);
    case LLVM_OP_VA_ARG:
        push_value(body, take_type(body));
        instruction.type = take_type(body);
        break;
    default:
        decode_operator(body, &instruction);
    }
    return builder_add(body->builder, &instruction);
}
