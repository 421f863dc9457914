#include "cli/outline.h"

#include <ctype.h>

/* More than any device allows for all of a kernel's parameters together. */
enum { LARGEST_PARAMETER = 1 << 20 };

static void advance(String *text, uint32_t count) {
    text->data += count;
    text->length -= count;
}

static void skip_past(String *text, const char *ending) {
    while (text->length && !string_consume(text, ending))
        advance(text, 1);
}

static bool is_in_word(char character) {
    return isalnum((unsigned char)character) || character == '_' || character == '$' ||
           character == '%';
}

/* The next word, directive or punctuation mark, outside comments and strings; empty at the end. */
static String next_token(String *text) {
    while (text->length) {
        if (string_consume(text, "//")) {
            skip_past(text, "\n");
        } else if (string_consume(text, "/*")) {
            skip_past(text, "*/");
        } else if (string_consume(text, "\"")) {
            skip_past(text, "\"");
        } else if (isspace((unsigned char)*text->data)) {
            advance(text, 1);
        } else {
            String token = {text->data, 1};
            if (*text->data == '.' || is_in_word(*text->data))
                while (token.length < text->length && is_in_word(text->data[token.length]))
                    token.length++;
            advance(text, token.length);
            return token;
        }
    }
    return *text;
}

static bool take_token(String *text, const char *wanted) {
    String rest = *text;
    if (!string_is(next_token(&rest), wanted))
        return false;
    *text = rest;
    return true;
}

/* Zero unless the token is a decimal number of a size that a parameter can have. */
static uint32_t small_number(String token) {
    uint32_t number = 0;
    for (uint32_t i = 0; i < token.length; i++) {
        number = number * 10 + (uint32_t)(token.data[i] - '0');
        if (!isdigit((unsigned char)token.data[i]) || number > LARGEST_PARAMETER)
            return 0;
    }
    return number;
}

/* What follows `.param`, such as `.align 4 .b8 name[12]` or `.u64 .ptr .global .align 1 name`. */
static Parameter read_parameter(String *text) {
    Parameter parameter = {.kind = PARAMETER_INTEGER, .alignment = 1};
    String token = next_token(text);
    for (; token.length > 1 && token.data[0] == '.'; token = next_token(text)) {
        if (string_is(token, ".align")) {
            parameter.alignment = max_u32(small_number(next_token(text)), 1);
        } else if (string_is(token, ".ptr")) {
            parameter.kind = PARAMETER_INTEGER;
        } else if (!parameter.type.length) {
            parameter.type = token;
            parameter.size = small_number((String){token.data + 2, token.length - 2}) / 8;
            if (token.data[1] == 'f' || token.data[1] == 'b')
                parameter.kind = token.data[1] == 'f' ? PARAMETER_FLOAT : PARAMETER_BITS;
        }
    }
    if (parameter.size > 16)
        parameter.size = 0;
    if (take_token(text, "[")) {
        parameter.kind = PARAMETER_BYTES;
        parameter.size *= small_number(next_token(text));
        take_token(text, "]");
    }
    return parameter;
}

static void read_kernel(Arena *arena, String *text, Outline *outline) {
    Kernel kernel = {.name = next_token(text)};
    if (take_token(text, "(")) {
        while (take_token(text, ".param")) {
            ARRAY_PUSH(arena, &kernel.parameters, read_parameter(text));
            take_token(text, ",");
        }
        take_token(text, ")");
    }
    bool is_only_declared = take_token(text, ";");
    if (!is_only_declared)
        ARRAY_PUSH(arena, &outline->kernels, kernel);
}

bool is_ptx(String text) {
    return take_token(&text, ".version");
}

Outline outline_ptx(Arena *arena, String text) {
    Outline outline = {0};
    while (text.length) {
        String token = next_token(&text);
        if (string_is(token, ".entry")) {
            read_kernel(arena, &text, &outline);
        } else if (string_is(token, ".extern") && take_token(&text, ".func")) {
            if (take_token(&text, "("))
                skip_past(&text, ")");
            ARRAY_PUSH(arena, &outline.externals, next_token(&text));
        }
    }
    return outline;
}
