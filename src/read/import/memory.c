/* Loads and stores that are not atomic. Each becomes one access for each cell of its type, unless
 * it is volatile. */
#include "read/import/importer.h"
#include "read/metadata.h"

static const Value *load_cells(Importer *importer, const Shape *shape, Value address, Access access,
                               unsigned leading_zeros) {
    PartList cells = cells_at_alignment(shape, access_alignment(access));
    Value *values = new_parts(importer, cells.count);
    Part last = cells.count ? cells.items[cells.count - 1] : (Part){0};
    uint32_t size = last.position / 8 + type_size(last.type);
    for (uint32_t i = 0; i < cells.count; i++) {
        uint32_t offset = cells.items[i].position / 8;
        Access piece = cells.count > 1 ? piece_of_read(access, offset, size) : access;
        values[i] = build(importer->builder, (Instruction){.opcode = OP_LOAD,
                                                           .type = cells.items[i].type,
                                                           .leading_zeros = (uint8_t)leading_zeros,
                                                           .access = piece,
                                                           .operands = {address, 0, offset}});
    }
    return cells.items == shape->parts.items ? values
                                             : regroup(importer, values, cells, shape->parts);
}

const Value *load_value(Importer *importer, LlvmType type, Value address, Access access) {
    return load_cells(importer, shape_of(importer, type), address, access, 0);
}

void store_value(Importer *importer, Operand value, Value address, Access access) {
    const Shape *shape = shape_of(importer, value.type);
    PartList cells = cells_at_alignment(shape, access_alignment(access));
    const Value *values = regroup(importer, value.parts, shape->parts, cells);
    for (uint32_t i = 0; i < cells.count; i++) {
        int32_t offset = (int32_t)(cells.items[i].position / 8);
        build_store(importer->builder, values[i], address, offset, access_moved(access, offset));
    }
}

void copy_memory(Builder *builder, Value to, Access to_access, Value from, Access from_access,
                 uint64_t size) {
    to_access.source_space = from_access.space;
    to_access.source_alignment_log2 = alignment_log2_of(access_alignment(from_access));
    build(builder, (Instruction){.opcode = OP_MEMCPY,
                                 .access = to_access,
                                 .operands = {to, from, build_constant(builder, TYPE_I64, size)}});
}

void require_writable(Importer *importer, Space space) {
    if (space == SPACE_CONSTANT || space == SPACE_PARAMETER)
        REFUSE(importer, "cannot write to the %s address space, which is read-only",
               space == SPACE_CONSTANT ? "constant" : "parameter");
}

/* The greatest number that a list of ranges admits, each from a low bound to before a high one. */
static uint64_t greatest_in_ranges(LlvmContext *llvm, LlvmMetadata ranges) {
    uint32_t count = llvm_node(llvm, ranges).count;
    uint64_t greatest = count ? 0 : UINT64_MAX;
    for (uint32_t i = 0; i < count; i += 2) {
        uint64_t low = 0;
        uint64_t high = 0;
        if (!llvm_node_integer(llvm, llvm_node_operand(llvm, ranges, i), &low) ||
            !llvm_node_integer(llvm, llvm_node_operand(llvm, ranges, i + 1), &high) || low >= high)
            return UINT64_MAX;
        if (high - 1 > greatest)
            greatest = high - 1;
    }
    return greatest;
}

unsigned promised_leading_zeros(Importer *importer, const LlvmInstruction *instruction) {
    if (instruction->type < LLVM_I8 || instruction->type > LLVM_I64)
        return 0;
    const LlvmBody *body = importer->frame.body;
    uint64_t greatest = UINT64_MAX;
    LlvmMetadata ranges = llvm_attachment(body, instruction, LLVM_ATTACHED_RANGE);
    if (ranges) {
        greatest = greatest_in_ranges(importer->llvm, ranges);
    } else if (instruction->opcode == LLVM_OP_CALL) {
        const LlvmParameter *result = &llvm_call(body, instruction)->attributes->result;
        if (result->flags & LLVM_PARAMETER_RANGE && result->range_low < result->range_high)
            greatest = result->range_high - 1;
    }
    uint32_t bits = type_info(importer, instruction->type)->bits;
    return bits - min_u32(bits, 64 - leading_zeros(greatest));
}

/* ---- Volatile accesses ---- */

static bool is_in_frame(const Builder *builder, Value address) {
    while (built(builder, address)->opcode == OP_OFFSET)
        address = built(builder, address)->operands[0];
    return built(builder, address)->opcode == OP_SLOT;
}

