#include "driver/files.h"

#include "driver/file_system.h"
#include "driver/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 << 10,
    SIZE_LIMIT = INT32_MAX - READ_SIZE,
};

const char *input_name(const char *path) {
    return is_standard_stream(path) ? "<stdin>" : path;
}

static _Noreturn void cannot_read(const char *path, const char *why) {
    die(EXIT_FAULT, "cannot read '%s': %s", input_name(path), why);
}

static void check_size(Arena *arena, const char *path, uint64_t size, uint32_t limit) {
    if (size > limit)
        cannot_read(path, limit == SIZE_LIMIT
                              ? "it passes the limit of 2 GiB"
                              : arena_format(arena, "it passes the limit of %u MiB", limit >> 20));
}

static String read_stream(Arena *arena, const char *path, int descriptor, uint32_t limit) {
    ARRAY(char) bytes = {0};
    for (;;) {
        ARRAY_RESERVE(arena, &bytes, READ_SIZE);
        ssize_t count = read(descriptor, bytes.items + bytes.count, READ_SIZE);
        if (count < 0)
            cannot_read(path, strerror(errno));
        if (count == 0)
            return (String){bytes.items, bytes.count};
        bytes.count += (uint32_t)count;
        check_size(arena, path, bytes.count, limit);
    }
}

static String try_read_within(Arena *arena, const char *path, uint32_t limit) {
    if (is_standard_stream(path))
        return read_stream(arena, path, STDIN_FILENO, limit);
    struct stat status;
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return (String){0};
    size_t size = (size_t)status.st_size;
    check_size(arena, path, size, limit);
    /* Mapping spares us the pages of libdevice that no one calls. */
    const char *mapped = map_file(descriptor, size);
    if (!mapped && errno == ENOMEM)
        cannot_read(path, strerror(errno));
    String contents =
        mapped ? (String){mapped, (uint32_t)size} : read_stream(arena, path, descriptor, limit);
    close(descriptor);
    return contents;
}

String try_read_file(Arena *arena, const char *path) {
    return try_read_within(arena, path, SIZE_LIMIT);
}

String read_file_within(Arena *arena, const char *path, uint32_t limit) {
    String contents = try_read_within(arena, path, limit);
    if (!contents.data)
        cannot_read(path, strerror(errno));
    return contents;
}

String read_file(Arena *arena, const char *path) {
    return read_file_within(arena, path, SIZE_LIMIT);
}

void print_bytes(const void *data, size_t size) {
    if (!write_all(STDOUT_FILENO, data, size))
        die(EXIT_FAULT, "cannot write to standard output: %s", strerror(errno));
}

const char *base_name(const char *path) {
    for (const char *slash; (slash = strpbrk(path, FOLDER_SEPARATORS));)
        path = slash + 1;
    return path;
}

char *without_suffix(Arena *arena, const char *path) {
    const char *dot = strrchr(base_name(path), '.');
    return arena_format(arena, "%.*s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path);
}

char *sibling(Arena *arena, const char *path, const char *name) {
    return arena_format(arena, "%.*s%s", (int)(base_name(path) - path), path, name);
}

void write_file(Arena *arena, const char *path, const void *data, size_t size) {
    if (is_standard_stream(path))
        print_bytes(data, size);
    else if (size > UINT32_MAX)
        die(EXIT_FAULT, "cannot write '%s': it passes the limit of 4 GiB", path);
    else if (!try_write_file(arena, path, (String){data, (uint32_t)size}, false))
        die(EXIT_FAULT, "cannot write '%s': %s", path, strerror(errno));
}
