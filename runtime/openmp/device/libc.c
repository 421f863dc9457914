/* The parts of the C and C++ libraries that make sense in a kernel. The driver has malloc, free and
 * vprintf. */
#include "runtime.h"

_Noreturn void __assert_fail(const char *condition, const char *file, unsigned line,
                             const char *function) {
    __assertfail(condition, file, line, function, 1);
}

_Noreturn void abort(void) {
    __llptx_omp_stop("abort was called");
}

_Noreturn void exit(int status) {
    __llptx_omp_stop("exit was called on the device");
}

int puts(const char *text) {
    return vprintf("%s\n", &text) < 0 ? -1 : 0;
}

int putchar(int character) {
    return vprintf("%c", &character) < 0 ? -1 : (unsigned char)character;
}

void *calloc(size_t count, size_t size) {
    void *memory = __builtin_mul_overflow(count, size, &size) ? NULL : malloc(size);
    return memory ? __builtin_memset(memory, 0, size) : NULL;
}

/* ---- Strings ---- */

void *memcpy(void *to, const void *from, size_t size) {
    return __builtin_memcpy(to, from, size);
}

void *memmove(void *to, const void *from, size_t size) {
    return __builtin_memmove(to, from, size);
}

void *memset(void *to, int byte, size_t size) {
    return __builtin_memset(to, byte, size);
}

int memcmp(const void *left, const void *right, size_t size) {
    const unsigned char *a = left;
    const unsigned char *b = right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i])
            return a[i] - b[i];
    return 0;
}

void *memchr(const void *memory, int byte, size_t size) {
    for (unsigned char *next = (unsigned char *)memory; size--; next++)
        if (*next == (unsigned char)byte)
            return next;
    return NULL;
}

size_t strnlen(const char *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length])
        length++;
    return length;
}

size_t strlen(const char *text) {
    return strnlen(text, SIZE_MAX);
}

int strncmp(const char *left, const char *right, size_t limit) {
    size_t i = 0;
    while (i < limit && left[i] && left[i] == right[i])
        i++;
    return i == limit ? 0 : (unsigned char)left[i] - (unsigned char)right[i];
}

int strcmp(const char *left, const char *right) {
    return strncmp(left, right, SIZE_MAX);
}

char *strcpy(char *to, const char *from) {
    return memcpy(to, from, strlen(from) + 1);
}

char *strncpy(char *to, const char *from, size_t size) {
    size_t length = strnlen(from, size);
    memset(to + length, 0, size - length);
    return memcpy(to, from, length);
}

char *strncat(char *to, const char *from, size_t limit) {
    size_t length = strnlen(from, limit);
    char *end = memcpy(to + strlen(to), from, length);
    end[length] = '\0';
    return to;
}

char *strcat(char *to, const char *from) {
    return strncat(to, from, SIZE_MAX);
}

char *strchr(const char *text, int character) {
    return memchr(text, character, strlen(text) + 1);
}

char *strrchr(const char *text, int character) {
    for (size_t i = strlen(text) + 1; i--;)
        if (text[i] == (char)character)
            return (char *)text + i;
    return NULL;
}

char *strstr(const char *text, const char *needle) {
    for (size_t length = strlen(needle); strncmp(text, needle, length) != 0; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

/* ---- C++, by its mangled names. Nothing can be thrown, so failure stops the kernel. ---- */

#define NEW_AND_DELETE(new, delete)                                                                \
    void *new##m(size_t size) {                                                                    \
        return __llptx_omp_allocate(size);                                                         \
    }                                                                                              \
    void *new##mRKSt9nothrow_t(size_t size, const void *tag) {                                     \
        return malloc(size ? size : 1);                                                            \
    }                                                                                              \
    void delete##Pv(void *memory) {                                                                \
        free(memory);                                                                              \
    }                                                                                              \
    void delete##Pvm(void *memory, size_t size) {                                                  \
        free(memory);                                                                              \
    }

NEW_AND_DELETE(_Znw, _Zdl)
NEW_AND_DELETE(_Zna, _Zda)

_Noreturn void __cxa_pure_virtual(void) {
    __llptx_omp_stop("a pure virtual function was called");
}

/* A device's variables last until the process ends, and are not destroyed. */
int atexit(void (*function)(void)) {
    return 0;
}

int __cxa_atexit(void (*function)(void *), void *argument, void *library) {
    return 0;
}

/* libstdc++ raises its exceptions through these. */
#define THROWER(name)                                                                              \
    _Noreturn void name(const char *what) {                                                        \
        __llptx_omp_stop(what);                                                                    \
    }
#define SILENT_THROWER(name, what)                                                                 \
    _Noreturn void name(void) {                                                                    \
        __llptx_omp_stop(what);                                                                    \
    }

THROWER(_ZSt19__throw_logic_errorPKc)
THROWER(_ZSt20__throw_length_errorPKc)
THROWER(_ZSt20__throw_out_of_rangePKc)
SILENT_THROWER(_ZSt17__throw_bad_allocv, "std::bad_alloc")
SILENT_THROWER(_ZSt28__throw_bad_array_new_lengthv, "std::bad_array_new_length")
SILENT_THROWER(_ZSt9terminatev, "std::terminate was called")

_Noreturn void _ZSt24__throw_out_of_range_fmtPKcz(const char *format, ...) {
    __llptx_omp_stop("std::out_of_range");
}
