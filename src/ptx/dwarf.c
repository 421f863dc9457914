/* Prints the tree of entries as DWARF 2, the one version that ptxas reads, in one unit. */
#include "ptx/debug.h"

enum { DWARF_VERSION = 2, ADDRESS_SIZE = 8, HEADER_SIZE = 11, BYTES_PER_LINE = 32 };

/* ---- Data ---- */

/* Puts bytes into a section, or only counts them. */
typedef struct Writer {
    Text *text;       /* null to count */
    uint64_t size;    /* so far */
    unsigned on_line; /* the bytes of the .b8 that is open */
} Writer;

static void end_line(Writer *writer) {
    if (writer->on_line)
        text_char(writer->text, '\n');
    writer->on_line = 0;
}

static void write_byte(Writer *writer, uint8_t byte) {
    writer->size++;
    if (!writer->text)
        return;
    text_string(writer->text, writer->on_line ? STRING(",") : STRING(".b8 "));
    text_unsigned(writer->text, byte);
    if (++writer->on_line == BYTES_PER_LINE)
        end_line(writer);
}

static void write_bytes(Writer *writer, String bytes) {
    for (uint32_t i = 0; i < bytes.length; i++)
        write_byte(writer, (uint8_t)bytes.data[i]);
}

static void write_string(Writer *writer, String string) {
    for (uint32_t i = 0; i < string.length && string.data[i]; i++)
        write_byte(writer, (uint8_t)string.data[i]);
    write_byte(writer, 0);
}

static void write_encoded(Writer *writer, const DwarfBytes *bytes) {
    write_bytes(writer, (String){(const char *)bytes->items, bytes->count});
}

static void write_unsigned(Writer *writer, uint64_t number) {
    DwarfBytes bytes = {0};
    append_unsigned(&bytes, number);
    write_encoded(writer, &bytes);
}

static void write_number(Writer *writer, uint64_t number, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        write_byte(writer, (uint8_t)(number >> 8 * i));
}

/* `size` is 4 or 8. */
static void write_address(Writer *writer, String symbol, unsigned size) {
    writer->size += size;
    if (!writer->text)
        return;
    end_line(writer);
    text_put(writer->text, size == 4 ? ".b32 " : ".b64 ");
    text_string(writer->text, symbol);
    text_char(writer->text, '\n');
}

void print_debug_string(Printer *printer, String string) {
    Writer writer = {.text = printer->text};
    write_string(&writer, string);
    end_line(&writer);
}

/* ---- Entries ---- */

static void write_block(Writer *writer, const DebugAttribute *attribute) {
    bool has_address = attribute->symbol.length;
    write_byte(writer, (uint8_t)(attribute->bytes.length + (has_address ? 1 + ADDRESS_SIZE : 0)));
    if (has_address) {
        write_byte(writer, DW_OP_addr);
        write_address(writer, attribute->symbol, ADDRESS_SIZE);
    }
    write_bytes(writer, attribute->bytes);
}

static void write_attribute(Writer *writer, const DebugAttribute *attribute) {
    static const uint8_t sizes[] = {
        [DW_FORM_addr] = ADDRESS_SIZE, [DW_FORM_flag] = 1,  [DW_FORM_data1] = 1,
        [DW_FORM_data2] = 2,           [DW_FORM_data4] = 4, [DW_FORM_data8] = 8,
    };
    DwarfBytes bytes = {0};
    switch (attribute->form) {
    case DW_FORM_string:
        write_string(writer, attribute->bytes);
        break;
    case DW_FORM_block1:
        write_block(writer, attribute);
        break;
    case DW_FORM_sdata:
        append_signed(&bytes, (int64_t)attribute->number);
        write_encoded(writer, &bytes);
        break;
    case DW_FORM_ref4:
        write_number(writer, attribute->entry->offset, 4);
        break;
    default:
        if (attribute->symbol.length)
            write_address(writer, attribute->symbol, sizes[attribute->form]);
        else
            write_number(writer, attribute->number, sizes[attribute->form]);
    }
}

