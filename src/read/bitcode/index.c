/* The first pass over a module of bitcode. Function bodies are passed over by their lengths. */
#include "read/bitcode/decoder.h"
#include "read/bitcode/module.h"

#define RAW_MAGIC "BC\xC0\xDE"
#define WRAPPER_MAGIC "\xDE\xC0\x17\x0B"

typedef struct Indexer {
    Decoder *decoder;
    uint32_t definition_count;
    ARRAY(Extent) metadata_blocks;
} Indexer;

bool is_bitcode(String contents) {
    return string_starts_with(contents, STRING(RAW_MAGIC)) ||
           string_starts_with(contents, STRING(WRAPPER_MAGIC));
}

/* ---- The module's records ---- */

/* The glimpse is of the operand that tells whether a function is a declaration. */
static void index_global(Indexer *indexer, const Glimpse *record) {
    Decoder *decoder = indexer->decoder;
    Reader *reader = &decoder->reader;
    uint32_t index = decoder->globals.count;
    if (index != decoder->values.count)
        stream_fault(&decoder->stream, record->bit, "a global comes after the constants");
    GlobalRecord global = {.bit = record->bit};
    if (record->code == MODULE_FUNCTION && !record->operand)
        global.body = ++indexer->definition_count;
    ARRAY_PUSH(reader->arena, &decoder->globals, global);
    ARRAY_PUSH(reader->arena, &decoder->values, (TypedValue){index, LLVM_NO_TYPE});
    ARRAY_PUSH(reader->arena, &reader->globals, (GlobalEntry){.name = STRING("")});
    if (decoder->name_fields)
        index_table_name(decoder, record->bit, index);
}

static void index_comdat(Decoder *decoder, const Record *record) {
    enum { NO_DEDUPLICATE = 4 };
    String name = decoder->name_fields ? table_name(decoder, record)
                                       : record_string(&decoder->stream, record, 2);
    if (operand_at(decoder, record, decoder->name_fields) == NO_DEDUPLICATE)
        name.length = 0;
    ARRAY_PUSH(decoder->reader.arena, &decoder->comdats, name);
}

static void index_property(Decoder *decoder, const Record *record) {
    Reader *reader = &decoder->reader;
    String text = record_string(&decoder->stream, record, 0);
    switch (record->code) {
    case MODULE_TRIPLE:
        reader->triple = text;
        break;
    case MODULE_LAYOUT:
        reader->layout_text = text;
        llvm_layout_find_space(text, STRING("A"), &decoder->alloca_space);
        break;
    case MODULE_ASSEMBLY:
        reader_add_assembly(reader, text);
        break;
    case MODULE_SECTION:
        ARRAY_PUSH(reader->arena, &decoder->sections, text);
        break;
    }
}

static void index_version(Decoder *decoder, const Record *record) {
    uint64_t version = operand_at(decoder, record, 0);
    if (version < 1 || version > 2 || decoder->globals.count)
        READER_FAULT(&decoder->reader, record_position(decoder, record),
                     "version %llu of the bitcode format is not supported",
                     (unsigned long long)version);
    decoder->name_fields = version == 2 ? 2 : 0;
}

static void index_record(Indexer *indexer, const Glimpse *glimpse) {
    Decoder *decoder = indexer->decoder;
    if (glimpse->code == MODULE_VARIABLE || glimpse->code == MODULE_FUNCTION ||
        glimpse->code == MODULE_ALIAS || glimpse->code == MODULE_INDIRECT_FUNCTION) {
        index_global(indexer, glimpse);
        return;
    }
    Record record = stream_record_at(&decoder->stream, decoder->module, glimpse->bit);
    if (record.code == MODULE_VERSION)
        index_version(decoder, &record);
    else if (record.code == MODULE_COMDAT)
        index_comdat(decoder, &record);
    else
        index_property(decoder, &record);
    stream_release(&decoder->stream, &record);
}

static void index_block(Indexer *indexer, Extent extent) {
    Decoder *decoder = indexer->decoder;
    Arena *arena = decoder->reader.arena;
    switch (extent.id) {
    case BLOCK_FUNCTION:
        if (decoder->bodies.count == 0)
            ARRAY_RESERVE(arena, &decoder->bodies, indexer->definition_count);
        ARRAY_PUSH(arena, &decoder->bodies, (BodyRecord){.extent = extent});
        break;
    case BLOCK_INFORMATION:
        stream_read_block_information(&decoder->stream, extent);
        break;
    case BLOCK_ATTRIBUTE_LISTS:
        decoder->attribute_list_block = extent;
        break;
    case BLOCK_ATTRIBUTE_GROUPS:
        decoder->attribute_group_block = extent;
        break;
    case BLOCK_CONSTANTS:
        index_constants(decoder, extent, arena);
        break;
    case BLOCK_SYMBOLS:
        if (!decoder->name_fields)
            index_symbols(decoder, extent);
        break;
    case BLOCK_METADATA:
        ARRAY_PUSH(arena, &indexer->metadata_blocks, extent);
        break;
    case BLOCK_TYPES:
        index_types(decoder, extent);
        break;
    case BLOCK_METADATA_KINDS:
        decoder->kind_block = extent;
        break;
    case BLOCK_SCOPE_NAMES:
        decoder->scope_block = extent;
        break;
    }
}

