#include "driver/device_code.h"

#include "driver/cuda_source.h"
#include "driver/report.h"

static bool is_unoptimized(const BuildOptions *options) {
    return options->debugs_device && !options->optimizes_debugged_device;
}

static Step *plan_compilation(Plan *plan, Unit *unit, Architecture virtual) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    Step *ir = unit->kind == INPUT_CUDA ? plan_device_ir(plan, unit, virtual) : NULL;
    const char *name = architecture_name(arena, "compute_", virtual);
    Step *step = add_unit_step(
        plan, unit, plan->images.count > 1 ? arena_format(arena, ".%s.ptx", name) : ".ptx");
    ADD(arena, &step->command, own_program(arena), "ptx", "-arch", name, "--libdevice",
        plan->toolkit.libdevice);
    if (is_unoptimized(options))
        add_word(arena, &step->command, "-G");
    else if (options->debugs_device || options->has_line_info)
        add_word(arena, &step->command, "-lineinfo");
    if (options->register_limit)
        ADD(arena, &step->command, "-maxrregcount", options->register_limit);
    if (!options->is_relocatable && options->mode != MODE_PTX && !options->keeps_device_functions)
        add_word(arena, &step->command, "--whole-program");
    add_words(arena, &step->command, options->compiler);
    if (ir)
        add_word(arena, &step->command, need(&plan->graph, step, ir));
    add_words(arena, &step->command, unit->libraries);
    ADD(arena, &step->command, "-o", step->output);
    step->diagnostics = unit->diagnostics;
    step->source =
        ir && !options->is_relocatable ? unit->path : NULL; /* text has lines of its own */
    return step;
}

Step *plan_ptx(Plan *plan, Unit *unit, const Image *image) {
    Step *step = unit->kind == INPUT_PTX ? existing_file(&plan->graph, unit->path)
                                         : plan_compilation(plan, unit, image->virtual);
    plan_report(plan, unit, step, image);
    return step;
}

/* What ptxas is told, whether we run it or the driver does. */
static Words assembler_options(const Plan *plan) {
    Arena *arena = plan->arena;
    const BuildOptions *options = plan->options;
    Words words = {0};
    if (options->is_relocatable)
        add_word(arena, &words, "--compile-only");
    if (is_unoptimized(options))
        ADD(arena, &words, "-g", "--dont-merge-basicblocks", "--return-at-end");
    else if (options->debugs_device || options->has_line_info)
        add_word(arena, &words, "--generate-line-info");
    if (options->register_limit)
        ADD(arena, &words, "-maxrregcount", options->register_limit);
    add_words(arena, &words, options->ptxas);
    return words;
}

Step *plan_cubin(Plan *plan, const Unit *unit, Step *ptx, Architecture real) {
    Arena *arena = plan->arena;
    const char *name = architecture_name(arena, "sm_", real);
    Step *step = add_unit_step(plan, unit, arena_format(arena, ".%s.cubin", name));
    ADD(arena, &step->command, plan->toolkit.ptxas, "-arch", name);
    if (plan->options->is_quiet)
        add_word(arena, &step->command, "-w");
    if (plan->options->fails_on_warnings)
        add_word(arena, &step->command, "--warning-as-error");
    if (plan->options->shows_resources && !plan->options->is_relocatable)
        add_word(arena, &step->command, "-v");
    add_words(arena, &step->command, assembler_options(plan));
    ADD(arena, &step->command, need(&plan->graph, step, ptx), "-o", step->output);
    return step;
}

Words fatbinary_command(const Plan *plan) {
    Arena *arena = plan->arena;
    Words command = copy_words(arena, WORDS(plan->toolkit.fatbinary, "-64"));
    Words assembler = assembler_options(plan);
    if (assembler.count)
        add_word(arena, &command,
                 arena_format(arena, "--cmdline=%s", join_words(arena, assembler, " ")));
    if (is_unoptimized(plan->options))
        add_word(arena, &command, "-g");
    /* Unpacking would cost the simulator a library. */
    if (plan->options->fatbinary.count && !plan->options->for_simulator)
        add_words(arena, &command, plan->options->fatbinary);
    else
        add_word(arena, &command, "--compress=false");
    return command;
}

const char *image_option(Arena *arena, const char *kind, Architecture architecture,
                         const char *path) {
    return arena_format(arena, "--image3=kind=%s,%s,file=\"%s\"", kind,
                        architecture_name(arena, "sm=", architecture), path);
}

static Step *add_fatbin_step(Plan *plan, const Unit *unit, Words command) {
    Step *step = add_unit_step(plan, unit, ".fatbin");
    step->command = command;
    add_word(plan->arena, &step->command, arena_format(plan->arena, "--create=%s", step->output));
    return step;
}

Step *plan_wrapped_cubin(Plan *plan, const Unit *unit, Architecture real) {
    Words command = fatbinary_command(plan);
    add_word(plan->arena, &command, image_option(plan->arena, "elf", real, unit->path));
    return add_fatbin_step(plan, unit, command);
}

Step *plan_fatbin(Plan *plan, Unit *unit) {
    Arena *arena = plan->arena;
    Words command = fatbinary_command(plan);
    ARRAY(Step *) parts = {0};
    for (uint32_t i = 0; i < plan->images.count; i++) {
        const Image *image = &plan->images.items[i];
        Step *ptx = plan_ptx(plan, unit, image);
        for (uint32_t j = 0; j < image->real.count; j++) {
            Step *cubin = plan_cubin(plan, unit, ptx, image->real.items[j]);
            add_word(arena, &command,
                     image_option(arena, "elf", image->real.items[j], cubin->output));
            ARRAY_PUSH(arena, &parts, cubin);
        }
        if (image->keeps_ptx)
            add_word(arena, &command, image_option(arena, "ptx", image->virtual, ptx->output));
        ARRAY_PUSH(arena, &parts, ptx);
    }
    if (plan->options->is_relocatable)
        add_word(arena, &command, "--device-c");
    Step *step = add_fatbin_step(plan, unit, command);
    for (uint32_t i = 0; i < parts.count; i++)
        need(&plan->graph, step, parts.items[i]);
    return step;
}
