/* From LLVM's globals to the program's symbols. */
#include "read/import/importer.h"

static Entity *new_entity(Importer *importer, LlvmGlobal *global) {
    Entity *entity = ALLOCATE(importer->arena, Entity, 1);
    entity->global = global;
    ARRAY_PUSH(importer->arena, &importer->entities, entity);
    return entity;
}

static LlvmType vprintf_type(Importer *importer) {
    static const LlvmType parameters[] = {LLVM_POINTER, LLVM_POINTER};
    LlvmTypeInfo type = {
        .kind = LLVM_TYPE_FUNCTION, .result = LLVM_I32, .count = 2, .members = parameters};
    return llvm_compound_type(&importer->llvm->types, type);
}

Entity *vprintf_entity(Importer *importer) {
    if (!importer->vprintf) {
        LlvmGlobal *declaration = ALLOCATE(importer->arena, LlvmGlobal, 1);
        *declaration = (LlvmGlobal){.name = STRING("vprintf"),
                                    .position = importer->position,
                                    .kind = LLVM_GLOBAL_FUNCTION,
                                    .type = vprintf_type(importer)};
        importer->vprintf = new_entity(importer, declaration);
        declaration->imported = importer->entities.count;
    }
    return importer->vprintf;
}

/* A declaration of vprintf and the calls that stand for printf share one symbol. */
static uint32_t add_entity(Importer *importer, LlvmGlobal *global) {
    bool is_function = global->kind == LLVM_GLOBAL_FUNCTION;
    bool is_declared = is_function && !llvm_is_defined(global);
    String name = global->name;
    if (is_declared && string_is(name, "vprintf"))
        return vprintf_entity(importer)->global->imported;
    Entity *entity = new_entity(importer, global);
    entity->is_printf = is_declared && string_is(name, "printf");
    entity->is_intrinsic =
        is_declared && (string_starts_with(name, STRING("llvm.")) ||
                        string_is(name, "__nvvm_reflect") || string_is(name, "__nvvm_reflect_ocl"));
    return importer->entities.count;
}

Entity *entity_of(Importer *importer, LlvmGlobal *global) {
    if (!global->imported) {
        LlvmGlobal *resolved = llvm_resolve(importer->llvm, global);
        if (!resolved->imported)
            resolved->imported = add_entity(importer, resolved);
        global->imported = resolved->imported;
    }
    return importer->entities.items[global->imported - 1];
}

/* clang marks a kernel only where it is defined, so llptx_cuda.h gives each a section. */
static bool is_kernel(const LlvmGlobal *global) {
    return global->kind == LLVM_GLOBAL_FUNCTION &&
           (global->attributes.flags & LLVM_FUNCTION_KERNEL ||
            string_is(global->section, ".nv.kernel"));
}

bool is_exported(const LlvmGlobal *global) {
    if (!llvm_is_defined(global) || global->module->is_lazy ||
        global->linkage == LLVM_LINKAGE_AVAILABLE_EXTERNALLY)
        return false;
    return is_kernel(global) || global->flags & LLVM_GLOBAL_USED ||
           (global->linkage != LLVM_LINKAGE_INTERNAL && global->linkage != LLVM_LINKAGE_LINK_ONCE);
}

void internalize(LlvmGlobal *global) {
    if (global->kind != LLVM_GLOBAL_VARIABLE && is_exported(global) && !is_kernel(global) &&
        !(global->flags & LLVM_GLOBAL_USED))
        global->linkage = LLVM_LINKAGE_INTERNAL;
}

