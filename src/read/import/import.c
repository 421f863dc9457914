#include "read/import/import.h"

#include "read/import/importer.h"

/* OpenMP's runtime has a kernel for them, which the optimizer completes. */
static void import_constructors(Importer *importer, LlvmGlobal *list) {
    LlvmGlobal *kernel = llvm_find_definition(importer->llvm, STRING("__llptx_omp_construct"));
    if (!kernel)
        REFUSE(importer, "constructors need OpenMP's runtime, which is not among the modules");
    symbol_of(importer, entity_of(importer, kernel));
    symbol_of(importer, entity_of(importer, list));
}

/* Variables such as llvm.global_ctors speak to the compiler, and are not part of the program. */
static bool is_directive(Importer *importer, LlvmGlobal *global) {
    if (global->kind != LLVM_GLOBAL_VARIABLE)
        return false;
    bool is_list = string_is(global->name, "llvm.global_ctors") ||
                   string_is(global->name, "llvm.global_dtors");
    bool has_entries =
        is_list && type_info(importer, global->type)->size &&
        llvm_constant(importer->llvm, llvm_initializer(importer->llvm, global))->kind !=
            LLVM_CONSTANT_ZERO;
    if (has_entries && importer->options->has_openmp &&
        string_is(global->name, "llvm.global_ctors"))
        import_constructors(importer, global);
    if (has_entries && !importer->options->has_openmp)
        REFUSE(importer,
               "'%.*s' is not empty, but nothing runs constructors or destructors on a GPU",
               STRING_ARGUMENTS(global->name));
    return string_starts_with(global->name, STRING("llvm.")) ||
           string_is(global->section, "llvm.metadata");
}

/* Makes the symbol of one of the eager modules' definitions, if it is a root. */
static void import_root(Importer *importer, uint32_t index) {
    LlvmGlobal *global = importer->llvm->definitions.items[index];
    importer->position = global->position;
    if (is_directive(importer, global))
        return;
    if (global->kind == LLVM_GLOBAL_ALIAS) {
        if (is_exported(global) && global->linkage != LLVM_LINKAGE_INTERNAL)
            export_alias(importer, global);
    } else if (is_exported(global) || importer->is_verifying) {
        symbol_of(importer, entity_of(importer, global));
    }
}

static void import_definition(Importer *importer, SymbolId id) {
    const Entity *entity = importer->symbols.items[id];
    const Symbol *symbol = symbol_at(importer->program, id);
    importer->position = symbol->position;
    if (entity->helper) {
        ValueList parameters = start_body(importer, symbol->function, 0);
        parameters.items =
            arena_copy(importer->scratch, parameters.items, parameters.count * sizeof(Value));
        entity->helper(importer, parameters);
        builder_finish(importer->builder);
        return;
    }
    if (symbol->linkage >= LINKAGE_IMPORTED ||
        (importer->is_verifying && entity->global->module->is_lazy))
        return;
    if (symbol->kind == SYMBOL_FUNCTION)
        import_body(importer, entity);
    else if (symbol->kind == SYMBOL_VARIABLE)
        import_initializer(importer, entity);
}

typedef void Step(Importer *importer, uint32_t index);

/* Returns after a fault in the input too, so that verifying can go on to the next step. */
static void run_forgivingly(Importer *importer, Step *step, uint32_t index) {
    Diagnostics *diagnostics = importer->program->diagnostics;
    jmp_buf *outer = diagnostics->log.escape;
    jmp_buf inner;
    diagnostics->log.escape = &inner;
    switch (setjmp(inner)) {
    case 0:
        step(importer, index);
        break;
    case ESCAPE_ERROR:
        *importer->builder = (Builder){.program = importer->program};
        break;
    default:
        diagnostics->log.escape = outer;
        longjmp(*outer, ESCAPE_OUT_OF_MEMORY);
    }
    diagnostics->log.escape = outer;
    if (diagnostics->error_count >= ERROR_LIMIT)
        stop_on_errors(diagnostics);
}

static void run(Importer *importer, Step *step, uint32_t index) {
    ArenaMark mark = arena_mark(importer->scratch);
    importer->frame = (Frame){0};
    if (importer->is_verifying)
        run_forgivingly(importer, step, index);
    else
        step(importer, index);
    arena_rewind(importer->scratch, mark);
}

static void import_all(LlvmContext *llvm, Builder *builder, bool is_verifying) {
    Program *program = builder->program;
    Importer importer = {.llvm = llvm,
                         .builder = builder,
                         .program = program,
                         .options = program->options,
                         .arena = program->arena,
                         .scratch = program->scratch,
                         .is_verifying = is_verifying};
    if (program->options->opencl)
        start_opencl(&importer);
    for (uint32_t i = 0; i < llvm->definitions.count && program->options->is_whole_program; i++)
        internalize(llvm->definitions.items[i]);
    for (uint32_t i = 0; i < llvm->definitions.count; i++)
        run(&importer, import_root, i);
    /* Importing one symbol may add others. */
    for (SymbolId symbol = 1; symbol < importer.symbols.count; symbol++) {
        if (importer.symbols.items[symbol])
            run(&importer, import_definition, symbol);
    }
    stop_on_errors(program->diagnostics);
    if (program->options->debug == DEBUG_FULL && !is_verifying)
        finish_debug_information(&importer);
    for (uint32_t i = 0; i < llvm->module_count; i++) {
        if (llvm->modules[i].assembly.length)
            ARRAY_PUSH(program->arena, &program->module_assembly, llvm->modules[i].assembly);
    }
}

void import_program(LlvmContext *llvm, Builder *builder) {
    import_all(llvm, builder, false);
}

void import_verify(LlvmContext *llvm, Builder *builder) {
    import_all(llvm, builder, true);
}
