#include "toolkit/cuda.h"

#include <stdio.h>
#include <stdlib.h>

/* Patterns for the prefixes that need no help from the environment. */
static const char *const USUAL_PREFIXES[] = {
    "usr/local/cuda", "opt/cuda",     "usr/local/cuda-*", "opt/nvidia/hpc_sdk/*/*/cuda/*", "usr",
    "usr/local",      "usr/lib/cuda", "opt/conda",
};

/* A prefix may hold a toolkit itself, and others among its Python packages. */
static void add_prefix(Arena *arena, Words *roots, const char *prefix) {
    if (!prefix || has_word(*roots, prefix))
        return;
    add_word(arena, roots, prefix);
    add_words(arena, roots, find_all_below(arena, prefix, "lib/python3*/*-packages/nvidia/cu*"));
}

/* A link to a program tells of two prefixes: that of a virtual environment is where the link is. */
static void add_prefixes_of(Arena *arena, Words *roots, const char *name) {
    Words programs = find_programs(arena, name);
    for (uint32_t i = 0; i < programs.count; i++) {
        const char *paths[] = {real_path(arena, programs.items[i]), programs.items[i]};
        for (size_t j = 0; j < COUNT_OF(paths); j++)
            if (paths[j])
                add_prefix(arena, roots, parent_folder(arena, parent_folder(arena, paths[j])));
    }
}

static Words roots_from_variables(Arena *arena) {
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV",
                                            "CONDA_PREFIX"};
    Words roots = {0};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        add_prefix(arena, &roots, setting(variables[i]));
    return roots;
}

static Words roots_from_path(Arena *arena) {
    Words roots = {0};
    add_prefixes_of(arena, &roots, "nvcc");
    add_prefixes_of(arena, &roots, "ptxas");
    add_prefixes_of(arena, &roots, "python3");
    return roots;
}

static Words usual_roots(Arena *arena) {
    Words roots = {0};
    for (size_t i = 0; i < COUNT_OF(USUAL_PREFIXES); i++) {
        Words prefixes = find_all_below(arena, "", USUAL_PREFIXES[i]);
        for (uint32_t j = 0; j < prefixes.count; j++)
            add_prefix(arena, &roots, prefixes.items[j]);
    }
    if (setting("HOME"))
        add_prefix(arena, &roots, arena_format(arena, "%s/.local", setting("HOME")));
    ADD(arena, &roots, own_path(arena, "/cuda"), own_path(arena, ""));
    return roots;
}

static Words (*const ROOT_LISTS[])(Arena *) = {roots_from_variables, roots_from_path, usual_roots};

static const char *const LIBDEVICE_PLACES[] = {
    "nvvm/libdevice/libdevice.10.bc",
    "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc", /* Debian and Ubuntu */
    "lib/libdevice.10.bc",                               /* conda's cudatoolkit package */
    NULL,
};

static const CudaFile LIBDEVICE = {.places = LIBDEVICE_PLACES};

static const char *file_below(Arena *arena, const char *root, const CudaFile *file) {
    for (const char *const *place = file->places; *place; place++) {
        Words paths = find_all_below(arena, root, *place);
        for (uint32_t i = 0; i < paths.count; i++)
            if (!file->is_suitable || file->is_suitable(paths.items[i]))
                return paths.items[i];
    }
    return NULL;
}

const char *find_cuda_file(Arena *arena, const CudaFile *file) {
    const char *found = NULL;
    for (size_t i = 0; i < COUNT_OF(ROOT_LISTS) && !found; i++) {
        Words roots = ROOT_LISTS[i](arena);
        for (uint32_t j = 0; j < roots.count && !found; j++)
            found = file_below(arena, roots.items[j], file);
    }
    return found;
}

const char *find_libdevice(Arena *arena) {
    return find_cuda_file(arena, &LIBDEVICE);
}

static const char *folder_of_match(Arena *arena, const char *root, Words patterns) {
    const char *file = root ? find_below(arena, root, patterns) : NULL;
    return file ? parent_folder(arena, file) : NULL;
}

static void read_version(Arena *arena, Toolkit *toolkit) {
    static const char definition[] = "#define CUDA_VERSION ";
    FILE *file = fopen(arena_format(arena, "%s/cuda.h", toolkit->headers), "re");
    if (!file)
        return;
    for (char line[256]; !toolkit->major && fgets(line, sizeof line, file);) {
        if (!starts_with(line, definition))
            continue;
        unsigned version = (unsigned)strtoul(line + strlen(definition), NULL, 10);
        toolkit->major = version / 1000;
        toolkit->minor = version % 1000 / 10;
    }
    fclose(file);
}

