#include "read/builder.h"

#include "read/attributes.h"
#include "read/constants.h"

/* ---- Instructions ---- */

static inline void store_reference(BodyBuilder *builder, uint32_t *slot, uint32_t reference) {
    *slot = reference;
    if ((reference & (LLVM_CONSTANT_BIT | FORWARD_BIT)) == FORWARD_BIT)
        builder->forwards.items[reference - FORWARD_BIT].slot = slot;
}

/* Moves the stack's operands to the body, with room for `extra` words after them. */
static inline LlvmValue *pop_operands(BodyBuilder *builder, uint32_t extra, Position position) {
    Reader *reader = builder->reader;
    uint32_t count = reader->operands.count;
    LlvmValue *operands = ALLOCATE_RAW(builder->scratch, LlvmValue, (size_t)count + extra);
    for (uint32_t i = 0; i < count; i++) {
        TypedValue operand = reader->operands.items[i];
        if (UNLIKELY(reader_type(reader, operand.type)->foreign))
            reader_refuse_foreign(reader, operand.type, position);
        store_reference(builder, &operands[i], operand.value);
    }
    reader->operands.count = 0;
    return operands;
}

static inline uint32_t append(BodyBuilder *builder, const LlvmInstruction *instruction) {
    LlvmBody *body = builder->body;
    ARRAY_PUSH(builder->scratch, &body->instructions, *instruction);
    return body->instructions.count - 1;
}

static inline uint32_t append_checked(BodyBuilder *builder, LlvmInstruction *instruction) {
    Reader *reader = builder->reader;
    if (UNLIKELY(reader_type(reader, instruction->type)->foreign))
        reader_refuse_foreign(reader, instruction->type, instruction->position);
    instruction->operands = pop_operands(builder, reader->words.count, instruction->position);
    return append(builder, instruction);
}

static void end_block(BodyBuilder *builder, const uint32_t *successors, uint32_t successor_count) {
    LlvmBody *body = builder->body;
    ARRAY_PUSH(builder->scratch, &body->blocks,
               (LlvmBlock){.first = builder->block_first,
                           .end = body->instructions.count,
                           .successors = successors,
                           .successor_count = successor_count,
                           .order = LLVM_UNREACHED});
    builder->block_first = body->instructions.count;
}

uint32_t builder_add(BodyBuilder *builder, LlvmInstruction *instruction) {
    Reader *reader = builder->reader;
    LlvmOpcode opcode = instruction->opcode;
    instruction->operand_count = reader->operands.count;
    if (opcode == LLVM_OP_RET) {
        LlvmType result = reader_type(reader, builder->body->function->type)->result;
        check_return(reader, instruction, reader->operands.items, result);
        instruction->type = LLVM_VOID;
    } else if (opcode == LLVM_OP_SWITCH) {
        check_switch(reader, instruction, reader->operands.items, builder->scratch);
        instruction->type = LLVM_VOID;
    } else {
        check_instruction(reader, instruction, reader->operands.items);
    }
    uint32_t index = append_checked(builder, instruction);

    uint32_t *words = instruction->operands + instruction->operand_count;
    bool are_indices = opcode == LLVM_OP_EXTRACTVALUE || opcode == LLVM_OP_INSERTVALUE;
    for (uint32_t i = 0; i < reader->words.count; i++) {
        if (are_indices)
            words[i] = reader->words.items[i];
        else
            store_reference(builder, &words[i], reader->words.items[i]);
    }
    if (opcode <= LLVM_OP_UNREACHABLE)
        end_block(builder, words, reader->words.count);
    reader->words.count = 0;
    return index;
}

uint32_t builder_add_call(BodyBuilder *builder, LlvmInstruction *instruction, LlvmCall call) {
    Reader *reader = builder->reader;
    instruction->operand_count = reader->operands.count;
    check_call(reader, instruction, reader->operands.items, &call);
    instruction->detail = builder->body->calls.count;
    ARRAY_PUSH(builder->scratch, &builder->body->calls, call);
    return append_checked(builder, instruction);
}

void builder_end_invoke(BodyBuilder *builder, Position position) {
    Reader *reader = builder->reader;
    LlvmValue always = constant_simple(reader->context, LLVM_CONSTANT_INTEGER, LLVM_I1, 1);
    reader_push_operand(reader, always, LLVM_I1);
    builder_add(builder, &(LlvmInstruction){.opcode = LLVM_OP_BR, .position = position});
}

