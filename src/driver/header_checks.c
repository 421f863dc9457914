#include "driver/header_checks.h"

#include "driver/files.h"

#include <ctype.h>

static bool has_any(String text, Words needles) {
    for (uint32_t i = 0; i < needles.count; i++)
        if (find_text(text, needles.items[i]))
            return true;
    return false;
}

/* The first mark after `next` that tells a function from a variable, or the end of a macro. */
static const char *next_mark(const char *next, bool is_in_macro) {
    Words attributes = WORDS("__attribute__", "__align__", "alignas", "decltype");
    for (; *next && !strchr("(;={[", *next); next++) {
        if (is_in_macro && *next == '\n' && next[-1] != '\\' && !starts_with(next - 2, "\\\r"))
            break;
        if (!starts_with_any(next, attributes))
            continue;
        next += strcspn(next, "(");
        for (int depth = 0; *next && (depth += (*next == '(') - (*next == ')'));)
            next++;
        if (!*next)
            break;
    }
    return next;
}

/* `word` is a __device__ in `text`. A macro that ends before it shows which it is may be either. */
static bool may_declare_variable(const char *text, const char *word) {
    const char *line = word;
    while (line > text && line[-1] != '\n')
        line--;
    const char *mark = next_mark(word, line[strspn(line, " \t")] == '#');
    if (has_any((String){word, (uint32_t)(mark - word)},
                WORDS("__host__", "__forceinline__", "operator")))
        return false;
    if (*mark == '(')
        return mark[1] == '*' || mark[1] == '-' || isdigit((unsigned char)mark[1]);
    String before = {line, (uint32_t)(word - line)};
    return *mark != '\n' || !has_any(before, WORDS("__host__", "__forceinline__"));
}

/* clang exports and registers a static, inline or template variable only if host code uses it, and
 * does not save in a precompiled header that it does. */
static bool may_have_device_variable(Arena *arena, String contents) {
    if (has_any(contents,
                WORDS("__constant__", "__managed__", "ToSymbol", "FromSymbol", "cudaGetSymbol")))
        return true;
    const char *text = terminated(arena, contents);
    for (const char *word = text; (word = strstr(word, "__device__")); word++)
        if (may_declare_variable(text, word))
            return true;
    return false;
}

bool can_precompile(Arena *arena, Words headers, Words trusted) {
    for (uint32_t i = 0; i < headers.count; i++) {
        const char *path = headers.items[i];
        String contents = try_read_file(arena, path);
        if (has_any(contents, WORDS("__DATE__", "__TIME__", "__TIMESTAMP__", "__BASE_FILE__")))
            return false;
        bool is_clangs =
            starts_with(base_name(path), "__clang_") || strstr(path, "/cuda_wrappers/");
        if (!is_clangs && !starts_with_any(path, trusted) &&
            may_have_device_variable(arena, contents))
            return false;
    }
    return true;
}
