/* Metadata. Indexing a block gives each of its nodes an id, and notes where its record is. */
#include "read/bitcode/decoder.h"

enum {
    METADATA_STRING = 1,
    METADATA_VALUE = 2,
    METADATA_TUPLE = 3,
    METADATA_NAME = 4,
    METADATA_DISTINCT_TUPLE = 5,
    METADATA_KIND = 6,
    METADATA_LOCATION = 7,
    METADATA_NAMED_TUPLE = 10,
    METADATA_SUBRANGE = 13,
    METADATA_ENUMERATOR = 14,
    METADATA_BASIC_TYPE = 15,
    METADATA_FILE = 16,
    METADATA_DERIVED_TYPE = 17,
    METADATA_COMPOSITE_TYPE = 18,
    METADATA_SUBROUTINE_TYPE = 19,
    METADATA_COMPILE_UNIT = 20,
    METADATA_SUBPROGRAM = 21,
    METADATA_LEXICAL_BLOCK = 22,
    METADATA_LEXICAL_BLOCK_FILE = 23,
    METADATA_NAMESPACE = 24,
    METADATA_TEMPLATE_TYPE = 25,
    METADATA_TEMPLATE_VALUE = 26,
    METADATA_GLOBAL_VARIABLE = 27,
    METADATA_LOCAL_VARIABLE = 28,
    METADATA_EXPRESSION = 29,
    METADATA_IMPORTED_ENTITY = 31,
    METADATA_STRINGS = 35,
    METADATA_GLOBAL_ATTACHMENTS = 36,
    METADATA_GLOBAL_VARIABLE_EXPRESSION = 37,
    METADATA_INDEX_OFFSET = 38,
    METADATA_INDEX = 39,
    METADATA_ARGUMENT_LIST = 46,
};

/* A node's `where` is its bit, and above that the index of its scope. */
enum { SCOPE_SHIFT = 36 };

/* ---- Indexing ---- */

/* The blob holds the lengths, in chunks of six bits, and from the given offset the characters. */
static void index_strings(Decoder *decoder, const Record *record) {
    uint64_t offset = operand_at(decoder, record, 1);
    String blob = record->blob;
    if (!blob.data || offset > blob.length)
        record_fault(decoder, record, "a table of strings is too short");
    uint64_t bit = 8 * (uint64_t)((const uint8_t *)blob.data - decoder->stream.data);
    uint64_t lengths_end = bit + 8 * offset;
    for (uint64_t i = 0; i < record->operands[0]; i++) {
        uint64_t length = stream_read_number(&decoder->stream, &bit);
        if (bit > lengths_end || length > blob.length - offset)
            record_fault(decoder, record, "a table of strings is too short");
        reader_add_node(&decoder->reader, (LlvmNode){.kind = LLVM_NODE_STRING,
                                                     .count = (uint32_t)length,
                                                     .characters = blob.data + offset});
        offset += length;
    }
}

/* The global's number, then pairs of a kind and a node. !dbg is always kind zero. */
static void index_global_attachments(Decoder *decoder, const Record *record) {
    uint64_t global = operand_at(decoder, record, 0);
    for (uint32_t i = 1; i + 1 < record->count && global < decoder->globals.count; i += 2)
        if (record->operands[i] == 0)
            decoder->globals.items[global].debug = (uint32_t)record->operands[i + 1] + 1;
}

/* A named tuple takes no number, so it gets its id once the numbered nodes have theirs. */
typedef struct NamedTuple {
    String name;
    uint64_t where;
} NamedTuple;

typedef ARRAY(NamedTuple) NamedTuples;

