/* A function's block: the numbering of its values, and the records that are not instructions. A
 * fault ends the body, since the numbers of all later values would be in doubt. */
#include "read/bitcode/decoder.h"

enum {
    CODE_BLOCK_COUNT = 1,
    CODE_SAME_LOCATION = 33,
    CODE_LOCATION = 35,
    CODE_BUNDLE = 55,
    CODE_BLOCK_ADDRESS_USERS = 60,
    CODE_DEBUG_VALUE = 61,
    CODE_DEBUG_DECLARE = 62,
    CODE_DEBUG_ASSIGN = 63,
    CODE_DEBUG_SIMPLE_VALUE = 64,
    CODE_DEBUG_LABEL = 65,
    CODE_DEBUG_DECLARE_VALUE = 66,
};

typedef struct FunctionDecoder {
    BodyDecoder body;
    IdArray indices;       /* of the instructions by their records, or NO_INSTRUCTION */
    LlvmMetadata location; /* the last that was given */
} FunctionDecoder;

static uint32_t last_instruction(const FunctionDecoder *function) {
    return function->indices.count ? ARRAY_LAST(&function->indices) : NO_INSTRUCTION;
}

static void add_instruction(FunctionDecoder *function) {
    BodyDecoder *body = &function->body;
    Decoder *decoder = body->decoder;
    uint32_t index = decode_instruction(body);
    ARRAY_PUSH(body->builder->scratch, &function->indices, index);
    if (index == NO_INSTRUCTION)
        return;
    LlvmType type = body->builder->body->instructions.items[index].type;
    if (decoder->has_typed_pointers)
        note_result_type(body, index);
    if (type != LLVM_VOID)
        ARRAY_PUSH(decoder->reader.arena, &decoder->values, (TypedValue){index, type});
}

/* ---- Debug information ---- */

static void add_location(FunctionDecoder *function) {
    BodyDecoder *body = &function->body;
    if (body->decoder->reader.context->debug_level == LLVM_DEBUG_NONE)
        return;
    if (body->record->code == CODE_LOCATION)
        function->location = decode_location(body);
    if (last_instruction(function) != NO_INSTRUCTION)
        builder_attach(body->builder, last_instruction(function), LLVM_ATTACHED_DEBUG,
                       function->location);
}

/* A debug record is written after the instruction that it precedes, which for an `invoke` is two of
 * ours. Moves the record, the body's last, before those, and returns its index. */
static uint32_t move_record_up(FunctionDecoder *function, uint32_t index) {
    Decoder *decoder = function->body.decoder;
    BodyBuilder *builder = function->body.builder;
    LlvmInstruction *instructions = builder->body->instructions.items;
    uint32_t first = ARRAY_LAST(&function->indices)++;
    LlvmInstruction record = instructions[index];
    memmove(&instructions[first + 1], &instructions[first], (index - first) * sizeof record);
    instructions[first] = record;
    builder_attach(builder, first + 1, LLVM_ATTACHED_DEBUG, llvm_location(builder->body, first));
    if (instructions[first + 1].type != LLVM_VOID && ARRAY_LAST(&decoder->values).value == first)
        ARRAY_LAST(&decoder->values).value++;
    if (instructions[index].opcode <= LLVM_OP_UNREACHABLE)
        builder->block_first = ++ARRAY_LAST(&builder->body->blocks).end;
    return first;
}

/* The location, the variable, the expression, then the value. */
static void decode_debug_record(FunctionDecoder *function) {
    BodyDecoder *body = &function->body;
    Decoder *decoder = body->decoder;
    const Record *record = body->record;
    LlvmOpcode opcode = builder_debug_opcode(
        body->builder, record->code == CODE_DEBUG_DECLARE ? STRING("declare") : STRING("value"));
    if (opcode == LLVM_OP_FAULTY || last_instruction(function) == NO_INSTRUCTION)
        return;
    uint64_t value = operand_at(decoder, record, 3);
    uint32_t number = decoder->values.count - (uint32_t)value;
    if (record->code != CODE_DEBUG_SIMPLE_VALUE)
        push_wrapped_values(body, value);
    else if (number < decoder->values.count)
        push_debug_value(body, number, numbered_value(decoder, record, number, false).type);
    LlvmMetadata address_expression = 0;
    if (record->code == CODE_DEBUG_ASSIGN)
        address_expression = push_assigned_address(body, operand_at(decoder, record, 6),
                                                   operand_at(decoder, record, 5));
    uint32_t index =
        move_record_up(function, add_debug_record(body, opcode, record->operands[1],
                                                  record->operands[2], address_expression));
    builder_attach(body->builder, index, LLVM_ATTACHED_DEBUG,
                   node_numbered(decoder, &body->scope, record, record->operands[0]));
}

