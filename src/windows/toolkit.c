/* The little of toolkit/ that the command needs on Windows, and what that needs of glibc. */
#include "toolkit/cuda.h"

#include <io.h>
#include <stdlib.h>

const char *find_libdevice(Arena *arena) {
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV",
                                            "CONDA_PREFIX"};
    /* NVIDIA's installer, conda and pip. */
    static const char *const roots[] = {"", "/Library", "/Lib/site-packages/nvidia/cu13"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *prefix = getenv(variables[i]);
        for (size_t j = 0; prefix && j < COUNT_OF(roots); j++) {
            const char *path =
                arena_format(arena, "%s%s/nvvm/libdevice/libdevice.10.bc", prefix, roots[j]);
            if (access(path, R_OK) == 0)
                return path;
        }
    }
    return NULL;
}

void *memmem(const void *text, size_t size, const void *needle, size_t needle_size) {
    for (size_t i = 0; i + needle_size <= size; i++)
        if (memcmp((const char *)text + i, needle, needle_size) == 0)
            return (char *)text + i;
    return NULL;
}

/* No other program is started. */
const char *program_output(Arena *arena, Words command) {
    (void)arena, (void)command;
    return NULL;
}
