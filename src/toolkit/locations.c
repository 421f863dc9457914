#include "toolkit/locations.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

const char *real_path(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? arena_format(arena, "%s", resolved) : NULL;
}

const char *parent_folder(Arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? arena_format(arena, "%.*s", (int)(slash - path) + (slash == path), path) : ".";
}

const char *own_program(Arena *arena) {
    const char *path = real_path(arena, "/proc/self/exe");
    return path ? path : "llptx";
}

/* The folder of the library that this code is in, or null if it is not in one that ends in .so. */
static const char *library_folder(Arena *arena) {
    static const char anchor = 0;
    Dl_info place;
    const char *path = dladdr(&anchor, &place) ? real_path(arena, place.dli_fname) : NULL;
    const char *suffix = path ? strrchr(path, '.') : NULL;
    return suffix && strcmp(suffix, ".so") == 0 ? parent_folder(arena, path) : NULL;
}

const char *own_path(Arena *arena, const char *name) {
    const char *folder = library_folder(arena);
    if (folder)
        return arena_format(arena, "%s%s", folder, name);
    const char *prefix = parent_folder(arena, parent_folder(arena, own_program(arena)));
    return arena_format(arena, "%s/lib/llptx%s", prefix, name);
}

const char *find_simulator_folder(Arena *arena) {
    return access(own_path(arena, "/sim/libcuda.so.1"), R_OK) == 0 ? own_path(arena, "/sim") : NULL;
}

bool is_system_library_folder(const char *folder) {
    folder += starts_with(folder, "/usr/") ? strlen("/usr") : 0;
    return has_word(WORDS("/lib", "/lib64"), folder) ||
           fnmatch("/lib/*-linux-*", folder, FNM_PATHNAME) == 0;
}

static int compare_newest_first(const void *left, const void *right) {
    return strverscmp(*(const char *const *)right, *(const char *const *)left);
}

Words find_all_below(Arena *arena, const char *folder, const char *pattern) {
    Text whole = {.escape = arena->escape};
    for (; *folder; folder++) {
        if (strchr("*?[\\", *folder))
            text_char(&whole, '\\');
        text_char(&whole, *folder);
    }
    text_format(&whole, "/%s", pattern);
    Words found = {0};
    glob_t matches = {0};
    if (glob(finish_text(arena, &whole).data, GLOB_NOSORT, NULL, &matches) == 0) {
        qsort((void *)matches.gl_pathv, matches.gl_pathc, sizeof(char *), compare_newest_first);
        for (size_t i = 0; i < matches.gl_pathc; i++)
            if (access(matches.gl_pathv[i], R_OK) == 0)
                add_word(arena, &found, arena_format(arena, "%s", matches.gl_pathv[i]));
    }
    globfree(&matches);
    return found;
}

const char *find_below(Arena *arena, const char *folder, Words patterns) {
    for (uint32_t i = 0; i < patterns.count; i++) {
        Words found = find_all_below(arena, folder, patterns.items[i]);
        if (found.count)
            return found.items[0];
    }
    return NULL;
}

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

Words find_programs(Arena *arena, const char *name) {
    Words found = {0};
    if (strchr(name, '/'))
        return is_program(name) ? copy_words(arena, WORDS(name)) : found;
    for (const char *folders = getenv("PATH"); folders && *folders;) {
        size_t length = strcspn(folders, ":");
        const char *program = arena_format(arena, "%.*s/%s", (int)length, folders, name);
        if (length && is_program(program))
            add_word(arena, &found, program);
        folders += length + (folders[length] == ':');
    }
    return found;
}

const char *find_program(Arena *arena, const char *name) {
    Words found = find_programs(arena, name);
    return found.count ? found.items[0] : NULL;
}

const char *program_output(Arena *arena, Words command) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    bool has_started = posix_spawnp(&child, command.items[0], &actions, NULL,
                                    (char *const *)command.items, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);

    Text text = {.escape = arena->escape};
    for (ssize_t count; (count = read(ends[0], text_reserve(&text, PIPE_BUF), PIPE_BUF)) > 0;)
        text.length += (size_t)count;
    close(ends[0]);
    const char *output = finish_text(arena, &text).data;
    int status;
    return has_started && waitpid(child, &status, 0) == child && status == 0 ? output : NULL;
}

const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}