/* Each record holds pairs of a kind and a node, after an instruction's number if it is for one. */
static void decode_attachments(FunctionDecoder *function, Extent extent) {
    Decoder *decoder = function->body.decoder;
    BodyBuilder *builder = function->body.builder;
    Cursor cursor = stream_enter(&decoder->stream, extent, builder->scratch);
    const Record *record = &cursor.record;
    while (stream_next_record(&cursor)) {
        bool is_for_instruction = record->count % 2;
        uint32_t index = NO_INSTRUCTION;
        if (is_for_instruction) {
            if (record->operands[0] >= function->indices.count)
                record_fault(decoder, record, "metadata is attached to a missing instruction");
            index = function->indices.items[record->operands[0]];
        }
        if (index != NO_INSTRUCTION && builder->body->instructions.items[index].attachments)
            record_fault(decoder, record, "an instruction has two lists of attachments");
        for (uint32_t i = is_for_instruction; i < record->count; i += 2) {
            LlvmAttachmentKind kind = decode_attachment_kind(decoder, record->operands[i]);
            LlvmMetadata node =
                node_numbered(decoder, &function->body.scope, record, record->operands[i + 1]);
            if (index != NO_INSTRUCTION)
                builder_attach(builder, index, kind, node);
            else if (!is_for_instruction && kind == LLVM_ATTACHED_DEBUG)
                builder->body->function->debug_information = node;
        }
    }
}

/* ---- The block ---- */

static void decode_record(FunctionDecoder *function) {
    BodyDecoder *body = &function->body;
    const Record *record = body->record;
    body->position = record_position(body->decoder, record);
    switch (record->code) {
    case CODE_BLOCK_COUNT:
        if (body->block_count || operand_at(body->decoder, record, 0) >= FORWARD_BIT)
            record_fault(body->decoder, record, "the count of blocks is invalid");
        body->block_count = (uint32_t)record->operands[0];
        break;
    case CODE_LOCATION:
    case CODE_SAME_LOCATION:
        add_location(function);
        break;
    case CODE_DEBUG_VALUE:
    case CODE_DEBUG_DECLARE:
    case CODE_DEBUG_ASSIGN:
    case CODE_DEBUG_SIMPLE_VALUE:
    case CODE_DEBUG_DECLARE_VALUE:
        decode_debug_record(function);
        break;
    case CODE_BUNDLE:
    case CODE_DEBUG_LABEL:
    case CODE_BLOCK_ADDRESS_USERS:
        break;
    default:
        add_instruction(function);
    }
}

static void decode_block(FunctionDecoder *function, Extent extent) {
    Decoder *decoder = function->body.decoder;
    if (extent.id == BLOCK_ATTACHMENTS)
        decode_attachments(function, extent);
    else if (extent.id == BLOCK_METADATA)
        function->body.scope = index_function_metadata(decoder, extent);
    else if (extent.id == BLOCK_CONSTANTS && function->indices.count == 0)
        index_constants(decoder, extent, function->body.builder->scratch);
}

static void settle_forwards(Decoder *decoder, const BodyBuilder *builder, const Record *user) {
    for (uint32_t i = 0; i < builder->forwards.count; i++) {
        const Forward *forward = &builder->forwards.items[i];
        if (forward->number >= decoder->values.count)
            record_fault(decoder, user, "an operand is never defined");
        TypedValue value = numbered_value(decoder, user, forward->number, false);
        if (value.type != forward->type)
            record_fault(decoder, user, "an operand has the wrong type");
        if (forward->slot)
            *forward->slot = value.value;
    }
}

static void decode_entries(Reader *reader, void *argument) {
    Decoder *decoder = (Decoder *)reader;
    BodyBuilder *builder = argument;
    const LlvmBody *body = builder->body;
    BodyRecord place = decoder->bodies.items[body->function->contents];
    Extent extent = place.extent;
    for (uint32_t i = 0; i < body->parameter_count; i++)
        ARRAY_PUSH(reader->arena, &decoder->values,
                   (TypedValue){i, body->instructions.items[i].type});

    Cursor cursor = stream_enter(&decoder->stream, extent, builder->scratch);
    FunctionDecoder function = {.body = {.decoder = decoder,
                                         .builder = builder,
                                         .function_type = place.type,
                                         .record = &cursor.record}};
    for (EntryKind kind; (kind = stream_next(&cursor)) != ENTRY_END;) {
        if (kind == ENTRY_RECORD)
            decode_record(&function);
        else
            decode_block(&function, cursor.child);
    }
    Record whole = {.bit = extent.start};
    if (body->blocks.count == 0 || body->blocks.count != function.body.block_count ||
        builder->block_first != body->instructions.count)
        record_fault(decoder, &whole, "the blocks and their terminators differ in number");
    settle_forwards(decoder, builder, &whole);
}

void decode_body(Reader *reader, BodyBuilder *builder) {
    Decoder *decoder = (Decoder *)reader;
    const LlvmGlobal *function = builder->body->function;
    Extent extent = decoder->bodies.items[function->contents].extent;
    diagnostics_name_function(reader->context->diagnostics,
                              (NamedRange){stream_position(&decoder->stream, extent.start),
                                           stream_position(&decoder->stream, extent.end),
                                           function->name});
    ARRAY_RESERVE(builder->scratch, &builder->body->instructions, (extent.end - extent.start) / 64);
    uint32_t deferred_count = decoder->deferred.count;
    uint32_t operand_count = decoder->stream.operands.count;
    builder->is_flow_broken = !reader_try(reader, decode_entries, builder);
    decoder->values.count = decoder->module_value_count;
    decoder->deferred.count = deferred_count;
    decoder->stream.operands.count = operand_count;
}
