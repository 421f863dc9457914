#include "toolkit/compilers.h"

#include <stdlib.h>
#include <unistd.h>

/* The folder of clang's own headers bears its version, which spares us starting it. */
static Clang clang_at(Arena *arena, const char *path) {
    const char *real = real_path(arena, path);
    const char *headers =
        real ? find_below(arena, parent_folder(arena, real), WORDS("../lib*/clang/*/include"))
             : NULL;
    Words versions = headers ? find_all_below(arena, headers, "../../[0-9]*") : (Words){0};
    const char *version = versions.count == 1 ? strrchr(versions.items[0], '/') + 1
                                              : program_output(arena, WORDS(path, "-dumpversion"));
    return (Clang){path, version ? (unsigned)strtoul(version, NULL, 10) : 0};
}

static Words clang_candidates(Arena *arena) {
    Words paths = find_programs(arena, arena_format(arena, "clang-%d", FIRST_CLANG_VERSION));
    add_words(arena, &paths, find_programs(arena, "clang"));
    add_words(arena, &paths, find_all_below(arena, "/usr", "lib*/llvm*/bin/clang"));
    add_words(arena, &paths, find_all_below(arena, own_path(arena, ""), "clang/bin/clang-[0-9]*"));
    return paths;
}

Clang find_clang(Arena *arena) {
    Clang best = {0};
    if (setting("LLPTX_CLANG")) {
        const char *path = find_program(arena, setting("LLPTX_CLANG"));
        return path ? clang_at(arena, path) : best;
    }
    Words paths = clang_candidates(arena);
    for (uint32_t i = 0; i < paths.count && best.version < FIRST_CLANG_VERSION; i++) {
        Clang clang = clang_at(arena, paths.items[i]);
        if (clang.version > best.version)
            best = clang;
    }
    return best;
}

const char *clang_remedy(Arena *arena) {
    bool has_apt = !setting("CONDA_PREFIX") && find_program(arena, "apt-get");
    return arena_format(arena, "%s%d",
                        has_apt ? "sudo apt-get install clang-"
                                : "conda install -c conda-forge clang=",
                        FIRST_CLANG_VERSION);
}

const char *find_host_compiler(Arena *arena, const char *choice, const Clang *clang) {
    if (choice) {
        const char *path = find_program(arena, choice);
        return path ? path : find_below(arena, choice, WORDS("g++", "gcc", "c++", "clang++"));
    }
    const char *path = find_program(arena, "g++");
    if (!path)
        path = find_program(arena, "c++");
    return path ? path : clang->path;
}

const char *gcc_installation(Arena *arena, const char *compiler) {
    const char *file = program_output(arena, WORDS(compiler, "-print-file-name=crtbegin.o"));
    return file && file[0] == '/' ? real_path(arena, parent_folder(arena, file)) : NULL;
}
