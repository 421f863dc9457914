/* The eager modules' names are linked at once. A name that none of them defines is sought in the
 * lazy modules when it is first resolved. */
#include "read/builder.h"
#include "read/constants.h"
#include "read/linker.h"

/* All the globals of one name that are not internal. */
typedef struct LinkedName {
    LlvmGlobal *global; /* the one that prevails */
    bool is_sought;     /* the lazy modules have been searched for it */
} LinkedName;

typedef struct Linker {
    const llptx_module *inputs;
    ARRAY(LinkedName) names;
    StringMap name_indices; /* to one more than an index of `names` */
    StringMap comdats;      /* to one more than the index of the first module that has it */
} Linker;

/* How firmly a global claims its name. */
typedef enum Strength {
    STRENGTH_WEAK_DECLARATION,
    STRENGTH_DECLARATION,
    STRENGTH_COPY,
    STRENGTH_DISCARDED, /* with its comdat; it still serves if nothing else defines the name */
    STRENGTH_LINK_ONCE,
    STRENGTH_WEAK,
    STRENGTH_COMMON,
    STRENGTH_STRONG,
} Strength;

static bool is_local(const LlvmGlobal *global) {
    return global->linkage == LLVM_LINKAGE_INTERNAL || global->name.length == 0;
}

static LinkedName *find_name(LlvmContext *context, String name) {
    Linker *linker = context->linker;
    uint32_t *slot = string_map_slot(context->arena, &linker->name_indices, llvm_symbol_name(name));
    if (!*slot) {
        ARRAY_PUSH(context->arena, &linker->names, (LinkedName){0});
        *slot = linker->names.count;
    }
    return &linker->names.items[*slot - 1];
}

/* ---- Eager modules ---- */

/* A comdat is kept from the first module that has it. */
static bool is_discarded(LlvmContext *context, const LlvmGlobal *global) {
    if (global->comdat.length == 0 || !llvm_is_defined(global))
        return false;
    uint32_t module = (uint32_t)(global->module - context->modules) + 1;
    uint32_t *owner = string_map_slot(context->arena, &context->linker->comdats, global->comdat);
    if (!*owner)
        *owner = module;
    return *owner != module;
}

static Strength strength_of(LlvmContext *context, const LlvmGlobal *global) {
    static const uint8_t strengths[] = {
        [LLVM_LINKAGE_EXTERNAL] = STRENGTH_STRONG,
        [LLVM_LINKAGE_WEAK] = STRENGTH_WEAK,
        [LLVM_LINKAGE_LINK_ONCE] = STRENGTH_LINK_ONCE,
        [LLVM_LINKAGE_COMMON] = STRENGTH_COMMON,
        [LLVM_LINKAGE_AVAILABLE_EXTERNALLY] = STRENGTH_COPY,
        [LLVM_LINKAGE_APPENDING] = STRENGTH_STRONG,
    };
    if (!llvm_is_defined(global))
        return global->linkage == LLVM_LINKAGE_EXTERN_WEAK ? STRENGTH_WEAK_DECLARATION
                                                           : STRENGTH_DECLARATION;
    return is_discarded(context, global) ? STRENGTH_DISCARDED : strengths[global->linkage];
}

static void report_clash(LlvmContext *context, const LlvmGlobal *first, const LlvmGlobal *second,
                         const char *how) {
    report(context->diagnostics, second->position, "'%.*s' %s '%.*s' and '%.*s'",
           STRING_ARGUMENTS(first->name), how, STRING_ARGUMENTS(first->module->name),
           STRING_ARGUMENTS(second->module->name));
}

static void check_same_kind(LlvmContext *context, const LlvmGlobal *first,
                            const LlvmGlobal *second) {
    if (first->kind == second->kind || first->kind == LLVM_GLOBAL_ALIAS ||
        second->kind == LLVM_GLOBAL_ALIAS)
        return;
    report_clash(context, first, second, "is a function in only one of");
    reader_abandon(second->module->reader);
}

static void push_elements(Reader *reader, LlvmValue array) {
    LlvmContext *context = reader->context;
    const LlvmConstant *constant = llvm_constant(context, array);
    const LlvmTypeInfo *type = llvm_type(context, constant->type);
    for (uint64_t i = 0; i < type->count; i++)
        reader_push_operand(reader, llvm_constant_element(context, array, i), type->element);
}

