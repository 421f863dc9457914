/* Lists of strings, above all the arguments of programs, and what is done with plain strings. */
#ifndef TOOLKIT_WORDS_H
#define TOOLKIT_WORDS_H

#include "support/text.h"

/* Zeroed is empty. Once a word has been added, a null follows the last, as `execv` wants. */
typedef ARRAY(const char *) Words;

void add_word(Arena *arena, Words *words, const char *word);
void add_words(Arena *arena, Words *words, Words more);

/* A list of the arguments, which lasts to the end of the enclosing block. */
#define WORDS(...)                                                                                 \
    ((Words){(const char *[]){__VA_ARGS__, NULL},                                                  \
             sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *), 0})

#define ADD(arena, words, ...) add_words(arena, words, WORDS(__VA_ARGS__))

Words copy_words(Arena *arena, Words words);
bool has_word(Words words, const char *word);
const char *join_words(Arena *arena, Words words, const char *separator);

/* The words one after another, each with its NUL. One more NUL follows, and is not counted. */
String pack_words(Arena *arena, Words words);

/* Splits at any of `separators`, but for those in quotes or after a backslash. Removes the quotes
 * and the backslashes, as a shell would, and drops what is empty. Expands nothing. */
Words split_words(Arena *arena, String text, const char *separators);

/* The word, in quotes if a shell would need them. For showing, never for running. */
const char *quote_word(Arena *arena, const char *word);

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool starts_with_any(const char *text, Words prefixes);
bool has_word_starting(Words words, Words prefixes);

/* Where `needle` first is, or null. */
const char *find_text(String text, const char *needle);

/* A copy with `new_text` wherever `old_text` was. */
String replace_text(Arena *arena, String text, const char *old_text, const char *new_text);

/* Takes a line off the front of `*text`, with its newline if it has one. */
String take_line(String *text);

/* A copy that ends in a NUL. */
char *terminated(Arena *arena, String text);

/* Moves the text into the arena, where it ends in a NUL. */
String finish_text(Arena *arena, Text *text);

#endif
