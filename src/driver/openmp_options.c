#include "driver/messages.h"
#include "driver/openmp.h"

#include <stdlib.h>

/* PTX for the oldest GPU that is named runs on the others too. */
static void name_architectures(Arena *arena, BuildOptions *options, const char *list) {
    Words names = split_words(arena, string_of(list), ",");
    for (uint32_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        unsigned number = starts_with(name, "sm_") ? (unsigned)strtoul(name + 3, NULL, 10) : 0;
        if (!number && strcmp(name, "native") != 0)
            die(EXIT_USAGE, "'%s' is no NVIDIA GPU; name one as sm_90, or none", name);
        number = max_u32(number, OPENMP_ARCHITECTURE);
        if (!options->openmp_architecture || number < options->openmp_architecture)
            options->openmp_architecture = number;
    }
}

/* gcc's list may also be options for the offload compiler, such as -lm. */
static void name_targets(Arena *arena, BuildOptions *options, const char *word) {
    const char *list = strchr(word, '=') + 1;
    options->offloads_nothing = !*list || strcmp(list, "disable") == 0;
    if (!options->offloads_nothing && list[0] != '-' && !strstr(list, "nvptx") &&
        strcmp(list, "default") != 0)
        die(EXIT_USAGE, "llptx offloads only to nvptx64, which %s does not name",
            quote_word(arena, word));
}

bool take_openmp_option(Arena *arena, BuildOptions *options, const char *word) {
    if (strcmp(word, "-fopenmp") == 0 || starts_with(word, "-fopenmp=")) {
        options->has_openmp = true;
        add_word(arena, &options->host, "-fopenmp");
    } else if (starts_with_any(word,
                               WORDS("-fopenmp-targets=", "--offload-targets=", "-foffload="))) {
        name_targets(arena, options, word);
    } else if (starts_with_any(word, WORDS("--offload-arch=", "-march=sm_"))) {
        name_architectures(arena, options, strchr(word, '=') + 1);
    } else if (starts_with_any(word, WORDS("-fopenmp-version=", "-fopenmp-force-usm",
                                           "-fopenmp-offload-mandatory", "-fopenmp-extensions"))) {
        add_word(arena, &options->openmp, word);
    } else {
        /* These tune what llptx works out for itself. */
        return starts_with_any(word, WORDS("-foffload-", "-fno-offload-lto", "-Xopenmp-target",
                                           "-fopenmp-assume-", "-fopenmp-target-", "-fopenmp-cuda-",
                                           "--offload-new-driver",
                                           "--cuda-path=", "--no-cuda-version-check"));
    }
    return true;
}
