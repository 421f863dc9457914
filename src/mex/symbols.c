#include "mex/symbols.h"

#include "driver/files.h"
#include "driver/messages.h"
#include "toolkit/locations.h"

bool is_archive(const char *path) {
    const char *suffix = strrchr(base_name(path), '.');
    return suffix && strcmp(suffix, ".a") == 0;
}

Words symbols_of(Arena *arena, const char *path, SymbolSet set) {
    if (!find_program(arena, "nm"))
        die(EXIT_FAULT, "nm was not found; install binutils");
    Words command = copy_words(arena, WORDS("nm", "--portability"));
    add_word(arena, &command, set == SYMBOLS_IMPORTED ? "--undefined-only" : "--defined-only");
    if (set != SYMBOLS_DEFINED)
        add_word(arena, &command, is_archive(path) ? "--extern-only" : "--dynamic");
    ADD(arena, &command, "--", path);
    const char *listing = program_output(arena, command);
    Words names = {0};
    for (String rest = string_of(listing ? listing : ""); rest.length;) {
        const char *line = take_line(&rest).data;
        add_word(arena, &names, arena_format(arena, "%.*s", (int)strcspn(line, " @\n"), line));
    }
    return names;
}
