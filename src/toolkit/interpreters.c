#include "toolkit/interpreters.h"

static const char *octave_setting(Arena *arena, const char *config, const char *name) {
    const char *line = program_output(arena, WORDS(config, "-p", name));
    return line ? arena_format(arena, "%.*s", (int)strcspn(line, "\n"), line) : "";
}

/* Where several versions share a folder, octave-V goes with octave-config-V. */
static const char *octave_config_at(Arena *arena, const char *place) {
    const char *program = find_program(arena, place);
    if (!program)
        return find_below(arena, place, WORDS("bin/octave-config"));
    const char *name = strrchr(program, '/');
    const char *version = strpbrk(name, "0123456789");
    const char *folder = parent_folder(arena, program);
    const char *real_folder = parent_folder(arena, real_path(arena, program));
    Words names =
        WORDS(arena_format(arena, "octave-config-%s", version ? version : ""), "octave-config");
    const char *config = find_below(arena, real_folder, names);
    return config ? config : find_below(arena, folder, names);
}

Interpreter find_octave(Arena *arena, const char *place) {
    const char *config =
        place ? octave_config_at(arena, place) : find_program(arena, "octave-config");
    const char *headers = config ? octave_setting(arena, config, "OCTINCLUDEDIR") : "";
    if (!*headers || !find_below(arena, headers, WORDS("mex.h")))
        return (Interpreter){0};
    return (Interpreter){
        .kind = INTERPRETER_OCTAVE,
        .title = arena_format(arena, "Octave %s", octave_setting(arena, config, "VERSION")),
        .root = parent_folder(arena, parent_folder(arena, real_path(arena, config))),
        .headers = headers,
        .libraries = octave_setting(arena, config, "OCTLIBDIR"),
        .suffix = OCTAVE_SUFFIX,
    };
}

static Interpreter matlab_at(Arena *arena, const char *place) {
    const char *program = find_program(arena, place);
    const char *root = real_path(arena, program ? program : place);
    if (root && program)
        root = parent_folder(arena, parent_folder(arena, root));
    if (!root || !find_below(arena, root, WORDS("extern/include/mex.h")))
        return (Interpreter){0};
    return (Interpreter){
        .kind = INTERPRETER_MATLAB,
        .title = arena_format(arena, "MATLAB in %s", root),
        .root = root,
        .headers = arena_format(arena, "%s/extern/include", root),
        .libraries = arena_format(arena, "%s/bin/glnxa64", root),
        .suffix = MATLAB_SUFFIX,
    };
}

static Words matlab_places(Arena *arena) {
    static const char *const usual[] = {"usr/local/MATLAB/R*", "opt/MATLAB/R*", "opt/matlab/R*"};
    Words places = {0};
    if (setting("MATLAB_ROOT"))
        add_word(arena, &places, setting("MATLAB_ROOT"));
    add_words(arena, &places, find_programs(arena, "matlab"));
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        add_words(arena, &places, find_all_below(arena, "", usual[i]));
    if (setting("HOME"))
        add_words(arena, &places, find_all_below(arena, setting("HOME"), "MATLAB/R*"));
    return places;
}

Interpreter find_matlab(Arena *arena, const char *place) {
    Words places = place ? copy_words(arena, WORDS(place)) : matlab_places(arena);
    Interpreter matlab = {0};
    for (uint32_t i = 0; i < places.count && !matlab.kind; i++)
        matlab = matlab_at(arena, places.items[i]);
    return matlab;
}

Interpreter find_interpreter(Arena *arena) {
    Interpreter matlab = find_matlab(arena, NULL);
    return matlab.kind ? matlab : find_octave(arena, NULL);
}
