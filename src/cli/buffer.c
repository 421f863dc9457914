#include "cli/buffer.h"

#include "cli/command_line.h"
#include "driver/files.h"
#include "support/diagnostics.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { QUOTED_LENGTH = 40 }; /* of a faulty value, in a message */

/* More than any device has, and small enough that no size overflows. */
static const uint64_t LARGEST_COUNT = (uint64_t)1 << 48;

/* Text is the default, because raw bytes read as text give an error and the reverse would not. */
static bool is_raw_file(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && (strcasecmp(extension, ".bin") == 0 || strcasecmp(extension, ".raw") == 0);
}

/* A list of numbers, from the command line or from a file. */
typedef struct List {
    Arena *arena;
    const NumberType *type;
    String text;
    const char *path; /* null on the command line */
    ARRAY(char) bytes;
} List;

static _Noreturn void refuse_list(const List *list, const char *place, const char *message) {
    if (!list->path)
        die(EXIT_USAGE, "in '%.*s': %s", STRING_ARGUMENTS(list->text), message);
    Diagnostics diagnostics = {.arena = list->arena, .log.escape = list->arena->escape};
    Position start = diagnostics_add_file(&diagnostics, string_of(input_name(list->path)),
                                          list->text.data, list->text.length, false);
    report(&diagnostics, start + (Position)(place - list->text.data), "%s", message);
    fwrite(diagnostics.log.data, 1, diagnostics.log.length, stderr);
    free(diagnostics.log.data);
    exit(EXIT_FAULT);
}

static const char *skip_spaces(const char *next, const char *end) {
    while (next < end && isspace((unsigned char)*next))
        next++;
    return next;
}

/* Returns the end of the value. */
static const char *read_value(List *list, const char *start, const char *end, char separator) {
    const char *stop = start;
    while (stop < end && *stop != separator && !isspace((unsigned char)*stop))
        stop++;
    bool is_quoted = stop - start >= 2 && *start == '"' && stop[-1] == '"';
    String value = {start + is_quoted, (uint32_t)(stop - start - 2 * (ptrdiff_t)is_quoted)};
    if (!value.length)
        refuse_list(list, start, "a value is missing");
    uint64_t bits;
    const char *fault = parse_number(list->type, value, &bits);
    if (fault)
        refuse_list(list, start,
                    arena_format(list->arena, "'%.*s' %s %s",
                                 (int)min_u32(value.length, QUOTED_LENGTH), value.data, fault,
                                 list->type->name));
    for (unsigned i = 0; i < list->type->size; i++)
        ARRAY_PUSH(list->arena, &list->bytes, (char)(bits >> 8 * i));
    return stop;
}

/* A line's values are parted by semicolons, by commas or by spaces. Two of those at once may well
 * be decimal commas. */
static void read_line(List *list, const char *next, const char *end) {
    size_t length = (size_t)(end - next);
    char separator = memchr(next, ';', length) ? ';' : ',';
    bool is_separated = memchr(next, separator, length) != NULL;
    next = skip_spaces(next, end);
    if (next == end)
        return;
    while ((next = skip_spaces(read_value(list, next, end, separator), end)) != end) {
        if (is_separated && *next != separator)
            refuse_list(list, next,
                        arena_format(list->arena,
                                     "a %s is missing; decimals are written with a point",
                                     separator == ',' ? "comma" : "semicolon"));
        next = skip_spaces(next + is_separated, end);
    }
}

/* A spreadsheet's error, such as #DIV/0! or #N/A, stands for a value, and is no comment. */
static bool starts_comment(const char *mark, const char *end) {
    const char *next = mark + 1;
    while (next < end && (isupper((unsigned char)*next) || *next == '/' || *next == '0'))
        next++;
    String code = {mark + 1, (uint32_t)(next - mark - 1)};
    return !string_is(code, "N/A") &&
           !(code.length && next < end && (*next == '!' || *next == '?'));
}

static String read_list(List *list) {
    String rest = list->text;
    string_consume(&rest, BYTE_ORDER_MARK);
    const char *end = rest.data + rest.length;
    for (const char *line = rest.data; line < end;) {
        const char *stop = line;
        while (stop < end && *stop != '\n' && *stop != '\r')
            stop++;
        const char *comment = memchr(line, '#', (size_t)(stop - line));
        read_line(list, line, comment && starts_comment(comment, stop) ? comment : stop);
        line = stop + (stop < end);
    }
    return (String){list->bytes.items, list->bytes.count};
}