uint32_t builder_add_landing_pad(BodyBuilder *builder, LlvmType type, Position position) {
    Reader *reader = builder->reader;
    reader_push_operand(reader, constant_filler(reader, LLVM_CONSTANT_POISON, type, position),
                        type);
    return builder_add(builder, &(LlvmInstruction){.opcode = LLVM_OP_FREEZE, .position = position});
}

uint32_t builder_add_debug_record(BodyBuilder *builder, LlvmOpcode opcode, LlvmDebugRecord record,
                                  Position position) {
    LlvmBody *body = builder->body;
    record.value_count = builder->reader->operands.count;
    record.values = pop_operands(builder, 0, position);
    ARRAY_PUSH(builder->scratch, &body->debug_records, record);
    return append(builder, &(LlvmInstruction){.opcode = opcode,
                                              .type = LLVM_VOID,
                                              .detail = body->debug_records.count - 1,
                                              .position = position});
}

uint32_t builder_add_faulty(BodyBuilder *builder, Position position) {
    return append(builder, &(LlvmInstruction){.opcode = LLVM_OP_FAULTY, .position = position});
}

void builder_break_block(BodyBuilder *builder) {
    builder->is_flow_broken = true;
    end_block(builder, NULL, 0);
}

LlvmOpcode builder_debug_opcode(const BodyBuilder *builder, String kind) {
    if (builder->reader->context->debug_level < LLVM_DEBUG_VARIABLES)
        return LLVM_OP_FAULTY;
    if (string_is(kind, "declare") || string_is(kind, "addr"))
        return LLVM_OP_DEBUG_DECLARE;
    bool gives_value =
        string_is(kind, "value") || string_is(kind, "assign") || string_is(kind, "declare_value");
    return gives_value ? LLVM_OP_DEBUG_VALUE : LLVM_OP_FAULTY;
}

LlvmOpcode builder_call_opcode(const BodyBuilder *builder, LlvmValue callee) {
    const LlvmContext *context = builder->reader->context;
    if (!llvm_is_constant(callee) || llvm_constant(context, callee)->kind != LLVM_CONSTANT_GLOBAL)
        return LLVM_OP_CALL;
    String name = llvm_constant(context, callee)->global->name;
    return string_consume(&name, "llvm.dbg.") ? builder_debug_opcode(builder, name) : LLVM_OP_CALL;
}

_Noreturn void builder_refuse(BodyBuilder *builder, String opcode, Position position) {
    READER_FAULT(builder->reader, position, "'%.*s' is not supported on GPUs",
                 STRING_ARGUMENTS(opcode));
}

_Noreturn void builder_refuse_forwarding(BodyBuilder *builder, Position position) {
    READER_FAULT(builder->reader, position, "'musttail' cannot pass on variadic arguments on GPUs");
}

uint8_t llvm_scope_named(Reader *reader, String name, Position position) {
    static const char names[][16] = {
        [LLVM_SCOPE_SYSTEM] = "",
        [LLVM_SCOPE_DEVICE] = "device",
        [LLVM_SCOPE_CLUSTER] = "cluster",
        [LLVM_SCOPE_BLOCK] = "block",
        [LLVM_SCOPE_THREAD] = "singlethread",
    };
    for (size_t scope = 0; scope < COUNT_OF(names); scope++)
        if (string_is(name, names[scope]))
            return (uint8_t)scope;
    READER_FAULT(reader, position,
                 "NVPTX has no syncscope \"%.*s\"; it has \"singlethread\", \"block\", "
                 "\"cluster\" and \"device\"",
                 STRING_ARGUMENTS(name));
}

/* ---- Attachments ---- */

