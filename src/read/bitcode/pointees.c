/* What a typed pointer points at. Our types forget that, and one record needs it: before LLVM 13,
 * an `atomicrmw` gives no type for a value that is defined further on. So where the input states
 * the type of a pointer, that is noted, and the rest is worked out from the instructions. */
#include "read/bitcode/decoder.h"

void note_constant_type(Decoder *decoder, LlvmValue constant, TypeReference type) {
    if (decoder->has_typed_pointers)
        *integer_map_slot(decoder->reader.arena, &decoder->stated_types, constant) = type;
}

void note_result_type(BodyDecoder *body, uint32_t index) {
    while (body->stated_types.count <= index)
        ARRAY_PUSH(body->builder->scratch, &body->stated_types, body->stated_type);
}

static LlvmType pointee_of_type(Decoder *decoder, TypeReference pointer) {
    if (pointer < WRITTEN_BIT || written_type(decoder, pointer)->kind != LLVM_TYPE_POINTER)
        return LLVM_NO_TYPE;
    return reader_resolve_type(&decoder->reader, written_type(decoder, pointer)->element);
}

static LlvmType indexed_type(const LlvmContext *context, const LlvmInstruction *address) {
    LlvmType type = address->element_type;
    for (uint32_t i = 2; i < address->operand_count; i++) {
        const LlvmTypeInfo *aggregate = llvm_type(context, type);
        type = aggregate->kind == LLVM_TYPE_STRUCT
                   ? aggregate->members[llvm_constant(context, address->operands[i])->bits]
                   : aggregate->element;
    }
    return type;
}

static LlvmType pointee_of_result(BodyDecoder *body, uint32_t index) {
    Decoder *decoder = body->decoder;
    const LlvmBody *built = body->builder->body;
    const LlvmInstruction *instruction = &built->instructions.items[index];
    switch (instruction->opcode) {
    case LLVM_OP_PARAMETER:
        return pointee_of_type(decoder, written_type(decoder, body->function_type)->members[index]);
    case LLVM_OP_ALLOCA:
        return instruction->element_type;
    case LLVM_OP_GETELEMENTPTR:
        return indexed_type(decoder->reader.context, instruction);
    default:
        return index < body->stated_types.count
                   ? pointee_of_type(decoder, body->stated_types.items[index])
                   : LLVM_NO_TYPE;
    }
}

LlvmType pointee_of(BodyDecoder *body, LlvmValue pointer) {
    Decoder *decoder = body->decoder;
    const LlvmInstruction *instructions = body->builder->body->instructions.items;
    if (!decoder->has_typed_pointers)
        return LLVM_NO_TYPE;
    for (uint32_t depth = 0; depth < LLVM_NESTING_LIMIT && pointer < FORWARD_BIT &&
                             instructions[pointer].opcode == LLVM_OP_SELECT;
         depth++)
        pointer = instructions[pointer].operands[1];
    if (pointer < FORWARD_BIT)
        return pointee_of_result(body, pointer);
    if (!llvm_is_constant(pointer))
        return pointee_of_type(decoder, body->stated_type);
    const LlvmConstant *constant = llvm_constant(decoder->reader.context, pointer);
    if (constant->kind == LLVM_CONSTANT_GLOBAL)
        return constant->global->type;
    return pointee_of_type(decoder, integer_map_get(&decoder->stated_types, pointer));
}
