/* Reads all that compiling would leave unread, for the faults in it. */
#include "read/builder.h"
#include "read/linker.h"

static void read_type(Reader *reader, void *index) {
    reader_resolve_type(reader, WRITTEN_BIT | *(const uint32_t *)index);
}

static void read_initializer(Reader *reader, void *global) {
    llvm_initializer(reader->context, global);
}

static void read_node(Reader *reader, void *id) {
    llvm_node(reader->context, *(const LlvmMetadata *)id);
}

void verify_new_nodes(LlvmContext *context) {
    while (context->verified_node_count < context->nodes.count) {
        LlvmMetadata id = context->verified_node_count++;
        LlvmNode node = context->nodes.items[id];
        if (node.kind == LLVM_NODE_UNREAD && !context->modules[node.count].is_lazy)
            reader_try(context->modules[node.count].reader, read_node, &id);
    }
}

static void verify_body(LlvmContext *context, LlvmGlobal *function, Arena *scratch) {
    ArenaMark mark = arena_mark(scratch);
    builder_read_body(function, scratch);
    arena_rewind(scratch, mark);
    verify_new_nodes(context);
}

/* All but the bodies of the definitions that prevail. */
static void verify_module(Reader *reader, Arena *scratch) {
    for (uint32_t i = 0; i < reader->written_types.count; i++)
        reader_try(reader, read_type, &i);
    for (uint32_t i = 0; i < reader->globals.count; i++) {
        LlvmGlobal *global = reader->globals.items[i].global;
        if (!global || !llvm_is_defined(global))
            continue;
        if (global->kind != LLVM_GLOBAL_FUNCTION)
            reader_try(reader, read_initializer, global);
        else if (!global->prevails)
            verify_body(reader->context, global, scratch);
    }
}

LlvmContext *llvm_verify(Arena *arena, Arena *scratch, Diagnostics *diagnostics,
                         const llptx_module *modules, size_t module_count) {
    LlvmContext *context =
        open_modules(arena, diagnostics, modules, module_count, LLVM_DEBUG_VARIABLES);
    context->is_verifying = true;
    link_modules(context, modules);
    for (uint32_t i = 0; i < context->module_count; i++)
        if (!context->modules[i].is_lazy)
            verify_module(context->modules[i].reader, scratch);
    verify_new_nodes(context);
    for (uint32_t i = 0; diagnostics->error_count && i < context->definitions.count; i++)
        if (context->definitions.items[i]->kind == LLVM_GLOBAL_FUNCTION)
            verify_body(context, context->definitions.items[i], scratch);
    stop_on_errors(diagnostics);
    return context;
}
