#include "driver/architectures.h"

#include "driver/cache.h"
#include "driver/files.h"
#include "driver/messages.h"
#include "driver/stamps.h"
#include "llptx.h"
#include "toolkit/device.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

/* clang's CUDA headers and the toolkit's go back no further. */
enum { OLDEST_ARCHITECTURE = 35, LARGEST_NUMBER = 999 };

typedef struct Chooser {
    Arena *arena;
    const BuildOptions *options;
    const Toolkit *toolkit;
    Words targets; /* of ptxas */
    Architectures supported;
    Images images;
    Words only_ptx; /* the GPUs that were asked for and get no code of their own */
} Chooser;

const char *architecture_name(Arena *arena, const char *prefix, Architecture architecture) {
    return arena_format(arena, "%s%u%s", prefix, architecture.number, architecture.variant);
}

const char *architecture_list_macro(Arena *arena, Images images) {
    Words numbers = {0};
    for (uint32_t i = 0; i < images.count; i++) {
        const char *number = arena_format(arena, "%u0", images.items[i].virtual.number);
        if (!has_word(numbers, number))
            add_word(arena, &numbers, number);
    }
    return arena_format(arena, "-D__CUDA_ARCH_LIST__=%s", join_words(arena, numbers, ","));
}

static int compare_architectures(const void *left, const void *right) {
    const Architecture *first = left;
    const Architecture *second = right;
    int order = (first->number > second->number) - (first->number < second->number);
    return order ? order : strcmp(first->variant, second->variant);
}

static bool parse_architecture(const char *name, const char *prefix, Architecture *architecture) {
    if (!starts_with(name, prefix) || !isdigit((unsigned char)name[strlen(prefix)]))
        return false;
    char *variant;
    unsigned long number = strtoul(name + strlen(prefix), &variant, 10);
    *architecture = (Architecture){(unsigned)number, {*variant}};
    return number <= LARGEST_NUMBER && has_word(WORDS("", "a", "f"), variant);
}

static void add_architecture(Arena *arena, Architectures *list, Architecture architecture) {
    for (uint32_t i = 0; i < list->count; i++)
        if (compare_architectures(&list->items[i], &architecture) == 0)
            return;
    ARRAY_PUSH(arena, list, architecture);
    qsort(list->items, list->count, sizeof architecture, compare_architectures);
}

static Architectures plain_architectures(Arena *arena, Words names) {
    Architectures list = {0};
    for (uint32_t i = 0; i < names.count; i++) {
        Architecture architecture;
        if (parse_architecture(names.items[i], "sm_", &architecture) && !*architecture.variant)
            add_architecture(arena, &list, architecture);
    }
    return list;
}

/* ptxas takes a tenth of a small build's time to list them. */
static Words remembered_targets(Arena *arena, const Toolkit *toolkit) {
    Stamps stamps = start_stamps(arena);
    stamp_file(&stamps, toolkit->ptxas);
    Words targets = cache_recall(arena, stamps.record);
    if (targets.count)
        return targets;
    targets = toolkit_targets(arena, toolkit);
    return stamps.is_unsettled ? targets : cache_remember(arena, stamps.record, targets);
}

Architectures supported_architectures(Arena *arena, const Toolkit *toolkit) {
    return plain_architectures(arena, remembered_targets(arena, toolkit));
}

static bool compiler_knows(Arena *arena, Architecture architecture) {
    const char *option = architecture_name(arena, "-arch=sm_", architecture);
    llptx_result result;
    llptx_status status = llptx_verify(&(llptx_module){.data = ""}, 1, &option, 1, &result);
    llptx_result_free(&result);
    return status != LLPTX_ERROR_OPTION;
}

Architecture nearest_known(Arena *arena, unsigned number) {
    Architecture architecture = {.number = number};
    while (architecture.number > 0 && !compiler_knows(arena, architecture))
        architecture.number--;
    return architecture;
}

static Words ask_driver(Arena *arena, bool is_simulator) {
    Device device = {0};
    Words names = {0};
    int count = device_load(arena, is_simulator, &device) ? 0 : device_count(&device);
    for (int i = 0; i < count; i++) {
        device_select(&device, i);
        add_word(arena, &names, arena_format(arena, "sm_%u", device_capability(&device)));
    }
    return names;
}

static const char *first_line_of(Arena *arena, const char *path) {
    String text = try_read_file(arena, path);
    return text.data ? terminated(arena, take_line(&text)) : "";
}

/* Starting NVIDIA's driver takes longer than a small build, so its answer is kept for as long as
 * the machine stays up with the same driver and devices. */
static Words ask_driver_once(Arena *arena) {
    static const char *const variables[] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER",
                                            "LD_LIBRARY_PATH"};
    Words facts = find_all_below(arena, "/dev", "nvidia[0-9]*");
    add_words(arena, &facts, find_all_below(arena, "/dev", "dxg"));
    if (!facts.count)
        return ask_driver(arena, false);
    ADD(arena, &facts, first_line_of(arena, "/proc/sys/kernel/random/boot_id"),
        first_line_of(arena, "/proc/driver/nvidia/version"));
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        add_word(arena, &facts, getenv(variables[i]) ? getenv(variables[i]) : "unset");
    Words names = cache_recall(arena, facts);
    return names.count ? names : cache_remember(arena, facts, ask_driver(arena, false));
}

