#include "driver/host_source.h"

Words host_command(const Plan *plan) {
    Words command = copy_words(plan->arena, WORDS(plan->host_compiler));
    if (plan->has_colour)
        add_word(plan->arena, &command, "-fdiagnostics-color=always");
    if (plan->options->is_quiet)
        add_word(plan->arena, &command, "-w");
    add_words(plan->arena, &command, plan->options->host);
    return command;
}

Step *plan_host_source(Plan *plan, Unit *unit) {
    Arena *arena = plan->arena;
    const char *standard = plan->options->standard;
    bool is_c = unit->kind == INPUT_C;
    bool only_preprocesses = plan->options->mode >= MODE_PREPROCESS;
    Step *step = add_unit_step(plan, unit, only_preprocesses ? ".ii" : ".o");
    step->command = host_command(plan);
    if (standard && is_c == !strstr(standard, "++"))
        add_word(arena, &step->command, arena_format(arena, "-std=%s", standard));
    if (plan->options->fails_on_warnings)
        add_word(arena, &step->command, "-Werror");
    add_word(arena, &step->command, architecture_list_macro(arena, plan->images));
    add_words(arena, &step->command, preprocessor_options(plan));
    place_side_files(plan, &step->command);
    track_headers(plan, unit, step);
    ADD(arena, &step->command, only_preprocesses ? "-E" : "-c", "-x", is_c ? "c" : "c++",
        unit->path, "-o", step->output);
    return step;
}
