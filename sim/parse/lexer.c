#define _GNU_SOURCE
#include "sim/parse/parser.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

Position position_of(const Parser *parser, String text) {
    return parser->text_start + (Position)(text.data - parser->text.data);
}

void syntax_error(Parser *parser, String where, const char *format, ...) {
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fail(&parser->diagnostics, position_of(parser, where), "%s", message);
}

/* The character `ahead` places on, or NUL past the end. */
static char peek(const Parser *parser, size_t ahead) {
    size_t left = (size_t)(parser->text.data + parser->text.length - parser->cursor);
    return (char)(ahead < left ? parser->cursor[ahead] : '\0');
}

static bool is_name_character(char character) {
    char lower = (char)(character | ' ');
    return (lower >= 'a' && lower <= 'z') || is_digit(character) || character == '_' ||
           character == '$';
}

static void skip_block_comment(Parser *parser) {
    String start = {parser->cursor, 2};
    for (parser->cursor += 2; peek(parser, 0) != '*' || peek(parser, 1) != '/'; parser->cursor++) {
        if (!peek(parser, 0))
            syntax_error(parser, start, "this comment does not end");
        parser->line += *parser->cursor == '\n';
    }
    parser->cursor += 2;
}

static void skip_space(Parser *parser) {
    for (char next; (next = peek(parser, 0));) {
        if (next == ' ' || (next >= '\t' && next <= '\r')) {
            parser->line += next == '\n';
            parser->cursor++;
        } else if (next == '#' || (next == '/' && peek(parser, 1) == '/')) {
            while (peek(parser, 0) && *parser->cursor != '\n')
                parser->cursor++;
        } else if (next == '/' && peek(parser, 1) == '*') {
            skip_block_comment(parser);
        } else {
            return;
        }
    }
}

static void scan_name(Parser *parser, bool joins_dots) {
    bool has_dot = *parser->cursor++ == '.';
    for (;;) {
        char next = peek(parser, 0);
        if (is_name_character(next)) {
            parser->cursor++;
        } else if (next == '.' && joins_dots && is_name_character(peek(parser, 1))) {
            has_dot = true;
            parser->cursor++;
        } else if (next == ':' && has_dot && peek(parser, 1) == ':') {
            parser->cursor += 2;
        } else {
            return;
        }
    }
}

static uint64_t scan_digits(Parser *parser, unsigned base) {
    String start = {parser->cursor, 1};
    uint64_t value = 0;
    for (;; parser->cursor++) {
        char next = peek(parser, 0);
        unsigned digit =
            is_digit(next) ? (unsigned)(next - '0') : (unsigned)((next | ' ') - 'a') + 10;
        if (!is_name_character(next) || digit >= base || (!is_digit(next) && digit < 10))
            break;
        if (value > (UINT64_MAX - digit) / base)
            syntax_error(parser, start, "this number does not fit in 64 bits");
        value = value * base + digit;
    }
    if (parser->cursor == start.data)
        syntax_error(parser, start, "expected a digit");
    return value;
}

/* The length of the decimal fraction at the cursor, or zero if it is an integer. */
static size_t fraction_length(const Parser *parser) {
    size_t length = 0;
    while (is_digit(peek(parser, length)))
        length++;
    size_t whole = length;
    if (peek(parser, length) == '.')
        for (length++; is_digit(peek(parser, length));)
            length++;
    if ((peek(parser, length) | ' ') == 'e') {
        length += peek(parser, length + 1) == '+' || peek(parser, length + 1) == '-' ? 2 : 1;
        while (is_digit(peek(parser, length)))
            length++;
    }
    return length > whole ? length : 0;
}

static Number scan_fraction(Parser *parser, size_t length) {
    char *text = memcpy(ALLOCATE(&parser->scratch, char, length + 1), parser->cursor, length);
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        longjmp(*parser->scratch.escape, ESCAPE_OUT_OF_MEMORY);
    double value = strtod_l(text, NULL, plain);
    freelocale(plain);
    parser->cursor += length;
    Number number = {.type = TYPE_F64};
    memcpy(&number.bits, &value, sizeof value);
    return number;
}

