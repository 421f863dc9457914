/* Both ends of a call. */
#include "read/import/importer.h"

/* The callee's own copy of a `byval` parameter, unless it is promised never to change. */
static Value receive_by_value(Importer *importer, uint32_t index, Value address) {
    Builder *builder = importer->builder;
    const Transfer *transfer = &importer->frame.convention->parameters[index];
    const Parameter *parameter =
        &signature_at(importer->program, builder->function->signature)->parameters[index];
    Access source = access_in(builder->function->is_kernel ? SPACE_PARAMETER : SPACE_GENERIC,
                              parameter->alignment);
    unsigned flags = llvm_parameter(&importer->frame.body->function->attributes, index).flags;
    if (flags & LLVM_PARAMETER_GRID_CONSTANT ||
        space_of(importer, transfer->type) == SPACE_PARAMETER)
        return pointer_from(importer, transfer->type, address, source.space);

    uint64_t size = type_info(importer, transfer->by_value_type)->size;
    uint32_t alignment = parameter->alignment;
    Value copy = new_slot(importer, size, alignment);
    copy_memory(builder, copy, access_in(SPACE_GENERIC, alignment), address, source, size);
    return pointer_from(importer, transfer->type, copy, SPACE_GENERIC);
}

void receive_parameters(Importer *importer, ValueList pieces) {
    Frame *frame = &importer->frame;
    const Value *next = arena_copy(importer->scratch, pieces.items, pieces.count * sizeof(Value));
    for (uint32_t i = 0; i < frame->convention->parameter_count; i++) {
        const Transfer *transfer = &frame->convention->parameters[i];
        frame->values[i] = transfer->by_value_type
                               ? one_part(importer, receive_by_value(importer, i, *next))
                               : from_pieces(importer, transfer, next);
        next += transfer->cells.count;
    }
    if (frame->convention->is_variadic)
        frame->variadic_buffer = *next;
    if (frame->convention->takes_launch)
        receive_opencl_launch(importer, *next);
}

/* The generic address of a `byval` argument, moved if need be to where it is as aligned as its
 * parameter. */
static Value send_by_value(Importer *importer, const Transfer *transfer, Operand pointer,
                           uint32_t stated_alignment, uint32_t wanted_alignment) {
    Value address = address_in(importer, pointer, SPACE_GENERIC);
    uint32_t alignment = stated_alignment ? stated_alignment : transfer->by_value_alignment;
    if (alignment >= wanted_alignment)
        return address;
    uint64_t size = type_info(importer, transfer->by_value_type)->size;
    Value copy = new_slot(importer, size, wanted_alignment);
    copy_memory(importer->builder, copy, access_in(SPACE_GENERIC, wanted_alignment), address,
                access_in(SPACE_GENERIC, alignment), size);
    return copy;
}

/* The signature of one call, whose last parameter has the size of its variadic arguments. */
static SignatureId sized_signature(Importer *importer, Signature signature, VariadicBuffer buffer) {
    Parameter *parameters = arena_copy(importer->scratch, signature.parameters,
                                       signature.parameter_count * sizeof(Parameter));
    parameters[signature.parameter_count - 1].size = buffer.size;
    parameters[signature.parameter_count - 1].alignment = buffer.alignment;
    signature.parameters = parameters;
    return program_intern_signature(importer->program, &signature);
}

/* A zero stands in for an argument that the call leaves out. */
static Operand argument_at(Importer *importer, const LlvmInstruction *instruction, uint32_t index,
                           LlvmType type) {
    if (index < llvm_call(importer->frame.body, instruction)->argument_count)
        return operand_of(importer, instruction->operands[1 + index]);
    return (Operand){type, shape_of(importer, type)->parts.count,
                     blank_parts(importer, type, true)};
}

static const Value *call_with_convention(Importer *importer, const LlvmInstruction *instruction,
                                         Value callee, const Convention *convention) {
    const LlvmCall *call = llvm_call(importer->frame.body, instruction);
    /* A copy, since importing an argument may add signatures. */
    Signature signature = *signature_at(importer->program, convention->signature);
    Value *operands = new_parts(importer, 1 + signature.argument_count);
    operands[0] = callee;
    for (uint32_t i = 0; i < convention->parameter_count; i++) {
        const Transfer *transfer = &convention->parameters[i];
        Operand argument = argument_at(importer, instruction, i, transfer->type);
        Value *pieces = operands + 1 + signature.parameters[i].first_piece;
        if (transfer->by_value_type)
            *pieces = send_by_value(importer, transfer, argument,
                                    llvm_parameter(call->attributes, i).alignment,
                                    signature.parameters[i].alignment);
        else
            copy_parts(pieces, to_pieces(importer, transfer, argument.parts),
                       transfer->cells.count);
    }
    SignatureId id = convention->signature;
    if (convention->takes_launch)
        operands[signature.argument_count] = importer->frame.launch
                                                 ? importer->frame.launch
                                                 : build_constant(importer->builder, TYPE_I64, 0);
    if (convention->is_variadic) {
        VariadicBuffer buffer =
            pack_variadic_arguments(importer, instruction, convention->parameter_count, false);
        operands[signature.argument_count] = buffer.address;
        id = sized_signature(importer, signature, buffer);
    }

    Value first =
        build_call(importer->builder, id, (ValueList){operands, 1 + signature.argument_count});
    if (convention->result.type != instruction->type)
        return blank_parts(importer, instruction->type, false);
    Value *results = new_parts(importer, convention->result.cells.count);
    for (uint32_t i = 0; i < convention->result.cells.count; i++)
        results[i] = first + i;
    return from_pieces(importer, &convention->result, results);
}

