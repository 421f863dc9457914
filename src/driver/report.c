#include "driver/report.h"

#include "driver/device_code.h"
#include "driver/files.h"
#include "driver/process.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

/* What all GPUs since Volta share, as NVIDIA's cuda_occupancy.h has it. */
enum {
    WARP_SIZE = 32,
    BLOCK_LIMIT = 1024,
    PARTITIONS = 4,
    REGISTERS_IN_PARTITION = 16384,
    REGISTER_UNIT = 256,
};

typedef struct Multiprocessor {
    unsigned architecture; /* the first that is like this */
    unsigned warps;
    unsigned blocks;
    unsigned shared_kilobytes;
} Multiprocessor;

static const Multiprocessor MULTIPROCESSORS[] = {
    {50, 64, 32, 64},   {52, 64, 32, 96},   {53, 64, 32, 64},   {61, 64, 32, 96},
    {62, 64, 32, 64},   {70, 64, 32, 96},   {75, 32, 16, 64},   {80, 64, 32, 164},
    {86, 48, 16, 100},  {87, 48, 16, 164},  {88, 48, 16, 100},  {89, 48, 24, 100},
    {90, 64, 32, 228},  {101, 48, 24, 228}, {103, 64, 32, 228}, {110, 48, 24, 228},
    {120, 48, 24, 100},
};

typedef struct Usage {
    const char *name;
    unsigned registers;
    unsigned stack;
    unsigned spills; /* bytes stored */
    unsigned shared;
    unsigned block; /* the threads that its launch bounds allow, or zero */
} Usage;

typedef ARRAY(Usage) Usages;

typedef struct Subject {
    const char *source;
    Architecture architecture;
    const char *ptx;
} Subject;

/* The number before `unit`, as in "14 registers", or zero. */
static unsigned amount(const char *line, const char *unit) {
    const char *start = strstr(line, unit);
    while (start && start > line && isdigit((unsigned char)start[-1]))
        start--;
    return start ? (unsigned)strtoul(start, NULL, 10) : 0;
}

/* Reads what `ptxas -v` prints, in which the lines of other functions come among the kernels'. */
static Usages read_usages(Arena *arena, String messages) {
    Usages usages = {0};
    bool is_kernel = false;
    while (messages.length) {
        char *line = terminated(arena, take_line(&messages));
        Words words = split_words(arena, string_of(line), " \n");
        Usage *usage = usages.count ? &ARRAY_LAST(&usages) : NULL;
        if (strstr(line, "Compiling entry function")) {
            ARRAY_PUSH(arena, &usages, (Usage){.name = words.items[words.count - 3]});
        } else if (strstr(line, "Function properties for")) {
            is_kernel = usage && strcmp(ARRAY_LAST(&words), usage->name) == 0;
        } else if (is_kernel && strstr(line, " bytes stack frame")) {
            usage->stack = amount(line, " bytes stack frame");
            usage->spills = amount(line, " bytes spill stores");
        } else if (usage && strstr(line, ": Used ")) {
            usage->registers = amount(line, " registers");
            usage->shared = amount(line, " bytes smem");
        }
    }
    return usages;
}

static void read_launch_bounds(Arena *arena, Usages usages, const char *ptx) {
    StringMap indexes = {0};
    for (uint32_t i = 0; i < usages.count; i++)
        *string_map_slot(arena, &indexes, string_of(usages.items[i].name)) = i + 1;
    while ((ptx = strstr(ptx, ".entry "))) {
        String heading = {ptx, (uint32_t)strcspn(ptx, "{;")};
        ptx += heading.length;
        Words words = split_words(arena, heading, " \t\r\n,()");
        uint32_t index = words.count > 1 ? string_map_get(&indexes, string_of(words.items[1])) : 0;
        for (uint32_t i = 0; index && i < words.count; i++) {
            if (!has_word(WORDS(".maxntid", ".reqntid"), words.items[i]))
                continue;
            unsigned *block = &usages.items[index - 1].block;
            for (*block = 1; i + 1 < words.count && isdigit((unsigned char)words.items[i + 1][0]);
                 i++)
                *block *= (unsigned)strtoul(words.items[i + 1], NULL, 10);
        }
    }
}

