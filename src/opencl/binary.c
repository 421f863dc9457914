#include "opencl/binary.h"

#include <stdlib.h>

/* The number changes when ir/opencl.h or this format does. */
#define HEADER "//@ llptx-opencl-1 "
#define MARK "//@ "

const char *const ARGUMENT_KIND_NAMES[ARGUMENT_KIND_COUNT] = {
    "value",     "global",          "constant",  "local",           "sampler_t",       "image2d_t",
    "image3d_t", "image2d_array_t", "image1d_t", "image1d_array_t", "image1d_buffer_t"};

static const char *const TYPE_NAMES[] = {
    [BINARY_OBJECT] = "object", [BINARY_LIBRARY] = "library", [BINARY_EXECUTABLE] = "executable"};

/* Splitting drops empty words, so a dash stands for one. */
static const char *to_field(Arena *arena, const char *text) {
    return *text ? quote_word(arena, text) : "-";
}

static const char *from_field(const char *field) {
    return strcmp(field, "-") == 0 ? "" : field;
}

static void put_kernel(Arena *arena, Text *text, const KernelInfo *kernel) {
    const uint32_t *size = kernel->required_size;
    text_format(text, MARK "kernel %s %u %u %u %s\n", to_field(arena, kernel->name), size[0],
                size[1], size[2], to_field(arena, kernel->attributes));
    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        const ArgumentInfo *argument = &kernel->arguments.items[i];
        text_format(text, MARK "argument %s %u %s %s %s %s\n", ARGUMENT_KIND_NAMES[argument->kind],
                    argument->size, to_field(arena, argument->name),
                    to_field(arena, argument->type), to_field(arena, argument->access),
                    to_field(arena, argument->qualifiers));
    }
}

const char *binary_text(Arena *arena, const Binary *binary) {
    Text text = {.escape = arena->escape};
    text_format(&text, HEADER "%s\n", TYPE_NAMES[binary->type]);
    for (uint32_t i = 0; i < binary->options.count; i++)
        text_format(&text, MARK "option %s\n", quote_word(arena, binary->options.items[i]));
    for (uint32_t i = 0; i < binary->kernels.count; i++)
        put_kernel(arena, &text, &binary->kernels.items[i]);
    for (uint32_t i = 0; i < binary->modules.count; i++) {
        text_put(&text, MARK "module\n");
        text_put(&text, binary->modules.items[i]);
    }
    text_put(&text, MARK "end\n");
    return finish_text(arena, &text).data;
}

static uint32_t number_in(const char *field) {
    return (uint32_t)strtoul(field, NULL, 10);
}

static bool read_argument(Arena *arena, KernelInfo *kernel, const char **fields) {
    enum { SIZE_LIMIT = 1 << 20 };
    ArgumentInfo argument = {ARGUMENT_VALUE,        number_in(fields[2]),  from_field(fields[3]),
                             from_field(fields[4]), from_field(fields[5]), from_field(fields[6])};
    while (strcmp(fields[1], ARGUMENT_KIND_NAMES[argument.kind]) != 0)
        if (++argument.kind == ARGUMENT_KIND_COUNT)
            return false;
    ARRAY_PUSH(arena, &kernel->arguments, argument);
    return argument.kind == ARGUMENT_VALUE ? argument.size <= SIZE_LIMIT
                                           : argument.size == sizeof(uint64_t);
}

/* Reads one marked line other than the last, and the module that may follow it. */
static bool read_part(Arena *arena, Binary *binary, String *text) {
    String line = take_line(text);
    Words words = string_consume(&line, MARK) ? split_words(arena, line, " \n") : (Words){0};
    const char **fields = words.items;
    if (words.count == 1 && strcmp(fields[0], "module") == 0) {
        const char *end = find_text(*text, "\n" MARK);
        uint32_t length = end ? (uint32_t)(end + 1 - text->data) : text->length;
        add_word(arena, &binary->modules, terminated(arena, (String){text->data, length}));
        *text = (String){text->data + length, text->length - length};
    } else if (words.count == 2 && strcmp(fields[0], "option") == 0) {
        add_word(arena, &binary->options, fields[1]);
    } else if (words.count == 6 && strcmp(fields[0], "kernel") == 0) {
        KernelInfo kernel = {
            .name = fields[1],
            .attributes = from_field(fields[5]),
            .required_size = {number_in(fields[2]), number_in(fields[3]), number_in(fields[4])}};
        ARRAY_PUSH(arena, &binary->kernels, kernel);
    } else {
        return words.count == 7 && strcmp(fields[0], "argument") == 0 && binary->kernels.count &&
               read_argument(arena, &ARRAY_LAST(&binary->kernels), fields);
    }
    return true;
}

Binary read_binary(Arena *arena, String text) {
    Binary binary = {0};
    String first = take_line(&text);
    for (unsigned type = BINARY_OBJECT; type <= BINARY_EXECUTABLE; type *= 2)
        if (string_is(first, arena_format(arena, HEADER "%s\n", TYPE_NAMES[type])))
            binary.type = (BinaryType)type;
    while (binary.type && !string_starts_with(text, STRING(MARK "end\n")))
        if (!read_part(arena, &binary, &text))
            return (Binary){0};
    bool is_whole =
        binary.type == BINARY_EXECUTABLE ? binary.modules.count == 1 : binary.modules.count > 0;
    return is_whole ? binary : (Binary){0};
}
