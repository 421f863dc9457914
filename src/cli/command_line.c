#include "cli/command_line.h"

#include "driver/files.h"
#include "driver/options.h"

#include <stdlib.h>

/* What follows the name in the next word, or null if the word does not start with it. */
static const char *after_name(const CommandLine *line, const char *name) {
    if (!*line->words)
        return NULL;
    String word = string_of(*line->words);
    bool has_dashes = string_consume(&word, "--") || string_consume(&word, "-");
    return has_dashes && string_consume(&word, name) ? word.data : NULL;
}

bool take_flag(CommandLine *line, const char *name) {
    const char *rest = after_name(line, name);
    if (!rest || *rest)
        return false;
    line->words++;
    return true;
}

bool take_value(CommandLine *line, const char *name, const char **value) {
    const char *rest = after_name(line, name);
    if (!rest || (*rest && *rest != '='))
        return false;
    const char *option = *line->words++;
    *value = *rest ? rest + 1 : *line->words++;
    if (!*value || !**value)
        die(EXIT_USAGE, "'%s' needs a value", option);
    return true;
}

bool take_separator(CommandLine *line) {
    if (!*line->words || strcmp(*line->words, "--") != 0)
        return false;
    line->words++;
    return true;
}

void take_help(CommandLine *line, const char *help) {
    line->help = help;
    if (take_flag(line, "h") || take_flag(line, "help")) {
        print_bytes(help, strlen(help));
        exit(EXIT_SUCCESS);
    }
}

Words take_remaining(Arena *arena, CommandLine *line) {
    Words words = {0};
    while (*line->words)
        add_word(arena, &words, *line->words++);
    return words;
}

const char *find_source(const CommandLine *line) {
    for (char **word = line->words; *word && strcmp(*word, "--") != 0; word++) {
        if (takes_next_word(*word) && word[1])
            word++;
        else if (!is_option(*word) && kind_of_file(*word) <= INPUT_CXX)
            return *word;
    }
    return NULL;
}

DeviceChoice chosen_device(void) {
    DeviceChoice choice;
    if (!device_choice(&choice))
        die(EXIT_USAGE, "LLPTX_DEVICE must be 'gpu' or 'sim'");
    return choice;
}