/* Makes `first` the two arrays joined. */
static void append_arrays(LlvmContext *context, LlvmGlobal *first, LlvmGlobal *second) {
    enum { LENGTH_LIMIT = 1 << 20 };
    const LlvmTypeInfo *head = llvm_type(context, first->type);
    const LlvmTypeInfo *tail = llvm_type(context, second->type);
    if (first->linkage != second->linkage || head->element != tail->element) {
        report_clash(context, first, second, "is appending, and differs in linkage or type in");
        return;
    }
    if (head->count > LENGTH_LIMIT || tail->count > LENGTH_LIMIT - head->count) {
        report_clash(context, first, second, "passes the limit of 2^20 elements when joined from");
        return;
    }
    Reader *reader = second->module->reader;
    uint32_t base = reader->operands.count;
    push_elements(reader, llvm_initializer(context, first));
    push_elements(reader, llvm_initializer(context, second));
    LlvmTypeInfo shape = {
        .kind = LLVM_TYPE_ARRAY, .element = head->element, .count = head->count + tail->count};
    LlvmType type = reader_compound_type(reader, shape, second->position);
    first->initializer = constant_aggregate(reader, type, base, second->position);
    first->type = type;
}

/* Which of two globals of one name prevails; `first` is from the earlier module. */
static LlvmGlobal *choose(LlvmContext *context, LlvmGlobal *first, LlvmGlobal *second) {
    check_same_kind(context, first, second);
    Strength held = strength_of(context, first);
    Strength claimed = strength_of(context, second);
    if (held != claimed)
        return claimed > held ? second : first;
    if (held == STRENGTH_COMMON) {
        first->alignment = second->alignment = max_u32(first->alignment, second->alignment);
        bool is_larger =
            llvm_type(context, second->type)->size > llvm_type(context, first->type)->size;
        return is_larger ? second : first;
    }
    if (first->linkage == LLVM_LINKAGE_APPENDING || second->linkage == LLVM_LINKAGE_APPENDING)
        append_arrays(context, first, second);
    else if (held == STRENGTH_STRONG)
        report_clash(context, first, second, "is defined in both");
    return first;
}

static bool is_used_list(const LlvmGlobal *global) {
    return string_is(global->name, "llvm.used") || string_is(global->name, "llvm.compiler.used");
}

static void claim_name(Reader *reader, void *argument) {
    LlvmContext *context = reader->context;
    LlvmGlobal *global = reader_global(reader, *(const uint32_t *)argument);
    is_discarded(context, global); /* claims the comdat */
    if (is_local(global) || is_used_list(global))
        return;
    LinkedName *name = find_name(context, global->name);
    name->global = name->global ? choose(context, name->global, global) : global;
}

/* Says what prevails over a global, unless a lazy module may yet have a say. */
static void settle_global(LlvmContext *context, LlvmGlobal *global) {
    if (is_used_list(global))
        return;
    LlvmGlobal *prevailing = is_local(global) ? global : find_name(context, global->name)->global;
    if (!prevailing || !llvm_is_defined(prevailing))
        return;
    global->resolved = prevailing;
    global->prevails = prevailing == global && !(is_local(global) && is_discarded(context, global));
    if (global->prevails)
        ARRAY_PUSH(context->arena, &context->definitions, global);
}

static void mark_used(Reader *reader, void *argument) {
    LlvmContext *context = reader->context;
    const LlvmConstant *list = llvm_constant(context, llvm_initializer(context, argument));
    for (uint32_t i = 0; list->kind == LLVM_CONSTANT_AGGREGATE && i < list->count; i++) {
        LlvmGlobal *global = llvm_strip_casts(context, list->elements[i]);
        if (global)
            (global->resolved ? global->resolved : global)->flags |= LLVM_GLOBAL_USED;
    }
}

static void finish_module(Reader *reader) {
    for (uint32_t i = 0; i < reader->globals.count; i++)
        if (reader->globals.items[i].global)
            settle_global(reader->context, reader->globals.items[i].global);
    for (uint32_t i = 0; i < reader->globals.count; i++) {
        LlvmGlobal *global = reader->globals.items[i].global;
        if (!global || global->kind != LLVM_GLOBAL_VARIABLE || !llvm_is_defined(global))
            continue;
        if (is_used_list(global))
            reader_try(reader, mark_used, global);
        else if (string_is(global->name, "llvm.global.annotations"))
            reader_try(reader, reader_apply_source_annotations, global);
    }
    reader_apply_annotations(reader);
}

void link_modules(LlvmContext *context, const llptx_module *inputs) {
    context->linker = ALLOCATE(context->arena, Linker, 1);
    context->linker->inputs = inputs;
    for (uint32_t i = 0; i < context->module_count; i++) {
        Reader *reader = context->modules[i].reader;
        for (uint32_t index = 0; reader && index < reader->globals.count; index++)
            reader_try(reader, claim_name, &index);
    }
    for (uint32_t i = 0; i < context->module_count; i++)
        if (context->modules[i].reader)
            finish_module(context->modules[i].reader);
}

