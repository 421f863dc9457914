/* LLVM's intrinsics on memory and pointers. */
#include "read/import/generic.h"

static uint32_t stated_alignment(const IntrinsicCall *call, uint32_t argument) {
    return max_u32(llvm_parameter(call->attributes, argument).alignment, 1);
}

/* An alignment that is an argument, as older spellings have it. Zero promises nothing. */
static uint64_t given_alignment(const IntrinsicCall *call, uint32_t argument) {
    uint64_t alignment = intrinsic_immediate(call, argument);
    return alignment ? alignment : 1;
}

static void lower_block_operation(const IntrinsicCall *call, unsigned opcode) {
    bool is_old = call->argument_count == 5;
    Access access = access_in(intrinsic_space(call, 0),
                              is_old ? given_alignment(call, 3) : stated_alignment(call, 0));
    require_writable(call->importer, access.space);
    access.is_volatile = intrinsic_immediate(call, call->argument_count - 1) != 0;
    if (opcode != OP_MEMSET) {
        access.source_space = intrinsic_space(call, 1);
        access.source_alignment_log2 =
            is_old ? access.alignment_log2 : alignment_log2_of(stated_alignment(call, 1));
    }
    Value size = integer_resize(call->importer, integer_argument(call, 2), 64, false).limbs[0];
    build(call->builder,
          (Instruction){.opcode = opcode,
                        .access = access,
                        .operands = {scalar_argument(call, 0), scalar_argument(call, 1), size}});
}

/* ---- Masked accesses ---- */

enum {
    MASKED_STORE = 1 << 0,
    MASKED_PACKED = 1 << 1, /* only the active lanes take room in memory */
};

/* Loads into `parts` or stores from them, if `is_active` holds. */
static void access_lane(Importer *importer, Value is_active, Operand lane, Value *loaded,
                        Value address, Access access) {
    Builder *builder = importer->builder;
    uint32_t count = loaded ? lane.count : 0;
    Label active = builder_label(builder);
    Label done = builder_label(builder);
    build_branch(builder, is_active, destination(active, NULL, 0),
                 destination(done, lane.parts, count));
    if (builder_enter(builder, active)) {
        const Value *parts = NULL;
        if (loaded)
            parts = load_value(importer, lane.type, address, access);
        else
            store_value(importer, lane, address, access);
        build_jump(builder, destination(done, parts, count));
    }
    builder_enter(builder, done);
    for (uint32_t i = 0; i < count; i++)
        loaded[i] = builder_parameter(builder, i);
}

static void lower_masked(const IntrinsicCall *call, unsigned kind) {
    Importer *importer = call->importer;
    Builder *builder = call->builder;
    uint32_t is_store = (kind & MASKED_STORE) != 0;
    bool is_old = call->argument_count == 4;
    Operand pointers = call->arguments[is_store];
    Operand mask = call->arguments[is_store + 1 + is_old];
    Operand data = call->arguments[is_store ? 0 : call->argument_count - 1];
    const Shape *shape = shape_of(importer, data.type);
    bool is_scattered = type_info(importer, pointers.type)->kind == LLVM_TYPE_VECTOR;
    if (!is_scattered && shape->lane_bits % 8)
        REFUSE(importer, "'%.*s' needs elements of whole bytes", STRING_ARGUMENTS(call->name));

    uint32_t stride = shape->lane_bits / 8;
    uint64_t alignment =
        is_old ? given_alignment(call, is_store + 1) : stated_alignment(call, is_store);
    Access access = access_in(space_of(importer, lane_of(importer, pointers, 0).type),
                              kind & MASKED_PACKED ? alignment | stride : alignment);
    if (is_store)
        require_writable(importer, access.space);
    Value address = pointers.parts[0];
    for (uint32_t i = 0; i < shape->lane_count; i++) {
        access_lane(importer, mask.parts[i], lane_of(importer, data, i),
                    is_store ? NULL : call->results + i * shape->lane_parts,
                    is_scattered ? pointers.parts[i] : address,
                    is_scattered ? access : access_moved(access, i * stride));
        Value next = build_immediate(builder, OP_OFFSET, address, stride);
        address = kind & MASKED_PACKED ? build_select(builder, mask.parts[i], next, address) : next;
    }
}

/* ---- Pointers and the stack ---- */

/* As an offset, so that the result is known to point into the same object. */
static void lower_pointer_mask(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Builder *builder = call->builder;
    Value address = scalar_argument(call, 0);
    Value mask = build_resize(builder, call->result_types[0], scalar_argument(call, 1), false);
    Value change =
        build_binary(builder, OP_SUB, build_binary(builder, OP_AND, address, mask), address);
    call->results[0] = build_binary(builder, OP_OFFSET, address, change);
}

static void lower_stack_save(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Value top = build_stack_operation(call->importer, "llvm.stacksave", STRING("stacksave.u64 $0;"),
                                      (ValueList){0}, true);
    call->results[0] = pointer_from(call->importer, call->result_type, top, SPACE_LOCAL);
}

static void lower_stack_restore(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Value top = intrinsic_address(call, 0, SPACE_LOCAL);
    build_stack_operation(call->importer, "llvm.stackrestore", STRING("stackrestore.u64 $0;"),
                          (ValueList){&top, 1}, false);
}

const GenericIntrinsic memory_intrinsics[] = {
    {"memcpy", "vppi1", lower_block_operation, OP_MEMCPY},
    {"memcpy", "vppiw1", lower_block_operation, OP_MEMCPY},
    {"memcpy.inline", "vppi1", lower_block_operation, OP_MEMCPY},
    {"memmove", "vppi1", lower_block_operation, OP_MEMMOVE},
    {"memmove", "vppiw1", lower_block_operation, OP_MEMMOVE},
    {"memset", "vp8i1", lower_block_operation, OP_MEMSET},
    {"memset", "vp8iw1", lower_block_operation, OP_MEMSET},
    {"memset.inline", "vp8i1", lower_block_operation, OP_MEMSET},
    {"masked.load", "TpbT", lower_masked, 0},
    {"masked.load", "TpwbT", lower_masked, 0},
    {"masked.gather", "TqbT", lower_masked, 0},
    {"masked.gather", "TqwbT", lower_masked, 0},
    {"masked.expandload", "TpbT", lower_masked, MASKED_PACKED},
    {"masked.store", "vTpb", lower_masked, MASKED_STORE},
    {"masked.store", "vTpwb", lower_masked, MASKED_STORE},
    {"masked.scatter", "vTqb", lower_masked, MASKED_STORE},
    {"masked.scatter", "vTqwb", lower_masked, MASKED_STORE},
    {"masked.compressstore", "vTpb", lower_masked, MASKED_STORE | MASKED_PACKED},
    {"ptrmask", "|PPj", lower_pointer_mask, 0},
    {"stacksave", "p", lower_stack_save, 0},
    {"stackrestore", "vp", lower_stack_restore, 0},
    {0},
};
