/* printf and assert. The format is the kernel's, so each conversion is rebuilt from checked parts
 * before the host's printf sees it. */
#define _GNU_SOURCE
#include "sim/run/runtime.h"

#include <stdarg.h>
#include <stdlib.h>

enum { MOST_WIDTH = 1 << 16 };

typedef struct Printer {
    const Thread *thread;
    uint64_t format;
    uint64_t arguments;
    uint32_t argument_count;
    ARRAY(char) text;
} Printer;

static Arena *arena_of(const Thread *thread) {
    return &thread->frame->warp->worker->arena;
}

static char byte_at(const Thread *thread, uint64_t address) {
    return *locate(thread, SPACE_GENERIC, address, 1, 1, ACCESS_READ).bytes;
}

/* A copy of a string in the device's memory, up to `limit` bytes of it. */
static const char *read_string(const Thread *thread, uint64_t address, size_t limit) {
    if (!address)
        return "(null)";
    size_t length = 0;
    while (length < limit && byte_at(thread, address + length))
        length++;
    char *text = ALLOCATE(arena_of(thread), char, length + 1);
    for (size_t i = 0; i < length; i++)
        text[i] = byte_at(thread, address + i);
    return text;
}

static uint64_t next_argument(Printer *printer, size_t size) {
    uint64_t value = 0;
    printer->arguments = align_up(printer->arguments, size);
    Target target =
        locate(printer->thread, SPACE_GENERIC, printer->arguments, size, size, ACCESS_READ);
    require_initialized(printer->thread, observe_read(printer->thread, target, size), "printed");
    memcpy(&value, target.bytes, size);
    printer->arguments += size;
    printer->argument_count++;
    return value;
}

static char peek(const Printer *printer) {
    return byte_at(printer->thread, printer->format);
}

static bool take(Printer *printer, char character) {
    bool is_next = peek(printer) == character;
    printer->format += is_next;
    return is_next;
}

static int take_number(Printer *printer) {
    int64_t number = 0;
    if (take(printer, '*'))
        number = (int32_t)next_argument(printer, 4);
    else
        for (; is_digit(peek(printer)); printer->format++)
            number = number > MOST_WIDTH ? number : 10 * number + (peek(printer) - '0');
    return (int)(number > MOST_WIDTH ? MOST_WIDTH : number < -MOST_WIDTH ? -MOST_WIDTH : number);
}

static void append(Printer *printer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length <= 0)
        return;
    ARRAY_RESERVE(arena_of(printer->thread), &printer->text, (size_t)length + 1);
    va_start(arguments, format);
    vsnprintf(printer->text.items + printer->text.count, (size_t)length + 1, format, arguments);
    va_end(arguments);
    printer->text.count += (uint32_t)length;
}

/* The bits of an integer argument, by its length modifier. */
static unsigned take_length(Printer *printer) {
    if (take(printer, 'h'))
        return take(printer, 'h') ? 8 : 16;
    unsigned bits = 32;
    for (; peek(printer) && strchr("lzjtL", peek(printer)); printer->format++)
        bits = 64;
    return bits;
}

/* Prints the conversion whose `%` has been read; false if it is not one. */
static bool print_conversion(Printer *printer) {
    char flags[8] = "";
    for (char flag; (flag = peek(printer)) && strchr("-+ #0", flag); printer->format++)
        if (!strchr(flags, flag))
            flags[strlen(flags)] = flag;
    int width = take_number(printer);
    int precision = take(printer, '.') ? take_number(printer) : -1;
    unsigned bits = take_length(printer);
    char kind = peek(printer);
    if (!kind || !strchr("diouxXeEfFgGaAcsp", kind))
        return false;
    printer->format++;
    bool is_integer = strchr("diouxX", kind);
    char format[16];
    snprintf(format, sizeof format, "%%%s*.*%s%c", flags, is_integer ? "ll" : "", kind);
    uint64_t value = next_argument(printer, kind == 'c' || (is_integer && bits <= 32) ? 4 : 8);
    double real;
    memcpy(&real, &value, sizeof real);
    if (is_integer)
        append(printer, format, width, precision,
               kind == 'd' || kind == 'i' ? (long long)sign_extend(value, bits)
                                          : (long long)(value & low_mask(bits)));
    else if (kind == 'c')
        append(printer, format, width, -1, (int)value);
    else if (kind == 's')
        append(printer, format, width, precision,
               read_string(printer->thread, value, precision < 0 ? SIZE_MAX : (size_t)precision));
    else if (kind == 'p')
        append(printer, format, width, -1, (void *)(uintptr_t)value);
    else
        append(printer, format, width, precision, real);
    return true;
}

void session_flush_output(Session *session) {
    if (!session->output)
        return;
    if (fclose(session->output) == 0)
        fwrite(session->output_text, 1, session->output_size, stdout);
    fflush(stdout);
    free(session->output_text);
    session->output = NULL;
    session->output_text = NULL;
}

/* As on a GPU, the host sees the text when it next waits for the device; but none is ever lost. */
static void deliver(Launch *launch, const char *text, size_t length) {
    Session *session = launch->session;
    pthread_mutex_lock(&launch->lock);
    if (!session->output)
        session->output = open_memstream(&session->output_text, &session->output_size);
    fwrite(text, 1, length, session->output ? session->output : stdout);
    if (session->output &&
        (size_t)ftell(session->output) > session->limits[CU_LIMIT_PRINTF_FIFO_SIZE])
        session_flush_output(session);
    pthread_mutex_unlock(&launch->lock);
}

uint64_t device_vprintf(const Thread *thread, const Argument *arguments) {
    if (!arguments[0].value)
        return UINT64_MAX;
    Printer printer = {
        .thread = thread, .format = arguments[0].value, .arguments = arguments[1].value};
    Arena *arena = arena_of(thread);
    ArenaMark mark = arena_mark(arena);
    for (char character; (character = peek(&printer));) {
        uint64_t after = ++printer.format;
        if (character == '%' && !take(&printer, '%')) {
            if (print_conversion(&printer))
                continue;
            printer.format = after;
        }
        ARRAY_PUSH(arena, &printer.text, character);
    }
    if (printer.text.count)
        deliver(thread->frame->warp->worker->launch, printer.text.items, printer.text.count);
    arena_rewind(arena, mark);
    return printer.argument_count;
}

uint64_t device_assert_failed(const Thread *thread, const Argument *arguments) {
    const Warp *warp = thread->frame->warp;
    const uint32_t *block = warp->block->index;
    unsigned lane = thread->lane;
    /* The words are those of NVIDIA's driver, which programs' tests look for. */
    fault(thread, CUDA_ERROR_ASSERT,
          "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.",
          read_string(thread, arguments[1].value, SIZE_MAX), arguments[2].words[0],
          read_string(thread, arguments[3].value, SIZE_MAX), block[0], block[1], block[2],
          warp->thread_index[0][lane], warp->thread_index[1][lane], warp->thread_index[2][lane],
          read_string(thread, arguments[0].value, SIZE_MAX));
}