/* The entry after this one in the section, and how many lists of children end in between. */
static DebugEntry *next_entry(const DebugEntry *entry, unsigned *ended) {
    *ended = 0;
    if (entry->first_child)
        return entry->first_child;
    for (; !entry->next_sibling && entry->parent; entry = entry->parent)
        ++*ended;
    return entry->next_sibling;
}

/* Gives each entry its offset, so references are right from the second time on. */
static void write_entries(Writer *writer, DebugEntry *unit) {
    for (DebugEntry *entry = unit; entry;) {
        entry->offset = (uint32_t)writer->size;
        write_unsigned(writer, entry->abbreviation);
        for (const DebugAttribute *each = entry->attributes; each; each = each->next)
            write_attribute(writer, each);
        unsigned ended = 0;
        entry = next_entry(entry, &ended);
        while (ended--)
            write_byte(writer, 0);
    }
}

/* ---- Sections ---- */

static Writer open_section(Printer *printer, const char *name) {
    put(printer, "\n.section .debug_#s\n{\n", name);
    return (Writer){.text = printer->text};
}

static void close_section(Writer *writer) {
    end_line(writer);
    text_put(writer->text, "}\n");
}

/* Entries of one shape share an abbreviation. */
static void print_abbreviations(Printer *printer, DebugEntry *unit) {
    Arena *scratch = printer->program->scratch;
    Writer writer = open_section(printer, "abbrev");
    StringMap codes = {0};
    IdArray shape = {0};
    unsigned ended = 0;
    for (DebugEntry *entry = unit; entry; entry = next_entry(entry, &ended)) {
        shape.count = 0;
        ARRAY_PUSH(scratch, &shape, entry->tag);
        ARRAY_PUSH(scratch, &shape, entry->first_child != NULL);
        for (const DebugAttribute *each = entry->attributes; each; each = each->next) {
            ARRAY_PUSH(scratch, &shape, each->name);
            ARRAY_PUSH(scratch, &shape, each->form);
        }
        String key = {(const char *)shape.items, shape.count * (uint32_t)sizeof *shape.items};
        entry->abbreviation = string_map_get(&codes, key);
        if (entry->abbreviation)
            continue;
        entry->abbreviation = codes.count + 1;
        *string_map_slot(scratch, &codes, arena_copy_string(scratch, key)) = entry->abbreviation;
        write_unsigned(&writer, entry->abbreviation);
        for (uint32_t i = 0; i < shape.count; i++)
            write_unsigned(&writer, shape.items[i]);
        write_number(&writer, 0, 2);
    }
    write_byte(&writer, 0);
    close_section(&writer);
}

static void print_entries(Printer *printer, DebugEntry *unit) {
    Writer counter = {.size = HEADER_SIZE};
    write_entries(&counter, unit);
    if (counter.size > INT32_MAX)
        fail(printer->program->diagnostics, 0,
             "the debug information is larger than the limit of 2 GiB");
    Writer writer = open_section(printer, "info");
    write_number(&writer, counter.size - 4, 4);
    write_number(&writer, DWARF_VERSION, 2);
    write_address(&writer, STRING(".debug_abbrev"), 4);
    write_byte(&writer, ADDRESS_SIZE);
    write_entries(&writer, unit);
    close_section(&writer);
}

void print_dwarf(Printer *printer) {
    Arena *arena = printer->program->arena;
    DebugEntry *unit = printer->debug->information->unit;
    add_attribute(arena, unit, (DebugAttribute){.name = DW_AT_low_pc, .form = DW_FORM_addr});
    add_attribute(arena, unit,
                  (DebugAttribute){.name = DW_AT_stmt_list,
                                   .form = DW_FORM_data4,
                                   .symbol = STRING(".debug_line")});
    print_abbreviations(printer, unit);
    print_entries(printer, unit);
}
