/* The records of functions, variables and aliases. */
#include "read/bitcode/decoder.h"
#include "read/bitcode/module.h"

uint32_t decode_alignment(Decoder *decoder, const Record *record, uint64_t code) {
    if (code == 0)
        return 0;
    return checked_alignment(&decoder->reader, code <= 64 ? (uint64_t)1 << (code - 1) : 0,
                             record_position(decoder, record));
}

/* Several codes are for linkages that LLVM has since merged. An unknown one is external. */
static void set_linkage(LlvmGlobal *global, uint64_t code) {
    enum { ODR = 0x80 };
    static const uint8_t linkages[] = {
        [1] = LLVM_LINKAGE_WEAK,
        [2] = LLVM_LINKAGE_APPENDING,
        [3] = LLVM_LINKAGE_INTERNAL,
        [4] = LLVM_LINKAGE_LINK_ONCE,
        [7] = LLVM_LINKAGE_EXTERN_WEAK,
        [8] = LLVM_LINKAGE_COMMON,
        [9] = LLVM_LINKAGE_INTERNAL,
        [10] = LLVM_LINKAGE_WEAK | ODR,
        [11] = LLVM_LINKAGE_LINK_ONCE | ODR,
        [12] = LLVM_LINKAGE_AVAILABLE_EXTERNALLY,
        [13] = LLVM_LINKAGE_INTERNAL,
        [14] = LLVM_LINKAGE_INTERNAL,
        [16] = LLVM_LINKAGE_WEAK,
        [17] = LLVM_LINKAGE_WEAK | ODR,
        [18] = LLVM_LINKAGE_LINK_ONCE,
        [19] = LLVM_LINKAGE_LINK_ONCE | ODR,
    };
    uint8_t linkage = code < COUNT_OF(linkages) ? linkages[code] : LLVM_LINKAGE_EXTERNAL;
    global->linkage = linkage & ~ODR;
    global->flags |= linkage & ODR ? LLVM_GLOBAL_ODR : 0;
}

static void set_address_space(LlvmGlobal *global, uint64_t space) {
    global->address_space = space > UINT32_MAX ? UINT32_MAX : (uint32_t)space;
}

/* Sections and comdats are numbered from one. */
static void set_section_and_comdat(Decoder *decoder, const Record *record, LlvmGlobal *global,
                                   uint64_t section, uint64_t comdat) {
    if (section > decoder->sections.count || comdat > decoder->comdats.count)
        record_fault(decoder, record, "a section or a comdat is missing");
    if (section)
        global->section = decoder->sections.items[section - 1];
    if (comdat)
        global->comdat = decoder->comdats.items[comdat - 1];
}

static void decode_variable(Decoder *decoder, const Record *record, LlvmGlobal *variable) {
    variable->kind = LLVM_GLOBAL_VARIABLE;
    variable->alignment =
        decode_alignment(decoder, record, operand_at(decoder, record, VARIABLE_ALIGNMENT));
    uint64_t flags = record->operands[VARIABLE_FLAGS];
    if (!(flags & 2))
        record_fault(decoder, record, "a variable is written as only LLVM before 3.7 wrote it");
    variable->type = type_at(decoder, record, VARIABLE_TYPE);
    variable->contents = record->operands[VARIABLE_INITIALIZER] - 1;
    variable->flags |= (flags & 1 ? LLVM_GLOBAL_CONSTANT : 0) |
                       (record->operands[VARIABLE_INITIALIZER] ? LLVM_GLOBAL_DEFINED : 0);
    if (record_optional(record, VARIABLE_THREAD_LOCAL))
        variable->flags |= LLVM_GLOBAL_THREAD_LOCAL;
    if (record_optional(record, VARIABLE_EXTERNALLY_INITIALIZED))
        variable->flags |= LLVM_GLOBAL_EXTERNALLY_INITIALIZED;
    set_address_space(variable, flags >> 2);
    set_linkage(variable, record->operands[VARIABLE_LINKAGE]);
    set_section_and_comdat(decoder, record, variable, record_optional(record, VARIABLE_SECTION),
                           record_optional(record, VARIABLE_COMDAT));
}