/* Adds a scope for the block. */
static void index_block(Decoder *decoder, Extent extent, NamedTuples *named) {
    Reader *reader = &decoder->reader;
    Stream *stream = &decoder->stream;
    Cursor cursor = stream_enter(stream, extent, reader->arena);
    uint64_t scope = (uint64_t)decoder->scopes.count << SCOPE_SHIFT;
    ARRAY_PUSH(reader->arena, &decoder->scopes, (MetadataScope){.block = cursor.block});

    String name = STRING("");
    for (Glimpse glimpse; stream_skim_record(&cursor, &glimpse);) {
        uint32_t code = glimpse.code;
        if (code == METADATA_STRINGS || code == METADATA_NAME ||
            code == METADATA_GLOBAL_ATTACHMENTS) {
            Record record = stream_record_at(stream, cursor.block, glimpse.bit);
            if (code == METADATA_STRINGS)
                index_strings(decoder, &record);
            else if (code == METADATA_NAME)
                name = record_string(stream, &record, 0);
            else
                index_global_attachments(decoder, &record);
            stream_release(stream, &record);
        } else if (code == METADATA_NAMED_TUPLE) {
            ARRAY_PUSH(reader->arena, named, (NamedTuple){name, scope | glimpse.bit});
        } else if (code != METADATA_KIND && code != METADATA_INDEX_OFFSET &&
                   code != METADATA_INDEX) {
            reader_defer_node(reader, scope | glimpse.bit);
        }
    }
}

void index_module_metadata(Decoder *decoder, const Extent *extents, uint32_t count) {
    Reader *reader = &decoder->reader;
    NamedTuples named = {0};
    decoder->first_node = reader->context->nodes.count;
    for (uint32_t i = 0; i < count; i++)
        index_block(decoder, extents[i], &named);
    decoder->node_count = reader->context->nodes.count - decoder->first_node;
    for (uint32_t i = 0; i < named.count; i++) {
        LlvmMetadata tuple = reader_defer_node(reader, named.items[i].where);
        ARRAY_PUSH(reader->arena, &reader->named_metadata,
                   (NamedMetadata){named.items[i].name, tuple});
    }
}

MetadataScope index_function_metadata(Decoder *decoder, Extent extent) {
    LlvmMetadata first = decoder->reader.context->nodes.count;
    index_block(decoder, extent, &(NamedTuples){0});
    MetadataScope *scope = &ARRAY_LAST(&decoder->scopes);
    scope->first_local = first;
    scope->local_count = decoder->reader.context->nodes.count - first;
    return *scope;
}

LlvmAttachmentKind decode_attachment_kind(Decoder *decoder, uint64_t number) {
    Arena *arena = decoder->reader.arena;
    if (decoder->kind_block.end) {
        Cursor cursor = stream_enter(&decoder->stream, decoder->kind_block, arena);
        decoder->kind_block = (Extent){0};
        while (stream_next_record(&cursor)) {
            uint64_t known = operand_at(decoder, &cursor.record, 0);
            LlvmAttachmentKind kind =
                llvm_attachment_kind(record_string(&decoder->stream, &cursor.record, 1));
            if (kind != LLVM_ATTACHED_END)
                *integer_map_slot(arena, &decoder->attachment_kinds, known) = kind;
        }
    }
    return integer_map_get(&decoder->attachment_kinds, number);
}

/* ---- References ---- */

LlvmMetadata node_numbered(const Decoder *decoder, const MetadataScope *scope, const Record *user,
                           uint64_t number) {
    if (number < decoder->node_count)
        return decoder->first_node + (uint32_t)number;
    if (number - decoder->node_count >= scope->local_count)
        record_fault(decoder, user, "a metadata node's number is out of range");
    return scope->first_local + (uint32_t)(number - decoder->node_count);
}

/* Most references are one more than the number, and zero for null. */
static LlvmMetadata node_or_null(const Decoder *decoder, const MetadataScope *scope,
                                 const Record *user, uint64_t reference) {
    return reference ? node_numbered(decoder, scope, user, reference - 1) : 0;
}

static Record record_of_node(Decoder *decoder, uint64_t where) {
    return stream_record_at(&decoder->stream, decoder->scopes.items[where >> SCOPE_SHIFT].block,
                            where & low_mask(SCOPE_SHIFT));
}

