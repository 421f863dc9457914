#include "read/reader.h"

#include "read/check.h"
#include "read/constants.h"

/* ---- Faults ---- */

_Noreturn void reader_abandon(Reader *reader) {
    reader->abandon_count++;
    longjmp(reader->recovery ? *reader->recovery : *reader->context->diagnostics->log.escape,
            ESCAPE_ERROR);
}

bool reader_try(Reader *reader, void (*action)(Reader *reader, void *argument), void *argument) {
    jmp_buf recovery;
    jmp_buf *const outer = reader->recovery;
    const uint32_t depth = reader->depth;
    const uint32_t operand_count = reader->operands.count;
    const uint32_t word_count = reader->words.count;
    if (setjmp(recovery)) {
        reader->recovery = outer;
        reader->depth = depth;
        reader->operands.count = operand_count;
        reader->words.count = word_count;
        return false;
    }
    reader->recovery = &recovery;
    action(reader, argument);
    reader->recovery = outer;
    return true;
}

/* `progress` is one more than the count of abandonments when the reading began. */
bool reader_begin_once(Reader *reader, uint32_t *progress) {
    uint32_t now = reader->abandon_count + 1;
    if (*progress == now)
        return false;
    if (*progress)
        reader_abandon(reader);
    *progress = now;
    return true;
}

void reader_descend(Reader *reader, Position position) {
    if (++reader->depth > LLVM_NESTING_LIMIT)
        READER_FAULT(reader, position, "this is nested deeper than the limit of %d levels",
                     LLVM_NESTING_LIMIT);
}

uint32_t *reader_pop_words(Reader *reader, uint32_t base) {
    size_t size = (reader->words.count - base) * sizeof(uint32_t);
    reader->words.count = base;
    return arena_copy(reader->arena, reader->words.items + base, size);
}

/* ---- Types ---- */

void reader_check_layout(Reader *reader, LlvmType id, Position position) {
    const LlvmLayout *own = reader->own_layout;
    const LlvmTypeInfo *type = reader_type(reader, id);
    if (!own)
        return;
    bool agrees;
    if (type->kind == LLVM_TYPE_POINTER) {
        agrees = llvm_layout_pointer_bits(own, type->address_space) == type->bits &&
                 llvm_layout_alignment(own, 'p', type->address_space) == type->alignment;
    } else {
        char letter = type->kind == LLVM_TYPE_INTEGER ? 'i'
                      : type->kind == LLVM_TYPE_FLOAT ? 'f'
                                                      : 'v';
        agrees = llvm_layout_alignment(own, letter, type->bits) == type->alignment;
    }
    if (agrees)
        return;
    reader->own_layout = NULL;
    READER_FAULT(
        reader, position,
        "this module's data layout conflicts with that of the others, in which '%s' takes %u "
        "bytes and is aligned to %u",
        reader_type_name(reader, id), (unsigned)type->size, type->alignment);
}

void reader_refuse_foreign(Reader *reader, LlvmType type, Position position) {
    LlvmType foreign = reader_type(reader, type)->foreign;
    if (foreign)
        READER_FAULT(reader, position, "values of the type '%s' are not supported on GPUs",
                     reader_type_name(reader, foreign));
}

LlvmType reader_integer_type(Reader *reader, uint64_t bits, Position position) {
    if (bits == 0 || bits > LLVM_INTEGER_WIDTH_LIMIT)
        READER_FAULT(reader, position, "an integer type must be 1 to %d bits wide",
                     LLVM_INTEGER_WIDTH_LIMIT);
    LlvmType type = llvm_integer_type(&reader->context->types, (uint32_t)bits);
    reader_check_layout(reader, type, position);
    return type;
}

LlvmType reader_pointer_type(Reader *reader, uint64_t address_space, Position position) {
    bool is_cached = address_space < COUNT_OF(reader->pointer_types);
    if (is_cached && reader->pointer_types[address_space])
        return reader->pointer_types[address_space];
    if (address_space >= 1U << 24)
        READER_FAULT(reader, position, "an address space must fit in 24 bits");
    LlvmType type = llvm_pointer_type(&reader->context->types, (uint32_t)address_space);
    reader_check_layout(reader, type, position);
    if (is_cached)
        reader->pointer_types[address_space] = type;
    return type;
}

/* Whether `id` may be an element, field or parameter of a type of this kind. */
static bool is_valid_member(const Reader *reader, LlvmTypeKind kind, LlvmType id) {
    const LlvmTypeInfo *member = reader_type(reader, id);
    if (kind == LLVM_TYPE_VECTOR)
        return member->bits && member->kind != LLVM_TYPE_VECTOR;
    if (id == LLVM_METADATA || id == LLVM_TOKEN || id == LLVM_LABEL)
        return kind == LLVM_TYPE_FUNCTION;
    return id != LLVM_VOID && member->kind != LLVM_TYPE_FUNCTION;
}

static void check_member(Reader *reader, LlvmTypeKind kind, LlvmType member, Position position) {
    static const char roles[][24] = {
        [LLVM_TYPE_VECTOR] = "a vector's element",
        [LLVM_TYPE_ARRAY] = "an array's element",
        [LLVM_TYPE_STRUCT] = "a field",
        [LLVM_TYPE_FUNCTION] = "a parameter or result",
    };
    if (!is_valid_member(reader, kind, member))
        READER_FAULT(reader, position, "'%s' cannot be the type of %s",
                     reader_type_name(reader, member), roles[kind]);
}

