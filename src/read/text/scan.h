/* The tokens of LLVM text. Whatever consumes one also skips the space and comments after it. The
 * text ends in zeros that no token takes in, so nothing here needs to test for the end. */
#ifndef READ_TEXT_SCAN_H
#define READ_TEXT_SCAN_H

#include "read/text/parser.h"

enum { CHARACTER_SPACE = 1, CHARACTER_WORD = 2 }; /* a comment's first character counts as space */
extern const uint8_t CHARACTER_CLASSES[256];

static inline bool is_lower_case(char character) {
    return (uint8_t)(character - 'a') < 26;
}

static inline bool is_word_character(char character) {
    return CHARACTER_CLASSES[(uint8_t)character] == CHARACTER_WORD;
}

/* 16 for anything but a hexadecimal digit. */
static inline uint32_t hex_digit(char character) {
    uint32_t letter = (uint8_t)((character | 0x20) - 'a');
    return is_digit(character) ? (uint32_t)(character - '0') : letter < 6 ? letter + 10 : 16;
}

/* ---- Faults ---- */

static inline Position position_at(const Parser *parser, const char *at) {
    return parser->reader.start + (Position)(at - parser->text);
}

#define FAULT_AT(parser, at, ...)                                                                  \
    READER_FAULT(&(parser)->reader, position_at(parser, at), __VA_ARGS__)

/* "expected `what`, but found" whatever is next. */
_Noreturn void fault_expected(Parser *parser, const char *what) __attribute__((cold));

/* The name at `at`, sigil included, has no definition. */
_Noreturn void fault_undefined(Parser *parser, const char *at) __attribute__((cold));

/* The name at `at` as the text spells it, sigil included. */
String spelling_at(const Parser *parser, const char *at);

/* ---- Tokens ---- */

const char *skip_much_space(const Parser *parser, const char *at);

/* Goes on from `at`, which is just past a token. */
static ALWAYS_INLINE void advance_to(Parser *parser, const char *at) {
    at += *at == ' ';
    if (CHARACTER_CLASSES[(uint8_t)*at] == CHARACTER_SPACE)
        at = skip_much_space(parser, at);
    parser->at = at;
}

static ALWAYS_INLINE bool accept(Parser *parser, char character) {
    if (*parser->at != character)
        return false;
    advance_to(parser, parser->at + 1);
    return true;
}

_Noreturn void fault_expected_character(Parser *parser, char character) __attribute__((cold));

static ALWAYS_INLINE void expect(Parser *parser, char character) {
    if (UNLIKELY(!accept(parser, character)))
        fault_expected_character(parser, character);
}

/* `word` is a literal, here and in the next two, so that the comparison compiles to a few loads. */
static ALWAYS_INLINE bool is_at_word(const Parser *parser, const char *word) {
    return memcmp(parser->at, word, strlen(word)) == 0 &&
           !is_word_character(parser->at[strlen(word)]);
}

static ALWAYS_INLINE bool accept_word(Parser *parser, const char *word) {
    if (!is_at_word(parser, word))
        return false;
    advance_to(parser, parser->at + strlen(word));
    return true;
}

_Noreturn void fault_expected_word(Parser *parser, const char *word) __attribute__((cold));

static ALWAYS_INLINE void expect_word(Parser *parser, const char *word) {
    if (UNLIKELY(!accept_word(parser, word)))
        fault_expected_word(parser, word);
}

/* The word that is next, which may be empty. */
typedef struct Word {
    const char *end;
    uint32_t class; /* WordClass */
    uint32_t value;
} Word;

static ALWAYS_INLINE Word peek_word(const Parser *parser) {
    uint32_t length = word_length(parser->at);
    const Keyword *keyword = keyword_find(parser->keywords, parser->at, length);
    return (Word){parser->at + length, keyword->class, keyword->value};
}

/* A quick way to rule out keywords, and to leave integer types alone. */
static inline bool may_be_keyword(const Parser *parser) {
    return is_lower_case(parser->at[0]) && !is_digit(parser->at[1]);
}

String scan_word(Parser *parser);

/* A decimal number of up to 64 bits. */
uint64_t scan_unsigned(Parser *parser);

/* The `4 x` of an array or a vector, which needs no space within it. */
uint64_t scan_length(Parser *parser);

/* A string in quotes, with its escapes undone. */
String scan_string(Parser *parser);

/* Skips a sigil, and reads the name or number that follows it. */
Name scan_name(Parser *parser);

/* The same with no sigil, for a label. */
Name scan_bare_name(Parser *parser, const char *at);

/* ---- Skipping ---- */

/* The bracket that closes the one at `at`, or null. Only brackets of that kind are counted. */
const char *find_closing_bracket(const Parser *parser, const char *at);

/* Skips one token, or all up to the bracket that closes the one that is next. */
void skip_token(Parser *parser);

#endif