static Linkage linkage_of(const LlvmGlobal *global) {
    if (!llvm_is_defined(global))
        return global->linkage == LLVM_LINKAGE_EXTERN_WEAK ? LINKAGE_IMPORTED_WEAK
                                                           : LINKAGE_IMPORTED;
    /* Any copy of code or of constants serves; any other variable must be one for the program. */
    bool may_be_copied =
        global->kind == LLVM_GLOBAL_FUNCTION || global->flags & LLVM_GLOBAL_CONSTANT;
    if (global->linkage == LLVM_LINKAGE_AVAILABLE_EXTERNALLY)
        return may_be_copied ? LINKAGE_INTERNAL : LINKAGE_IMPORTED;
    if (global->module->is_lazy && !is_kernel(global))
        return LINKAGE_INTERNAL;
    switch (global->linkage) {
    case LLVM_LINKAGE_INTERNAL:
        return LINKAGE_INTERNAL;
    case LLVM_LINKAGE_COMMON:
        return LINKAGE_COMMON;
    case LLVM_LINKAGE_WEAK:
        return LINKAGE_WEAK;
    case LLVM_LINKAGE_LINK_ONCE:
        /* The host finds a variable by its name, even a constant one. */
        return global->kind == LLVM_GLOBAL_FUNCTION && global->flags & LLVM_GLOBAL_ODR &&
                       !is_exported(global)
                   ? LINKAGE_INTERNAL
                   : LINKAGE_WEAK;
    default:
        return LINKAGE_EXPORTED;
    }
}

bool may_be_replaced(const LlvmGlobal *global, Linkage linkage) {
    return linkage >= LINKAGE_WEAK && !(global->flags & LLVM_GLOBAL_ODR);
}

static SymbolId add_symbol(Importer *importer, Entity *entity, Symbol symbol) {
    entity->symbol = program_add_symbol(importer->program, symbol);
    while (importer->symbols.count <= entity->symbol)
        ARRAY_PUSH(importer->arena, &importer->symbols, NULL);
    importer->symbols.items[entity->symbol] = entity;
    return entity->symbol;
}

static LaunchBounds launch_bounds(const LlvmGlobal *global) {
    unsigned flags = global->attributes.flags;
    LaunchBounds bounds = {.blocks_are_clusters = flags & LLVM_FUNCTION_BLOCKS_ARE_CLUSTERS};
    bounds.has_explicit_cluster =
        flags & LLVM_FUNCTION_EXPLICIT_CLUSTER && !bounds.blocks_are_clusters;
    const LlvmLaunchBounds *given = global->bounds;
    if (!given)
        return bounds;
    for (int axis = 0; axis < 3; axis++) {
        bounds.max_threads[axis] = given->max_threads[axis];
        bounds.required_threads[axis] = given->required_threads[axis];
        bounds.cluster_size[axis] = given->cluster_size[axis];
    }
    bounds.min_blocks = given->min_blocks;
    bounds.max_registers = given->max_registers;
    bounds.max_cluster_rank = given->max_cluster_rank;
    return bounds;
}

/* What a declaration's attributes promise. The optimizer finds out a definition's effects. */
static unsigned function_effects(const LlvmGlobal *global) {
    unsigned flags = global->attributes.flags;
    if (llvm_is_defined(global) || !(flags & LLVM_FUNCTION_NO_WRITE) ||
        flags & LLVM_FUNCTION_NO_RETURN)
        return EFFECT_ALL;
    return (flags & LLVM_FUNCTION_NO_READ ? 0 : EFFECT_READS) |
           (flags & LLVM_FUNCTION_CONVERGENT ? EFFECT_CONVERGENT : 0);
}

static Inlining inlining_of(const LlvmGlobal *global, Linkage linkage) {
    unsigned flags = global->attributes.flags;
    if (flags & (LLVM_FUNCTION_NO_INLINE | LLVM_FUNCTION_ALWAYS_INLINE))
        return flags & LLVM_FUNCTION_NO_INLINE ? INLINE_NEVER : INLINE_ALWAYS;
    return may_be_replaced(global, linkage) ? INLINE_NEVER : INLINE_IF_WORTHWHILE;
}

