#include "opencl/source.h"

#include "driver/cache.h"
#include "driver/depfile.h"
#include "driver/files.h"
#include "driver/messages.h"
#include "driver/process.h"
#include "driver/steps.h"
#include "llptx.h"
#include "opencl/language.h"
#include "toolkit/compilers.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

/* A folder that only clang sees, for the headers that an application passes as text. */
#define GIVEN_HEADERS "/<headers>"

static Words clang_options(Arena *arena, Words options) {
    String names = string_of(arena_format(arena, "%s %s", OPENCL_EXTENSIONS, OPENCL_FEATURES));
    Words words = copy_words(arena, WORDS(TARGET_OPTIONS));
    ADD(arena, &words, "-Xclang",
        arena_format(arena, "-cl-ext=-all,+%s", replace_text(arena, names, " ", ",+").data),
        "-cl-std=CL1.2", "-cl-kernel-arg-info", "-nostdlibinc", "-U__CUDA_ARCH__",
        "-D__OPENCL_VERSION__=300", "-D__IMAGE_SUPPORT__=1", "-D__llptx__=1", "-S");
    /* The vendors' compilers only warn of these, so programs in use have them. */
    ADD(arena, &words, "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion");
    add_words(arena, &words, options);
    return words;
}

static Answer run_clang(Arena *arena, Words options, const char *input) {
    Clang clang = find_clang(arena);
    if (clang.version < FIRST_CLANG_VERSION)
        die(EXIT_FAULT, "OpenCL C needs clang %d or newer; install it with: %s",
            FIRST_CLANG_VERSION, clang_remedy(arena));
    /* They are meant for the host's compiler, and the cache would not see them change. */
    unsetenv("CPATH");
    unsetenv("C_INCLUDE_PATH");
    signal(SIGCHLD, SIG_DFL);
    const char *output = scratch_path(arena, "source.ll");
    const char *log = sibling(arena, output, "messages");
    Words command = copy_words(arena, WORDS(clang.path));
    add_words(arena, &command, options);
    ADD(arena, &command, "-o", output);
    int status = run_program(command, input, log);
    Answer answer = {.log = terminated(arena, read_file(arena, log))};
    fputs(answer.log, stderr);
    if (status)
        fail_like(command, status);
    answer.text = terminated(arena, read_file(arena, output));
    return answer;
}

const char *parse_opencl_file(Arena *arena, const char *path, Words options) {
    Words words = clang_options(arena, options);
    ADD(arena, &words, "-x", "cl", path);
    const char *ir = run_clang(arena, words, NULL).text;
    remove_scratch();
    return ir;
}

static const char *saved(Arena *arena, const char *text) {
    const char *path = scratch_path(arena, "text");
    write_file(arena, path, text, strlen(text));
    return path;
}

/* Of two headers with one name, the first counts. */
static void add_given_headers(Arena *arena, Words *words, Words inputs) {
    Words names = {0};
    for (uint32_t i = 1; i + 1 < inputs.count; i += 2) {
        if (has_word(names, inputs.items[i]))
            continue;
        add_word(arena, &names, inputs.items[i]);
        ADD(arena, words, "-Xclang", "-remap-file", "-Xclang",
            arena_format(arena, GIVEN_HEADERS "/%s;%s", inputs.items[i],
                         saved(arena, inputs.items[i + 1])));
    }
    if (names.count)
        add_word(arena, words, "-I" GIVEN_HEADERS);
}

/* Such a source is never the same twice. */
static bool names_the_time(String text) {
    return find_text(text, "__DATE__") || find_text(text, "__TIME");
}

static void stamp_includes(Stamps *stamps, Words inputs, Words options, const char *depfile) {
    Arena *arena = stamps->arena;
    Words folders = copy_words(arena, WORDS("."));
    for (uint32_t i = 0; i < options.count; i++)
        if (starts_with(options.items[i], "-I"))
            add_word(arena, &folders, options.items[i] + strlen("-I"));
    Words listed = read_depfile(arena, depfile);
    Words headers = {0};
    for (uint32_t i = 0; i < listed.count; i++)
        if (!starts_with(listed.items[i], GIVEN_HEADERS))
            add_word(arena, &headers, listed.items[i]);
    stamp_headers(stamps, headers, folders, options);
    for (uint32_t i = 0; i < headers.count; i++)
        stamps->is_unsettled |= names_the_time(try_read_file(arena, headers.items[i]));
    for (uint32_t i = 0; i < inputs.count; i += 2) {
        stamp_source(stamps, string_of(inputs.items[i]), folders);
        stamps->is_unsettled |= names_the_time(string_of(inputs.items[i]));
    }
}

void remember_answer(Arena *arena, const char *path, Answer answer, const Stamps *stamps) {
    answer.stamps = finish_stamps(stamps);
    if (!stamps->is_unsettled)
        cache_store(arena, path, pack_answer(arena, answer));
}

Answer parse_opencl_text(Arena *arena, Words inputs, Words options, Stamps *stamps) {
    Words facts = copy_words(arena, WORDS("OpenCL source", llptx_version()));
    add_word(arena, &facts, hash_words(arena, clang_options(arena, options)));
    add_words(arena, &facts, inputs);
    const char *path = cache_path(arena, hash_words(arena, facts), ".source");
    Answer answer = recall_answer(arena, path);
    if (answer.text) {
        fputs(answer.log, stderr);
        answer.stamps.length--;
        add_words(arena, &stamps->record, unpack_words(arena, answer.stamps));
        return answer;
    }

    const char *depfile = scratch_path(arena, "source.d");
    Words words = {0};
    add_given_headers(arena, &words, inputs);
    add_words(arena, &words, clang_options(arena, options));
    ADD(arena, &words, "-MMD", "-MT", "target", "-MF", depfile, "-x", "cl", "-");
    answer = run_clang(arena, words, saved(arena, inputs.items[0]));
    stamp_includes(stamps, inputs, options, depfile);
    remove_scratch();
    remember_answer(arena, path, answer, stamps);
    return answer;
}
