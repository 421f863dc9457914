#include "toolkit/locations.h"

#include "support/text.h"

#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* Where each way of installing CUDA keeps libdevice, as patterns below its prefix. */
static const char *const LIBDEVICE_FOLDERS[] = {
    "nvvm/libdevice",                                  /* NVIDIA's installer, conda */
    "lib/nvidia-cuda-toolkit/libdevice",               /* Debian and Ubuntu */
    "lib/python3*/*-packages/nvidia/*/nvvm/libdevice", /* pip */
    "lib",                                             /* conda's cudatoolkit package */
};

/* Patterns for the prefixes that need no help from the environment. */
static const char *const USUAL_PREFIXES[] = {
    "/usr/local/cuda", "/opt/cuda", "/usr/local/cuda-*", "/opt/nvidia/hpc_sdk/*/*/cuda/*",
    "/usr/lib/cuda",   "/usr",      "/usr/local",        "/opt/conda",
};

/* The folder above the one that holds a program, once links are followed. */
static const char *prefix_of_program(Arena *arena, const char *program) {
    char path[PATH_MAX];
    if (!realpath(program, path))
        return NULL;
    for (int level = 0; level < 2; level++) {
        char *slash = strrchr(path, '/');
        if (slash)
            *slash = '\0';
    }
    return arena_format(arena, "%s", path);
}

static const char *own_folder(Arena *arena, const char *name) {
    const char *prefix = prefix_of_program(arena, "/proc/self/exe");
    return prefix ? arena_format(arena, "%s/lib/llptx%s", prefix, name) : NULL;
}

const char *find_simulator_folder(Arena *arena) {
    const char *folder = own_folder(arena, "/sim");
    bool is_there = folder && access(arena_format(arena, "%s/libcuda.so.1", folder), R_OK) == 0;
    return is_there ? folder : NULL;
}

/* Of the readable files that match, the one with the highest version in its path. */
static const char *newest_match(Arena *arena, const char *pattern) {
    glob_t matches = {0};
    const char *newest = NULL;
    if (glob(pattern, GLOB_NOSORT, NULL, &matches) == 0) {
        for (size_t i = 0; i < matches.gl_pathc; i++) {
            const char *path = matches.gl_pathv[i];
            if (access(path, R_OK) == 0 && (!newest || strverscmp(path, newest) > 0))
                newest = arena_format(arena, "%s", path);
        }
    }
    globfree(&matches);
    return newest;
}

static const char *libdevice_below_pattern(Arena *arena, const char *prefix) {
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(LIBDEVICE_FOLDERS) && !found; i++)
        found = newest_match(
            arena, arena_format(arena, "%s/%s/libdevice.10.bc", prefix, LIBDEVICE_FOLDERS[i]));
    return found;
}

static const char *libdevice_below(Arena *arena, const char *prefix) {
    if (!prefix || !*prefix)
        return NULL;
    char *pattern = ALLOCATE(arena, char, 2 * strlen(prefix) + 1);
    for (char *next = pattern; *prefix; prefix++) {
        if (strchr("*?[\\", *prefix))
            *next++ = '\\';
        *next++ = *prefix;
    }
    return libdevice_below_pattern(arena, pattern);
}

/* Looks in the installation of each program of this name on PATH. */
static const char *libdevice_beside(Arena *arena, const char *name) {
    const char *found = NULL;
    for (const char *folders = getenv("PATH"); folders && *folders && !found;) {
        size_t length = strcspn(folders, ":");
        const char *program = arena_format(arena, "%.*s/%s", (int)length, folders, name);
        if (length && access(program, X_OK) == 0)
            found = libdevice_below(arena, prefix_of_program(arena, program));
        folders += length + (folders[length] == ':');
    }
    return found;
}

const char *find_libdevice(Arena *arena) {
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV",
                                            "CONDA_PREFIX"};
    static const char *const programs[] = {"nvcc", "ptxas", "python3"};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(variables) && !found; i++)
        found = libdevice_below(arena, getenv(variables[i]));
    for (size_t i = 0; i < COUNT_OF(programs) && !found; i++)
        found = libdevice_beside(arena, programs[i]);
    for (size_t i = 0; i < COUNT_OF(USUAL_PREFIXES) && !found; i++)
        found = libdevice_below_pattern(arena, USUAL_PREFIXES[i]);
    const char *home = getenv("HOME");
    if (!found && home)
        found = libdevice_below(arena, arena_format(arena, "%s/.local", home));
    return found ? found : libdevice_below(arena, own_folder(arena, ""));
}
