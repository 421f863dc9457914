#include "driver/file_system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINK_LIMIT = 40 }; /* as in Linux */

const char FOLDER_SEPARATORS[] = "/";

const char *map_file(int descriptor, size_t size) {
    const char *mapped = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

bool write_all(int descriptor, const char *data, size_t size) {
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
