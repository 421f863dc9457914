#include "support/spelling.h"

#include "support/text.h"

enum { LONGEST_NAME = 63, MOST_EDITS = 2 };

/* The optimal string alignment distance, of which three rows are kept at a time. */
static uint32_t edit_distance(String left, String right) {
    uint32_t rows[3][LONGEST_NAME + 1];
    for (uint32_t i = 0; i <= left.length; i++) {
        uint32_t *row = rows[i % 3];
        const uint32_t *above = rows[(i + 2) % 3];
        for (uint32_t j = 0; j <= right.length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            uint32_t changed = above[j - 1] + (left.data[i - 1] != right.data[j - 1]);
            row[j] = min_u32(changed, min_u32(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && left.data[i - 1] == right.data[j - 2] &&
                left.data[i - 2] == right.data[j - 1])
                row[j] = min_u32(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[left.length % 3][right.length];
}

void guess_consider(Guess *guess, String name) {
    uint32_t longer = max_u32(guess->typed.length, name.length);
    uint32_t allowed = min_u32(longer / 3, MOST_EDITS);
    if (longer > LONGEST_NAME || longer - min_u32(guess->typed.length, name.length) > allowed)
        return;
    uint32_t distance = edit_distance(guess->typed, name);
    if (distance <= allowed && (!guess->best.length || distance < guess->distance))
        *guess = (Guess){guess->typed, name, distance};
}

String option_name(const char *option) {
    const char *name = option + strspn(option, "-");
    return (String){name, (uint32_t)strcspn(name, "=")};
}

const char *guess_hint(Arena *arena, const Guess *guess, const char *option) {
    if (!guess->best.length || !guess->distance)
        return "";
    String name = option_name(option);
    return arena_format(arena, "; did you mean '%.*s%.*s%s'?", (int)(name.data - option), option,
                        STRING_ARGUMENTS(guess->best), name.data + name.length);
}