static void push_wrapped(BodyDecoder *body, LlvmMetadata id, bool may_be_list) {
    Decoder *decoder = body->decoder;
    Reader *reader = &decoder->reader;
    LlvmNode node = reader->context->nodes.items[id];
    if (node.kind == LLVM_NODE_VALUE)
        reader_push_operand(reader, node.value, llvm_constant(reader->context, node.value)->type);
    if (node.kind != LLVM_NODE_UNREAD)
        return;
    Record record = record_of_node(decoder, node.where);
    if (record.code == METADATA_VALUE)
        push_debug_value(body, operand_at(decoder, &record, 1), type_at(decoder, &record, 0));
    for (uint32_t i = 0; record.code == METADATA_ARGUMENT_LIST && may_be_list && i < record.count;
         i++)
        push_wrapped(body, node_numbered(decoder, &body->scope, &record, record.operands[i]),
                     false);
    stream_release(&decoder->stream, &record);
}

void push_wrapped_values(BodyDecoder *body, uint64_t number) {
    push_wrapped(body, node_numbered(body->decoder, &body->scope, body->record, number), true);
}

/* ---- Specialized nodes ---- */

/* How an operand of a record gives a field. Zero is for an operand that we do not keep. */
enum { AS_NUMBER = 1, AS_NODE, AS_SIZE /* a node if the record's `size_flag` is set */ };
#define NUMBER(field) (AS_NUMBER << 8 | LLVM_FIELD_##field)
#define NODE(field) (AS_NODE << 8 | LLVM_FIELD_##field)
#define SIZE(field) (AS_SIZE << 8 | LLVM_FIELD_##field)

/* The operands after the first, which holds flags and a version. */
typedef struct NodeFormat {
    uint8_t kind; /* LlvmNodeKind */
    uint8_t size_flag;
    uint16_t operands[18];
} NodeFormat;

#define TYPE_OPERANDS                                                                              \
    NUMBER(TAG), NODE(NAME), NODE(FILE), NUMBER(LINE), NODE(SCOPE), NODE(BASE_TYPE), SIZE(SIZE),   \
        0, SIZE(OFFSET), NUMBER(FLAGS)
#define SYMBOL_OPERANDS                                                                            \
    NODE(SCOPE), NODE(NAME), NODE(LINKAGE_NAME), NODE(FILE), NUMBER(LINE), NODE(TYPE)