static Number scan_number(Parser *parser) {
    char prefix = (char)(*parser->cursor == '0' ? peek(parser, 1) | ' ' : 0);
    if (prefix == 'f' || prefix == 'd') {
        parser->cursor += 2;
        return (Number){prefix == 'f' ? TYPE_F32 : TYPE_F64, scan_digits(parser, 16)};
    }
    size_t fraction = fraction_length(parser);
    if (fraction)
        return scan_fraction(parser, fraction);
    unsigned base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : prefix ? 8 : 10;
    if (base == 16 || base == 2)
        parser->cursor += 2;
    uint64_t value = scan_digits(parser, base);
    bool is_unsigned = (peek(parser, 0) | ' ') == 'u';
    parser->cursor += is_unsigned;
    return (Number){is_unsigned || value > INT64_MAX ? TYPE_U64 : TYPE_S64, value};
}

static void scan_string(Parser *parser) {
    String start = {parser->cursor++, 1};
    for (char next; (next = peek(parser, 0)) != '"'; parser->cursor++) {
        if (!next || next == '\n')
            syntax_error(parser, start, "this string does not end");
        parser->cursor += next == '\\' && peek(parser, 1);
    }
    parser->cursor++;
}

static int scan_punctuation(Parser *parser) {
    char first = *parser->cursor++;
    char second = peek(parser, 0);
    bool is_doubled = second == first && strchr("<>&|=", first);
    if (!is_doubled && !(second == '=' && strchr("<>!", first)))
        return (unsigned char)first;
    parser->cursor++;
    return TOKEN_OPERATOR;
}

void advance(Parser *parser) {
    skip_space(parser);
    Token *token = &parser->token;
    const char *start = parser->cursor;
    char first = peek(parser, 0);
    token->line = parser->line;
    if (!first) {
        token->kind = TOKEN_END;
    } else if (is_digit(first) || (first == '.' && is_digit(peek(parser, 1)))) {
        token->kind = TOKEN_NUMBER;
        token->number = scan_number(parser);
    } else if (is_name_character(first) || (first == '%' && is_name_character(peek(parser, 1)))) {
        token->kind = TOKEN_WORD;
        scan_name(parser, true);
    } else if (first == '.' && is_name_character(peek(parser, 1))) {
        token->kind = TOKEN_DIRECTIVE;
        scan_name(parser, false);
    } else if (first == '"') {
        token->kind = TOKEN_STRING;
        scan_string(parser);
    } else {
        token->kind = scan_punctuation(parser);
    }
    token->text = (String){start, (uint32_t)(parser->cursor - start)};
}

bool take(Parser *parser, int kind) {
    if (parser->token.kind != kind)
        return false;
    advance(parser);
    return true;
}

bool take_directive(Parser *parser, const char *name) {
    return parser->token.kind == TOKEN_DIRECTIVE && string_is(parser->token.text, name) &&
           take(parser, TOKEN_DIRECTIVE);
}

void expect(Parser *parser, char punctuation) {
    if (!take(parser, punctuation))
        syntax_error(parser, parser->token.text, "expected '%c'", punctuation);
}

String expect_word(Parser *parser) {
    String word = parser->token.text;
    if (!take(parser, TOKEN_WORD))
        syntax_error(parser, word, "expected a name");
    return word;
}

static void skip_past(Parser *parser, char punctuation) {
    while (parser->token.kind != punctuation && parser->token.kind != TOKEN_END)
        advance(parser);
    expect(parser, punctuation);
}

void skip_statement(Parser *parser) {
    skip_past(parser, ';');
}

void skip_braces(Parser *parser) {
    expect(parser, '{');
    skip_past(parser, '}');
}
