#include "support/diagnostics.h"

/* The bytes of a long line that are shown on each side of the caret. */
enum { CONTEXT_WIDTH = 120 };

Position diagnostics_add_file(Diagnostics *diagnostics, String name, const char *data, size_t size,
                              bool is_binary) {
    Position start = 1;
    if (diagnostics->files.count) {
        const InputFile *last = &ARRAY_LAST(&diagnostics->files);
        start = last->start + last->contents.length + 1;
    }
    if (size >= (size_t)INT32_MAX - start)
        fail(diagnostics, 0, "'%.*s' takes the input past the limit of 2 GiB",
             STRING_ARGUMENTS(name));
    ARRAY_PUSH(diagnostics->arena, &diagnostics->files,
               (InputFile){name, {data, (uint32_t)size}, start, is_binary});
    return start;
}

void diagnostics_name_function(Diagnostics *diagnostics, NamedRange function) {
    ARRAY_PUSH(diagnostics->arena, &diagnostics->functions, function);
}

static const InputFile *file_at(const Diagnostics *diagnostics, Position position) {
    for (uint32_t i = diagnostics->files.count; i-- > 0;)
        if (position >= diagnostics->files.items[i].start)
            return &diagnostics->files.items[i];
    return NULL;
}

static void print_function_at(Diagnostics *diagnostics, Position position) {
    for (uint32_t i = 0; i < diagnostics->functions.count; i++) {
        const NamedRange *function = &diagnostics->functions.items[i];
        if (position >= function->start && position < function->end) {
            text_format(&diagnostics->log,
                        "in function '%.*s': ", STRING_ARGUMENTS(function->name));
            return;
        }
    }
}

/* A position resolved to its line. */
typedef struct Line {
    String text; /* without its ending, or a byte-order mark */
    uint32_t number;
    uint32_t column; /* in bytes, from zero */
} Line;

static Line find_line(const InputFile *file, Position position) {
    String rest = file->contents;
    const char *target = rest.data + min_u32(position - file->start, rest.length);
    const char *end = rest.data + rest.length;
    if (target - rest.data >= 3)
        string_consume(&rest, "\xEF\xBB\xBF");
    const char *start = rest.data;
    uint32_t number = 1;
    for (const char *newline; (newline = memchr(start, '\n', (size_t)(target - start))); number++)
        start = newline + 1;
    const char *stop = target;
    while (stop < end && *stop != '\n' && *stop != '\r')
        stop++;
    return (Line){{start, (uint32_t)(stop - start)}, number, (uint32_t)(target - start)};
}

static void print_line_and_caret(Text *log, Line line) {
    uint32_t first = line.column > CONTEXT_WIDTH ? line.column - CONTEXT_WIDTH : 0;
    uint32_t last = min_u32(line.text.length, line.column + CONTEXT_WIDTH);
    for (uint32_t i = first; i < last; i++) {
        uint8_t byte = (uint8_t)line.text.data[i];
        text_char(log, (char)(byte < ' ' && byte != '\t' ? '?' : byte));
    }
    text_char(log, '\n');
    for (uint32_t i = first; i < line.column; i++) {
        bool continues_character = (line.text.data[i] & 0xC0) == 0x80;
        if (!continues_character)
            text_char(log, line.text.data[i] == '\t' ? '\t' : ' ');
    }
    text_put(log, "^\n");
}

static void log_error(Diagnostics *diagnostics, Position position, const char *format,
                      va_list arguments) {
    Text *log = &diagnostics->log;
    const InputFile *file = file_at(diagnostics, position);
    Line line = {0};
    if (file && !file->is_binary) {
        line = find_line(file, position);
        text_format(log, "%.*s:%u:%u: ", STRING_ARGUMENTS(file->name), line.number,
                    line.column + 1);
    } else if (file) {
        text_format(log, "%.*s: ", STRING_ARGUMENTS(file->name));
    }
    text_put(log, "error: ");
    print_function_at(diagnostics, position);
    text_format_list(log, format, arguments);
    text_char(log, '\n');
    if (line.number)
        print_line_and_caret(log, line);
    diagnostics->error_count++;
}

void report(Diagnostics *diagnostics, Position position, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_error(diagnostics, position, format, arguments);
    va_end(arguments);
    if (diagnostics->error_count >= ERROR_LIMIT)
        fail(diagnostics, 0, "stopping after %d errors", ERROR_LIMIT);
}

void fail(Diagnostics *diagnostics, Position position, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    log_error(diagnostics, position, format, arguments);
    va_end(arguments);
    longjmp(*diagnostics->log.escape, ESCAPE_ERROR);
}

void stop_on_errors(Diagnostics *diagnostics) {
    if (diagnostics->error_count)
        longjmp(*diagnostics->log.escape, ESCAPE_ERROR);
}
