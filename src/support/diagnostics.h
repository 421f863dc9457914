/* Error messages, and the places in the input that they point at. */
#ifndef SUPPORT_DIAGNOSTICS_H
#define SUPPORT_DIAGNOSTICS_H

#include "support/text.h"

/* A byte of the input. All modules share one range of positions, in which each has its own stretch,
 * so a place costs four bytes and its line is counted only when a message needs it. Zero is
 * nowhere. */
typedef uint32_t Position;

typedef struct InputFile {
    String name;
    String contents;
    Position start; /* the position of its first byte */
    bool is_binary; /* bitcode has no lines to show */
} InputFile;

/* The stretch of a bitcode file that holds one function, so that messages can name it. */
typedef struct NamedRange {
    Position start;
    Position end;
    String name;
} NamedRange;

enum { ERROR_LIMIT = 100 };

/* Starts zeroed but for `arena` and `log.escape`. */
typedef struct Diagnostics {
    Arena *arena;
    Text log;
    ARRAY(InputFile) files;
    ARRAY(NamedRange) functions;
    uint32_t error_count;
} Diagnostics;

/* Registers a module and returns its first position. Fails if the input passes 2 GiB in all. */
Position diagnostics_add_file(Diagnostics *diagnostics, String name, const char *data, size_t size,
                              bool is_binary);
void diagnostics_name_function(Diagnostics *diagnostics, NamedRange function);

/* Logs `file:line:column: error: ...` with the line and a caret, and carries on. At ERROR_LIMIT it
 * gives up as `fail` does. */
void report(Diagnostics *diagnostics, Position position, const char *format, ...) PRINTF_LIKE(3);

/* Logs the same, and abandons the compilation through the escape. */
_Noreturn void fail(Diagnostics *diagnostics, Position position, const char *format, ...)
    PRINTF_LIKE(3);

/* Abandons the compilation if any error has been reported. */
void stop_on_errors(Diagnostics *diagnostics);

#endif
