#include "driver/messages.h"

#include "support/spelling.h"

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

void refuse_mistyped(Arena *arena, const char *option, const char *help) {
    Guess guess = {.typed = option_name(option)};
    while ((help = strstr(help, " -"))) {
        help += 1 + strspn(help + 1, "-");
        guess_consider(&guess, (String){help, (uint32_t)strcspn(help, " \n=[,;.`")});
    }
    const char *hint = guess_hint(arena, &guess, option);
    if (*hint)
        die(EXIT_USAGE, "unknown option '%s'%s", option, hint);
}
