/* The instructions that take vectors and aggregates apart and put them together. They only move
 * parts about, unless an index is not known. */
#include "read/import/number.h"

/* Up to this many parts, an insertion simply copies them. */
enum { COPIED_PART_LIMIT = 64 };

static const uint8_t *use_counts(Importer *importer) {
    Frame *frame = &importer->frame;
    if (frame->use_counts)
        return frame->use_counts;
    frame->use_counts = ALLOCATE(importer->scratch, uint8_t, frame->body->instructions.count);
    for (uint32_t i = 0; i < frame->body->instructions.count; i++) {
        const LlvmInstruction *user = &frame->body->instructions.items[i];
        for (uint32_t j = 0; j < user->operand_count; j++) {
            LlvmValue used = user->operands[j];
            if (!llvm_is_constant(used) && frame->use_counts[used] < 2)
                frame->use_counts[used]++;
        }
    }
    return frame->use_counts;
}

/* The parts of the value that an insertion starts from, for it to change. A chain of insertions
 * shares one list, so that filling a large value takes time in step with its size. */
static Value *changeable_parts(Importer *importer, const LlvmInstruction *insertion) {
    LlvmValue source = insertion->operands[0];
    uint32_t count = shape_of(importer, insertion->type)->parts.count;
    const Value *parts = parts_of(importer, source);
    if (count > COPIED_PART_LIMIT && !llvm_is_constant(source) &&
        importer->frame.body->instructions.items[source].opcode == insertion->opcode &&
        use_counts(importer)[source] == 1)
        return (Value *)parts;
    Value *copy = new_parts(importer, count);
    copy_parts(copy, parts, count);
    return copy;
}

/* Where the parts of the member that the instruction's indices name begin. */
static uint32_t first_member_part(Importer *importer, const LlvmInstruction *instruction) {
    LlvmType type = type_of_value(importer, instruction->operands[0]);
    uint32_t first = 0;
    for (uint32_t i = 0; i < instruction->index_count; i++) {
        uint32_t index = llvm_indices(instruction)[i];
        const LlvmTypeInfo *info = type_info(importer, type);
        if (info->kind == LLVM_TYPE_STRUCT)
            first += shape_of(importer, type)->first_parts[index];
        else
            first += index * shape_of(importer, info->element)->parts.count;
        type = llvm_member_type(info, index);
    }
    return first;
}

const Value *import_extract_value(Importer *importer, const LlvmInstruction *instruction) {
    const Value *parts = parts_of(importer, instruction->operands[0]);
    return parts + first_member_part(importer, instruction);
}

const Value *import_insert_value(Importer *importer, const LlvmInstruction *instruction) {
    Value *parts = changeable_parts(importer, instruction);
    Operand member = operand_of(importer, instruction->operands[1]);
    copy_parts(parts + first_member_part(importer, instruction), member.parts, member.count);
    return parts;
}

static Value lane_index(Importer *importer, LlvmValue index) {
    return integer_as_count(importer, integer_of(importer, operand_of(importer, index)));
}

/* A constant index past the end gives poison, for which the last lane does as well as any. */
static uint32_t known_lane(const Builder *builder, Value index, const Shape *vector) {
    return min_u32((uint32_t)constant_bits(built(builder, index)), vector->lane_count - 1);
}

/* Puts `replacement` in the place of `parts` where `index` turns out to be `lane`. */
static void replace_if_lane(Builder *builder, Value *parts, const Value *replacement,
                            uint32_t count, Value index, uint32_t lane) {
    Value is_chosen = build_compare_immediate(builder, IF_EQUAL, index, lane);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = build_select(builder, is_chosen, replacement[i], parts[i]);
}

const Value *import_extract_element(Importer *importer, const LlvmInstruction *instruction) {
    Builder *builder = importer->builder;
    Operand vector = operand_of(importer, instruction->operands[0]);
    const Shape *shape = shape_of(importer, vector.type);
    uint32_t width = shape->lane_parts;
    Value index = lane_index(importer, instruction->operands[1]);
    if (is_constant(builder, index))
        return vector.parts + known_lane(builder, index, shape) * width;
    Value *parts = new_parts(importer, width);
    copy_parts(parts, vector.parts, width);
    for (uint32_t lane = 1; lane < shape->lane_count; lane++)
        replace_if_lane(builder, parts, vector.parts + lane * width, width, index, lane);
    return parts;
}

const Value *import_insert_element(Importer *importer, const LlvmInstruction *instruction) {
    Builder *builder = importer->builder;
    const Shape *shape = shape_of(importer, instruction->type);
    uint32_t width = shape->lane_parts;
    Value *parts = changeable_parts(importer, instruction);
    const Value *element = parts_of(importer, instruction->operands[1]);
    Value index = lane_index(importer, instruction->operands[2]);
    if (is_constant(builder, index)) {
        copy_parts(parts + known_lane(builder, index, shape) * width, element, width);
        return parts;
    }
    for (uint32_t lane = 0; lane < shape->lane_count; lane++)
        replace_if_lane(builder, parts + lane * width, element, width, index, lane);
    return parts;
}

const Value *import_shuffle(Importer *importer, const LlvmInstruction *instruction) {
    LlvmContext *llvm = importer->llvm;
    const Shape *shape = shape_of(importer, instruction->type);
    uint32_t width = shape->lane_parts;
    Operand left = operand_of(importer, instruction->operands[0]);
    const Value *right = parts_of(importer, instruction->operands[1]);
    Value *parts = new_parts(importer, shape->parts.count);
    for (uint32_t lane = 0; lane < shape->lane_count; lane++) {
        const LlvmConstant *choice =
            llvm_constant(llvm, llvm_constant_element(llvm, instruction->operands[2], lane));
        uint64_t first = choice->kind == LLVM_CONSTANT_INTEGER ? choice->bits * width : UINT64_MAX;
        const Value *source = NULL;
        if (first < left.count)
            source = left.parts + first;
        else if (first < 2 * (uint64_t)left.count)
            source = right + (first - left.count);
        else
            source = blank_parts(importer, shape->lane_type, false);
        copy_parts(parts + lane * width, source, width);
    }
    return parts;
}
