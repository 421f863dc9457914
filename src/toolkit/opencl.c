#include "toolkit/opencl.h"

#include <stdlib.h>

/* Below an active conda environment, then the one that set-up made, then the system's folders. */
static const char *find_installed(Arena *arena, Words patterns) {
    const char *roots[] = {setting("CONDA_PREFIX"), own_path(arena, "/clang"), "/usr/local",
                           "/usr"};
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(roots) && !found; i++)
        found = roots[i] ? find_below(arena, roots[i], patterns) : NULL;
    return found;
}

static const char *find_libclc(Arena *arena) {
    if (setting("LLPTX_LIBCLC"))
        return real_path(arena, setting("LLPTX_LIBCLC"));
    return find_installed(arena,
                          WORDS("lib*/clc/nvptx64--nvidiacl.bc", "share/clc/nvptx64--nvidiacl.bc"));
}

static Words own_builtins(Arena *arena) {
    return find_all_below(arena, own_path(arena, "/opencl"), "*.bc");
}

Words find_opencl_builtins(Arena *arena) {
    Words paths = own_builtins(arena);
    add_word(arena, &paths, find_libclc(arena));
    return paths;
}

const char *why_no_opencl_builtins(Arena *arena) {
    if (!own_builtins(arena).count)
        return "llptx was built without clang 22, and so without OpenCL's built-in functions; "
               "install it, and build again";
    if (!find_libclc(arena))
        return "libclc was not found; install libclc-22, or set LLPTX_LIBCLC to its "
               "nvptx64--nvidiacl.bc";
    return NULL;
}

const char *find_opencl_platform(Arena *arena) {
    return real_path(arena, own_path(arena, "/libllptx-opencl.so"));
}

/* Debian has a folder for each architecture, with the 64-bit ones' names holding that number. */
const char *find_opencl_loader(Arena *arena) {
    return find_installed(arena, WORDS("lib/*64*-linux-gnu/libOpenCL.so.1", "lib64/libOpenCL.so.1",
                                       "lib/libOpenCL.so.1", "cuda/lib64/libOpenCL.so.1"));
}

const char *find_opencl_headers(Arena *arena) {
    const char *header = find_installed(arena, WORDS("include/CL/cl.h", "cuda/include/CL/cl.h"));
    return header ? parent_folder(arena, parent_folder(arena, header)) : NULL;
}

/* A folder of vendors is what every loader understands. Ours names the library with no path, so
 * that the tree can move. */
void select_opencl_platform(Arena *arena) {
    if (!find_opencl_platform(arena))
        return;
    const char *others = setting("LD_LIBRARY_PATH");
    const char *folder = own_path(arena, "");
    setenv("LD_LIBRARY_PATH", others ? arena_format(arena, "%s:%s", folder, others) : folder, 1);
    setenv("OCL_ICD_VENDORS", own_path(arena, "/opencl/"), 1);
    unsetenv("OCL_ICD_FILENAMES");
}
