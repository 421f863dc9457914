/* Variadic arguments. They lie one after another in a buffer, each at its own alignment, and a
 * va_list is the generic address of the next. */
#include "read/import/generic.h"

/* One argument's place in the buffer. */
typedef struct Entry {
    Operand operand;
    bool is_by_value;
    uint32_t alignment;
    uint64_t size;
    uint64_t offset;
} Entry;

static Entry make_entry(Importer *importer, LlvmValue value, LlvmParameter attributes,
                        bool is_printf) {
    Operand operand = operand_of(importer, value);
    if (attributes.flags & LLVM_PARAMETER_BY_VALUE)
        return (Entry){operand, true, by_value_alignment(importer, attributes),
                       type_info(importer, attributes.by_value_type)->size, 0};
    if (is_printf && type_info(importer, operand.type)->kind == LLVM_TYPE_POINTER)
        operand = (Operand){LLVM_POINTER, 1,
                            one_part(importer, address_in(importer, operand, SPACE_GENERIC))};
    const LlvmTypeInfo *type = type_info(importer, operand.type);
    if (!type->is_sized)
        REFUSE(importer, "a variadic argument cannot have type %s",
               type_spelling(importer, operand.type));
    return (Entry){operand, false, type->alignment, type->size, 0};
}

VariadicBuffer pack_variadic_arguments(Importer *importer, const LlvmInstruction *instruction,
                                       uint32_t first, bool is_printf) {
    Builder *builder = importer->builder;
    const LlvmCall *call = llvm_call(importer->frame.body, instruction);
    uint32_t count = call->argument_count - first;
    if (!count)
        return (VariadicBuffer){build_constant(builder, TYPE_I64, 0), 0, VARIADIC_ALIGNMENT};

    Entry *entries = ALLOCATE_RAW(importer->scratch, Entry, count);
    uint64_t size = 0;
    uint32_t alignment = VARIADIC_ALIGNMENT;
    for (uint32_t i = 0; i < count; i++) {
        entries[i] = make_entry(importer, instruction->operands[1 + first + i],
                                llvm_parameter(call->attributes, first + i), is_printf);
        entries[i].offset = align_up(size, entries[i].alignment);
        size = entries[i].offset + entries[i].size;
        alignment = max_u32(alignment, entries[i].alignment);
        require_slot_size(importer, size);
    }

    Value buffer = new_slot(importer, size, alignment);
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        Value address = build_immediate(builder, OP_OFFSET, buffer, entry->offset);
        if (entry->is_by_value)
            copy_memory(builder, address, access_in(SPACE_GENERIC, entry->alignment),
                        entry->operand.parts[0],
                        access_in(space_of(importer, entry->operand.type), entry->alignment),
                        entry->size);
        else
            store_value(importer, entry->operand, address,
                        access_moved(access_in(SPACE_GENERIC, alignment), (int64_t)entry->offset));
    }
    return (VariadicBuffer){buffer, (uint32_t)size, alignment};
}

static Value read_list(Importer *importer, Operand list) {
    return build_load(importer->builder, TYPE_I64, list.parts[0], 0,
                      access_in(space_of(importer, list.type), 8));
}

static void write_list(Importer *importer, Operand list, Value next) {
    Space space = space_of(importer, list.type);
    require_writable(importer, space);
    build_store(importer->builder, next, list.parts[0], 0, access_in(space, 8));
}

const Value *import_va_arg(Importer *importer, const LlvmInstruction *instruction) {
    Builder *builder = importer->builder;
    const LlvmTypeInfo *type = type_info(importer, instruction->type);
    if (!type->is_sized)
        REFUSE(importer, "va_arg cannot give a value of type %s",
               type_spelling(importer, instruction->type));
    Operand list = operand_of(importer, instruction->operands[0]);
    Value next = read_list(importer, list);
    Value padding = build_binary(builder, OP_SUB, build_constant(builder, TYPE_I64, 0), next);
    next = build_binary(builder, OP_OFFSET, next,
                        build_immediate(builder, OP_AND, padding, type->alignment - 1));
    write_list(importer, list, build_immediate(builder, OP_OFFSET, next, type->size));
    return load_value(importer, instruction->type, next, access_in(SPACE_GENERIC, type->alignment));
}

static void lower_va_start(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Importer *importer = call->importer;
    if (!importer->frame.variadic_buffer)
        REFUSE(importer, "llvm.va_start is called in a function that is not variadic");
    write_list(importer, call->arguments[0], importer->frame.variadic_buffer);
}

static void lower_va_copy(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    write_list(call->importer, call->arguments[0], read_list(call->importer, call->arguments[1]));
}

const GenericIntrinsic variadic_intrinsics[] = {
    {"va_start", "vp", lower_va_start, 0},
    {"va_copy", "vpp", lower_va_copy, 0},
    {"va_end", "vp", NULL, 0},
    {0},
};
