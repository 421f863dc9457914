#include "toolkit/status_line.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define ERASE_REST "\033[K"
#define STOP_WRAPPING "\033[?7l"
#define WRAP_AGAIN "\033[?7h"

enum { QUIET_MILLISECONDS = 2000 };

static uint64_t milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static bool is_watched(void) {
    const char *terminal = getenv("TERM");
    return terminal && strcmp(terminal, "dumb") != 0 && tcgetpgrp(STDERR_FILENO) == getpgrp();
}

StatusLine status_line_start(void) {
    uint64_t now = milliseconds();
    return (StatusLine){.start_time = now, .next_time = now + QUIET_MILLISECONDS};
}

void status_line_update(StatusLine *line, const char *format, ...) {
    uint64_t now = milliseconds();
    if (now < line->next_time)
        return;
    line->next_time = now + STATUS_LINE_MILLISECONDS;
    if (!is_watched())
        return;
    char text[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\r" STOP_WRAPPING "%s, %u s" ERASE_REST WRAP_AGAIN "\r", text,
            (unsigned)((now - line->start_time) / 1000));
    line->is_shown = true;
}

void status_line_erase(StatusLine *line) {
    if (line->is_shown)
        fputs("\r" ERASE_REST, stderr);
    line->is_shown = false;
}