static void index_module(Decoder *decoder, Extent extent) {
    Indexer indexer = {.decoder = decoder};
    Reader *reader = &decoder->reader;
    /* A guess that spares the arrays from growing, and so a small compile from fresh pages. */
    uint32_t global_count = min_u32((uint32_t)(decoder->stream.size / 768), 1024);
    ARRAY_RESERVE(reader->arena, &reader->globals, global_count);
    ARRAY_RESERVE(reader->arena, &decoder->globals, global_count);
    ARRAY_RESERVE(reader->arena, &decoder->values, 2 * global_count);
    Cursor cursor = stream_enter(&decoder->stream, extent, reader->arena);
    decoder->module = cursor.block;
    for (EntryKind kind = ENTRY_BLOCK; kind != ENTRY_END;) {
        Glimpse record;
        kind = stream_skim(&cursor, decoder->name_fields + FUNCTION_IS_DECLARATION, &record);
        if (kind == ENTRY_RECORD)
            index_record(&indexer, &record);
        else if (kind == ENTRY_BLOCK)
            index_block(&indexer, cursor.child);
    }
    if (indexer.definition_count != decoder->bodies.count)
        stream_fault(&decoder->stream, extent.end,
                     "the functions and their bodies differ in number");
    decoder->module_value_count = decoder->values.count;
    index_module_metadata(decoder, indexer.metadata_blocks.items, indexer.metadata_blocks.count);
}

/* ---- The file ---- */

/* A wrapper's third and fourth words are the offset and the size of the bitcode in it. */
static void unwrap(Stream *stream) {
    uint32_t header[4];
    if (stream->size < sizeof header)
        stream_fault(stream, 0, "its wrapper is truncated");
    memcpy(header, stream->data, sizeof header);
    if (header[2] > stream->size || header[3] > stream->size - header[2] || header[3] < 4 ||
        memcmp(stream->data + header[2], RAW_MAGIC, 4) != 0)
        stream_fault(stream, 0, "its wrapper does not lead to whole bitcode");
    stream->data += header[2];
    stream->start += header[2];
    stream->size = header[3];
}

/* Returns where the module is. Padding may follow the last block. */
static Extent index_file(Decoder *decoder) {
    Stream *stream = &decoder->stream;
    Arena *arena = decoder->reader.arena;
    Extent file = {32, 8 * (uint64_t)stream->size, UINT32_MAX, 2};
    Cursor cursor = stream_enter(stream, file, arena);
    Extent module = {0};
    while (cursor.bit + 64 < file.end && stream_next(&cursor) == ENTRY_BLOCK) {
        if (cursor.child.id == BLOCK_MODULE && module.end)
            READER_FAULT(&decoder->reader, stream->start, "the file holds more than one module");
        if (cursor.child.id == BLOCK_MODULE)
            module = cursor.child;
        if (cursor.child.id == BLOCK_STRINGS)
            for (Cursor table = stream_enter(stream, cursor.child, arena);
                 stream_next_record(&table);)
                decoder->string_table = record_string(stream, &table.record, 0);
    }
    if (!module.end)
        stream_fault(stream, cursor.bit, "it holds no module, and may be truncated");
    return module;
}

static const ReaderMethods METHODS = {
    .find_global = find_decoded_global,
    .read_global = decode_global,
    .read_initializer = decode_initializer,
    .read_body = decode_body,
    .read_node = decode_deferred_node,
};

Reader *open_bitcode(const Reader *base, String contents) {
    Decoder *decoder = ALLOCATE(base->arena, Decoder, 1);
    Reader *reader = &decoder->reader;
    *reader = *base;
    reader->methods = &METHODS;
    reader->triple_position = reader->layout_position = reader->start;
    decoder->string_table = STRING("");
    decoder->stream = (Stream){.reader = reader,
                               .data = (const uint8_t *)contents.data,
                               .size = contents.length,
                               .start = reader->start};
    ARRAY_RESERVE(reader->arena, &decoder->stream.operands, 256);
    if (string_starts_with(contents, STRING(WRAPPER_MAGIC)))
        unwrap(&decoder->stream);
    index_module(decoder, index_file(decoder));
    return reader;
}
