#include "toolkit/words.h"

#include <stdlib.h>

#ifdef _WIN32 /* in windows/toolkit.c */
void *memmem(const void *text, size_t size, const void *needle, size_t needle_size);
#endif

void add_word(Arena *arena, Words *words, const char *word) {
    ARRAY_RESERVE(arena, words, 2);
    words->items[words->count++] = word;
    words->items[words->count] = NULL;
}

void add_words(Arena *arena, Words *words, Words more) {
    for (uint32_t i = 0; i < more.count; i++)
        add_word(arena, words, more.items[i]);
}

Words copy_words(Arena *arena, Words words) {
    Words copy = {0};
    add_words(arena, &copy, words);
    return copy;
}

bool has_word(Words words, const char *word) {
    for (uint32_t i = 0; i < words.count; i++)
        if (strcmp(words.items[i], word) == 0)
            return true;
    return false;
}

const char *join_words(Arena *arena, Words words, const char *separator) {
    Text text = {.escape = arena->escape};
    for (uint32_t i = 0; i < words.count; i++)
        text_format(&text, "%s%s", i ? separator : "", words.items[i]);
    return finish_text(arena, &text).data;
}

String pack_words(Arena *arena, Words words) {
    Text text = {.escape = arena->escape};
    for (uint32_t i = 0; i < words.count; i++) {
        text_put(&text, words.items[i]);
        text_char(&text, '\0');
    }
    return finish_text(arena, &text);
}

static bool is_one_of(char character, const char *set) {
    return character && strchr(set, character);
}

Words split_words(Arena *arena, String text, const char *separators) {
    Words words = {0};
    char *start = ALLOCATE(arena, char, text.length + 1);
    char *end = start;
    char quote = 0;
    for (uint32_t i = 0; i < text.length; i++) {
        char character = text.data[i];
        bool can_escape = character == '\\' && quote != '\'' && i + 1 < text.length;
        if (can_escape && text.data[i + 1] == '\n') {
            i++;
        } else if (can_escape && (!quote || is_one_of(text.data[i + 1], "\"\\$`,"))) {
            *end++ = text.data[++i];
        } else if (quote ? character == quote : is_one_of(character, "\"'")) {
            quote = quote ? '\0' : character;
        } else if (quote || !is_one_of(character, separators)) {
            *end++ = character;
        } else if (end > start) {
            add_word(arena, &words, start);
            start = ++end;
        }
    }
    if (end > start)
        add_word(arena, &words, start);
    return words;
}

const char *quote_word(Arena *arena, const char *word) {
    if (*word && !strpbrk(word, " \t\r\n\"'\\$`&|;<>()*?[]{}#~!"))
        return word;
    Text text = {.escape = arena->escape};
    text_char(&text, '"');
    for (; *word; word++) {
        if (is_one_of(*word, "\"\\$`"))
            text_char(&text, '\\');
        text_char(&text, *word);
    }
    text_char(&text, '"');
    return finish_text(arena, &text).data;
}

bool starts_with_any(const char *text, Words prefixes) {
    for (uint32_t i = 0; i < prefixes.count; i++)
        if (starts_with(text, prefixes.items[i]))
            return true;
    return false;
}

bool has_word_starting(Words words, Words prefixes) {
    for (uint32_t i = 0; i < words.count; i++)
        if (starts_with_any(words.items[i], prefixes))
            return true;
    return false;
}

const char *find_text(String text, const char *needle) {
    return text.length ? memmem(text.data, text.length, needle, strlen(needle)) : NULL;
}

String replace_text(Arena *arena, String text, const char *old_text, const char *new_text) {
    Text result = {.escape = arena->escape};
    for (const char *found; (found = find_text(text, old_text));) {
        uint32_t before = (uint32_t)(found - text.data);
        text_string(&result, (String){text.data, before});
        text_put(&result, new_text);
        text = (String){found, text.length - before};
        string_consume(&text, old_text);
    }
    text_string(&result, text);
    return finish_text(arena, &result);
}

String take_line(String *text) {
    const char *newline = text->length ? memchr(text->data, '\n', text->length) : NULL;
    String line = {text->data, newline ? (uint32_t)(newline + 1 - text->data) : text->length};
    *text = (String){text->data + line.length, text->length - line.length};
    return line;
}

char *terminated(Arena *arena, String text) {
    char *copy = ALLOCATE(arena, char, text.length + 1);
    return text.length ? memcpy(copy, text.data, text.length) : copy;
}

String finish_text(Arena *arena, Text *text) {
    uint32_t length = (uint32_t)text->length;
    String copy = {terminated(arena, (String){text->data, length}), length};
    free(text->data);
    *text = (Text){.escape = text->escape};
    return copy;
}
