#include "driver/depfile.h"

#include "driver/files.h"

typedef struct Rule {
    Words targets;
    Words lists; /* depfiles */
    Words files; /* the source, and others that no depfile lists */
    bool adds_phony_targets;
} Rule;

Words read_depfile(Arena *arena, const char *path) {
    Words files = {0};
    const char *next = strchr(terminated(arena, read_file(arena, path)), ':');
    Text name = {.escape = arena->escape};
    for (next = next ? next + 1 : ""; *next && *next != '\n'; next++) {
        bool is_break = next[0] == '\\' && next[1] == '\n';
        bool is_escape =
            next[0] == '\\' ? next[1] == ' ' || next[1] == '#' : starts_with(next, "$$");
        next += is_break || is_escape;
        if (is_escape || (!is_break && *next != ' '))
            text_char(&name, *next);
        else if (name.length)
            add_word(arena, &files, finish_text(arena, &name).data);
    }
    if (name.length)
        add_word(arena, &files, finish_text(arena, &name).data);
    return files;
}

static void put_name(Text *text, const char *name) {
    for (; *name; name++) {
        if (strchr(" \t#:", *name))
            text_char(text, '\\');
        else if (*name == '$')
            text_char(text, '$');
        text_char(text, *name);
    }
}

static Words all_files(Arena *arena, const Rule *rule) {
    Words listed = copy_words(arena, rule->files);
    for (uint32_t i = 0; i < rule->lists.count; i++)
        add_words(arena, &listed, read_depfile(arena, rule->lists.items[i]));
    Words files = {0};
    StringMap seen = {0};
    for (uint32_t i = 0; i < listed.count; i++)
        if (!(*string_map_slot(arena, &seen, string_of(listed.items[i])))++)
            add_word(arena, &files, listed.items[i]);
    return files;
}

static void write_rule(Arena *arena, const Step *step) {
    const Rule *rule = step->data;
    Words files = all_files(arena, rule);
    Text text = {.escape = arena->escape};
    for (uint32_t i = 0; i < rule->targets.count; i++) {
        const char *target = rule->targets.items[i];
        /* One that has been escaped already, or that names make's variables, stays as it is. */
        (strchr(target, '\\') || strstr(target, "$(") || strstr(target, "$$")
             ? text_put
             : put_name)(&text, target);
        text_char(&text, ' ');
    }
    text_char(&text, ':');
    for (uint32_t i = 0; i < files.count; i++) {
        text_put(&text, i ? " \\\n    " : " ");
        put_name(&text, files.items[i]);
    }
    text_char(&text, '\n');
    for (uint32_t i = 1; i < files.count && rule->adds_phony_targets; i++) {
        text_char(&text, '\n');
        put_name(&text, files.items[i]);
        text_put(&text, ":\n");
    }
    String contents = finish_text(arena, &text);
    write_file(arena, step->output, contents.data, contents.length);
}

Step *plan_depfile(Plan *plan, const Unit *unit, const char *default_target) {
    Arena *arena = plan->arena;
    Step *step = add_unit_step(plan, unit, ".d");
    Rule *rule = ALLOCATE(arena, Rule, 1);
    Words targets = plan->options->dependency_targets;
    rule->targets = targets.count ? targets : copy_words(arena, WORDS(default_target));
    rule->adds_phony_targets = plan->options->adds_phony_targets;
    add_word(arena, &rule->files, unit->path);
    add_words(arena, &rule->files, unit->libraries);
    for (uint32_t i = 0; i < unit->readers.count; i++) {
        need(&plan->graph, step, unit->readers.items[i]);
        add_word(arena, &rule->lists, dependencies_path(arena, unit->readers.items[i]));
    }
    ADD(arena, &step->command, ":", "write", step->output);
    step->run = write_rule;
    step->data = rule;
    return step;
}
