#include "read/bitcode/stream.h"

/* What the number that starts an entry means. Those from FIRST_ABBREVIATION on name one. */
enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, PLAIN_RECORD, FIRST_ABBREVIATION };

/* LLVM's writer needs a tenth of these. They keep a few bits from standing for much. */
enum { ABBREVIATION_LIMIT = 512, FIELD_LIMIT = 128 };

typedef enum Encoding { LITERAL, FIXED, VARIABLE, ARRAY_OF_NEXT, CHAR6, BLOB } Encoding;

typedef struct Field {
    uint64_t value;    /* a literal's, or the width */
    uint64_t top_bits; /* of each chunk in a word, if it is VARIABLE */
    Encoding encoding;
} Field;

struct Abbreviation {
    uint32_t scalar_count; /* the fields, with the code, before an array or a blob */
    Encoding tail;         /* ARRAY_OF_NEXT or BLOB; else LITERAL */
    Field fields[];
};

static const char CHAR6_ALPHABET[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

_Noreturn void stream_fault(const Stream *stream, uint64_t bit, const char *what) {
    Position position = stream_position(stream, bit);
    READER_FAULT(stream->reader, position, "the bitcode is malformed at byte %u: %s",
                 position - stream->reader->start, what);
}

/* ---- Bits ---- */

/* A place in the stream. It is kept in locals, so that it stays in registers. */
typedef struct Bits {
    const Stream *stream;
    const uint8_t *data;
    size_t size;
    uint64_t bit;
} Bits;

static Bits bits_at(const Stream *stream, uint64_t bit) {
    return (Bits){stream, stream->data, stream->size, bit};
}

static uint64_t load_tail(const Stream *stream, uint64_t byte) {
    uint64_t word = 0;
    if (byte < stream->size)
        memcpy(&word, stream->data + byte, stream->size - byte);
    return word;
}

/* At least 57 bits, with zeros for those past the end of the file. */
static ALWAYS_INLINE uint64_t peek(const Bits *bits) {
    uint64_t word;
    if (UNLIKELY(bits->bit / 8 + 8 > bits->size))
        word = load_tail(bits->stream, bits->bit / 8);
    else
        memcpy(&word, bits->data + bits->bit / 8, 8);
    return word >> bits->bit % 8;
}

/* `width` is at most 32, here and below. */
static ALWAYS_INLINE uint64_t read_fixed(Bits *bits, unsigned width) {
    uint64_t value = peek(bits) & (((uint64_t)1 << width) - 1);
    bits->bit += width;
    return value;
}

/* The top bit of each chunk says that another follows. */
static ALWAYS_INLINE uint64_t read_variable(Bits *bits, unsigned width) {
    uint64_t more = (uint64_t)1 << (width - 1);
    uint64_t chunk = read_fixed(bits, width);
    uint64_t value = chunk & (more - 1);
    for (unsigned shift = width - 1; chunk & more; shift += width - 1) {
        if (shift >= 64)
            stream_fault(bits->stream, bits->bit, "a number is too long");
        chunk = read_fixed(bits, width);
        value |= (chunk & (more - 1)) << shift;
    }
    return value;
}

static ALWAYS_INLINE uint64_t read_field(Bits *bits, Field field) {
    if (field.encoding == FIXED)
        return read_fixed(bits, (unsigned)field.value);
    if (field.encoding == VARIABLE)
        return read_variable(bits, (unsigned)field.value);
    return field.encoding == LITERAL ? field.value : (uint8_t)CHAR6_ALPHABET[read_fixed(bits, 6)];
}

static ALWAYS_INLINE void skip_field(Bits *bits, const Field *field) {
    uint64_t last_chunks = ~peek(bits) & field->top_bits;
    if (last_chunks)
        bits->bit += trailing_zeros(last_chunks) + 1;
    else
        read_field(bits, *field);
}

/* Skips numbers in chunks of six bits, nine chunks at a time. */
static ALWAYS_INLINE void skip_plain_numbers(Bits *bits, uint64_t count) {
    const uint64_t lowest_bits = 0x1041041041041U; /* of each chunk */
    while (count > 0) {
        uint64_t last_chunks = ~peek(bits) >> 5 & lowest_bits;
        /* In each chunk's place, how many numbers have ended up to it. */
        uint64_t sums = last_chunks * lowest_bits;
        uint64_t ended = sums >> 48 & 63;
        if (ended >= count) {
            uint64_t reached = (sums + (32 - count) * lowest_bits) >> 5 & lowest_bits;
            bits->bit += trailing_zeros(reached) + 6;
            return;
        }
        count -= ended;
        bits->bit += 54;
    }
}

uint64_t stream_read_number(const Stream *stream, uint64_t *bit) {
    Bits bits = bits_at(stream, *bit);
    uint64_t number = read_variable(&bits, 6);
    *bit = bits.bit;
    return number;
}

/* Reads how many items follow, each of which takes `width` bits or more. */
static ALWAYS_INLINE uint64_t read_count(Bits *bits, const BitBlock *block, uint64_t width) {
    uint64_t count = read_variable(bits, 6);
    if (UNLIKELY(count > INT32_MAX || bits->bit + count * width > block->extent.end))
        stream_fault(bits->stream, bits->bit, "a record runs past the end of its block");
    return count;
}

/* ---- Abbreviations ---- */

static Field read_field_definition(Bits *bits) {
    if (read_fixed(bits, 1))
        return (Field){.value = read_variable(bits, 8), .encoding = LITERAL};
    Field field = {.value = 6, .encoding = (Encoding)read_fixed(bits, 3)};
    if (field.encoding == FIXED || field.encoding == VARIABLE)
        field.value = read_variable(bits, 5);
    if (field.encoding == LITERAL || field.encoding > BLOB || field.value > 32 ||
        (field.encoding == VARIABLE && field.value == 1))
        stream_fault(bits->stream, bits->bit, "an abbreviation has an invalid field");
    if (field.value == 0)
        return (Field){.encoding = LITERAL};
    for (uint64_t end = field.value; field.encoding == VARIABLE && end <= 57; end += field.value)
        field.top_bits |= (uint64_t)1 << (end - 1);
    return field;
}

static void define_abbreviation(Cursor *cursor, Abbreviations *list) {
    Bits bits = bits_at(cursor->stream, cursor->bit);
    uint64_t count = read_variable(&bits, 5);
    if (count == 0 || count > FIELD_LIMIT || list->count == ABBREVIATION_LIMIT)
        stream_fault(bits.stream, bits.bit, "an abbreviation is empty, too long or one too many");
    Abbreviation *abbreviation =
        arena_allocate(cursor->arena, sizeof(Abbreviation) + count * sizeof(Field));
    const Field *fields = abbreviation->fields;
    for (uint32_t i = 0; i < count; i++)
        abbreviation->fields[i] = read_field_definition(&bits);

    uint32_t scalars = 0;
    while (scalars < count && fields[scalars].encoding != ARRAY_OF_NEXT &&
           fields[scalars].encoding != BLOB)
        scalars++;
    Encoding tail = scalars < count ? fields[scalars].encoding : LITERAL;
    Encoding last = fields[count - 1].encoding;
    bool is_valid = tail == ARRAY_OF_NEXT ? count == scalars + 2 &&
                                                (last == FIXED || last == VARIABLE || last == CHAR6)
                                          : count == scalars + (tail == BLOB);
    if (!is_valid || scalars == 0)
        stream_fault(bits.stream, bits.bit, "an abbreviation has a misplaced array or blob");
    abbreviation->scalar_count = scalars;
    abbreviation->tail = tail;
    ARRAY_PUSH(cursor->arena, list, abbreviation);
    cursor->bit = bits.bit;
}

/* ---- Records ---- */

static ALWAYS_INLINE uint64_t *push_operands(Stream *stream, uint64_t count) {
    ARRAY_RESERVE(stream->reader->arena, &stream->operands, count);
    stream->operands.count += (uint32_t)count;
    return stream->operands.items + stream->operands.count - count;
}

static ALWAYS_INLINE void read_plain_record(Cursor *cursor, Bits *bits) {
    cursor->record.code = (uint32_t)read_variable(bits, 6);
    uint64_t count = read_count(bits, cursor->block, 6);
    uint64_t *operands = push_operands(cursor->stream, count);
    for (uint64_t i = 0; i < count; i++)
        operands[i] = read_variable(bits, 6);
}

static ALWAYS_INLINE const Abbreviation *abbreviation_numbered(const Cursor *cursor,
                                                               uint64_t number) {
    const Abbreviations *known = &cursor->block->abbreviations;
    if (UNLIKELY(number - FIRST_ABBREVIATION >= known->count))
        stream_fault(cursor->stream, cursor->bit, "a record has an unknown abbreviation");
    return known->items[number - FIRST_ABBREVIATION];
}

static ALWAYS_INLINE String read_blob(const Cursor *cursor, Bits *bits) {
    uint64_t length = read_count(bits, cursor->block, 8);
    uint64_t start = align_up(bits->bit, 32);
    bits->bit = align_up(start + 8 * length, 32);
    if (bits->bit > cursor->block->extent.end)
        return (String){0};
    return (String){(const char *)bits->data + start / 8, (uint32_t)length};
}

static ALWAYS_INLINE void read_abbreviated_record(Cursor *cursor, Bits *bits, uint64_t number) {
    const Abbreviation *abbreviation = abbreviation_numbered(cursor, number);
    uint32_t count = abbreviation->scalar_count;
    cursor->record.code = (uint32_t)read_field(bits, abbreviation->fields[0]);
    uint64_t *operands = push_operands(cursor->stream, count - 1);
    for (uint32_t i = 1; i < count; i++)
        operands[i - 1] = read_field(bits, abbreviation->fields[i]);
    if (abbreviation->tail == ARRAY_OF_NEXT) {
        Field element = abbreviation->fields[count + 1];
        uint64_t length = read_count(bits, cursor->block, element.value);
        operands = push_operands(cursor->stream, length);
        for (uint64_t i = 0; i < length; i++)
            operands[i] = read_field(bits, element);
    } else if (abbreviation->tail == BLOB) {
        cursor->record.blob = read_blob(cursor, bits);
    }
}

static ALWAYS_INLINE void end_record(Cursor *cursor, const Bits *bits) {
    if (UNLIKELY(bits->bit > cursor->block->extent.end))
        stream_fault(cursor->stream, cursor->bit, "a record runs past the end of its block");
    cursor->bit = bits->bit;
}

static EntryKind read_block_header(Cursor *cursor) {
    Bits bits = bits_at(cursor->stream, cursor->bit);
    uint64_t id = read_variable(&bits, 8);
    uint64_t width = read_variable(&bits, 4);
    bits.bit = align_up(bits.bit, 32);
    uint64_t length = 32 * read_fixed(&bits, 32);
    if (width < 2 || width > 32 || id > UINT32_MAX)
        stream_fault(bits.stream, cursor->bit, "a block has an invalid header");
    if (bits.bit + length > cursor->block->extent.end)
        stream_fault(bits.stream, cursor->bit,
                     bits.bit + length > 8 * (uint64_t)bits.size
                         ? "a block runs past the end of the file, which may be truncated"
                         : "a block runs past the end of the block that holds it");
    cursor->child = (Extent){bits.bit, bits.bit + length, (uint32_t)id, (uint32_t)width};
    cursor->bit = cursor->child.end;
    return ENTRY_BLOCK;
}

/* Abbreviations that are defined on the way go to `list`. */
static EntryKind read_entry(Cursor *cursor, Abbreviations *list) {
    Stream *stream = cursor->stream;
    const Extent *extent = &cursor->block->extent;
    stream->operands.count = cursor->base;
    for (;;) {
        if (UNLIKELY(cursor->bit >= extent->end))
            return ENTRY_END;
        Bits bits = bits_at(stream, cursor->bit);
        uint64_t number = read_fixed(&bits, extent->width);
        if (number >= PLAIN_RECORD) {
            cursor->record = (Record){.bit = cursor->bit, .base = cursor->base};
            if (number == PLAIN_RECORD)
                read_plain_record(cursor, &bits);
            else
                read_abbreviated_record(cursor, &bits, number);
            cursor->record.operands = stream->operands.items + cursor->base;
            cursor->record.count = stream->operands.count - cursor->base;
            end_record(cursor, &bits);
            return ENTRY_RECORD;
        }
        cursor->bit = bits.bit;
        if (number != DEFINE_ABBREVIATION)
            return number == END_BLOCK ? ENTRY_END : read_block_header(cursor);
        define_abbreviation(cursor, list);
    }
}

/* ---- Skimming ---- */

static ALWAYS_INLINE void skim_plain_record(const Cursor *cursor, Bits *bits, uint32_t index,
                                            Glimpse *glimpse) {
    glimpse->code = (uint32_t)read_variable(bits, 6);
    uint64_t count = read_count(bits, cursor->block, 6);
    glimpse->count = (uint32_t)count;
    if (index < count) {
        skip_plain_numbers(bits, index);
        glimpse->operand = read_variable(bits, 6);
        count -= index + 1;
    }
    skip_plain_numbers(bits, count);
}

static ALWAYS_INLINE void skip_elements(Bits *bits, const Field *element, uint64_t count) {
    if (element->encoding != VARIABLE)
        bits->bit += count * element->value;
    else
        while (count-- > 0)
            skip_field(bits, element);
}

static ALWAYS_INLINE void skim_abbreviated_record(const Cursor *cursor, Bits *bits, uint64_t number,
                                                  uint32_t index, Glimpse *glimpse) {
    const Abbreviation *abbreviation = abbreviation_numbered(cursor, number);
    const Field *fields = abbreviation->fields + 1;
    uint32_t count = abbreviation->scalar_count - 1;
    glimpse->code = (uint32_t)read_field(bits, abbreviation->fields[0]);
    glimpse->count = count;
    for (uint32_t i = 0; i < count; i++) {
        if (i == index)
            glimpse->operand = read_field(bits, fields[i]);
        else
            skip_field(bits, &fields[i]);
    }
    if (abbreviation->tail == ARRAY_OF_NEXT) {
        const Field *element = &fields[count + 1];
        uint64_t length = read_count(bits, cursor->block, element->value);
        glimpse->count += (uint32_t)length;
        if (index >= count && index - count < length) {
            skip_elements(bits, element, index - count);
            glimpse->operand = read_field(bits, *element);
            length -= index - count + 1;
        }
        skip_elements(bits, element, length);
    } else if (abbreviation->tail == BLOB) {
        read_blob(cursor, bits);
    }
}

EntryKind stream_skim(Cursor *cursor, uint32_t index, Glimpse *glimpse) {
    for (;;) {
        if (UNLIKELY(cursor->bit >= cursor->block->extent.end))
            return ENTRY_END;
        Bits bits = bits_at(cursor->stream, cursor->bit);
        uint64_t number = read_fixed(&bits, cursor->block->extent.width);
        if (number >= PLAIN_RECORD) {
            *glimpse = (Glimpse){.bit = cursor->bit};
            if (number == PLAIN_RECORD)
                skim_plain_record(cursor, &bits, index, glimpse);
            else
                skim_abbreviated_record(cursor, &bits, number, index, glimpse);
            end_record(cursor, &bits);
            return ENTRY_RECORD;
        }
        cursor->bit = bits.bit;
        if (number != DEFINE_ABBREVIATION)
            return number == END_BLOCK ? ENTRY_END : read_block_header(cursor);
        define_abbreviation(cursor, &cursor->block->abbreviations);
    }
}

/* ---- Blocks ---- */

Cursor stream_enter(Stream *stream, Extent extent, Arena *arena) {
    BitBlock *block = ALLOCATE(arena, BitBlock, 1);
    block->extent = extent;
    if (extent.id < COUNT_OF(stream->standard)) {
        /* With no room to spare, the list is copied before it is added to. */
        block->abbreviations = stream->standard[extent.id];
        block->abbreviations.capacity = block->abbreviations.count;
    }
    return (Cursor){.stream = stream,
                    .block = block,
                    .arena = arena,
                    .bit = extent.start,

                    .base = stream->operands.count};
}

EntryKind stream_next(Cursor *cursor) {
    return read_entry(cursor, &cursor->block->abbreviations);
}

bool stream_next_record(Cursor *cursor) {
    EntryKind kind;
    do
        kind = stream_next(cursor);
    while (kind == ENTRY_BLOCK);
    return kind == ENTRY_RECORD;
}

Record stream_record_at(Stream *stream, const BitBlock *block, uint64_t bit) {
    BitBlock copy = *block;
    Cursor cursor = {.stream = stream,
                     .block = &copy,
                     .bit = bit,

                     .base = stream->operands.count};
    read_entry(&cursor, NULL);
    return cursor.record;
}

void stream_read_block_information(Stream *stream, Extent extent) {
    enum { SET_BLOCK_ID = 1 };
    Cursor cursor = stream_enter(stream, extent, stream->reader->arena);
    Abbreviations unused = {0};
    Abbreviations *list = &unused;
    for (EntryKind kind; (kind = read_entry(&cursor, list)) != ENTRY_END;) {
        if (kind == ENTRY_RECORD && cursor.record.code == SET_BLOCK_ID) {
            uint64_t id = record_operand(stream, &cursor.record, 0);
            list = id < COUNT_OF(stream->standard) ? &stream->standard[id] : &unused;
        }
    }
}

/* ---- Strings ---- */

String record_bytes(const Stream *stream, const Record *record, uint64_t first, uint64_t length) {
    if (first > record->count || length > record->count - first)
        stream_fault(stream, record->bit, "a record is too short for its string");
    char *bytes = arena_allocate(stream->reader->arena, length);
    for (uint64_t i = 0; i < length; i++)
        bytes[i] = (char)record->operands[first + i];
    return (String){bytes, (uint32_t)length};
}

String record_string(const Stream *stream, const Record *record, uint32_t first) {
    if (record->blob.data && first == record->count)
        return record->blob;
    return record_bytes(stream, record, first, (uint64_t)record->count - first);
}
