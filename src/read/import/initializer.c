/* Variables' initial contents. Plain data is copied. A constant expression is imported into a body
 * that is then thrown away, so the builder's folding gives it the meaning that it has in code. */
#include "read/import/importer.h"

enum { INITIALIZER_SIZE_LIMIT = 1 << 30 };

typedef struct Writer {
    Importer *importer;
    const LlvmGlobal *global;
    uint64_t size;
    uint8_t *bytes; /* null while all are zero */
    ARRAY(Relocation) relocations;
    Function *evaluator; /* null until an expression needs it */
} Writer;

static Function *start_evaluating(Importer *importer) {
    Function *function = ALLOCATE(importer->arena, Function, 1);
    function->signature = program_intern_signature(importer->program, &(Signature){0});
    start_body(importer, function, 0);
    return function;
}

static void finish_evaluating(Importer *importer) {
    build_unreachable(importer->builder);
    builder_finish(importer->builder);
}

SymbolId constant_symbol(Importer *importer, LlvmValue pointer) {
    start_evaluating(importer);
    Relocation address;
    bool is_symbol = find_symbol_address(importer->builder, *parts_of(importer, pointer), &address);
    finish_evaluating(importer);
    return is_symbol && !address.addend ? address.symbol : 0;
}

static uint8_t *bytes_at(Writer *writer, uint64_t offset) {
    if (!writer->bytes) {
        if (writer->size > INITIALIZER_SIZE_LIMIT)
            REFUSE(writer->importer, "'%.*s' has an initializer larger than the limit of 1 GiB",
                   STRING_ARGUMENTS(writer->global->name));
        writer->bytes = ALLOCATE(writer->importer->arena, uint8_t, writer->size);
    }
    return writer->bytes + offset;
}

static void write_number(Writer *writer, uint64_t offset, uint64_t bits) {
    for (; bits; bits >>= 8)
        *bytes_at(writer, offset++) = (uint8_t)bits;
}

static void write_cell(Writer *writer, uint64_t offset, Value value) {
    Importer *importer = writer->importer;
    const Instruction *instruction = built(importer->builder, value);
    if (instruction->opcode == OP_CONSTANT)
        write_number(writer, offset, constant_bits(instruction));
    if (instruction->opcode == OP_CONSTANT || instruction->opcode == OP_UNDEFINED)
        return;

    Relocation relocation;
    bool is_address = find_symbol_address(importer->builder, value, &relocation);
    relocation.offset = offset;
    relocation.size = (uint8_t)type_size(instruction->type);
    if (!is_address || relocation.size < 4)
        REFUSE(importer,
               "the initializer of '%.*s' has an expression at byte %llu that is neither a number "
               "nor an address plus a number",
               STRING_ARGUMENTS(writer->global->name), (unsigned long long)offset);
    bytes_at(writer, offset);
    ARRAY_PUSH(importer->arena, &writer->relocations, relocation);
}

static void write_evaluated(Writer *writer, uint64_t offset, LlvmValue constant) {
    Importer *importer = writer->importer;
    if (!writer->evaluator)
        writer->evaluator = start_evaluating(importer);
    Operand operand = operand_of(importer, constant);
    const Shape *shape = shape_of(importer, operand.type);
    const Value *cells = regroup(importer, operand.parts, shape->parts, shape->cells);
    for (uint32_t i = 0; i < shape->cells.count; i++)
        write_cell(writer, offset + shape->cells.items[i].position / 8, cells[i]);
}

static void write_constant(Writer *writer, uint64_t offset, LlvmValue value) {
    const Importer *importer = writer->importer;
    const LlvmConstant *constant = llvm_constant(importer->llvm, value);
    const LlvmTypeInfo *type = type_info(importer, constant->type);
    if (!type->size ||
        (constant->kind >= LLVM_CONSTANT_ZERO && constant->kind <= LLVM_CONSTANT_POISON))
        return;
    if ((constant->kind == LLVM_CONSTANT_INTEGER || constant->kind == LLVM_CONSTANT_FLOAT) &&
        !type->foreign) {
        write_number(writer, offset, constant->bits);
    } else if (constant->kind == LLVM_CONSTANT_DATA) {
        memcpy(bytes_at(writer, offset), constant->bytes,
               type->count * (type_info(importer, type->element)->bits / 8));
    } else if (constant->kind == LLVM_CONSTANT_AGGREGATE && type->kind != LLVM_TYPE_VECTOR) {
        for (uint32_t i = 0; i < constant->count; i++) {
            uint64_t distance = type->kind == LLVM_TYPE_STRUCT
                                    ? type->offsets[i]
                                    : i * type_info(importer, type->element)->size;
            write_constant(writer, offset + distance, constant->elements[i]);
        }
    } else {
        write_evaluated(writer, offset, value);
    }
}

static bool are_zero(const uint8_t *bytes, uint64_t size) {
    return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

void import_initializer(Importer *importer, const Entity *entity) {
    const Symbol *symbol = symbol_at(importer->program, entity->symbol);
    Variable *variable = symbol->variable;
    Space space = symbol->space;
    unsigned flags = entity->global->flags;
    bool is_unchanging = flags & LLVM_GLOBAL_CONSTANT &&
                         !(flags & LLVM_GLOBAL_EXTERNALLY_INITIALIZED) &&
                         !may_be_replaced(entity->global, symbol->linkage);
    Writer writer = {.importer = importer, .global = entity->global, .size = variable->size};
    write_constant(&writer, 0, llvm_initializer(importer->llvm, entity->global));
    if (writer.evaluator)
        finish_evaluating(importer);
    /* Not sooner: the builder folds loads from a read-only variable. */
    variable->is_read_only = is_unchanging && space != SPACE_SHARED;
    if (!writer.bytes || (!writer.relocations.count && are_zero(writer.bytes, writer.size)))
        return;
    if (space == SPACE_SHARED || space == SPACE_LOCAL)
        REFUSE(importer, "'%.*s' has an initializer, which a variable in %s memory cannot have",
               STRING_ARGUMENTS(entity->global->name), space_name(space));
    variable->bytes = writer.bytes;
    variable->relocations = writer.relocations.items;
    variable->relocation_count = writer.relocations.count;
}
