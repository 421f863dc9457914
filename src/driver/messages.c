#include "driver/messages.h"

#include <stdio.h>
#include <stdlib.h>

static void print_message(const char *kind, const char *format, va_list arguments) {
    fprintf(stderr, "llptx: %s: ", kind);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void die(ExitStatus status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message("error", format, arguments);
    va_end(arguments);
    exit((int)status);
}

void note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message("note", format, arguments);
    va_end(arguments);
}