LlvmContext *llvm_link(Arena *arena, Diagnostics *diagnostics, const llptx_module *modules,
                       size_t module_count, LlvmDebugLevel debug_level) {
    LlvmContext *context = open_modules(arena, diagnostics, modules, module_count, debug_level);
    link_modules(context, modules);
    stop_on_errors(diagnostics);
    return context;
}

/* ---- On demand ---- */

/* The definition in the first lazy module that has one, or null. */
static LlvmGlobal *search_lazy_modules(LlvmContext *context, String name) {
    for (uint32_t i = 0; i < context->module_count; i++) {
        LlvmModule *module = &context->modules[i];
        if (!module->is_lazy)
            continue;
        if (!module->reader) {
            uint32_t error_count = context->diagnostics->error_count;
            open_lazy_module(context, module, &context->linker->inputs[i]);
            if (context->diagnostics->error_count > error_count)
                stop_on_errors(context->diagnostics);
        }
        uint32_t number = module->reader->methods->find_global(module->reader, name);
        LlvmGlobal *global = number ? reader_global(module->reader, number - 1) : NULL;
        if (global && llvm_is_defined(global) && !is_local(global))
            return global;
    }
    return NULL;
}

static LinkedName *seek_name(LlvmContext *context, String name) {
    LinkedName *linked = find_name(context, name);
    if (!linked->is_sought && !(linked->global && llvm_is_defined(linked->global)) &&
        !string_starts_with(name, STRING("llvm."))) {
        LlvmGlobal *definition = search_lazy_modules(context, name);
        if (definition)
            linked->global = definition;
    }
    linked->is_sought = true;
    return linked;
}

LlvmGlobal *llvm_resolve(LlvmContext *context, LlvmGlobal *global) {
    if (global->resolved)
        return global->resolved;
    if (is_local(global))
        return global;
    LinkedName *linked = seek_name(context, global->name);
    if (!linked->global)
        linked->global = global;
    check_same_kind(context, linked->global, global);
    global->resolved = linked->global;
    return global->resolved;
}

LlvmGlobal *llvm_find_definition(LlvmContext *context, String name) {
    /* The map keeps pointing at the name, which is the caller's. */
    if (!string_map_get(&context->linker->name_indices, name))
        name = arena_copy_string(context->arena, name);
    LlvmGlobal *global = seek_name(context, name)->global;
    return global && llvm_is_defined(global) ? global : NULL;
}

static LlvmValue cached_initializer(LlvmGlobal *global) {
    Reader *reader = global->module->reader;
    if (!global->initializer)
        global->initializer = reader->methods->read_initializer(reader, global);
    return global->initializer;
}

/* The global that an alias points into; null if it is not a cast of one, or a fixed offset. */
static LlvmGlobal *alias_base(const LlvmContext *context, LlvmValue aliasee) {
    const LlvmConstant *constant = llvm_constant(context, aliasee);
    while (constant->kind == LLVM_CONSTANT_EXPRESSION) {
        const LlvmInstruction *expression = constant->expression;
        for (uint32_t i = 1; i < expression->operand_count; i++)
            if (llvm_constant(context, expression->operands[i])->kind != LLVM_CONSTANT_INTEGER)
                return NULL;
        constant = llvm_constant(context, expression->operands[0]);
    }
    return constant->kind == LLVM_CONSTANT_GLOBAL ? constant->global : NULL;
}

static void check_alias(LlvmContext *context, LlvmGlobal *alias) {
    Reader *reader = alias->module->reader;
    LlvmGlobal *link = alias;
    for (uint32_t length = 0; link->kind == LLVM_GLOBAL_ALIAS; length++) {
        if (length == LLVM_NESTING_LIMIT)
            READER_FAULT(reader, alias->position,
                         "the alias '%.*s' leads round a cycle, or through over %d others",
                         STRING_ARGUMENTS(alias->name), LLVM_NESTING_LIMIT);
        link = alias_base(context, cached_initializer(link));
        if (!link)
            READER_FAULT(reader, alias->position, "the alias '%.*s' does not point at a global",
                         STRING_ARGUMENTS(alias->name));
        link = llvm_resolve(context, link);
    }
}

LlvmValue llvm_initializer(LlvmContext *context, LlvmGlobal *global) {
    if (global->kind == LLVM_GLOBAL_ALIAS)
        check_alias(context, global);
    return cached_initializer(global);
}

const LlvmBody *llvm_read_body(LlvmContext *context, LlvmGlobal *function, Arena *scratch) {
    const Reader *reader = function->module->reader;
    uint32_t error_count = context->diagnostics->error_count;
    uint32_t abandon_count = reader->abandon_count;
    const LlvmBody *body = builder_read_body(function, scratch);
    if (context->is_verifying)
        verify_new_nodes(context);
    if (context->diagnostics->error_count > error_count || reader->abandon_count > abandon_count ||
        !body->order)
        stop_on_errors(context->diagnostics);
    return body;
}