LlvmType reader_compound_type(Reader *reader, LlvmTypeInfo shape, Position position) {
    bool is_function = shape.kind == LLVM_TYPE_FUNCTION;
    if (shape.kind == LLVM_TYPE_VECTOR && shape.count - 1 >= LLVM_VECTOR_LENGTH_LIMIT)
        READER_FAULT(reader, position, "a vector must have 1 to %d elements",
                     LLVM_VECTOR_LENGTH_LIMIT);
    if (is_function && shape.count > LLVM_PARAMETER_LIMIT)
        READER_FAULT(reader, position, "a function may have at most %d parameters",
                     LLVM_PARAMETER_LIMIT);
    if (shape.kind != LLVM_TYPE_STRUCT && !(is_function && shape.result == LLVM_VOID))
        check_member(reader, shape.kind, shape.element, position);
    if (shape.kind == LLVM_TYPE_STRUCT || is_function)
        for (uint64_t i = 0; i < shape.count; i++)
            check_member(reader, shape.kind, shape.members[i], position);

    LlvmType type = llvm_compound_type(&reader->context->types, shape);
    if (!type)
        READER_FAULT(reader, position,
                     "this type is too large, or nested deeper than the limit of %d levels",
                     LLVM_NESTING_LIMIT);
    if (shape.kind == LLVM_TYPE_VECTOR)
        reader_check_layout(reader, type, position);
    return type;
}

TypeReference reader_write_type(Reader *reader, WrittenType type) {
    ARRAY_PUSH(reader->arena, &reader->written_types, type);
    return WRITTEN_BIT | (reader->written_types.count - 1);
}

static LlvmType make_compound_type(Reader *reader, const WrittenType *written) {
    LlvmTypeInfo shape = {.kind = written->kind,
                          .is_packed = written->is_packed,
                          .is_variadic = written->is_variadic,
                          .count = written->count};
    uint32_t base = reader->words.count;
    reader_descend(reader, written->position);
    shape.element = reader_resolve_type(reader, written->element);
    for (uint64_t i = 0; written->members && i < written->count; i++)
        reader_push_word(reader, reader_resolve_type(reader, written->members[i]));
    reader_ascend(reader);
    shape.members = reader->words.items + base;
    reader->words.count = base;
    return reader_compound_type(reader, shape, written->position);
}

static LlvmType make_named_type(Reader *reader, Position position) {
    TypeReference definition = reader->methods->read_named_type(reader, position);
    /* Any other definition counts its own level. */
    bool is_synonym = definition >= WRITTEN_BIT &&
                      reader->written_types.items[definition - WRITTEN_BIT].kind == LLVM_TYPE_OTHER;
    if (!is_synonym)
        return reader_resolve_type(reader, definition);
    reader_descend(reader, position);
    LlvmType type = reader_resolve_type(reader, definition);
    reader_ascend(reader);
    return type;
}

LlvmType reader_make_written_type(Reader *reader, uint32_t index) {
    WrittenType written = reader->written_types.items[index];
    if (!reader_begin_once(reader, &reader->written_types.items[index].progress))
        READER_FAULT(reader, written.position, "this type contains itself");
    LlvmType type;
    if (written.kind == LLVM_TYPE_OTHER)
        type = make_named_type(reader, written.position);
    else if (written.kind == LLVM_TYPE_INTEGER)
        type = reader_integer_type(reader, written.count, written.position);
    else if (written.kind == LLVM_TYPE_POINTER)
        type = reader_pointer_type(reader, written.count, written.position);
    else
        type = make_compound_type(reader, &written);
    reader->written_types.items[index].type = type;
    return type;
}

/* ---- Globals ---- */

bool reader_name_global(Reader *reader, uint32_t index, String name) {
    uint32_t *slot = string_map_slot(reader->arena, &reader->global_names, name);
    if (*slot)
        return false;
    *slot = index + 1;
    reader->globals.items[index].name = name;
    return true;
}

void reader_address_global(Reader *reader, LlvmGlobal *global) {
    if (global->kind == LLVM_GLOBAL_FUNCTION && string_starts_with(global->name, STRING("llvm.")))
        global->flags |= LLVM_GLOBAL_INTRINSIC;
    LlvmType pointer = reader_pointer_type(reader, global->address_space, global->position);
    global->address = constant_add(
        reader->context,
        (LlvmConstant){.kind = LLVM_CONSTANT_GLOBAL, .type = pointer, .global = global});
}

LlvmGlobal *reader_read_global(Reader *reader, uint32_t index) {
    GlobalEntry *entry = &reader->globals.items[index];
    if (!reader_begin_once(reader, &entry->progress))
        READER_FAULT(reader, reader->start, "'%.*s' is defined in terms of itself",
                     STRING_ARGUMENTS(entry->name));
    LlvmGlobal *global = ALLOCATE(reader->arena, LlvmGlobal, 1);
    global->name = entry->name;
    global->module = reader->module;
    reader->methods->read_global(reader, index, global);
    reader_address_global(reader, global);
    check_global(reader, global);
    entry->global = global;
    return global;
}

void reader_add_assembly(Reader *reader, String lines) {
    ARRAY_RESERVE(reader->arena, &reader->assembly, lines.length + 1);
    memcpy(reader->assembly.items + reader->assembly.count, lines.data, lines.length);
    reader->assembly.count += lines.length;
    if (reader->assembly.count && ARRAY_LAST(&reader->assembly) != '\n')
        reader->assembly.items[reader->assembly.count++] = '\n';
    reader->module->assembly = (String){reader->assembly.items, reader->assembly.count};
}
