/* What the platform asks of `llptx opencl-build`, and the cache of the answers. The platform looks
 * in the cache itself, so nothing here prints or ends the program. */
#ifndef OPENCL_REQUEST_H
#define OPENCL_REQUEST_H

#include "toolkit/words.h"

/* The words of a request. */
enum {
    REQUEST_TASK,       /* "build", "compile" or "link" */
    REQUEST_CAPABILITY, /* as 90 for sm_90 */
    REQUEST_OPTIONS,    /* as the application gave them */
    /* The source, and then each header's name and text; or, to link, the binaries. */
    REQUEST_INPUTS,
};

typedef struct Answer {
    const char *text; /* null if there is none */
    const char *log;
    String stamps; /* what it rests on: see driver/stamps.h */
} Answer;

/* Where the cache keeps the answer to a request, or null. */
const char *answer_path(Arena *arena, Words request);

/* The answer in a file of the cache, if it still holds. `path` may be null. */
Answer recall_answer(Arena *arena, const char *path);

/* The contents of such a file. */
String pack_answer(Arena *arena, Answer answer);

/* The reverse of pack_words. */
Words unpack_words(Arena *arena, String packed);

/* All of an open regular file, with a NUL after it; without data if it cannot be read. */
String read_descriptor(Arena *arena, int descriptor);

#endif