static const NodeFormat FORMATS[] = {
    [METADATA_LOCATION] = {LLVM_NODE_LOCATION,
                           0,
                           {NUMBER(LINE), NUMBER(COLUMN), 0, NODE(INLINED_AT)}},
    [METADATA_SUBRANGE] = {LLVM_NODE_SUBRANGE, 0, {0}},
    [METADATA_ENUMERATOR] = {LLVM_NODE_ENUMERATOR, 0, {0, NODE(NAME)}},
    [METADATA_BASIC_TYPE] = {LLVM_NODE_BASIC_TYPE,
                             2,
                             {NUMBER(TAG), NODE(NAME), SIZE(SIZE), 0, NUMBER(ENCODING),
                              NUMBER(FLAGS)}},
    [METADATA_FILE] = {LLVM_NODE_FILE, 0, {NODE(FILENAME), NODE(DIRECTORY)}},
    [METADATA_DERIVED_TYPE] = {LLVM_NODE_DERIVED_TYPE, 2, {TYPE_OPERANDS, NODE(EXTRA_DATA)}},
    [METADATA_COMPOSITE_TYPE] = {LLVM_NODE_COMPOSITE_TYPE,
                                 4,
                                 {TYPE_OPERANDS, NODE(ELEMENTS), 0, 0, NODE(TEMPLATE_PARAMS), 0,
                                  NODE(DISCRIMINATOR)}},
    [METADATA_SUBROUTINE_TYPE] = {LLVM_NODE_SUBROUTINE_TYPE, 0, {NUMBER(FLAGS), NODE(TYPES)}},
    [METADATA_COMPILE_UNIT] = {LLVM_NODE_COMPILE_UNIT,
                               0,
                               {NUMBER(LANGUAGE), NODE(FILE), NODE(PRODUCER), 0, NODE(FLAGS), 0, 0,
                                NUMBER(EMISSION_KIND), NODE(ENUMS), NODE(RETAINED_TYPES), 0,
                                NODE(GLOBALS), NODE(IMPORTS)}},
    [METADATA_SUBPROGRAM] = {LLVM_NODE_SUBPROGRAM,
                             0,
                             {SYMBOL_OPERANDS, 0, 0, 0, 0, NUMBER(FLAGS), NODE(UNIT),
                              NODE(TEMPLATE_PARAMS), NODE(DECLARATION), NODE(RETAINED_NODES)}},
    [METADATA_LEXICAL_BLOCK] = {LLVM_NODE_LEXICAL_BLOCK,
                                0,
                                {NODE(SCOPE), NODE(FILE), NUMBER(LINE), NUMBER(COLUMN)}},
    [METADATA_LEXICAL_BLOCK_FILE] = {LLVM_NODE_LEXICAL_BLOCK_FILE,
                                     0,
                                     {NODE(SCOPE), NODE(FILE), NUMBER(DISCRIMINATOR)}},
    [METADATA_NAMESPACE] = {LLVM_NODE_NAMESPACE, 0, {NODE(SCOPE), NODE(NAME)}},
    [METADATA_TEMPLATE_TYPE] = {LLVM_NODE_TEMPLATE_TYPE_PARAMETER, 0, {NODE(NAME), NODE(TYPE)}},
    [METADATA_TEMPLATE_VALUE] = {LLVM_NODE_TEMPLATE_VALUE_PARAMETER,
                                 0,
                                 {NUMBER(TAG), NODE(NAME), NODE(TYPE)}},
    [METADATA_GLOBAL_VARIABLE] = {LLVM_NODE_GLOBAL_VARIABLE,
                                  0,
                                  {SYMBOL_OPERANDS, NUMBER(IS_LOCAL), 0, NODE(DECLARATION),
                                   NODE(TEMPLATE_PARAMS)}},
    [METADATA_LOCAL_VARIABLE] = {LLVM_NODE_LOCAL_VARIABLE,
                                 0,
                                 {NODE(SCOPE), NODE(NAME), NODE(FILE), NUMBER(LINE), NODE(TYPE),
                                  NUMBER(ARG), NUMBER(FLAGS)}},
    [METADATA_IMPORTED_ENTITY] = {LLVM_NODE_IMPORTED_ENTITY,
                                  0,
                                  {NUMBER(TAG), NODE(SCOPE), NODE(ENTITY), NUMBER(LINE), NODE(NAME),
                                   NODE(FILE), NODE(ELEMENTS)}},
    [METADATA_GLOBAL_VARIABLE_EXPRESSION] = {LLVM_NODE_GLOBAL_VARIABLE_EXPRESSION,
                                             0,
                                             {NODE(VAR), NODE(EXPR)}},
};

/* As LLVM 7 writes these two. */
static const NodeFormat SUBPROGRAM_7 = {LLVM_NODE_SUBPROGRAM,
                                        0,
                                        {SYMBOL_OPERANDS, NUMBER(IS_LOCAL), 0, 0, 0, 0, 0,
                                         NUMBER(FLAGS), 0, NODE(UNIT), NODE(TEMPLATE_PARAMS),
                                         NODE(DECLARATION), NODE(RETAINED_NODES)}};
static const NodeFormat GLOBAL_VARIABLE_7 = {
    LLVM_NODE_GLOBAL_VARIABLE, 0, {SYMBOL_OPERANDS, NUMBER(IS_LOCAL), 0, 0, NODE(DECLARATION)}};

