/* The libFuzzer target for command lines. An input has a word on each line, of which the first
 * chooses the parser. What follows a `|` is the contents of every file; no real one is touched. */
#include "cli/kernel_arguments.h"
#include "driver/architectures.h"
#include "driver/messages.h"
#include "entry.h"
#include "llptx.h"
#include "mex/arguments.h"
#include "opencl/language.h"

#include <glob.h>
#include <stdlib.h>

static jmp_buf escape;
static Arena arena = {.escape = &escape};
static String file;
static bool is_reading;

/* NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): the linker's names */
_Noreturn void __real_exit(int status);

_Noreturn void __wrap_exit(int status) {
    if (is_reading)
        longjmp(escape, ESCAPE_ERROR);
    __real_exit(status);
}

_Noreturn void __wrap_die(ExitStatus status, const char *format, ...) {
    Text message = {.escape = &escape};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&message, format, arguments);
    va_end(arguments);
    if (!status || !finish_text(&arena, &message).length)
        abort();
    __wrap_exit((int)status);
}

void __wrap_note(const char *format, ...) {
    (void)format;
}

String __wrap_read_file(Arena *owner, const char *path) {
    (void)path;
    return arena_copy_string(owner, file);
}

String __wrap_read_file_within(Arena *owner, const char *path, uint32_t limit) {
    (void)limit;
    return __wrap_read_file(owner, path);
}

int __wrap_glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found) {
    (void)pattern, (void)flags, (void)on_error, (void)found;
    return GLOB_NOMATCH;
}

int __wrap_access(const char *path, int mode) {
    (void)path, (void)mode;
    return -1;
}

/* The targets of ptxas. */
Words __wrap_cache_recall(Arena *owner, Words facts) {
    (void)facts;
    return copy_words(owner, WORDS("sm_75", "sm_80", "sm_90", "sm_90a", "sm_100", "sm_100f"));
}
/* NOLINTEND(readability-identifier-naming,misc-use-internal-linkage) */

static void read_as_cc(Words words) {
    BuildOptions options = read_build_options(&arena, words);
    /* Without an architecture, the machine's own GPUs would be asked for theirs. */
    if (options.architecture ? strcmp(options.architecture, "native") != 0 : options.gencodes.count)
        choose_images(&arena, &options, &(Toolkit){.ptxas = "ptxas"});
}

static void read_as_library(Words words) {
    llptx_result result;
    llptx_status status = llptx_compile(&(llptx_module){0}, 1, words.items, words.count, &result);
    if (status != LLPTX_OK && !result.log_size)
        abort();
    llptx_result_free(&result);
}

/* The file gives the kernel, and any buffer's values too. */
static void read_as_kernel_arguments(Words words) {
    Outline outline = outline_ptx(&arena, file);
    if (outline.kernels.count)
        parse_arguments(&arena, outline.kernels.items, (char **)words.items);
}

static void read_input(const uint8_t *data, size_t size) {
    String text = {(const char *)data, (uint32_t)size};
    const char *bar = find_text(text, "|");
    uint32_t length = bar ? (uint32_t)(bar - text.data) : text.length;
    file = bar ? (String){bar + 1, text.length - length - 1} : STRING("");
    text.length = length;
    Words words = {0};
    do {
        char *word = terminated(&arena, take_line(&text));
        word[strcspn(word, "\n")] = '\0';
        add_word(&arena, &words, word);
    } while (text.length);

    Words rest = {words.items + 1, words.count - 1, 0};
    if (strcmp(words.items[0], "cc") == 0)
        read_as_cc(rest);
    else if (strcmp(words.items[0], "mex") == 0)
        read_mex_arguments(&arena, rest, " -silent --portable");
    else if (strcmp(words.items[0], "opencl") == 0)
        read_option_text(&arena, join_words(&arena, rest, " "), OPENCL_COMPILING);
    else if (strcmp(words.items[0], "run") == 0)
        read_as_kernel_arguments(rest);
    else
        read_as_library(rest);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    is_reading = true;
    switch (setjmp(escape)) {
    case 0:
        read_input(data, size);
        break;
    case ESCAPE_OUT_OF_MEMORY:
        abort();
    }
    is_reading = false;
    arena_rewind(&arena, (ArenaMark){0});
    return 0;
}
