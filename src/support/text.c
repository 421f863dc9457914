#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>

void text_grow(Text *text, size_t extra) {
    size_t capacity =
        ALLOCATES_EXACTLY ? text->length + extra + 1 : 2 * text->capacity + extra + 4096;
    char *data = extra < SIZE_MAX / 4 ? realloc(text->data, capacity) : NULL;
    if (!data)
        longjmp(*text->escape, ESCAPE_OUT_OF_MEMORY);
    text->data = data;
    text->capacity = capacity;
}

void text_unsigned(Text *text, uint64_t number) {
    unsigned digits = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        digits++;
    char *end = text_reserve(text, digits) + digits;
    text->length += digits;
    do {
        *--end = (char)('0' + number % 10);
        number /= 10;
    } while (number);
}

void text_signed(Text *text, int64_t number) {
    if (number < 0)
        text_char(text, '-');
    text_unsigned(text, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void text_hex(Text *text, uint64_t number, unsigned digits) {
    char *end = text_reserve(text, digits);
    text->length += digits;
    while (digits--)
        *end++ = "0123456789ABCDEF"[(number >> (4 * digits)) & 15];
}

void text_format_list(Text *text, const char *format, va_list arguments) {
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length <= 0)
        return;
    vsnprintf(text_reserve(text, (size_t)length), (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

char *arena_format(Arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *characters = ALLOCATE(arena, char, size);
    va_start(arguments, format);
    vsnprintf(characters, size, format, arguments);
    va_end(arguments);
    return characters;
}
