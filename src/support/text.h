/* A growing buffer of output text. It lives on the heap, not in an arena, so that the caller of the
 * library can be handed it without a copy. */
#ifndef SUPPORT_TEXT_H
#define SUPPORT_TEXT_H

#include "support/arena.h"

#include <stdarg.h>

/* Starts as {.escape = ...}; its owner frees `data`. */
typedef struct Text {
    char *data;
    size_t length;
    size_t capacity;
    jmp_buf *escape; /* taken when memory runs out */
} Text;

void text_grow(Text *text, size_t extra);

/* Makes room for `extra` bytes and a NUL, and returns where they go. */
static inline char *text_reserve(Text *text, size_t extra) {
    if (UNLIKELY(extra >= text->capacity - text->length))
        text_grow(text, extra);
    return text->data + text->length;
}

static inline void text_char(Text *text, char character) {
    *text_reserve(text, 1) = character;
    text->length++;
}

static inline void text_string(Text *text, String string) {
    char *end = text_reserve(text, string.length);
    if (string.length)
        memcpy(end, string.data, string.length);
    text->length += string.length;
}

static inline void text_put(Text *text, const char *characters) {
    text_string(text, string_of(characters));
}

void text_unsigned(Text *text, uint64_t number);
void text_signed(Text *text, int64_t number);

/* The low `digits` hexadecimal digits, in upper case. */
void text_hex(Text *text, uint64_t number, unsigned digits);

/* For messages and dumps. Too slow for the PTX itself. */
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_format_list(Text *text, const char *format, va_list arguments);

/* Formats into the arena, with a final NUL. */
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

#endif
