#include "read/text/scan.h"

#include <stdio.h>

/* clang-format off */
const uint8_t CHARACTER_CLASSES[256] = {
    0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    1, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 1, /*  !"#$%&'()*+,-./ */
    2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 0, 1, 0, 0, 0, 0, /* 0123456789:;<=>? */
    0, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, /* @ABCDEFGHIJKLMNO */
    2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 0, 0, 0, 0, 2, /* PQRSTUVWXYZ[\]^_ */
    0, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, /* `abcdefghijklmno */
    2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 0, 0, 0, 0, 0, /* pqrstuvwxyz{|}~  */
};
/* clang-format on */

static const char *find(const Parser *parser, const char *at, char character) {
    return at < parser->end ? memchr(at, character, (size_t)(parser->end - at)) : NULL;
}

/* ---- Faults ---- */

String spelling_at(const Parser *parser, const char *at) {
    enum { LENGTH_LIMIT = 200 };
    const char *end = at + (*at && strchr("%@!#$^+", *at));
    const char *quote = *end == '"' ? find(parser, end + 1, '"') : NULL;
    end = quote ? quote + 1 : end + word_length(end);
    uint32_t length = 1;
    while (at + length < end && length < LENGTH_LIMIT && (uint8_t)at[length] >= ' ')
        length++;
    return (String){at, length};
}

_Noreturn void fault_expected(Parser *parser, const char *what) {
    const char *at = parser->at;
    if (at >= parser->end)
        FAULT_AT(parser, parser->end, "expected %s, but the file ends", what);
    if ((uint8_t)*at < ' ' || (uint8_t)*at > '~')
        FAULT_AT(parser, at, "expected %s, but found the byte 0x%02X", what, (uint8_t)*at);
    FAULT_AT(parser, at, "expected %s, but found '%.*s'", what,
             STRING_ARGUMENTS(spelling_at(parser, at)));
}

_Noreturn void fault_expected_word(Parser *parser, const char *word) {
    char quoted[32];
    snprintf(quoted, sizeof quoted, "'%s'", word);
    fault_expected(parser, quoted);
}

_Noreturn void fault_expected_character(Parser *parser, char character) {
    fault_expected_word(parser, (char[]){character, '\0'});
}

_Noreturn void fault_undefined(Parser *parser, const char *at) {
    if (parser->has_lost_names)
        reader_abandon(&parser->reader);
    FAULT_AT(parser, at, "'%.*s' is not defined", STRING_ARGUMENTS(spelling_at(parser, at)));
}

/* ---- Space ---- */

/* The end of the comment at `at`, which is `at` itself for a slash that opens none. A comment that
 * is never closed runs to the end of the text. */
static const char *skip_comment(const Parser *parser, const char *at) {
    if (*at == ';') {
        while (at < parser->end) {
            Bytes bytes = load_bytes(at);
            uint32_t ends = match_bits((bytes == '\n') | (bytes == '\r'));
            if (ends)
                return at + __builtin_ctz(ends);
            at += 16;
        }
        return parser->end;
    }
    if (at[1] != '*')
        return at;
    for (const char *star = at + 1; (star = find(parser, star + 1, '*'));)
        if (star[1] == '/')
            return star + 2;
    return parser->end;
}

const char *skip_much_space(const Parser *parser, const char *at) {
    for (;;) {
        Bytes bytes = load_bytes(at);
        Matches is_space = (bytes == ' ') | ((Bytes)(bytes - '\t') <= '\r' - '\t');
        at += __builtin_ctz(~match_bits(is_space));
        if (CHARACTER_CLASSES[(uint8_t)*at] != CHARACTER_SPACE || (*at == '/' && at[1] != '*'))
            return at;
        if (*at == ';' || *at == '/')
            at = skip_comment(parser, at);
    }
}

/* ---- Words, numbers and strings ---- */

String scan_word(Parser *parser) {
    String word = {parser->at, word_length(parser->at)};
    if (word.length == 0)
        fault_expected(parser, "a word");
    advance_to(parser, word.data + word.length);
    return word;
}

/* Leaves the parser at the number, and gives its end in `*end`. */
static ALWAYS_INLINE uint64_t read_digits(Parser *parser, const char **end) {
    const char *at = parser->at;
    uint64_t number = 0;
    for (; is_digit(*at); at++)
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, (uint64_t)(*at - '0'), &number))
            FAULT_AT(parser, parser->at, "this number does not fit in 64 bits");
    if (UNLIKELY(at == parser->at))
        fault_expected(parser, "a whole number");
    *end = at;
    return number;
}

uint64_t scan_unsigned(Parser *parser) {
    const char *end;
    uint64_t number = read_digits(parser, &end);
    if (UNLIKELY(is_word_character(*end)))
        fault_expected(parser, "a whole number");
    advance_to(parser, end);
    return number;
}

uint64_t scan_length(Parser *parser) {
    const char *end;
    uint64_t number = read_digits(parser, &end);
    advance_to(parser, end);
    expect_word(parser, "x");
    return number;
}

/* A backslash stands for itself, unless two hexadecimal digits or another follow it. */
static String unescape(Parser *parser, const char *at, const char *end) {
    char *bytes = arena_allocate(parser->reader.arena, (size_t)(end - at));
    uint32_t length = 0;
    for (; at < end; length++) {
        if (at[0] == '\\' && hex_digit(at[1]) < 16 && hex_digit(at[2]) < 16) {
            bytes[length] = (char)(hex_digit(at[1]) << 4 | hex_digit(at[2]));
            at += 3;
        } else {
            bytes[length] = *at;
            at += at[0] == '\\' && at[1] == '\\' ? 2 : 1;
        }
    }
    return (String){bytes, length};
}

