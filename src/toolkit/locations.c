#include "toolkit/locations.h"

#include "support/text.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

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

/* Of the suitable files that match, the one with the highest version in its path. */
static const char *newest_match(Arena *arena, const CudaFile *file, const char *pattern) {
    glob_t matches = {0};
    char newest[PATH_MAX] = "";
    if (glob(pattern, GLOB_NOSORT, NULL, &matches) == 0) {
        for (size_t i = 0; i < matches.gl_pathc; i++) {
            const char *path = matches.gl_pathv[i];
            if (access(path, R_OK) == 0 && strverscmp(path, newest) > 0 &&
                (!file->is_suitable || file->is_suitable(path)))
                snprintf(newest, sizeof newest, "%s", path);
        }
    }
    globfree(&matches);
    return *newest ? arena_format(arena, "%s", newest) : NULL;
}

static const char *find_below_pattern(Arena *arena, const CudaFile *file, const char *prefix) {
    const char *found = NULL;
    for (const char *const *place = file->places; *place && !found; place++)
        found = newest_match(arena, file, arena_format(arena, "%s/%s", prefix, *place));
    return found;
}

static const char *find_below(Arena *arena, const CudaFile *file, const char *prefix) {
    if (!prefix || !*prefix)
        return NULL;
    char *pattern = ALLOCATE(arena, char, 2 * strlen(prefix) + 1);
    for (char *next = pattern; *prefix; prefix++) {
        if (strchr("*?[\\", *prefix))
            *next++ = '\\';
        *next++ = *prefix;
    }
    return find_below_pattern(arena, file, pattern);
}

/* Looks in the installation of each program of this name on PATH. */
static const char *find_beside(Arena *arena, const CudaFile *file, const char *name) {
    const char *found = NULL;
    for (const char *folders = getenv("PATH"); folders && *folders && !found;) {
        size_t length = strcspn(folders, ":");
        const char *program = arena_format(arena, "%.*s/%s", (int)length, folders, name);
        if (length && access(program, X_OK) == 0)
            found = find_below(arena, file, prefix_of_program(arena, program));
        folders += length + (folders[length] == ':');
    }
    return found;
}

const char *find_cuda_file(Arena *arena, const CudaFile *file) {
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV",
                                            "CONDA_PREFIX"};
    static const char *const programs[] = {"nvcc", "ptxas", "python3"};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(variables) && !found; i++)
        found = find_below(arena, file, getenv(variables[i]));
    for (size_t i = 0; i < COUNT_OF(programs) && !found; i++)
        found = find_beside(arena, file, programs[i]);
    for (size_t i = 0; i < COUNT_OF(USUAL_PREFIXES) && !found; i++)
        found = find_below_pattern(arena, file, USUAL_PREFIXES[i]);
    const char *home = getenv("HOME");
    if (!found && home)
        found = find_below(arena, file, arena_format(arena, "%s/.local", home));
    return found ? found : find_below(arena, file, own_folder(arena, ""));
}

const char *find_libdevice(Arena *arena) {
    static const char *const places[] = {
        "nvvm/libdevice/libdevice.10.bc",                    /* NVIDIA's installer, conda */
        "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc", /* Debian and Ubuntu */
        "lib/python3*/*-packages/nvidia/*/nvvm/libdevice/libdevice.10.bc", /* pip */
        "lib/libdevice.10.bc", /* conda's cudatoolkit package */
        NULL,
    };
    return find_cuda_file(arena, &(CudaFile){.places = places});
}