typedef struct FieldList {
    Decoder *decoder;
    const MetadataScope *scope;
    const Record *record;
    LlvmNodeField fields[24];
    uint32_t count;
} FieldList;

static void add_number(FieldList *list, LlvmField field, uint64_t number) {
    list->fields[list->count++] = (LlvmNodeField){field, false, number};
}

static void add_node(FieldList *list, LlvmField field, uint64_t reference) {
    LlvmMetadata node = node_or_null(list->decoder, list->scope, list->record, reference);
    if (node)
        list->fields[list->count++] = (LlvmNodeField){field, true, node};
}

static LlvmNode finish_fields(const FieldList *list, LlvmNodeKind kind) {
    return (LlvmNode){.kind = kind,
                      .count = list->count,
                      .fields = arena_copy(list->decoder->reader.arena, list->fields,
                                           list->count * sizeof(LlvmNodeField))};
}

/* Metadata's own way with signs: the lowest bit complements the rest. */
static uint64_t unrotate(uint64_t number) {
    return number & 1 ? ~(number >> 1) : number >> 1;
}

static void add_subrange_fields(FieldList *list, uint64_t version) {
    const Record *record = list->record;
    (version == 0 ? add_number : add_node)(list, LLVM_FIELD_COUNT, record_optional(record, 1));
    if (version < 2) {
        add_number(list, LLVM_FIELD_LOWER_BOUND, unrotate(record_optional(record, 2)));
        return;
    }
    add_node(list, LLVM_FIELD_LOWER_BOUND, record_optional(record, 2));
    add_node(list, LLVM_FIELD_UPPER_BOUND, record_optional(record, 3));
}

static void add_enumerator_fields(FieldList *list, uint64_t flags) {
    enum { IS_UNSIGNED = 2, HAS_WIDTH = 4 };
    uint64_t second = record_optional(list->record, 1);
    uint64_t value =
        flags & HAS_WIDTH ? decode_signed(record_optional(list->record, 3)) : unrotate(second);
    if ((flags & (IS_UNSIGNED | HAS_WIDTH)) == HAS_WIDTH && second - 1 < 64)
        value = (uint64_t)sign_extend(value, (unsigned)second);
    add_number(list, LLVM_FIELD_VALUE, value);
    add_number(list, LLVM_FIELD_IS_UNSIGNED, (flags & IS_UNSIGNED) != 0);
}

/* The fields that a NodeFormat cannot describe. */
static void add_irregular_fields(FieldList *list, const NodeFormat *format, uint64_t flags) {
    const Record *record = list->record;
    if (record->code == METADATA_LOCATION) {
        add_node(list, LLVM_FIELD_SCOPE, record_optional(record, 3) + 1);
    } else if (record->code == METADATA_SUBRANGE) {
        add_subrange_fields(list, flags >> 1);
    } else if (record->code == METADATA_ENUMERATOR) {
        add_enumerator_fields(list, flags);
    } else if (record->code == METADATA_DERIVED_TYPE && record_optional(record, 12)) {
        add_number(list, LLVM_FIELD_DWARF_ADDRESS_SPACE, record->operands[12] - 1);
    } else if (record->code == METADATA_TEMPLATE_VALUE) {
        add_node(list, LLVM_FIELD_VALUE, record->operands[record->count - 1]);
    } else if (format == &FORMATS[METADATA_SUBPROGRAM]) {
        uint64_t bits = record_optional(record, 9);
        add_number(list, LLVM_FIELD_IS_LOCAL, (bits & SUBPROGRAM_LOCAL) != 0);
    }
}

