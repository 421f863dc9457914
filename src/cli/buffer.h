/* The buffers of `llptx run`: how the command line describes them, and their files. Host and device
 * are both little-endian. A failure ends the program with a message. */
#ifndef CLI_BUFFER_H
#define CLI_BUFFER_H

#include "cli/numbers.h"
#include "support/arena.h"

typedef struct Buffer {
    const NumberType *type;
    uint64_t count;
    String given;          /* the bytes of all elements, of one for all, or none for zeros */
    bool is_iota;          /* element i holds i */
    bool is_result;        /* printed or saved after the run */
    const char *save_path; /* null to print it */
} Buffer;

/* Reads `DIRECTION:TYPE[xCOUNT][=CONTENTS]`. False if the word starts with no direction. */
bool parse_buffer(Arena *arena, const char *word, Buffer *buffer);

static inline size_t buffer_size(const Buffer *buffer) {
    return buffer->count * buffer->type->size;
}

/* Writes the first contents into buffer_size bytes. */
void fill_buffer(const Buffer *buffer, char *bytes);

/* Prints `bytes` as a line of numbers, or saves them. */
void deliver_buffer(Arena *arena, const Buffer *buffer, const char *bytes);

#endif