static unsigned resident_warps(const Multiprocessor *machine, const Usage *usage, unsigned block) {
    bool is_since_ampere = machine->architecture >= 80;
    unsigned warps = (block + WARP_SIZE - 1) / WARP_SIZE;
    unsigned registers = align_up(max_u32(usage->registers, 1) * WARP_SIZE, REGISTER_UNIT);
    unsigned shared =
        is_since_ampere ? align_up(usage->shared + 1024, 128) : align_up(usage->shared, 256);
    unsigned blocks = min_u32(machine->blocks, machine->warps / warps);
    blocks = min_u32(blocks, REGISTERS_IN_PARTITION / registers * PARTITIONS / warps);
    if (shared)
        blocks = min_u32(blocks, machine->shared_kilobytes * 1024 / shared);
    return blocks * warps;
}

/* Without launch bounds, the smallest block of those that fill a multiprocessor best. */
static unsigned best_block(const Multiprocessor *machine, const Usage *usage) {
    unsigned best = WARP_SIZE;
    for (unsigned block = best; block <= BLOCK_LIMIT; block += WARP_SIZE)
        if (resident_warps(machine, usage, block) > resident_warps(machine, usage, best))
            best = block;
    return usage->block ? usage->block : best;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(((const Usage *)left)->name, ((const Usage *)right)->name);
}

static void demangle(Arena *arena, Usages usages) {
    Words command = copy_words(arena, WORDS("c++filt"));
    for (uint32_t i = 0; i < usages.count; i++)
        add_word(arena, &command, usages.items[i].name);
    const char *output = program_output(arena, command);
    Words names = split_words(arena, string_of(output ? output : ""), "\n");
    for (uint32_t i = 0; i < usages.count && names.count == usages.count; i++)
        usages.items[i].name = names.items[i];
    qsort(usages.items, usages.count, sizeof(Usage), compare_names);
}

static void write_report(Arena *arena, const Step *step) {
    const Subject *subject = step->data;
    const char *log = sibling(arena, step->output, "usage");
    int status = run_program(step->command, NULL, log);
    String messages = read_file(arena, log);
    if (status) {
        fwrite(messages.data, 1, messages.length, stderr);
        fail_like(step->command, status);
    }
    Usages usages = read_usages(arena, messages);
    const Multiprocessor *machine = MULTIPROCESSORS + COUNT_OF(MULTIPROCESSORS) - 1;
    while (machine > MULTIPROCESSORS && machine->architecture > subject->architecture.number)
        machine--;
    Text text = {.escape = arena->escape};
    text_format(&text, "%s, %s:%s\n", subject->source,
                architecture_name(arena, "sm_", subject->architecture),
                usages.count ? "" : " no kernels");
    if (usages.count) {
        read_launch_bounds(arena, usages, terminated(arena, read_file(arena, subject->ptx)));
        demangle(arena, usages);
        text_put(&text, "  registers  spills   stack  shared  block  occupancy  kernel\n");
    }
    for (uint32_t i = 0; i < usages.count; i++) {
        const Usage *usage = &usages.items[i];
        unsigned block = best_block(machine, usage);
        text_format(&text, "  %9u  %6u  %6u  %6u  %5u  %8u%%  %s\n", usage->registers,
                    usage->spills, usage->stack, usage->shared, block,
                    100 * resident_warps(machine, usage, block) / machine->warps, usage->name);
    }
    String report = finish_text(arena, &text);
    write_file(arena, step->output, report.data, report.length);
}

static Architecture oldest_to_run(const Plan *plan, Architecture virtual) {
    Architecture oldest = supported_architectures(plan->arena, &plan->toolkit).items[0];
    return virtual.number < oldest.number ? oldest : virtual;
}

void plan_report(Plan *plan, const Unit *unit, Step *ptx, const Image *image) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    bool is_output_taken =
        options->mode == MODE_RUN || (options->output && strcmp(options->output, "-") == 0);
    for (uint32_t i = 0; i < max_u32(image->real.count, 1) && options->reports; i++) {
        Architecture real =
            image->real.count ? image->real.items[i] : oldest_to_run(plan, image->virtual);
        Step *step = plan_cubin(plan, unit, ptx, real);
        add_word(arena, &step->command, "-v");
        step->output = arena_format(arena, "%s.report", step->output);
        step->run = write_report;
        step->data = arena_copy(arena, &(Subject){unit->path, real, ptx->output}, sizeof(Subject));
        ARRAY_PUSH(arena, &plan->deliveries,
                   (Delivery){step, is_output_taken ? "/dev/stderr" : "-", false});
    }
}