static Architectures present_gpus(const Chooser *chooser) {
    Arena *arena = chooser->arena;
    bool is_simulator = chooser->options->for_simulator;
    return plain_architectures(arena,
                               is_simulator ? ask_driver(arena, true) : ask_driver_once(arena));
}

static bool toolkit_knows(const Chooser *chooser, Architecture architecture) {
    return has_word(chooser->targets, architecture_name(chooser->arena, "sm_", architecture));
}

static const char *list_of_supported(const Chooser *chooser) {
    Words names = {0};
    for (uint32_t i = 0; i < chooser->supported.count; i++)
        add_word(chooser->arena, &names,
                 architecture_name(chooser->arena, "sm_", chooser->supported.items[i]));
    return arena_format(chooser->arena, "CUDA %u.%u makes code for %s", chooser->toolkit->major,
                        chooser->toolkit->minor, join_words(chooser->arena, names, ", "));
}

/* PTX for an older architecture runs on a newer one, but not if it is for a variant. */
static Architecture usable_virtual(const Chooser *chooser, Architecture wanted) {
    Arena *arena = chooser->arena;
    unsigned newest = ARRAY_LAST(&chooser->supported).number;
    bool is_known = compiler_knows(arena, wanted);
    if (is_known && toolkit_knows(chooser, wanted))
        return wanted;
    bool is_real = is_known || toolkit_knows(chooser, wanted) || wanted.number > newest;
    if (!is_real || *wanted.variant || wanted.number < OLDEST_ARCHITECTURE)
        die(EXIT_USAGE, "nothing can be built for %s; %s. Use one of those, or -arch=native",
            architecture_name(arena, "sm_", wanted), list_of_supported(chooser));
    if (wanted.number < chooser->supported.items[0].number)
        return wanted;
    /* The toolkit's headers, and the driver that goes with it, know nothing newer than it does. */
    do
        wanted.number--;
    while (wanted.number > chooser->supported.items[0].number &&
           !(toolkit_knows(chooser, wanted) && compiler_knows(arena, wanted)));
    return wanted;
}

static Image *image_for(Chooser *chooser, Architecture wanted) {
    Architecture virtual = usable_virtual(chooser, wanted);
    for (uint32_t i = 0; i < chooser->images.count; i++)
        if (compare_architectures(&chooser->images.items[i].virtual, &virtual) == 0)
            return &chooser->images.items[i];
    ARRAY_PUSH(chooser->arena, &chooser->images, (Image){.virtual = virtual});
    return &ARRAY_LAST(&chooser->images);
}

static void add_ptx(Chooser *chooser, Architecture virtual) {
    image_for(chooser, virtual)->keeps_ptx = true;
}

static bool can_be_made_from(Architecture real, Architecture virtual) {
    if (*virtual.variant == 'a')
        return compare_architectures(&real, &virtual) == 0;
    return real.number >= virtual.number &&
           (*virtual.variant != 'f' || real.number / 10 == virtual.number / 10);
}

/* Code from a family's PTX is for the family. */
static void add_cubin(Chooser *chooser, Architecture virtual, Architecture real) {
    Arena *arena = chooser->arena;
    const char *name = architecture_name(arena, "sm_", real);
    usable_virtual(chooser, real);
    if (!can_be_made_from(real, virtual))
        die(EXIT_USAGE, "code for %s cannot be made from %s", name,
            architecture_name(arena, "compute_", virtual));
    if (*virtual.variant == 'f' && !*real.variant)
        *real.variant = 'f';
    if (toolkit_knows(chooser, real)) {
        add_architecture(arena, &image_for(chooser, virtual)->real, real);
        return;
    }
    if (chooser->options->mode == MODE_CUBIN)
        die(EXIT_USAGE, "there can be no cubin for %s; %s. Use one of those, or -ptx", name,
            list_of_supported(chooser));
    add_ptx(chooser, virtual);
    if (!has_word(chooser->only_ptx, name))
        add_word(arena, &chooser->only_ptx, name);
}

static Architecture parse_any(const char *name, const char *option) {
    Architecture architecture;
    if (!parse_architecture(name, "sm_", &architecture) &&
        !parse_architecture(name, "compute_", &architecture) &&
        !parse_architecture(name, "lto_", &architecture))
        die(EXIT_USAGE, "%s: '%s' is not an architecture such as sm_90 or compute_90", option,
            name);
    return architecture;
}

/* lto_90 gets ordinary code for sm_90. */
static void add_codes(Chooser *chooser, const char *arch, Words codes, const char *option) {
    Architecture virtual = parse_any(arch, option);
    for (uint32_t i = 0; i < codes.count; i++) {
        Architecture code = parse_any(codes.items[i], option);
        if (!starts_with(codes.items[i], "compute_"))
            add_cubin(chooser, virtual, code);
        else if (code.number == virtual.number)
            add_ptx(chooser, virtual);
        else
            die(EXIT_USAGE, "%s: the PTX for %s cannot be kept as %s", option, arch,
                codes.items[i]);
    }
}

