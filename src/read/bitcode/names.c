/* The names of globals. Since LLVM 5 they are slices of one table. Before that, as in libdevice, a
 * block of symbols spells each one out, and decoding them all would cost more than the few
 * functions that a program takes. So symbols are only sorted by their length, and a search decodes
 * those that are as long as the name that it seeks. */
#include "read/bitcode/decoder.h"

enum { SYMBOL_VALUE = 1, SYMBOL_FUNCTION = 3 };

String table_name(Decoder *decoder, const Record *record) {
    uint64_t offset = operand_at(decoder, record, 0);
    uint64_t length = operand_at(decoder, record, 1);
    String table = decoder->string_table;
    if (offset > table.length || length > table.length - offset)
        record_fault(decoder, record, "a name lies outside the string table");
    return (String){table.data + offset, (uint32_t)length};
}

static void name_global(Decoder *decoder, uint64_t bit, uint32_t index, String name) {
    if (name.length && !reader_name_global(&decoder->reader, index, name))
        stream_fault(&decoder->stream, bit, "two globals have the same name");
}

void index_table_name(Decoder *decoder, uint64_t bit, uint32_t index) {
    Record record = stream_record_at(&decoder->stream, decoder->module, bit);
    name_global(decoder, bit, index, table_name(decoder, &record));
    stream_release(&decoder->stream, &record);
}

/* ---- Symbols ---- */

/* The global's number comes first, and for a function, where its body is. */
static uint32_t first_character(uint32_t code) {
    return code == SYMBOL_VALUE ? 1 : 2;
}

static uint32_t *list_for_length(Decoder *decoder, uint32_t length) {
    return &decoder->symbols_by_length[length % COUNT_OF(decoder->symbols_by_length)];
}

void index_symbols(Decoder *decoder, Extent extent) {
    if (decoder->symbol_block)
        stream_fault(&decoder->stream, extent.start, "there are two tables of symbols");
    Cursor cursor = stream_enter(&decoder->stream, extent, decoder->reader.arena);
    decoder->symbol_block = cursor.block;
    for (Glimpse symbol; stream_skim_record(&cursor, &symbol);) {
        if (symbol.code != SYMBOL_VALUE && symbol.code != SYMBOL_FUNCTION)
            continue;
        uint64_t index = symbol.operand;
        if (index >= decoder->globals.count || decoder->globals.items[index].symbol)
            stream_fault(&decoder->stream, symbol.bit,
                         "a name is for a global that is missing or has one");
        uint32_t *list = list_for_length(decoder, symbol.count - first_character(symbol.code));
        decoder->globals.items[index].symbol = symbol.bit;
        decoder->globals.items[index].next_symbol = *list;
        *list = (uint32_t)index + 1;
    }
}

String decode_name(Decoder *decoder, uint32_t index) {
    GlobalRecord *global = &decoder->globals.items[index];
    if (global->symbol) {
        Record symbol = stream_record_at(&decoder->stream, decoder->symbol_block, global->symbol);
        global->symbol = 0;
        name_global(decoder, symbol.bit, index,
                    record_string(&decoder->stream, &symbol, first_character(symbol.code)));
        stream_release(&decoder->stream, &symbol);
    }
    return decoder->reader.globals.items[index].name;
}

uint32_t find_decoded_global(Reader *reader, String name) {
    Decoder *decoder = (Decoder *)reader;
    for (uint32_t *list = list_for_length(decoder, name.length); *list;) {
        uint32_t index = *list - 1;
        *list = decoder->globals.items[index].next_symbol;
        decode_name(decoder, index);
    }
    return string_map_get(&reader->global_names, name);
}
