/* What each operating system gives files.c. It also defines try_write_file and would_overwrite. */
#ifndef DRIVER_FILE_SYSTEM_H
#define DRIVER_FILE_SYSTEM_H

#include "driver/files.h"

extern const char FOLDER_SEPARATORS[];

static inline bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

/* On failure, each returns null or false, and sets errno. */
const char *map_file(int descriptor, size_t size);
bool write_all(int descriptor, const char *data, size_t size);

#endif