static bool is_printf_call(const Importer *importer, const LlvmCall *call) {
    const LlvmTypeInfo *type = type_info(importer, call->type);
    return type->is_variadic && type->result == LLVM_I32 && type->count == 1 &&
           type_info(importer, type->members[0])->kind == LLVM_TYPE_POINTER;
}

Value build_vprintf(Importer *importer, Value format, Value arguments) {
    Entity *vprintf = vprintf_entity(importer);
    Value operands[] = {build_symbol(importer->builder, symbol_of(importer, vprintf)), format,
                        arguments};
    return build_call(importer->builder, vprintf->convention->signature, (ValueList){operands, 3});
}

static const Value *call_vprintf(Importer *importer, const LlvmInstruction *instruction) {
    Value format =
        address_in(importer, operand_of(importer, instruction->operands[1]), SPACE_GENERIC);
    Value arguments = pack_variadic_arguments(importer, instruction, 1, true).address;
    return one_part(importer, build_vprintf(importer, format, arguments));
}

/* Whether a call whose type is not its callee's differs only by a result or by last arguments that
 * one of the two lacks. Such a call traps if it is made as it stands, but clients count on LLVM's
 * mending it: numba-cuda declares libdevice's void functions to return a pointer. */
static bool is_mendable(const Importer *importer, const LlvmCall *call, const Entity *callee) {
    const LlvmTypeInfo *stated = type_info(importer, call->type);
    const LlvmTypeInfo *actual = type_info(importer, callee->global->type);
    if (callee->global->kind != LLVM_GLOBAL_FUNCTION || !llvm_is_defined(callee->global) ||
        actual->is_variadic ||
        (stated->result != actual->result && stated->result != LLVM_VOID &&
         actual->result != LLVM_VOID))
        return false;
    for (uint32_t i = 0; i < actual->count; i++) {
        bool is_fit = i < stated->count ? stated->members[i] == actual->members[i]
                                        : i >= call->argument_count &&
                                              !callee->convention->parameters[i].by_value_type;
        if (!is_fit)
            return false;
    }
    return true;
}

const Value *import_call(Importer *importer, const LlvmInstruction *instruction) {
    Builder *builder = importer->builder;
    const LlvmCall *call = llvm_call(importer->frame.body, instruction);
    LlvmValue named = instruction->operands[0];
    const LlvmConstant *constant =
        llvm_is_constant(named) ? llvm_constant(importer->llvm, named) : NULL;
    if (constant && constant->kind == LLVM_CONSTANT_ASSEMBLY)
        return import_assembly(importer, instruction);
    if (constant && constant->kind == LLVM_CONSTANT_GLOBAL) {
        Entity *entity = entity_of(importer, constant->global);
        if (entity->is_intrinsic)
            return import_intrinsic(importer, instruction, entity);
        const Value *result =
            importer->options->opencl ? import_opencl_call(importer, instruction, entity) : NULL;
        if (result)
            return result;
        if (entity->is_printf && is_printf_call(importer, call))
            return call_vprintf(importer, instruction);
    }

    Value callee = address_in(importer, operand_of(importer, named), SPACE_GENERIC);
    const Convention *convention = NULL;
    if (built(builder, callee)->opcode == OP_SYMBOL) {
        const Entity *entity = importer->symbols.items[built(builder, callee)->operands[0]];
        if (entity->global->attributes.flags & LLVM_FUNCTION_KERNEL)
            REFUSE(importer, "'%.*s' is a kernel, which can be launched but not called",
                   STRING_ARGUMENTS(entity->global->name));
        if (entity->global->type == call->type || is_mendable(importer, call, entity))
            convention = entity->convention;
    }
    if (!convention)
        convention = make_convention(importer, importer->scratch, call->type, call->attributes,
                                     false, false);
    return call_with_convention(importer, instruction, callee, convention);
}