/* Knows the layouts of NVIDIA's installer, conda, pip's wheels and Debian. */
static Toolkit toolkit_at(Arena *arena, const char *root) {
    Toolkit toolkit = {
        .root = root,
        .headers = folder_of_match(
            arena, root, WORDS("include/cuda_runtime.h", "targets/*/include/cuda_runtime.h")),
        .libraries = folder_of_match(arena, root,
                                     WORDS("lib64/libcudart[._]*", "targets/*/lib/libcudart[._]*",
                                           "lib/libcudart[._]*", "lib/*-gnu/libcudart[._]*")),
        .libdevice = file_below(arena, root, &LIBDEVICE),
        .ptxas = find_below(arena, root, WORDS("bin/ptxas")),
        .fatbinary = find_below(arena, root, WORDS("bin/fatbinary")),
        .nvlink = find_below(arena, root, WORDS("bin/nvlink")),
        .link_stub = find_below(
            arena, root, WORDS("bin/crt/link.stub", "lib/nvidia-cuda-toolkit/bin/crt/link.stub")),
    };
    toolkit.cccl = folder_of_match(arena, toolkit.headers, WORDS("cccl/thrust"));
    toolkit.stubs = folder_of_match(arena, toolkit.libraries, WORDS("stubs/libcuda.so"));
    if (toolkit.headers)
        read_version(arena, &toolkit);
    return toolkit;
}

Words missing_parts(Arena *arena, const Toolkit *toolkit) {
    const struct {
        const char *name;
        bool is_there;
    } parts[] = {
        {"cuda_runtime.h", toolkit->headers},
        {"cuda.h", toolkit->major},
        {"crt/host_runtime.h",
         folder_of_match(arena, toolkit->headers, WORDS("crt/host_runtime.h"))},
        {"libcudart", toolkit->libraries},
        {"libdevice", toolkit->libdevice},
        {"ptxas", toolkit->ptxas},
        {"fatbinary", toolkit->fatbinary},
        {"nvlink", toolkit->nvlink && toolkit->link_stub},
    };
    Words missing = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!parts[i].is_there)
            add_word(arena, &missing, parts[i].name);
    return missing;
}

Toolkit find_toolkit(Arena *arena) {
    Toolkit partial = {0};
    for (size_t i = 0; i < COUNT_OF(ROOT_LISTS); i++) {
        Words roots = ROOT_LISTS[i](arena);
        for (uint32_t j = 0; j < roots.count; j++) {
            const char *root = roots.items[j];
            root = root[0] == '/' ? root : real_path(arena, root);
            if (!root)
                continue;
            Toolkit toolkit = toolkit_at(arena, root);
            if (!missing_parts(arena, &toolkit).count)
                return toolkit;
            if (!partial.root && (toolkit.headers || toolkit.ptxas || toolkit.libdevice))
                partial = toolkit;
        }
    }
    return partial;
}

const char *toolkit_remedy(void) {
    if (setting("CONDA_PREFIX") && !setting("VIRTUAL_ENV"))
        return "conda install -c conda-forge cuda-nvcc cuda-cudart-static cuda-version=13.0";
    return "python3 -m pip install 'cuda-toolkit[nvcc,cccl]==13.0.*'";
}

unsigned toolkit_build(Arena *arena, const Toolkit *toolkit) {
    const char *banner = program_output(arena, WORDS(toolkit->ptxas, "--version"));
    const char *version = banner ? strstr(banner, ", V") : NULL;
    for (int dots = 0; dots < 2 && version; dots++)
        version = strchr(version + 1, '.');
    return version ? (unsigned)strtoul(version + 1, NULL, 10) : 0;
}

Words toolkit_targets(Arena *arena, const Toolkit *toolkit) {
    Words targets = {0};
    const char *help = program_output(arena, WORDS(toolkit->ptxas, "--help"));
    while (help && (help = strstr(help, "'sm_"))) {
        help++;
        const char *name = arena_format(arena, "%.*s", (int)strcspn(help, "'"), help);
        if (!has_word(targets, name))
            add_word(arena, &targets, name);
    }
    return targets;
}