static void add_function(Importer *importer, Entity *entity, Symbol symbol) {
    const LlvmGlobal *global = entity->global;
    const LlvmTypeInfo *type = type_info(importer, global->type);
    if (is_kernel(global) && (type->result != LLVM_VOID || type->is_variadic))
        REFUSE(importer, "the kernel '%.*s' %s", STRING_ARGUMENTS(global->name),
               type->is_variadic ? "cannot be variadic" : "must return void");
    bool takes_launch = importer->options->opencl == OPENCL_FOR_LLPTX && llvm_is_defined(global);
    entity->convention = make_convention(importer, importer->arena, global->type,
                                         &global->attributes, is_kernel(global), takes_launch);
    symbol.kind = SYMBOL_FUNCTION;
    Function *function =
        symbol_at(importer->program, add_symbol(importer, entity, symbol))->function;
    unsigned flags = global->attributes.flags;
    function->signature = entity->convention->signature;
    function->is_kernel = is_kernel(global);
    function->never_returns = flags & LLVM_FUNCTION_NO_RETURN;
    function->effects = (uint8_t)function_effects(global);
    function->bounds = launch_bounds(global);
    function->inlining = inlining_of(global, symbol.linkage);
}

/* Where a definition that nothing can replace states no alignment, LLVM's optimizer counts on this
 * one, and writes it on the accesses. */
static uint32_t variable_alignment(const Importer *importer, const LlvmGlobal *global) {
    enum { LARGE_ALIGNMENT = 16 }; /* for anything larger than that */
    const LlvmTypeInfo *type = type_info(importer, global->type);
    if (global->alignment)
        return global->alignment;
    if (!llvm_is_defined(global) ||
        (global->linkage != LLVM_LINKAGE_EXTERNAL && global->linkage != LLVM_LINKAGE_INTERNAL))
        return type->alignment;
    return max_u32(llvm_preferred_alignment(&importer->llvm->types, global->type),
                   type->size > LARGE_ALIGNMENT ? LARGE_ALIGNMENT : 1);
}

static void add_variable(Importer *importer, Entity *entity, Symbol symbol) {
    const LlvmGlobal *global = entity->global;
    Space space = space_numbered(importer, global->address_space);
    if (space > SPACE_LOCAL)
        REFUSE(importer, "a variable cannot be in address space %u", global->address_space);
    if (global->flags & LLVM_GLOBAL_THREAD_LOCAL)
        REFUSE(importer, "'%.*s' is thread_local, which GPUs do not support",
               STRING_ARGUMENTS(global->name));
    symbol.space = space == SPACE_GENERIC ? SPACE_GLOBAL : space;
    symbol.kind = global->flags & LLVM_GLOBAL_TEXTURE   ? SYMBOL_TEXTURE
                  : global->flags & LLVM_GLOBAL_SURFACE ? SYMBOL_SURFACE
                  : global->flags & LLVM_GLOBAL_SAMPLER ? SYMBOL_SAMPLER
                                                        : SYMBOL_VARIABLE;
    add_symbol(importer, entity, symbol);
    importer->program->has_samplers |= symbol.kind == SYMBOL_SAMPLER;
    if (symbol.kind != SYMBOL_VARIABLE)
        return;

    Variable *variable = symbol_at(importer->program, entity->symbol)->variable;
    variable->size = type_info(importer, global->type)->size;
    variable->alignment = variable_alignment(importer, global);
    variable->is_managed =
        (global->flags & LLVM_GLOBAL_MANAGED) || string_is(global->section, ".nv.managed");
}

static Symbol named_symbol(const LlvmGlobal *global) {
    return (Symbol){.name = llvm_symbol_name(global->name),
                    .position = global->position,
                    .linkage = linkage_of(global),
                    .is_root = is_exported(global)};
}

SymbolId symbol_of(Importer *importer, Entity *entity) {
    if (entity->symbol)
        return entity->symbol;
    const LlvmGlobal *global = entity->global;
    if (entity->is_intrinsic)
        REFUSE(importer, "the intrinsic '%.*s' can only be called, and has no address",
               STRING_ARGUMENTS(global->name));
    if (importer->options->opencl)
        require_opencl_definition(importer, entity);
    Position use = importer->position;
    importer->position = global->position;
    if (global->kind == LLVM_GLOBAL_FUNCTION)
        add_function(importer, entity, named_symbol(global));
    else
        add_variable(importer, entity, named_symbol(global));
    importer->position = use;
    return entity->symbol;
}

