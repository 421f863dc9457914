/* What every part of the compiler assumes: fixed-width types, string slices, bit arithmetic. */
#ifndef SUPPORT_BASE_H
#define SUPPORT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#ifdef __MINGW32__ /* whose plain `printf` means Microsoft's, which strict C11 does not use */
#define PRINTF_LIKE(index) __attribute__((format(gnu_printf, index, (index) + 1)))
#else
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))
#endif

/* Bytes that someone else owns, with no final NUL. Prints with "%.*s" and STRING_ARGUMENTS. */
typedef struct String {
    const char *data;
    uint32_t length;
} String;

#define STRING(literal) ((String){"" literal, sizeof(literal) - 1})
#define STRING_ARGUMENTS(string) (int)(string).length, (string).data

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline String string_of(const char *text) {
    return (String){text, (uint32_t)strlen(text)};
}

static inline bool string_starts_with(String string, String prefix) {
    return string.length >= prefix.length &&
           (prefix.length == 0 || memcmp(string.data, prefix.data, prefix.length) == 0);
}

static inline bool string_equals(String left, String right) {
    return left.length == right.length && string_starts_with(left, right);
}

static inline bool string_is(String string, const char *text) {
    return string_equals(string, string_of(text));
}

/* Removes `prefix` from the front of `*string` if it is there. */
static inline bool string_consume(String *string, const char *prefix) {
    String wanted = string_of(prefix);
    if (!string_starts_with(*string, wanted))
        return false;
    string->data += wanted.length;
    string->length -= wanted.length;
    return true;
}

/* Takes all up to `separator` from the front of `text`, and the separator too if there is one. */
static inline String string_take_until(String *text, char separator) {
    const char *end = memchr(text->data, separator, text->length);
    String taken = {text->data, end ? (uint32_t)(end - text->data) : text->length};
    uint32_t skipped = taken.length + (end != NULL);
    *text = (String){text->data + skipped, text->length - skipped};
    return taken;
}

static inline uint32_t min_u32(uint32_t left, uint32_t right) {
    return left < right ? left : right;
}

static inline uint32_t max_u32(uint32_t left, uint32_t right) {
    return left > right ? left : right;
}

/* A mask of the low `count` bits, for 0 to 64. */
static inline uint64_t low_mask(unsigned count) {
    return count >= 64 ? UINT64_MAX : ((uint64_t)1 << count) - 1;
}

/* The low `width` bits, 1 to 64, read as a signed number. */
static inline int64_t sign_extend(uint64_t bits, unsigned width) {
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}

static inline bool is_power_of_two(uint64_t value) {
    return value != 0 && (value & (value - 1)) == 0;
}

static inline unsigned trailing_zeros(uint64_t value) {
    return value ? (unsigned)__builtin_ctzll(value) : 64;
}

static inline unsigned leading_zeros(uint64_t value) {
    return value ? (unsigned)__builtin_clzll(value) : 64;
}

/* `alignment` is a power of two. */
static inline uint64_t align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

#endif
