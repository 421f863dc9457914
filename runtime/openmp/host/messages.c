#include "messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* The field that is `index` from the end of ";a;b;c;d;;". A file's name may hold a semicolon. */
static const char *field_from_end(const char *text, unsigned index) {
    const char *next = text + strlen(text);
    for (unsigned seen = 0; next > text; next--)
        if (next[-1] == ';' && seen++ == index + 2)
            break;
    return next;
}

static void print(const Location *location, const char *kind, const char *format, va_list values) {
    const char *text = location ? location->text : "";
    long line = strtol(field_from_end(text, 1), NULL, 10);
    flockfile(stderr);
    if (line)
        fprintf(stderr, "%.*s:%ld: %s", (int)(field_from_end(text, 2) - text - 2), text + 1, line,
                kind);
    else
        fprintf(stderr, "llptx openmp: %s", kind);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    funlockfile(stderr);
}

/* Other threads may be in the runtime, so no destructor is run. */
_Noreturn void stop(const Location *location, const char *format, ...) {
    va_list values;
    fflush(stdout);
    va_start(values, format);
    print(location, "error: ", format, values);
    va_end(values);
    fflush(NULL);
    _Exit(EXIT_FAILURE);
}

void trace(const Location *location, const char *format, ...) {
    va_list values;
    va_start(values, format);
    print(location, "", format, values);
    va_end(values);
}

String item_name(const char *name) {
    if (!name || strncmp(name, ";unknown;unknown;", strlen(";unknown;unknown;")) == 0)
        return STRING("data");
    return (String){name + 1, (uint32_t)strcspn(name + 1, ";")};
}

void *resize(void *memory, size_t size) {
    void *resized = realloc(memory, size ? size : 1);
    if (!resized)
        stop(NULL, "the host is out of memory");
    return resized;
}
