#include "cli/opencl.h"

#include "driver/files.h"
#include "driver/options.h"
#include "ir/opencl.h"
#include "opencl/kernels.h"
#include "opencl/language.h"
#include "opencl/source.h"
#include "toolkit/opencl.h"

bool names_opencl_source(const CommandLine *line, bool has_files_last) {
    for (char **word = line->words; *word && (has_files_last || strcmp(*word, "--") != 0); word++)
        if (!is_option(*word) && is_opencl_source(*word))
            return true;
    return false;
}

bool take_opencl_option(Compilation *compilation, CommandLine *line) {
    unsigned length = opencl_option_length((const char *const *)line->words);
    for (unsigned i = 0; i < length; i++)
        add_word(compilation->arena, &compilation->opencl_options, *line->words++);
    return length;
}

String read_input(Compilation *compilation, const char *path) {
    Arena *arena = compilation->arena;
    if (!compilation->is_opencl || !is_opencl_source(path))
        return read_file(arena, path);
    OpenclOptions options =
        read_opencl_options(arena, compilation->opencl_options, OPENCL_COMPILING);
    if (options.fault)
        die(EXIT_USAGE, "%s", options.fault);
    return string_of(parse_opencl_file(arena, path, options.clang));
}

/* ---- Linking ---- */

static KernelInfos describe_modules(Compilation *compilation) {
    KernelInfos kernels = {0};
    for (uint32_t i = 0; i < compilation->modules.count; i++) {
        llptx_module *module = &compilation->modules.items[i];
        String ir = describe_kernels(compilation->arena,
                                     (String){module->data, (uint32_t)module->size}, &kernels);
        if (is_opencl_source(module->name)) /* the compiler's places are not the source's */
            module->name = arena_format(compilation->arena, "<IR of %s>", module->name);
        module->data = ir.data;
        module->size = ir.length;
    }
    return kernels;
}

static void add_builtins(Compilation *compilation) {
    const char *why_not = why_no_opencl_builtins(compilation->arena);
    if (why_not)
        die(EXIT_FAULT, "%s", why_not);
    Words paths = find_opencl_builtins(compilation->arena);
    for (uint32_t i = 0; i < paths.count; i++)
        add_module(compilation, paths.items[i], true);
}

/* NVIDIA's platform passes these in forms that it does not document. */
static void refuse_images(KernelInfos kernels) {
    for (const KernelInfo *kernel = kernels.items; kernels.count--; kernel++)
        for (uint32_t i = 0; i < kernel->arguments.count; i++)
            if (kernel->arguments.items[i].kind >= ARGUMENT_SAMPLER)
                die(EXIT_FAULT,
                    "'%s' takes an image or a sampler, so only llptx's platform runs it",
                    kernel->name);
}

static void fill_in_sizes(Arena *arena, KernelInfos kernels, String ptx) {
    Outline outline = outline_ptx(arena, ptx);
    StringMap entries = {0};
    for (uint32_t i = 0; i < outline.kernels.count; i++)
        *string_map_slot(arena, &entries, outline.kernels.items[i].name) = i + 1;
    for (KernelInfo *kernel = kernels.items; kernels.count--; kernel++) {
        uint32_t number = string_map_get(&entries, string_of(kernel->name));
        const Kernel *entry = number ? &outline.kernels.items[number - 1] : NULL;
        if (!entry || entry->parameters.count != kernel->arguments.count + 1)
            die(EXIT_FAULT, "PTX cannot express the name or the arguments of the kernel '%s'",
                kernel->name);
        for (uint32_t i = 0; i < kernel->arguments.count; i++)
            kernel->arguments.items[i].size = entry->parameters.items[i].size;
    }
}

/* The user's own options come last, and so prevail. */
String compile_opencl_modules(Compilation *compilation, Words options) {
    Arena *arena = compilation->arena;
    Words all = copy_words(arena, WORDS("--opencl-platform=llptx"));
    add_words(arena, &all, options);
    add_words(arena, &all, compilation->options);
    compilation->options = all;
    bool is_for_nvidia =
        has_word(all, "--opencl-platform=nvidia") || has_word(all, "-opencl-platform=nvidia");
    Binary binary = {.type = BINARY_EXECUTABLE, .kernels = describe_modules(compilation)};
    if (is_for_nvidia)
        refuse_images(binary.kernels);
    add_builtins(compilation);
    String ptx = link_with_libdevice(compilation);
    if (is_for_nvidia)
        return ptx;
    fill_in_sizes(arena, binary.kernels, ptx);
    add_word(arena, &binary.modules, ptx.data);
    return string_of(binary_text(arena, &binary));
}

/* ---- Launching ---- */

/* The word for a local argument is its size, and the kernel gets its offset. */
static void place_local_arguments(const KernelInfo *kernel, Launch *launch) {
    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        if (kernel->arguments.items[i].kind != ARGUMENT_LOCAL)
            continue;
        uint64_t size;
        memcpy(&size, launch->arguments[i].value, sizeof size);
        if (!size || size > UINT32_MAX / 2 - launch->shared_size)
            die(EXIT_USAGE, "argument %u of '%s' is local, and takes a size in bytes", i + 1,
                kernel->name);
        uint64_t offset = local_argument_offset(launch->shared_size, size);
        memcpy(launch->arguments[i].value, &offset, sizeof offset);
        launch->shared_size = (unsigned)(offset + size);
    }
}

bool parse_opencl_arguments(Arena *arena, Launch *launch, char **words) {
    KernelInfos kernels = read_binary(arena, string_of(launch->ptx)).kernels;
    const KernelInfo *kernel = NULL;
    for (uint32_t i = 0; i < kernels.count; i++)
        if (string_is(launch->kernel->name, kernels.items[i].name))
            kernel = &kernels.items[i];
    if (!kernel || kernel->arguments.count + 1 != launch->kernel->parameters.count)
        return false;
    uint32_t count = kernel->arguments.count;
    for (uint32_t i = 0; i < count; i++)
        if (kernel->arguments.items[i].kind >= ARGUMENT_SAMPLER)
            die(EXIT_USAGE, "'%s' takes an image or a sampler, which only a host program can make",
                kernel->name);

    Kernel stated = *launch->kernel;
    stated.parameters.count = count;
    launch->arguments = ALLOCATE(arena, Argument, count + 1);
    memcpy(launch->arguments, parse_arguments(arena, &stated, words), count * sizeof(Argument));
    place_local_arguments(kernel, launch);
    OpenclLaunch range = {.dimension_count = 1};
    for (unsigned axis = 0; axis < 3; axis++) {
        range.group_count[axis] = launch->grid[axis];
        if (launch->grid[axis] > 1 || launch->block[axis] > 1)
            range.dimension_count = axis + 1;
        if (kernel->required_size[axis] && launch->block[axis] != kernel->required_size[axis])
            die(EXIT_USAGE, "'%s' requires --block %u,%u,%u", kernel->name,
                kernel->required_size[0], kernel->required_size[1], kernel->required_size[2]);
    }
    launch->arguments[count].value = arena_copy(arena, &range, sizeof range);
    return true;
}