/* arch=compute_80,code=sm_80, where the code may be a list in quotes or in brackets. */
static void add_gencode(Chooser *chooser, const char *text) {
    Arena *arena = chooser->arena;
    char *bare = arena_format(arena, "%s", text);
    for (char *mark = bare; (mark = strpbrk(mark, "[]\"'\\"));)
        *mark = ' ';
    Words items = split_words(arena, string_of(bare), ", =");
    const char *arch = NULL;
    Words codes = {0};
    bool is_in_codes = false;
    for (uint32_t i = 0; i < items.count; i++) {
        if (strcmp(items.items[i], "arch") == 0 && !arch)
            arch = items.items[++i];
        else if (strcmp(items.items[i], "code") == 0)
            is_in_codes = true;
        else if (is_in_codes)
            add_word(arena, &codes, items.items[i]);
        else
            break;
    }
    if (!arch || !codes.count)
        die(EXIT_USAGE, "-gencode takes arch=compute_NN,code=sm_NN; not '%s'", text);
    add_codes(chooser, arch, codes, "-gencode");
}

static void add_all(Chooser *chooser, bool only_major) {
    Architecture last_major = chooser->supported.items[0];
    for (uint32_t i = 0; i < chooser->supported.count; i++) {
        Architecture architecture = chooser->supported.items[i];
        if (architecture.number % 10 == 0)
            last_major = architecture;
        if (!only_major || last_major.number == architecture.number)
            add_cubin(chooser, architecture, architecture);
    }
    add_ptx(chooser, last_major);
}

/* With no GPU, the oldest PTX runs on all that the toolkit supports. */
static void add_present(Chooser *chooser, bool was_asked_for) {
    const BuildOptions *options = chooser->options;
    Architectures gpus = present_gpus(chooser);
    Architecture oldest = gpus.count ? gpus.items[0] : chooser->supported.items[0];
    bool makes_one = options->mode == MODE_PTX || options->mode == MODE_CUBIN;
    for (uint32_t i = 0; i < (makes_one ? min_u32(gpus.count, 1) : gpus.count); i++)
        add_cubin(chooser, gpus.items[i], gpus.items[i]);
    if (!gpus.count &&
        (options->mode == MODE_CUBIN || options->ptxas.count || options->shows_resources))
        add_cubin(chooser, oldest, oldest);
    add_ptx(chooser, oldest);
    if (!gpus.count && was_asked_for && !options->is_quiet)
        note("-arch=native finds no GPU; building for compute_%u, which runs on any",
             oldest.number);
}

/* As for nvcc, a variant such as sm_90a also stands for plain PTX, which other GPUs can run. */
static void add_shorthand(Chooser *chooser, const char *name) {
    Mode mode = chooser->options->mode;
    Architecture architecture = parse_any(name, "-arch");
    if (!starts_with(name, "compute_"))
        add_cubin(chooser, architecture, architecture);
    add_ptx(chooser, architecture);
    if (*architecture.variant && mode <= MODE_FATBIN)
        add_ptx(chooser, (Architecture){.number = architecture.number});
}

static void add_requested(Chooser *chooser) {
    const BuildOptions *options = chooser->options;
    const char *arch = options->architecture;
    for (uint32_t i = 0; i < options->gencodes.count; i++)
        add_gencode(chooser, options->gencodes.items[i]);
    if (options->codes.count && !arch)
        die(EXIT_USAGE, "-code needs -arch, as in -arch=compute_80 -code=sm_80,sm_86");
    if (options->codes.count)
        add_codes(chooser, arch, options->codes, "-arch and -code");
    else if (arch ? strcmp(arch, "native") == 0 : !options->gencodes.count)
        add_present(chooser, arch);
    else if (arch && has_word(WORDS("all", "all-major"), arch))
        add_all(chooser, strcmp(arch, "all") != 0);
    else if (arch)
        add_shorthand(chooser, arch);
}

Images choose_images(Arena *arena, const BuildOptions *options, const Toolkit *toolkit) {
    Chooser chooser = {arena, options, toolkit, .targets = remembered_targets(arena, toolkit)};
    chooser.supported = plain_architectures(arena, chooser.targets);
    if (!chooser.supported.count)
        die(EXIT_FAULT, "'%s' does not run, or does not list its targets", toolkit->ptxas);
    add_requested(&chooser);
    if (chooser.only_ptx.count && !options->is_quiet && options->mode <= MODE_FATBIN)
        note("CUDA %u.%u makes no code for %s; the program has PTX in its place, which the driver "
             "compiles when it starts",
             toolkit->major, toolkit->minor, join_words(arena, chooser.only_ptx, ", "));

    Images images = chooser.images;
    qsort(images.items, images.count, sizeof(Image), compare_architectures);
    /* The simulator runs nothing but PTX. */
    for (uint32_t i = 0; i < images.count && options->for_simulator && options->mode != MODE_CUBIN;
         i++)
        images.items[i] = (Image){.virtual = images.items[i].virtual, .keeps_ptx = true};
    return images;
}
