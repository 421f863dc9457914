/* `llptx opencl-build`, which the platform runs so that clang and the cache's writing stay out of
 * the application's process. A request comes on standard input, the log goes to standard error,
 * and a binary goes to standard output only if all went well. */
#include "cli/commands.h"
#include "cli/opencl.h"
#include "driver/architectures.h"
#include "driver/files.h"
#include "opencl/binary.h"
#include "opencl/language.h"
#include "opencl/source.h"
#include "toolkit/cuda.h"
#include "toolkit/opencl.h"

#include <stdlib.h>

static const char HELP[] = "usage: llptx opencl-build\n"
                           "\n"
                           "Builds a program for llptx's OpenCL platform, which runs it.\n";

/* An option that trades precision for speed holds only if every part was compiled with it. */
static Binary join_binaries(Arena *arena, Words texts) {
    Binary library = {.type = BINARY_LIBRARY};
    bool all_flush = true;
    bool any_is_precise = false;
    for (uint32_t i = 0; i < texts.count; i++) {
        Binary part = read_binary(arena, string_of(texts.items[i]));
        add_words(arena, &library.modules, part.modules);
        all_flush &= has_word(part.options, "-ftz=1");
        any_is_precise |= has_word(part.options, "-prec-sqrt=1");
        if (has_word(part.options, "-lineinfo"))
            add_word(arena, &library.options, "-lineinfo");
    }
    ADD(arena, &library.options, all_flush ? "-ftz=1" : "-ftz=0",
        any_is_precise ? "-prec-sqrt=1" : "-prec-sqrt=0");
    return library;
}

static const char *link_executable(Arena *arena, const Binary *binary, const char *capability) {
    Compilation compilation = {.arena = arena};
    Architecture architecture = nearest_known(arena, (unsigned)strtoul(capability, NULL, 10));
    add_word(arena, &compilation.options, architecture_name(arena, "-arch=sm_", architecture));
    for (uint32_t i = 0; i < binary->modules.count; i++) {
        const char *ir = binary->modules.items[i];
        ARRAY_PUSH(
            arena, &compilation.modules,
            (llptx_module){arena_format(arena, "<IR of source %u>", i + 1), ir, strlen(ir), 0});
    }
    return compile_opencl_modules(&compilation, binary->options).data;
}

static void stamp_compiler(Arena *arena, Stamps *stamps) {
    Words files = copy_words(arena, WORDS(own_program(arena), find_libdevice(arena)));
    add_words(arena, &files, find_opencl_builtins(arena));
    for (uint32_t i = 0; i < files.count; i++)
        if (files.items[i])
            stamp_file(stamps, files.items[i]);
}

void command_opencl_build(Arena *arena, CommandLine *line) {
    take_help(line, HELP);
    Words request = unpack_words(arena, read_file(arena, "-"));
    if (request.count <= REQUEST_INPUTS)
        die(EXIT_USAGE, "standard input holds no request");
    const char *task = request.items[REQUEST_TASK];
    bool only_links = strcmp(task, "link") == 0;
    Words inputs = {request.items + REQUEST_INPUTS, request.count - REQUEST_INPUTS, 0};
    OpenclOptions options = read_option_text(arena, request.items[REQUEST_OPTIONS],
                                             only_links ? OPENCL_LINKING : OPENCL_COMPILING);
    Stamps stamps = start_stamps(arena);
    Answer answer = {.log = ""};
    Binary binary = {.type = BINARY_OBJECT, .options = options.compiler};
    if (only_links) {
        binary = join_binaries(arena, inputs);
    } else {
        answer = parse_opencl_text(arena, inputs, options.clang, &stamps);
        add_word(arena, &binary.modules, answer.text);
    }
    bool is_final = strcmp(task, "compile") != 0 && !options.creates_library;
    answer.text = is_final ? link_executable(arena, &binary, request.items[REQUEST_CAPABILITY])
                           : binary_text(arena, &binary);
    stamp_compiler(arena, &stamps);
    remember_answer(arena, answer_path(arena, request), answer, &stamps);
    print_bytes(answer.text, strlen(answer.text));
}
