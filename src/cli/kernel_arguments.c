#include "cli/kernel_arguments.h"

#include "cli/command_line.h"

/* One word, and the parameter that it is for. */
typedef struct Pairing {
    Arena *arena;
    const Kernel *kernel;
    uint32_t index;
    Parameter parameter;
    const char *word;
} Pairing;

static const char *describe(Arena *arena, Parameter parameter) {
    if (parameter.kind == PARAMETER_BYTES)
        return arena_format(arena, "%u bytes", parameter.size);
    return arena_format(arena, "%.*s", STRING_ARGUMENTS(parameter.type));
}

static _Noreturn void refuse(const Pairing *pairing, const char *why) {
    die(EXIT_USAGE, "argument %u of '%.*s' takes %s, but '%s' %s", pairing->index + 1,
        STRING_ARGUMENTS(pairing->kernel->name), describe(pairing->arena, pairing->parameter),
        pairing->word, why);
}

static uint64_t read_number(const Pairing *pairing, const NumberType *type, String text) {
    uint64_t bits;
    const char *fault = parse_number(type, text, &bits);
    if (fault)
        refuse(pairing, arena_format(pairing->arena, "%s %s", fault, type->name));
    return bits;
}

/* The type of a number that names none. Signedness is the user's to choose, since IR has none. */
static const NumberType *implied_type(const Pairing *pairing) {
    Parameter parameter = pairing->parameter;
    NumberKind kind = pairing->word[0] == '-' ? NUMBER_SIGNED : NUMBER_UNSIGNED;
    const NumberType *type =
        number_type_of(parameter.kind == PARAMETER_FLOAT ? NUMBER_FLOAT : kind, parameter.size);
    if (!type || parameter.kind == PARAMETER_BYTES)
        refuse(pairing, "has no type; give one for each field, as in f32:1,2,i64:3");
    if (parameter.kind == PARAMETER_BITS && parameter.size > 1) {
        unsigned width = 8 * parameter.size;
        refuse(pairing, arena_format(pairing->arena,
                                     "could be an integer or a float; write i%u:%s or f%u:%s",
                                     width, pairing->word, width, pairing->word));
    }
    return type;
}

static void check_kind(const Pairing *pairing, const NumberType *type) {
    ParameterKind kind = pairing->parameter.kind;
    if (kind == PARAMETER_INTEGER && type->kind == NUMBER_FLOAT)
        refuse(pairing, "is a float");
    if (kind == PARAMETER_FLOAT && type->kind != NUMBER_FLOAT)
        refuse(pairing, "is an integer");
}

/* `TYPE:VALUE,...`: lays the fields out as C would. One with no type has that of the one before. */
static void read_fields(const Pairing *pairing, char *value) {
    const NumberType *type = NULL;
    uint64_t size = 0;
    for (const char *next = pairing->word;; next++) {
        String field = {next, (uint32_t)strcspn(next, ",:")};
        if (next[field.length] == ':') {
            type = number_type_named(field);
            next += field.length + 1;
            field = (String){next, (uint32_t)strcspn(next, ",")};
        }
        if (!type)
            refuse(pairing, "names no known type; see `llptx run --help`");
        check_kind(pairing, type);
        uint64_t bits = read_number(pairing, type, field);
        size = align_up(size, type->size) + type->size;
        if (size <= pairing->parameter.size)
            memcpy(value + size - type->size, &bits, type->size);
        next += field.length;
        if (!*next)
            break;
    }
    bool is_padded = pairing->parameter.kind == PARAMETER_BYTES;
    if (align_up(size, is_padded ? pairing->parameter.alignment : 1) != pairing->parameter.size &&
        size != pairing->parameter.size)
        refuse(pairing, arena_format(pairing->arena, "has %u bytes", (unsigned)size));
}

static Argument parse_argument(const Pairing *pairing) {
    Parameter parameter = pairing->parameter;
    if (!parameter.size)
        refuse(pairing, "cannot be passed as that");
    Argument argument = {.value = ALLOCATE(pairing->arena, char, parameter.size)};
    argument.is_buffer = parse_buffer(pairing->arena, pairing->word, &argument.buffer);
    if (argument.is_buffer) {
        if (parameter.size != sizeof(uint64_t) || parameter.kind == PARAMETER_FLOAT)
            refuse(pairing, "is a buffer, which needs a pointer");
    } else if (strchr(pairing->word, ':')) {
        read_fields(pairing, argument.value);
    } else {
        uint64_t bits = read_number(pairing, implied_type(pairing), string_of(pairing->word));
        memcpy(argument.value, &bits, parameter.size);
    }
    return argument;
}

static _Noreturn void refuse_count(Arena *arena, const Kernel *kernel, uint32_t given) {
    uint32_t count = kernel->parameters.count;
    Text types = {.escape = arena->escape};
    for (uint32_t i = 0; i < count; i++)
        text_format(&types, "%s%s", i ? ", " : "", describe(arena, kernel->parameters.items[i]));
    die(EXIT_USAGE, "'%.*s(%s)' takes %u argument%s after `--`, not %u",
        STRING_ARGUMENTS(kernel->name), finish_text(arena, &types).data, count,
        count == 1 ? "" : "s", given);
}

Argument *parse_arguments(Arena *arena, const Kernel *kernel, char **words) {
    uint32_t count = 0;
    while (words[count])
        count++;
    if (count != kernel->parameters.count)
        refuse_count(arena, kernel, count);
    Argument *arguments = ALLOCATE(arena, Argument, count);
    for (uint32_t i = 0; i < count; i++)
        arguments[i] =
            parse_argument(&(Pairing){arena, kernel, i, kernel->parameters.items[i], words[i]});
    return arguments;
}
