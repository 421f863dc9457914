/* Expands memcpy, memmove and memset into loads and stores: straight code for a small size, else a
 * loop. The units are as wide as the alignment allows, and the vectorizer joins them further. */
#include "opt/bytes.h"
#include "opt/passes.h"

enum { STRAIGHT_UNIT_LIMIT = 32 };

typedef struct Transfer {
    Builder *builder;
    Value to;
    Value from; /* for a fill, its byte */
    Access to_access;
    Access from_access;
    bool is_fill;
} Transfer;

static Access raised_access(const Builder *builder, Access access, Value address) {
    unsigned known = min_u32(built(builder, address)->trailing_zeros, LARGEST_ALIGNMENT_LOG2);
    if (known > access.alignment_log2) {
        access.alignment_log2 = known;
        access.skew = 0;
    }
    return access;
}

static unsigned common_alignment(const Transfer *transfer) {
    unsigned alignment = access_alignment(transfer->to_access);
    return transfer->is_fill ? alignment
                             : min_u32(alignment, access_alignment(transfer->from_access));
}

/* The same transfer, further on by an i64 that is a multiple of `multiple`. */
static Transfer advanced(Transfer transfer, Value distance, unsigned multiple) {
    Value *addresses[2] = {&transfer.to, &transfer.from};
    Access *accesses[2] = {&transfer.to_access, &transfer.from_access};
    for (unsigned i = 0; i < (transfer.is_fill ? 1U : 2U); i++) {
        Value offset =
            build_resize(transfer.builder, address_type(accesses[i]->space), distance, false);
        *addresses[i] = build_binary(transfer.builder, OP_OFFSET, *addresses[i], offset);
        accesses[i]->alignment_log2 =
            alignment_log2_of(min_u32(access_alignment(*accesses[i]), multiple));
        accesses[i]->skew = 0;
    }
    return transfer;
}

/* Loads everything before it stores anything, so the two may overlap. */
static void build_straight(const Transfer *transfer, uint32_t size) {
    Builder *builder = transfer->builder;
    Part parts[STRAIGHT_UNIT_LIMIT + 3];
    uint32_t count = 0;
    uint32_t unit = min_u32(common_alignment(transfer), sizeof(uint64_t));
    for (int32_t offset = 0; (uint32_t)offset < size; offset += (int32_t)unit) {
        while (unit > size - (uint32_t)offset)
            unit /= 2;
        Type type = integer_type_of_size(unit);
        Value value = transfer->is_fill ? repeat_byte(builder, transfer->from, type)
                                        : build_load(builder, type, transfer->from, offset,
                                                     access_moved(transfer->from_access, offset));
        parts[count++] = (Part){value, offset};
    }
    for (uint32_t i = 0; i < count; i++)
        build_store(builder, parts[i].value, transfer->to, parts[i].offset,
                    access_moved(transfer->to_access, parts[i].offset));
}

/* Transfers the bytes from `start` up to `end`, a whole number of units. */
static void build_loop(const Transfer *transfer, Value start, Value end, unsigned unit,
                       bool goes_backward) {
    Builder *builder = transfer->builder;
    Label loop = builder_label(builder);
    Label done = builder_label(builder);
    build_branch(builder, build_compare(builder, IF_NOT_EQUAL, start, end),
                 destination(loop, goes_backward ? &end : &start, 1), destination(done, NULL, 0));
    if (builder_enter_loop(builder, loop)) {
        Value position = builder_parameter(builder, 0);
        Value next = build_immediate(builder, goes_backward ? OP_SUB : OP_ADD, position, unit);
        Transfer step = advanced(*transfer, goes_backward ? next : position, unit);
        build_straight(&step, unit);
        build_branch(builder,
                     build_compare(builder, IF_NOT_EQUAL, next, goes_backward ? start : end),
                     destination(loop, &next, 1), destination(done, NULL, 0));
    }
    builder_enter(builder, done);
}

/* Whole units in one loop, and the bytes that are left over in another. */
static void build_loops(const Transfer *transfer, Value size, bool goes_backward) {
    Builder *builder = transfer->builder;
    unsigned unit = common_alignment(transfer);
    Value whole = build_immediate(builder, OP_AND, size, -(uint64_t)unit);
    if (goes_backward)
        build_loop(transfer, whole, size, 1, true);
    build_loop(transfer, build_constant(builder, TYPE_I64, 0), whole, unit, goes_backward);
    if (!goes_backward)
        build_loop(transfer, whole, size, 1, false);
}

static void build_overlapping_loops(const Transfer *transfer, Value size) {
    Builder *builder = transfer->builder;
    Value to = build_space_cast(builder, transfer->to, transfer->to_access.space, SPACE_GENERIC);
    Value from =
        build_space_cast(builder, transfer->from, transfer->from_access.space, SPACE_GENERIC);
    Label directions[2] = {builder_label(builder), builder_label(builder)};
    Label done = builder_label(builder);
    build_branch(builder, build_compare(builder, IF_LESS, to, from),
                 destination(directions[0], NULL, 0), destination(directions[1], NULL, 0));
    for (unsigned backward = 0; backward < 2; backward++) {
        if (!builder_enter(builder, directions[backward]))
            continue;
        build_loops(transfer, size, backward);
        build_jump(builder, destination(done, NULL, 0));
    }
    builder_enter(builder, done);
}

static bool expand(Copier *copier, Value value) {
    if (!is_block_operation(instruction_at(copier->from, value)))
        return false;
    Builder *builder = copier->builder;
    Instruction operation = copy_operands(copier, value);
    Transfer transfer = {.builder = builder,
                         .to = operation.operands[0],
                         .from = operation.operands[1],
                         .to_access = raised_access(builder, destination_access(operation.access),
                                                    operation.operands[0]),
                         .from_access = raised_access(builder, source_access(operation.access),
                                                      operation.operands[1]),
                         .is_fill = operation.opcode == OP_MEMSET};
    Value size = operation.operands[2];
    uint64_t bytes = constant_bits(built(builder, size));
    if (is_constant(builder, size) &&
        bytes / min_u32(common_alignment(&transfer), sizeof(uint64_t)) <= STRAIGHT_UNIT_LIMIT)
        build_straight(&transfer, (uint32_t)bytes);
    else if (operation.opcode == OP_MEMMOVE)
        build_overlapping_loops(&transfer, size);
    else
        build_loops(&transfer, size, false);
    return true;
}

static bool needs_expanding(const Work *work, const Instruction *instruction) {
    (void)work;
    return is_block_operation(instruction);
}

bool expand_block_operations(Work *work) {
    return body_has(work, needs_expanding) && rewrite_body(work, expand, NULL);
}