static String read_buffer_file(Arena *arena, const NumberType *type, const char *path) {
    String contents = read_file(arena, path);
    if (is_raw_file(path)) {
        if (contents.length % type->size)
            die(EXIT_FAULT, "'%s' has %u bytes, which is no whole number of %s values", path,
                contents.length, type->name);
        return contents;
    }
    if (memchr(contents.data, '\0', contents.length))
        die(EXIT_FAULT, "'%s' is not UTF-8 text; a file of raw values must end in .bin or .raw",
            input_name(path));
    return read_list(&(List){.arena = arena, .type = type, .text = contents, .path = path});
}

static void read_contents(Arena *arena, const char *word, const char *contents, Buffer *buffer) {
    bool is_file = *contents == '@';
    List list = {.arena = arena, .type = buffer->type, .text = string_of(contents)};
    buffer->given = is_file ? read_buffer_file(arena, list.type, contents + 1) : read_list(&list);
    uint64_t count = buffer->given.length / buffer->type->size;
    ExitStatus status = is_file ? EXIT_FAULT : EXIT_USAGE;
    if (!count)
        die(status, "'%s' gives no values", word);
    if (!buffer->count)
        buffer->count = count;
    else if (count != buffer->count && (is_file || count != 1))
        die(status, "'%s' gives %" PRIu64 " values for %" PRIu64 " elements", word, count,
            buffer->count);
}

bool parse_buffer(Arena *arena, const char *word, Buffer *buffer) {
    String rest = string_of(word);
    *buffer =
        (Buffer){.is_result = string_consume(&rest, "out:") || string_consume(&rest, "inout:")};
    if (!buffer->is_result && !string_consume(&rest, "in:"))
        return false;
    String name = {rest.data, (uint32_t)strcspn(rest.data, "x=")};
    buffer->type = number_type_named(name);
    if (!buffer->type)
        die(EXIT_USAGE, "in '%s': '%.*s' is not a type; see `llptx run --help`", word,
            STRING_ARGUMENTS(name));
    const char *next = name.data + name.length;
    if (*next == 'x') {
        String count = {next + 1, (uint32_t)strcspn(next + 1, "=")};
        if (parse_number(number_type_of(NUMBER_UNSIGNED, 8), count, &buffer->count) ||
            !buffer->count || buffer->count > LARGEST_COUNT)
            die(EXIT_USAGE, "in '%s': '%.*s' is not a count from 1 to 2^48", word,
                STRING_ARGUMENTS(count));
        next = count.data + count.length;
    }
    buffer->is_iota = strcmp(next, "=iota") == 0;
    if (*next && !buffer->is_iota)
        read_contents(arena, word, next + 1, buffer);
    if (!buffer->count)
        die(EXIT_USAGE, "'%s' needs a length, as in %sx8", word, buffer->type->name);
    return true;
}

void fill_buffer(const Buffer *buffer, char *bytes) {
    size_t size = buffer->type->size;
    if (buffer->given.length > size) {
        memcpy(bytes, buffer->given.data, buffer->given.length);
        return;
    }
    uint64_t bits = 0;
    if (buffer->given.length)
        memcpy(&bits, buffer->given.data, size);
    for (uint64_t i = 0; i < buffer->count; i++) {
        if (buffer->is_iota)
            bits = number_from_index(buffer->type, i);
        memcpy(bytes + i * size, &bits, size);
    }
}

void deliver_buffer(Arena *arena, const Buffer *buffer, const char *bytes) {
    const char *path = buffer->save_path ? buffer->save_path : "-";
    if (is_raw_file(path)) {
        write_file(arena, path, bytes, buffer_size(buffer));
        return;
    }
    Text text = {.escape = arena->escape};
    for (uint64_t i = 0; i < buffer->count; i++) {
        uint64_t bits = 0;
        char number[NUMBER_TEXT_SIZE];
        memcpy(&bits, bytes + i * buffer->type->size, buffer->type->size);
        format_number(buffer->type, bits, number);
        text_put(&text, number);
        text_char(&text, buffer->save_path || i + 1 == buffer->count ? '\n' : ' ');
    }
    write_file(arena, path, text.data, text.length);
    free(text.data);
}