LlvmAttachmentKind llvm_attachment_kind(String name) {
    static const String names[] = {
#define NAME(literal) {literal, sizeof(literal) - 1}
        [LLVM_ATTACHED_LOOP] = NAME("llvm.loop"),
        [LLVM_ATTACHED_PRAGMA] = NAME("pragma"),
        [LLVM_ATTACHED_RANGE] = NAME("range"),
        [LLVM_ATTACHED_INVARIANT_LOAD] = NAME("invariant.load"),
        [LLVM_ATTACHED_NONTEMPORAL] = NAME("nontemporal"),
        [LLVM_ATTACHED_FPMATH] = NAME("fpmath"),
        [LLVM_ATTACHED_DEBUG] = NAME("dbg"),
        [LLVM_ATTACHED_CALL_ALIGN] = NAME("callalign"),
#undef NAME
    };
    size_t kind = COUNT_OF(names) - 1;
    while (kind != LLVM_ATTACHED_END && !string_equals(name, names[kind]))
        kind--;
    return (LlvmAttachmentKind)kind;
}

static void set_location(BodyBuilder *builder, uint32_t index, LlvmMetadata location) {
    LlvmBody *body = builder->body;
    if (builder->reader->context->debug_level == LLVM_DEBUG_NONE)
        return;
    while (body->locations.count <= index)
        ARRAY_PUSH(builder->scratch, &body->locations, 0);
    body->locations.items[index] = location;
}

static void apply_call_alignments(BodyBuilder *builder, LlvmCall *call, LlvmMetadata list) {
    LlvmContext *context = builder->reader->context;
    LlvmAttributes *attributes = ALLOCATE(builder->scratch, LlvmAttributes, 1);
    *attributes = *call->attributes;
    attributes_own_parameters(builder->scratch, attributes, call->argument_count);
    uint64_t entry;
    for (uint32_t i = 0; llvm_node_integer(context, llvm_node_operand(context, list, i), &entry) &&
                         i <= call->argument_count;
         i++)
        attributes_set_stack_alignment(attributes, entry);
    call->attributes = attributes;
}

void builder_attach(BodyBuilder *builder, uint32_t index, LlvmAttachmentKind kind,
                    LlvmMetadata node) {
    LlvmBody *body = builder->body;
    LlvmInstruction *instruction = &body->instructions.items[index];
    if (kind == LLVM_ATTACHED_DEBUG) {
        set_location(builder, index, node);
    } else if (kind == LLVM_ATTACHED_CALL_ALIGN) {
        if (instruction->opcode == LLVM_OP_CALL)
            apply_call_alignments(builder, &body->calls.items[instruction->detail], node);
    } else if (kind != LLVM_ATTACHED_END) {
        /* The array ends in an END, which a further attachment of the same instruction replaces.
         * A first END keeps every run from starting at zero. */
        if (body->attachments.count == 0)
            ARRAY_PUSH(builder->scratch, &body->attachments, (LlvmAttachment){0});
        if (instruction->attachments)
            body->attachments.count--;
        else
            instruction->attachments = body->attachments.count;
        ARRAY_PUSH(builder->scratch, &body->attachments, (LlvmAttachment){kind, node});
        ARRAY_PUSH(builder->scratch, &body->attachments, (LlvmAttachment){0});
    }
}

/* ---- Bodies ---- */

static void require_passable(Reader *reader, LlvmType type, Position position) {
    reader_refuse_foreign(reader, type, position);
    if (!reader_type(reader, type)->is_sized)
        READER_FAULT(reader, position, "a function with a body cannot take or return '%s'",
                     reader_type_name(reader, type));
}

static void build(Reader *reader, void *argument) {
    BodyBuilder *builder = argument;
    LlvmBody *body = builder->body;
    Position position = body->function->position;
    const LlvmTypeInfo *type = reader_type(reader, body->function->type);
    if (type->result != LLVM_VOID)
        require_passable(reader, type->result, position);
    for (uint64_t i = 0; i < type->count; i++) {
        require_passable(reader, type->members[i], position);
        append(builder, &(LlvmInstruction){.opcode = LLVM_OP_PARAMETER,
                                           .type = type->members[i],
                                           .position = position});
    }
    body->parameter_count = body->instructions.count;
    builder->block_first = body->parameter_count;
    reader->methods->read_body(reader, builder);
    if (!builder->is_flow_broken)
        check_flow(reader->context, body, builder->scratch);
}

LlvmBody *builder_read_body(LlvmGlobal *function, Arena *scratch) {
    LlvmBody *body = ALLOCATE(scratch, LlvmBody, 1);
    body->function = function;
    BodyBuilder builder = {.reader = function->module->reader, .scratch = scratch, .body = body};
    reader_try(builder.reader, build, &builder);
    return body;
}