/* A volatile access that one instruction can make must not be split, if other threads may see it.
 * Gives the word or the two halves that it then moves, and else nothing. */
static PartList undivided_cells(Importer *importer, LlvmType type, Value address, Access access) {
    uint32_t bits = type_info(importer, type)->bits;
    if (bits < 16 || !is_power_of_two(bits) || bits > 8 * access_alignment(access) ||
        shape_of(importer, type)->cells.count == 1 || access.space == SPACE_CONSTANT ||
        access.space == SPACE_LOCAL || access.space == SPACE_PARAMETER ||
        is_in_frame(importer->builder, address))
        return (PartList){0};
    return word_parts(bits);
}

/* Stores two halves if there are any, and else loads them. */
static Value access_halves(Importer *importer, const Value *halves, Value address, Access access) {
    static const Type types[] = {TYPE_I64, TYPE_I64};
    Template template = {
        .text = halves ? STRING("st.volatile.v2.u64 [$0], {$1, $2};")
                       : STRING("ld.volatile.v2.u64 {$0, $1}, [$2];"),
        .name = STRING("a volatile access"),
        .effects = EFFECT_VOLATILE | (halves ? EFFECT_WRITES : EFFECT_READS),
        .cost = 1,
        .space_position = sizeof "ld.volatile" - 1,
    };
    Value inputs[3] = {build_space_cast(importer->builder, address, access.space, SPACE_GENERIC)};
    copy_parts(inputs + 1, halves, halves ? 2 : 0);
    return build_assembly(importer->builder, program_intern_template(importer->program, &template),
                          (ValueList){inputs, halves ? 3 : 1}, types, halves ? 0 : 2);
}

static const Value *load_volatile(Importer *importer, LlvmType type, Value address, Access access) {
    PartList cells = undivided_cells(importer, type, address, access);
    if (!cells.count)
        return load_value(importer, type, address, access);
    Value first = cells.count == 1
                      ? build_load(importer->builder, cells.items[0].type, address, 0, access)
                      : access_halves(importer, NULL, address, access);
    Value values[] = {first, first + 1};
    return regroup(importer, values, cells, shape_of(importer, type)->parts);
}

static void store_volatile(Importer *importer, Operand value, Value address, Access access) {
    PartList cells = undivided_cells(importer, value.type, address, access);
    const Value *values =
        regroup(importer, value.parts, shape_of(importer, value.type)->parts, cells);
    if (cells.count == 2)
        access_halves(importer, values, address, access);
    else if (cells.count == 1)
        build_store(importer->builder, values[0], address, 0, access);
    else
        store_value(importer, value, address, access);
}

/* ---- The instructions ---- */

static Access access_through(Importer *importer, const LlvmInstruction *instruction,
                             LlvmValue pointer) {
    return (Access){
        .space = space_of(importer, type_of_value(importer, pointer)),
        .alignment_log2 = min_u32(instruction->alignment_log2, LARGEST_ALIGNMENT_LOG2),
        .is_volatile = (instruction->flags & LLVM_FLAG_VOLATILE) != 0,
        .is_streaming =
            llvm_attachment(importer->frame.body, instruction, LLVM_ATTACHED_NONTEMPORAL) != 0,
    };
}

const Value *import_load(Importer *importer, const LlvmInstruction *instruction) {
    Value address = *parts_of(importer, instruction->operands[0]);
    Access access = access_through(importer, instruction, instruction->operands[0]);
    if (access.is_volatile)
        return load_volatile(importer, instruction->type, address, access);
    unsigned zeros = 0;
    if (instruction->attachments) {
        access.is_invariant =
            llvm_attachment(importer->frame.body, instruction, LLVM_ATTACHED_INVARIANT_LOAD);
        zeros = promised_leading_zeros(importer, instruction);
    }
    if (importer->options->opencl) {
        LlvmType pointer = type_of_value(importer, instruction->operands[0]);
        access.is_invariant |= type_info(importer, pointer)->address_space == ADDRESS_CONSTANT;
    }
    return load_cells(importer, shape_of(importer, instruction->type), address, access, zeros);
}

void import_store(Importer *importer, const LlvmInstruction *instruction) {
    Operand value = operand_of(importer, instruction->operands[0]);
    Value address = *parts_of(importer, instruction->operands[1]);
    Access access = access_through(importer, instruction, instruction->operands[1]);
    require_writable(importer, access.space);
    (access.is_volatile ? store_volatile : store_value)(importer, value, address, access);
}
