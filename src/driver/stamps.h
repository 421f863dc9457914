/* A record of how the file system looked to a compiler: the files that it read, and the places
 * where it might have looked for a header and found none. While the record holds, the compiler
 * would read the same again. */
#ifndef DRIVER_STAMPS_H
#define DRIVER_STAMPS_H

#include "support/map.h"
#include "toolkit/words.h"

#include <time.h>

typedef struct Stamps {
    Arena *arena;
    struct timespec start; /* before the compiler began */
    Words record;          /* each stamp, and then its path */
    StringMap probed;
    bool is_unsettled; /* a file has changed since the start, perhaps after it was read */
} Stamps;

Stamps start_stamps(Arena *arena);

/* A file that must stay as it is. */
void stamp_file(Stamps *stamps, const char *path);

/* The same for a file of the cache, which may be marked as used. */
void stamp_cached_file(Stamps *stamps, const char *path);

/* The headers that were read by way of the search path `folders`, under `command`. */
void stamp_headers(Stamps *stamps, Words headers, Words folders, Words command);

/* What a source that is no file might have included, from the working folder or by way of
 * `folders`. */
void stamp_source(Stamps *stamps, String text, Words folders);

String finish_stamps(const Stamps *stamps);

/* Whether a record is whole and still true. If so, marks the cache's files in it as used. */
bool stamps_hold(String record);

#endif
