/* clang writes each definition's head and each node on a line of its own. */
#include "opencl/kernels.h"

#include "support/map.h"

#include <stdlib.h>

typedef struct Module {
    Arena *arena;
    Words nodes;        /* what lies between each tuple's braces */
    StringMap node_ids; /* from a name such as "!7" to one past an index of `nodes` */
} Module;

static void index_nodes(Module *module, String ir) {
    while (ir.length) {
        String line = take_line(&ir);
        const char *equals = line.data[0] == '!' ? find_text(line, " = !{") : NULL;
        const char *end = equals ? memrchr(equals, '}', line.length - (equals - line.data)) : NULL;
        if (!end)
            continue;
        const char *start = equals + strlen(" = !{");
        add_word(module->arena, &module->nodes,
                 terminated(module->arena, (String){start, (uint32_t)(end - start)}));
        String name = {line.data, (uint32_t)(equals - line.data)};
        *string_map_slot(module->arena, &module->node_ids, name) = module->nodes.count;
    }
}

/* The tuple that is attached to a definition; empty if none is. */
static const char *attached(const Module *module, const char *head, const char *kind) {
    const char *name = strstr(head, arena_format(module->arena, " !%s !", kind));
    if (!name)
        return "";
    name += strlen(kind) + strlen(" ! ");
    uint32_t id = string_map_get(&module->node_ids, (String){name, (uint32_t)strcspn(name, " ")});
    return id ? module->nodes.items[id - 1] : "";
}

static uint32_t take_number(const char **tuple) {
    const char *type = strstr(*tuple, "i32 ");
    return type ? (uint32_t)strtoul(type + strlen("i32 "), (char **)tuple, 10) : 0;
}

static const char *take_string(Arena *arena, const char **tuple) {
    const char *start = strchr(*tuple, '"');
    const char *end = start ? strchr(++start, '"') : NULL;
    if (!end)
        return "";
    *tuple = end + 1;
    return terminated(arena, (String){start, (uint32_t)(end - start)});
}

static void read_arguments(const Module *module, const char *head, KernelInfo *kernel) {
    Arena *arena = module->arena;
    const char *spaces = attached(module, head, "kernel_arg_addr_space");
    const char *names = attached(module, head, "kernel_arg_name");
    const char *types = attached(module, head, "kernel_arg_type");
    const char *base_types = attached(module, head, "kernel_arg_base_type");
    const char *accesses = attached(module, head, "kernel_arg_access_qual");
    const char *qualifiers = attached(module, head, "kernel_arg_type_qual");
    while (strstr(spaces, "i32 ")) {
        ArgumentInfo argument = {.kind = take_number(&spaces) % ARGUMENT_SAMPLER,
                                 .name = take_string(arena, &names),
                                 .type = take_string(arena, &types),
                                 .access = take_string(arena, &accesses),
                                 .qualifiers = take_string(arena, &qualifiers)};
        const char *base_type = take_string(arena, &base_types);
        for (unsigned kind = ARGUMENT_SAMPLER; kind < ARGUMENT_KIND_COUNT; kind++)
            if (strcmp(base_type, ARGUMENT_KIND_NAMES[kind]) == 0)
                argument.kind = (ArgumentKind)kind;
        ARRAY_PUSH(arena, &kernel->arguments, argument);
    }
}

/* From a tuple such as `<4 x i32> poison, i32 0`, whose number says whether the type is signed. */
static const char *hinted_type(Arena *arena, const char *tuple) {
    static const char *const integers[][2] = {
        {"i8", "char"}, {"i16", "short"}, {"i32", "int"}, {"i64", "long"}};
    Words words = split_words(arena, string_of(tuple), " <>,");
    bool is_vector = words.count == 6;
    if (!is_vector && words.count != 4)
        return "";
    const char *name = words.items[is_vector ? 2 : 0];
    const char *sign = name[0] == 'i' && strcmp(ARRAY_LAST(&words), "0") == 0 ? "u" : "";
    for (size_t i = 0; i < COUNT_OF(integers); i++)
        if (strcmp(name, integers[i][0]) == 0)
            name = integers[i][1];
    return arena_format(arena, "%s%s%s", sign, name, is_vector ? words.items[0] : "");
}

static void read_size(const Module *module, const char *head, const char *kind, uint32_t size[3],
                      Words *attributes) {
    const char *tuple = attached(module, head, kind);
    for (int axis = 0; axis < 3; axis++)
        size[axis] = take_number(&tuple);
    if (size[0])
        add_word(module->arena, attributes,
                 arena_format(module->arena, "%s(%u,%u,%u)", kind, size[0], size[1], size[2]));
}

static KernelInfo read_kernel(const Module *module, const char *name, const char *head) {
    Arena *arena = module->arena;
    KernelInfo kernel = {.name = terminated(arena, (String){name, (uint32_t)strcspn(name, "(")})};
    Words attributes = {0};
    read_size(module, head, "reqd_work_group_size", kernel.required_size, &attributes);
    read_size(module, head, "work_group_size_hint", (uint32_t[3]){0}, &attributes);
    const char *type = hinted_type(arena, attached(module, head, "vec_type_hint"));
    if (*type)
        add_word(arena, &attributes, arena_format(arena, "vec_type_hint(%s)", type));
    kernel.attributes = join_words(arena, attributes, " ");
    read_arguments(module, head, &kernel);
    return kernel;
}

String describe_kernels(Arena *arena, String ir, KernelInfos *kernels) {
    static const char convention[] = " ptx_kernel void @";
    Module module = {.arena = arena};
    index_nodes(&module, ir);
    Text text = {.escape = arena->escape};
    while (ir.length) {
        String line = take_line(&ir);
        const char *head = string_starts_with(line, STRING("define "))
                               ? strstr(terminated(arena, line), convention)
                               : NULL;
        if (head) {
            KernelInfo kernel = read_kernel(&module, head + strlen(convention), head);
            ARRAY_PUSH(arena, kernels, kernel);
            const uint32_t *size = kernel.required_size;
            if (size[0])
                line = replace_text(arena, line, ") #",
                                    arena_format(arena, ") \"nvvm.reqntid\"=\"%u,%u,%u\" #",
                                                 size[0], size[1], size[2]));
        }
        text_string(&text, line);
    }
    return finish_text(arena, &text);
}