void export_alias(Importer *importer, LlvmGlobal *alias) {
    Symbol symbol = named_symbol(alias);
    symbol.kind = SYMBOL_ALIAS;
    symbol.aliasee = constant_symbol(importer, llvm_initializer(importer->llvm, alias));
    const LlvmGlobal *target =
        symbol.aliasee ? importer->symbols.items[symbol.aliasee]->global : NULL;
    if (!target || target->kind != LLVM_GLOBAL_FUNCTION || !llvm_is_defined(target) ||
        is_kernel(target))
        REFUSE(importer,
               "the alias '%.*s' cannot be exported: PTX has aliases only for device functions "
               "that are defined",
               STRING_ARGUMENTS(alias->name));
    add_symbol(importer, entity_of(importer, alias), symbol);
}

Value import_global_address(Importer *importer, LlvmGlobal *global) {
    Entity *entity = entity_of(importer, global);
    Space wanted = space_numbered(importer, global->address_space);
    if (entity->global->kind == LLVM_GLOBAL_ALIAS)
        return address_in(importer,
                          operand_of(importer, llvm_initializer(importer->llvm, entity->global)),
                          wanted);
    SymbolId id = symbol_of(importer, entity);
    Value address = build_symbol(importer->builder, id);
    const Symbol *symbol = symbol_at(importer->program, id);
    if (symbol->kind >= SYMBOL_TEXTURE && address_type(wanted) == TYPE_I64)
        return address;
    return build_space_cast(importer->builder, address, symbol->space, wanted);
}

/* ---- Helpers ---- */

static SignatureId helper_signature(Importer *importer, Type type, uint32_t operand_count,
                                    uint32_t result_count) {
    uint32_t size = type_size(type);
    Parameter *parameters = ALLOCATE(importer->scratch, Parameter, operand_count);
    Piece *arguments = ALLOCATE(importer->scratch, Piece, operand_count);
    Piece *results = ALLOCATE(importer->scratch, Piece, result_count);
    for (uint32_t i = 0; i < operand_count; i++) {
        parameters[i] = (Parameter){.size = size,
                                    .alignment = size,
                                    .first_piece = i,
                                    .piece_count = 1,
                                    .passing = PASS_SCALAR};
        arguments[i].type = type;
    }
    for (uint32_t i = 0; i < result_count; i++)
        results[i] = (Piece){type, i * size};
    Signature signature = {
        .parameters = parameters,
        .arguments = arguments,
        .results = results,
        .parameter_count = operand_count,
        .argument_count = operand_count,
        .result = {.size = result_count * size,
                   .alignment = size,
                   .piece_count = result_count,
                   .passing = result_count == 1 ? PASS_SCALAR : PASS_BYTES},
    };
    return program_intern_signature(importer->program, &signature);
}

static SymbolId helper_symbol(Importer *importer, const char *name, HelperBody *body,
                              SignatureId signature) {
    for (uint32_t i = 0; i < importer->helpers.count; i++) {
        SymbolId known = importer->helpers.items[i];
        if (importer->symbols.items[known]->helper == body &&
            symbol_at(importer->program, known)->function->signature == signature)
            return known;
    }
    Entity *entity = new_entity(importer, NULL);
    entity->helper = body;
    add_symbol(
        importer, entity,
        (Symbol){.name = string_of(name), .position = importer->position, .kind = SYMBOL_FUNCTION});
    symbol_at(importer->program, entity->symbol)->function->signature = signature;
    ARRAY_PUSH(importer->arena, &importer->helpers, entity->symbol);
    return entity->symbol;
}

Value call_helper(Importer *importer, const char *name, HelperBody *body, ValueList operands,
                  uint32_t result_count) {
    Builder *builder = importer->builder;
    SignatureId signature = helper_signature(importer, type_of(builder, operands.items[0]),
                                             operands.count, result_count);
    Value *list = new_parts(importer, 1 + operands.count);
    list[0] = build_symbol(builder, helper_symbol(importer, name, body, signature));
    copy_parts(list + 1, operands.items, operands.count);
    return build_call(builder, signature, (ValueList){list, 1 + operands.count});
}
