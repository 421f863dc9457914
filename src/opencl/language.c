#include "opencl/language.h"

const char OPENCL_EXTENSIONS[] = EXTENSION_NAMES;
const char OPENCL_FEATURES[] = FEATURE_NAMES;

typedef struct Option {
    const char *name; /* a star at its end stands for a value */
    unsigned stages;
    const char *clang;    /* null for the same word, and empty for none */
    const char *compiler; /* it gets the value too; null for none */
} Option;

enum { COMPILING = OPENCL_COMPILING, LINKING = OPENCL_LINKING, BOTH = COMPILING | LINKING };

static const Option OPTIONS[] = {
    {"-D*", COMPILING, NULL, NULL},
    {"-U*", COMPILING, NULL, NULL},
    {"-I*", COMPILING, NULL, NULL},
    {"-w", COMPILING, NULL, NULL},
    {"-Werror", COMPILING, NULL, NULL},
    {"-g", COMPILING, "-gline-directives-only", "-lineinfo"},
    {"-lineinfo", COMPILING, "-gline-directives-only", "-lineinfo"},
    {"-cl-std=CL1.0", COMPILING, NULL, NULL},
    {"-cl-std=CL1.1", COMPILING, NULL, NULL},
    {"-cl-std=CL1.2", COMPILING, NULL, NULL},
    {"-cl-std=CL2.0", COMPILING, NULL, NULL},
    {"-cl-std=CL3.0", COMPILING, NULL, NULL},
    {"-cl-single-precision-constant", COMPILING, NULL, NULL},
    {"-cl-fp32-correctly-rounded-divide-sqrt", COMPILING, NULL, "-prec-sqrt=1"},
    {"-cl-opt-disable", COMPILING, "", "-O0"},
    {"-cl-mad-enable", COMPILING, "-ffp-contract=fast-honor-pragmas", NULL},
    {"-cl-strict-aliasing", COMPILING, "", NULL},
    {"-cl-kernel-arg-info", COMPILING, "", NULL},
    {"-cl-uniform-work-group-size", COMPILING, "", NULL},
    {"-cl-no-subgroup-ifp", BOTH, "", NULL},
    {"-cl-denorms-are-zero", BOTH, "", "-ftz=1"},
    {"-cl-no-signed-zeros", BOTH, NULL, NULL},
    {"-cl-finite-math-only", BOTH, NULL, NULL},
    {"-cl-unsafe-math-optimizations", BOTH, NULL, NULL},
    {"-cl-fast-relaxed-math", BOTH, NULL, NULL},
    {"-create-library", LINKING, "", NULL},
    {"-enable-link-options", LINKING, "", NULL},
    /* Programs pass these to any device of NVIDIA's. */
    {"-cl-nv-maxrregcount=*", COMPILING, "", "-maxrregcount="},
    {"-cl-nv-opt-level=*", COMPILING, "", NULL},
    {"-cl-nv-verbose", COMPILING, "", NULL},
};

static const Option *find_option(const char *word, const char **value) {
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        size_t length = strcspn(option->name, "*");
        if (strncmp(word, option->name, length) == 0 && (option->name[length] || !word[length])) {
            *value = word + length;
            return option;
        }
    }
    return NULL;
}

unsigned opencl_option_length(const char *const *words) {
    const char *value;
    const Option *option = find_option(words[0], &value);
    if (!option)
        return 0;
    if (!strchr(option->name, '*') || *value)
        return 1;
    return words[1] ? 2 : 0;
}

OpenclOptions read_opencl_options(Arena *arena, Words words, OpenclStage stage) {
    OpenclOptions options = {.creates_library = has_word(words, "-create-library")};
    /* OpenCL allows a square root three units of error. */
    add_word(arena, &options.compiler, "-prec-sqrt=0");
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *value = "";
        const Option *option = find_option(word, &value);
        unsigned length = opencl_option_length(words.items + i);
        if (!length || !(option->stages & stage)) {
            options.fault = arena_format(arena, "the option '%s' is unknown or incomplete", word);
            break;
        }
        if (length == 2) {
            value = words.items[++i];
            word = arena_format(arena, "%s%s", word, value);
        }
        if (!option->clang || *option->clang)
            add_word(arena, &options.clang, option->clang ? option->clang : word);
        if (option->compiler)
            add_word(arena, &options.compiler,
                     arena_format(arena, "%s%s", option->compiler, value));
    }
    if (has_word(words, "-enable-link-options") && !options.creates_library)
        options.fault = "-enable-link-options needs -create-library";
    return options;
}

OpenclOptions read_option_text(Arena *arena, const char *text, OpenclStage stage) {
    return read_opencl_options(arena, split_words(arena, string_of(text), " \t\r\n"), stage);
}
