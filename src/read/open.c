/* Opens modules, and sees that they are meant for one target and agree on the data layout. */
#include "read/constants.h"
#include "read/linker.h"

#include <stdio.h>

/* LLVM's layout for 64-bit NVPTX, for when no module states one. */
#define DEFAULT_LAYOUT "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"

/* A bare "nvptx" names only the family of targets, and leaves the width to the layout. */
static void check_triple(Reader *reader) {
    String triple = reader->triple;
    if (triple.length == 0 || string_is(triple, "nvptx") || string_is(triple, "nvptx64") ||
        string_starts_with(triple, STRING("nvptx64-")))
        return;
    bool is_narrow = string_starts_with(triple, STRING("nvptx-"));
    fail(reader->context->diagnostics, reader->triple_position,
         "the target triple '%.*s' is %s; use 'nvptx64-nvidia-cuda'", STRING_ARGUMENTS(triple),
         is_narrow ? "for 32-bit NVPTX, which is not supported" : "not for NVIDIA GPUs");
}

static void index_module(LlvmContext *context, LlvmModule *module, const llptx_module *input) {
    const char *data = input->size ? input->data : "";
    String contents = {data, input->size > UINT32_MAX ? UINT32_MAX : (uint32_t)input->size};
    bool is_binary = is_bitcode(contents);
    Reader base = {.context = context, .arena = context->arena, .module = module};
    base.start =
        diagnostics_add_file(context->diagnostics, module->name, data, input->size, is_binary);
    ARRAY_RESERVE(base.arena, &base.operands, 16);
    ARRAY_RESERVE(base.arena, &base.words, 32);
    module->reader = is_binary ? open_bitcode(&base, contents) : open_text(&base, contents);
    check_triple(module->reader);
}

/* libdevice serves every NVPTX layout, whichever it states. */
static bool has_layout(const Reader *reader) {
    return reader->layout_text.length && !string_is(reader->triple, "nvptx64-nvidia-gpulibs");
}

static LlvmLayout *parse_layout(const Reader *reader) {
    LlvmLayout *layout = ALLOCATE_RAW(reader->arena, LlvmLayout, 1);
    const char *problem = llvm_layout_parse(layout, reader->layout_text);
    if (problem)
        fail(reader->context->diagnostics, reader->layout_position, "the data layout %s", problem);
    return layout;
}

/* Holds a module to its own layout: for the types that every table has, at once, and for the others
 * when it uses them. */
static void hold_to_layout(Reader *reader) {
    if (!has_layout(reader))
        return;
    reader->own_layout = parse_layout(reader);
    for (LlvmType type = LLVM_I1; type <= LLVM_POINTER; type++)
        reader_check_layout(reader, type, reader->layout_position);
    if (llvm_layout_alignment(reader->own_layout, 'a', 0) !=
        llvm_layout_alignment(&reader->context->types.layout, 'a', 0))
        fail(reader->context->diagnostics, reader->layout_position,
             "this module's data layout conflicts with that of the others on how structs align");
}

/* Each rule is taken from the first eager module that states it. */
static void settle_layout(LlvmContext *context) {
    LlvmLayout layout;
    const Reader *first = NULL;
    bool all_agree = true;
    for (uint32_t i = 0; i < context->module_count; i++) {
        const Reader *reader = context->modules[i].reader;
        if (!reader || !has_layout(reader))
            continue;
        if (!first) {
            first = reader;
            layout = *parse_layout(reader);
        } else if (!string_equals(reader->layout_text, first->layout_text)) {
            all_agree = false;
            llvm_layout_merge(&layout, parse_layout(reader));
        }
    }
    if (!first)
        llvm_layout_parse(&layout, STRING(DEFAULT_LAYOUT));
    llvm_types_start(&context->types, context->arena, &layout);
    for (uint32_t i = 0; i < context->module_count && !all_agree; i++)
        if (context->modules[i].reader)
            hold_to_layout(context->modules[i].reader);
}

static String module_name(Arena *arena, const llptx_module *input, size_t index) {
    if (input->name)
        return string_of(input->name);
    char name[32];
    snprintf(name, sizeof name, "<module %u>", (unsigned)index);
    return arena_copy_string(arena, string_of(name));
}

LlvmContext *open_modules(Arena *arena, Diagnostics *diagnostics, const llptx_module *inputs,
                          size_t input_count, LlvmDebugLevel debug_level) {
    if (input_count > INT32_MAX)
        fail(diagnostics, 0, "there are too many modules");
    LlvmContext *context = ALLOCATE(arena, LlvmContext, 1);
    context->arena = arena;
    context->diagnostics = diagnostics;
    context->debug_level = debug_level;
    context->modules = ALLOCATE(arena, LlvmModule, input_count);
    context->module_count = (uint32_t)input_count;
    /* The first entry of each stands for none. */
    ARRAY_RESERVE(arena, &context->constants, 128);
    constant_add(context, (LlvmConstant){.kind = LLVM_CONSTANT_POISON});
    ARRAY_RESERVE(arena, &context->nodes, 64);
    ARRAY_PUSH(arena, &context->nodes, (LlvmNode){0});

    for (size_t i = 0; i < input_count; i++) {
        LlvmModule *module = &context->modules[i];
        module->name = module_name(arena, &inputs[i], i);
        module->is_lazy = inputs[i].lazy;
        if (!module->is_lazy)
            index_module(context, module, &inputs[i]);
    }
    settle_layout(context);
    return context;
}

void open_lazy_module(LlvmContext *context, LlvmModule *module, const llptx_module *input) {
    index_module(context, module, input);
    hold_to_layout(module->reader);
    reader_apply_annotations(module->reader);
}