static void decode_function(Decoder *decoder, const Record *record, LlvmGlobal *function) {
    Reader *reader = &decoder->reader;
    function->kind = LLVM_GLOBAL_FUNCTION;
    function->alignment =
        decode_alignment(decoder, record, operand_at(decoder, record, FUNCTION_ALIGNMENT));
    TypeReference type = type_reference(decoder, record, record->operands[FUNCTION_TYPE]);
    function->type = reader_resolve_type(reader, type);
    if (written_type(decoder, type)->kind != LLVM_TYPE_FUNCTION)
        record_fault(decoder, record, "a function lacks a function type");
    if (llvm_is_defined(function))
        decoder->bodies.items[function->contents].type = type;
    if (record_optional(record, FUNCTION_PROLOGUE) || record_optional(record, FUNCTION_PREFIX))
        READER_FAULT(reader, function->position,
                     "'%.*s' has prefix or prologue data, which is not supported on GPUs",
                     STRING_ARGUMENTS(function->name));
    set_address_space(function, record_optional(record, FUNCTION_ADDRESS_SPACE));
    set_linkage(function, record->operands[FUNCTION_LINKAGE]);
    set_section_and_comdat(decoder, record, function, record_optional(record, FUNCTION_SECTION),
                           record_optional(record, FUNCTION_COMDAT));

    FunctionTraits traits = {0};
    LlvmAttributes *attributes = &function->attributes;
    *attributes = *decode_attributes(decoder, record, record->operands[FUNCTION_ATTRIBUTES], type,
                                     (uint32_t)written_type(decoder, type)->count, &traits);
    /* Annotations may change them, and the list is shared. */
    attributes_own_parameters(reader->arena, attributes, attributes->parameter_count);
    traits_add_convention(&traits, record->operands[FUNCTION_CONVENTION]);
    traits_apply(reader, &traits, function);
}

static void decode_alias(Decoder *decoder, const Record *record, LlvmGlobal *alias) {
    alias->kind = LLVM_GLOBAL_ALIAS;
    alias->flags |= LLVM_GLOBAL_DEFINED;
    set_linkage(alias, operand_at(decoder, record, ALIAS_LINKAGE));
    alias->type = type_at(decoder, record, ALIAS_TYPE);
    alias->contents = record->operands[ALIAS_TARGET];
    if (record_optional(record, ALIAS_THREAD_LOCAL))
        alias->flags |= LLVM_GLOBAL_THREAD_LOCAL;
    set_address_space(alias, record->operands[ALIAS_ADDRESS_SPACE]);
}

void decode_global(Reader *reader, uint32_t index, LlvmGlobal *global) {
    Decoder *decoder = (Decoder *)reader;
    global->name = decode_name(decoder, index);
    GlobalRecord place = decoder->globals.items[index];
    Record record = stream_record_at(&decoder->stream, decoder->module, place.bit);
    record.operands += decoder->name_fields;
    record.count -= decoder->name_fields;
    global->position = record_position(decoder, &record);
    if (place.body) {
        global->flags = LLVM_GLOBAL_DEFINED;
        global->contents = place.body - 1;
    }
    if (place.debug)
        global->debug_information =
            node_numbered(decoder, &(MetadataScope){0}, &record, place.debug - 1);
    if (record.code == MODULE_VARIABLE)
        decode_variable(decoder, &record, global);
    else if (record.code == MODULE_FUNCTION)
        decode_function(decoder, &record, global);
    else if (record.code == MODULE_ALIAS)
        decode_alias(decoder, &record, global);
    else
        READER_FAULT(reader, global->position, "'ifunc' is not supported on GPUs");
    stream_release(&decoder->stream, &record);
}

LlvmValue decode_initializer(Reader *reader, const LlvmGlobal *global) {
    Decoder *decoder = (Decoder *)reader;
    Record user = {.bit = 8 * (uint64_t)(global->position - decoder->stream.start)};
    TypedValue value = constant_numbered(decoder, &user, global->contents);
    bool is_alias = global->kind == LLVM_GLOBAL_ALIAS;
    if (value.type !=
        (is_alias ? llvm_constant(reader->context, global->address)->type : global->type))
        record_fault(decoder, &user, "an initializer has the wrong type");
    return value.value;
}