static LlvmNode decode_specialized(Decoder *decoder, const MetadataScope *scope,
                                   const Record *record) {
    if (record->code >= COUNT_OF(FORMATS) || !FORMATS[record->code].kind)
        return (LlvmNode){.kind = LLVM_NODE_OTHER};
    uint64_t flags = operand_at(decoder, record, 0);
    const NodeFormat *format = &FORMATS[record->code];
    if (record->code == METADATA_SUBPROGRAM && !(flags & 4))
        format = &SUBPROGRAM_7;
    if (record->code == METADATA_GLOBAL_VARIABLE && flags >> 1 < 2)
        format = &GLOBAL_VARIABLE_7;
    FieldList list = {.decoder = decoder, .scope = scope, .record = record};
    for (uint32_t i = 0; i < COUNT_OF(format->operands) && i + 1 < record->count; i++) {
        unsigned form = format->operands[i] >> 8;
        bool is_node = form == AS_NODE || (form == AS_SIZE && (flags & format->size_flag));
        if (form)
            (is_node ? add_node : add_number)(&list, format->operands[i] & 0xFF,
                                              record->operands[i + 1]);
    }
    add_irregular_fields(&list, format, flags);
    return finish_fields(&list, format->kind);
}

LlvmMetadata decode_location(BodyDecoder *body) {
    Decoder *decoder = body->decoder;
    const Record *record = body->record;
    FieldList list = {.decoder = decoder, .scope = &body->scope, .record = record};
    add_node(&list, LLVM_FIELD_INLINED_AT, operand_at(decoder, record, 3));
    add_node(&list, LLVM_FIELD_SCOPE, record->operands[2]);
    add_number(&list, LLVM_FIELD_LINE, record->operands[0]);
    add_number(&list, LLVM_FIELD_COLUMN, record->operands[1]);
    return reader_add_node(&decoder->reader, finish_fields(&list, LLVM_NODE_LOCATION));
}

/* ---- Any node ---- */

static LlvmNode decode_tuple(Decoder *decoder, const MetadataScope *scope, const Record *record) {
    LlvmMetadata *operands = ALLOCATE_RAW(decoder->reader.arena, LlvmMetadata, record->count);
    for (uint32_t i = 0; i < record->count; i++)
        operands[i] = node_or_null(decoder, scope, record,
                                   record->operands[i] + (record->code == METADATA_NAMED_TUPLE));
    return (LlvmNode){.kind = LLVM_NODE_TUPLE, .count = record->count, .operands = operands};
}

static LlvmNode decode_node(Decoder *decoder, const MetadataScope *scope, const Record *record) {
    switch (record->code) {
    case METADATA_STRING: {
        String text = record_string(&decoder->stream, record, 0);
        return (LlvmNode){.kind = LLVM_NODE_STRING, .count = text.length, .characters = text.data};
    }
    case METADATA_VALUE:
        /* A function's own value means something only to its debug records. */
        if (operand_at(decoder, record, 1) >= decoder->module_value_count)
            return (LlvmNode){0};
        return (LlvmNode){.kind = LLVM_NODE_VALUE,
                          .value = constant_numbered(decoder, record, record->operands[1]).value};
    case METADATA_TUPLE:
    case METADATA_DISTINCT_TUPLE:
    case METADATA_NAMED_TUPLE:
        return decode_tuple(decoder, scope, record);
    case METADATA_EXPRESSION:
        operand_at(decoder, record, 0);
        return (LlvmNode){.kind = LLVM_NODE_EXPRESSION,
                          .count = record->count - 1,
                          .numbers = arena_copy(decoder->reader.arena, record->operands + 1,
                                                (record->count - 1) * sizeof(uint64_t))};
    default:
        return decode_specialized(decoder, scope, record);
    }
}

LlvmNode decode_deferred_node(Reader *reader, uint64_t where) {
    Decoder *decoder = (Decoder *)reader;
    Record record = record_of_node(decoder, where);
    LlvmNode node = decode_node(decoder, &decoder->scopes.items[where >> SCOPE_SHIFT], &record);
    stream_release(&decoder->stream, &record);
    return node;
}