static const char *find_closing_quote(Parser *parser, const char *quote) {
    const char *end = find(parser, quote + 1, '"');
    if (!end)
        FAULT_AT(parser, quote, "this string has no closing quote");
    return end;
}

static ALWAYS_INLINE String scan_quoted(Parser *parser, const char *quote) {
    const char *start = quote + 1;
    const char *end = start;
    for (;; end += 16) {
        Bytes bytes = load_bytes(end);
        uint32_t stops = match_bits((bytes == '"') | (bytes == '\\') | (bytes == 0));
        if (stops) {
            end += __builtin_ctz(stops);
            break;
        }
    }
    String string = {start, (uint32_t)(end - start)};
    if (UNLIKELY(*end != '"')) {
        end = find_closing_quote(parser, quote);
        string = unescape(parser, start, end);
    }
    advance_to(parser, end + 1);
    return string;
}

String scan_string(Parser *parser) {
    if (*parser->at != '"')
        fault_expected(parser, "a string");
    return scan_quoted(parser, parser->at);
}

Name scan_bare_name(Parser *parser, const char *at) {
    if (*at == '"') {
        String name = scan_quoted(parser, at);
        return (Name){name.data, name.length, 0};
    }
    uint32_t length = word_length(at);
    if (UNLIKELY(length == 0))
        fault_expected(parser, "a name");
    uint64_t number = 0;
    uint32_t digits = 0;
    while (is_digit(at[digits]) && number < NO_NUMBER)
        number = number * 10 + (uint64_t)(at[digits++] - '0');
    if (UNLIKELY(number >= NO_NUMBER))
        FAULT_AT(parser, at, "this number does not fit in 32 bits");
    advance_to(parser, at + length);
    return digits == length ? (Name){NULL, 0, (uint32_t)number} : (Name){at, length, 0};
}

Name scan_name(Parser *parser) {
    return scan_bare_name(parser, parser->at + 1);
}

bool name_map_add(Arena *arena, NameMap *map, Name name, uint32_t value) {
    uint32_t *slot;
    if (name.data) {
        slot = string_map_slot(arena, &map->named, (String){name.data, name.length});
    } else if (name.number < map->dense_limit) {
        while (map->numbered.count <= name.number)
            ARRAY_PUSH(arena, &map->numbered, 0);
        slot = &map->numbered.items[name.number];
    } else {
        slot = integer_map_slot(arena, &map->scattered, name.number);
    }
    if (*slot)
        return false;
    *slot = value;
    return true;
}

/* ---- Skipping ---- */

/* Where the characters that matter to brackets are in 64 bytes of text. */
typedef struct Landmarks {
    uint64_t brackets;
    uint64_t quotes;
    uint64_t comments;
} Landmarks;

static inline Landmarks find_landmarks(const char *at, uint8_t open, uint8_t close) {
    Landmarks found = {0};
#pragma GCC unroll 4
    for (unsigned offset = 0; offset < 64; offset += 16) {
        Bytes bytes = load_bytes(at + offset);
        found.brackets |= (uint64_t)match_bits((bytes == open) | (bytes == close)) << offset;
        found.quotes |= (uint64_t)match_bits(bytes == '"') << offset;
        found.comments |= (uint64_t)match_bits((bytes == ';') | (bytes == '/')) << offset;
    }
    return found;
}

/* Each bit becomes the parity of those up to it. */
static inline uint64_t running_parity(uint64_t bits) {
#pragma GCC unroll 6
    for (unsigned shift = 1; shift < 64; shift *= 2)
        bits ^= bits << shift;
    return bits;
}

/* A quote within a string is always written \22, so the parity of the quotes so far tells what is
 * in a string. */
const char *find_closing_bracket(const Parser *parser, const char *at) {
    char open = *at;
    char close = (char)(open + (open == '(' ? 1 : 2));
    uint64_t was_in_string = 0; /* all bits alike */
    uint32_t depth = 0;
    while (at < parser->end) {
        Landmarks found = find_landmarks(at, (uint8_t)open, (uint8_t)close);
        uint64_t in_string = running_parity(found.quotes) ^ was_in_string;
        uint64_t comments = found.comments & ~in_string;
        uint64_t before_comment = (comments - 1) & ~comments;
        for (uint64_t rest = found.brackets & ~in_string & before_comment; rest; rest &= rest - 1) {
            const char *bracket = at + __builtin_ctzll(rest);
            depth += 2U * (*bracket == open) - 1;
            if (depth == 0)
                return bracket;
        }
        if (comments) {
            const char *comment = at + __builtin_ctzll(comments);
            at = skip_comment(parser, comment);
            at += at == comment;
            was_in_string = 0;
        } else {
            at += 64;
            was_in_string = 0 - (in_string >> 63);
        }
    }
    return NULL;
}

void skip_token(Parser *parser) {
    const char *at = parser->at;
    if (at >= parser->end)
        fault_expected(parser, "more");
    switch (*at) {
    case '(':
    case '<':
    case '[':
    case '{':
        at = find_closing_bracket(parser, at);
        if (!at)
            FAULT_AT(parser, parser->at, "this '%c' is never closed", *parser->at);
        advance_to(parser, at + 1);
        return;
    case '!':
    case '#':
    case '$':
    case '%':
    case '+':
    case '@':
    case '^':
    case 'c':
        at++;
        break;
    }
    at = *at == '"' ? find_closing_quote(parser, at) + 1 : at + word_length(at);
    advance_to(parser, at + (at == parser->at));
}
