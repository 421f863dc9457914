/* Constants as operands. An expression is imported where it is used, as its instruction would be.
 */
#include "read/import/importer.h"

/* The readers limit how deeply one constant nests, but aliases can chain constants together. */
enum { CONSTANT_DEPTH_LIMIT = 2 * LLVM_NESTING_LIMIT };

const Value *blank_parts(Importer *importer, LlvmType type, bool is_zero) {
    Shape *shape = shape_of(importer, type);
    if (shape->blank_bodies[is_zero] == importer->body_number)
        return shape->blanks[is_zero];
    Value *parts = new_parts(importer, shape->parts.count);
    for (uint32_t i = 0; i < shape->parts.count; i++) {
        /* Even an undefined part must have zeros above its own bits. */
        Part part = shape->parts.items[i];
        parts[i] = is_zero || part.bits < type_width(part.type)
                       ? build_constant(importer->builder, part.type, 0)
                       : build_undefined(importer->builder, part.type);
    }
    shape->blank_bodies[is_zero] = importer->body_number;
    shape->blanks[is_zero] = parts;
    return parts;
}

static const Value *import_members(Importer *importer, LlvmValue value, LlvmType type) {
    uint32_t count = shape_of(importer, type)->parts.count;
    Value *parts = new_parts(importer, count);
    for (uint32_t member = 0, filled = 0; filled < count; member++) {
        Operand operand =
            operand_of(importer, llvm_constant_element(importer->llvm, value, member));
        copy_parts(parts + filled, operand.parts, operand.count);
        filled += operand.count;
    }
    return parts;
}

/* Each block builds a compound constant once, however many others have it as an operand. */
static const Value *import_compound(Importer *importer, LlvmValue value) {
    Frame *frame = &importer->frame;
    uint64_t key = (uint64_t)frame->block << 32 | value;
    uint32_t known = integer_map_get(&frame->constant_ids, key);
    if (known)
        return frame->constants.items[known - 1];
    if (++frame->constant_depth > CONSTANT_DEPTH_LIMIT)
        REFUSE(importer, "constants and aliases nest more than %d deep", CONSTANT_DEPTH_LIMIT);

    const LlvmConstant *constant = llvm_constant(importer->llvm, value);
    const Value *parts = NULL;
    if (constant->kind == LLVM_CONSTANT_GLOBAL)
        parts = one_part(importer, import_global_address(importer, constant->global));
    else if (constant->kind == LLVM_CONSTANT_EXPRESSION)
        parts = import_instruction(importer, constant->expression);
    else
        parts = import_members(importer, value, constant->type);
    frame->constant_depth--;
    ARRAY_PUSH(importer->scratch, &frame->constants, parts);
    *integer_map_slot(importer->scratch, &frame->constant_ids, key) = frame->constants.count;
    return parts;
}

const Value *import_constant(Importer *importer, LlvmValue value) {
    const LlvmConstant *constant = llvm_constant(importer->llvm, value);
    const Shape *shape = shape_of(importer, constant->type);
    switch ((LlvmConstantKind)constant->kind) {
    case LLVM_CONSTANT_INTEGER:
    case LLVM_CONSTANT_FLOAT:
        return one_part(importer,
                        build_constant(importer->builder, shape->types[0], constant->bits));
    case LLVM_CONSTANT_WIDE_INTEGER: {
        Value *limbs = new_parts(importer, shape->parts.count);
        for (uint32_t i = 0; i < shape->parts.count; i++)
            limbs[i] = build_constant(importer->builder, TYPE_I64,
                                      llvm_integer_word(importer->llvm, constant, i));
        return limbs;
    }
    case LLVM_CONSTANT_ZERO:
        return blank_parts(importer, constant->type, true);
    case LLVM_CONSTANT_UNDEF:
    case LLVM_CONSTANT_POISON:
    case LLVM_CONSTANT_ASSEMBLY:
    case LLVM_CONSTANT_METADATA:
        return blank_parts(importer, constant->type, false);
    default:
        return import_compound(importer, value);
    }
}

bool find_symbol_address(const Builder *builder, Value value, Relocation *address) {
    *address = (Relocation){0};
    bool is_space_known = false;
    for (;;) {
        const Instruction *step = built(builder, value);
        switch (step->opcode) {
        case OP_SYMBOL:
            address->symbol = step->operands[0];
            return true;
        case OP_OFFSET:
        case OP_ADD:
            if (!is_constant(builder, step->operands[1]))
                return false;
            address->addend =
                (int64_t)((uint64_t)address->addend +
                          (uint64_t)constant_signed(built(builder, step->operands[1])));
            break;
        case OP_TO_GENERIC:
        case OP_FROM_GENERIC:
            address->is_generic |= !is_space_known && step->opcode == OP_TO_GENERIC;
            is_space_known = true;
            break;
        case OP_ZERO_EXTEND:
        case OP_TRUNCATE:
            /* An address in a space of its own fits in 32 bits, whatever type holds it. */
            if (type_width(step->type) < 32 || type_width(type_of(builder, step->operands[0])) < 32)
                return false;
            break;
        default:
            return false;
        }
        value = step->operands[0];
    }
}
