#include "driver/files.h"

#include "driver/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 64 << 10,
    SIZE_LIMIT = INT32_MAX - READ_SIZE,
    LINK_LIMIT = 40, /* as in Linux */
};

static bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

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
    void *mapped = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (mapped == MAP_FAILED && errno == ENOMEM)
        cannot_read(path, strerror(errno));
    String contents = mapped == MAP_FAILED ? read_stream(arena, path, descriptor, limit)
                                           : (String){mapped, (uint32_t)size};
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

static bool write_all(int descriptor, const char *data, size_t size) {
    /* Passing `ulimit -f` is then an error like a full disk, and does not kill us. */
    signal(SIGXFSZ, SIG_IGN);
    while (size) {
        ssize_t count = write(descriptor, data, size);
        if (count < 0)
            return false;
        data += count;
        size -= (size_t)count;
    }
    return true;
}

void print_bytes(const void *data, size_t size) {
    if (!write_all(STDOUT_FILENO, data, size))
        die(EXIT_FAULT, "cannot write to standard output: %s", strerror(errno));
}

static bool is_same_file(const struct stat *left, const struct stat *right) {
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}

bool would_overwrite(const char *output, const char *input) {
    struct stat written;
    struct stat source;
    if (is_standard_stream(output) || stat(output, &written) != 0 || !S_ISREG(written.st_mode))
        return false;
    int failed = is_standard_stream(input) ? fstat(STDIN_FILENO, &source) : stat(input, &source);
    return !failed && is_same_file(&written, &source);
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *without_suffix(Arena *arena, const char *path) {
    const char *dot = strrchr(base_name(path), '.');
    return arena_format(arena, "%.*s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path);
}

char *sibling(Arena *arena, const char *path, const char *name) {
    return arena_format(arena, "%.*s%s", (int)(base_name(path) - path), path, name);
}

static bool names_descriptor(Arena *arena, const char *path) {
    struct stat folder;
    struct stat descriptors;
    return stat(sibling(arena, path, "."), &folder) == 0 &&
           stat("/proc/self/fd", &descriptors) == 0 && is_same_file(&folder, &descriptors);
}

static mode_t permitted(mode_t mode) {
    mode_t mask = umask(0);
    umask(mask);
    return mode & ~mask;
}

/* Signals wait until the temporary file has been renamed or removed. */
static bool replace_file(Arena *arena, const char *path, mode_t mode, String contents) {
    char *temporary = sibling(arena, path, ".llptx-XXXXXX");
    sigset_t all;
    sigset_t saved;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &saved);
    int descriptor = mkstemp(temporary);
    bool done = descriptor >= 0;
    if (done) {
        fchmod(descriptor, mode); /* some file systems have no permissions to keep */
        done = write_all(descriptor, contents.data, contents.length);
        done = close(descriptor) == 0 && done && rename(temporary, path) == 0;
        if (!done)
            unlink(temporary);
    }
    sigprocmask(SIG_SETMASK, &saved, NULL);
    return done;
}

/* `path` is not a symbolic link. */
static bool write_resolved(Arena *arena, const char *path, String contents, bool is_program) {
    struct stat status;
    mode_t to_run = is_program ? permitted(0111) : 0;
    if (stat(path, &status) != 0)
        return errno == ENOENT && replace_file(arena, path, permitted(0666) | to_run, contents);
    if (S_ISREG(status.st_mode))
        return access(path, W_OK) == 0 &&
               replace_file(arena, path, (status.st_mode & 0777) | to_run, contents);
    int descriptor = open(path, O_WRONLY);
    return descriptor >= 0 && write_all(descriptor, contents.data, contents.length) &&
           close(descriptor) == 0;
}

/* Follows links one at a time: the last may point at a file that is yet to be made, or be one of
 * our descriptors, whose position and append mode a new open would lose. */
bool try_write_file(Arena *arena, const char *path, String contents, bool is_program) {
    if (is_standard_stream(path))
        return write_all(STDOUT_FILENO, contents.data, contents.length);
    for (int links = 0; links < LINK_LIMIT; links++) {
        char target[PATH_MAX];
        ssize_t length = readlink(path, target, sizeof target - 1);
        if (length < 0)
            return write_resolved(arena, path, contents, is_program);
        if (names_descriptor(arena, path))
            return write_all((int)strtol(base_name(path), NULL, 10), contents.data,
                             contents.length);
        target[length] = '\0';
        path = sibling(arena, target[0] == '/' ? "" : path, target);
    }
    errno = ELOOP;
    return false;
}

void write_file(Arena *arena, const char *path, const void *data, size_t size) {
    if (is_standard_stream(path))
        print_bytes(data, size);
    else if (size > UINT32_MAX)
        die(EXIT_FAULT, "cannot write '%s': it passes the limit of 4 GiB", path);
    else if (!try_write_file(arena, path, (String){data, (uint32_t)size}, false))
        die(EXIT_FAULT, "cannot write '%s': %s", path, strerror(errno));
}
