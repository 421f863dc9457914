/* !nvvm.annotations, the older way to say what attributes say. Each annotation is a tuple of a
 * global and pairs of a key and a value. Those that we do not know are ignored, as in LLVM.
 *
 * Also llvm.global.annotations, by which our CUDA headers say what clang has no attribute for. */
#include "read/attributes.h"
#include "read/link.h"

/* The launch bound that `key` names, or null. */
static uint32_t *bound_named(LlvmLaunchBounds *bounds, String key) {
    if (string_is(key, "minctasm"))
        return &bounds->min_blocks;
    if (string_is(key, "maxnreg"))
        return &bounds->max_registers;
    if (string_is(key, "maxclusterrank") || string_is(key, "cluster_max_blocks"))
        return &bounds->max_cluster_rank;
    uint32_t *axes = string_consume(&key, "maxntid")        ? bounds->max_threads
                     : string_consume(&key, "reqntid")      ? bounds->required_threads
                     : string_consume(&key, "cluster_dim_") ? bounds->cluster_size
                                                            : NULL;
    if (!axes || key.length != 1 || key.data[0] < 'x' || key.data[0] > 'z')
        return NULL;
    return &axes[key.data[0] - 'x'];
}

static void set_bound(LlvmContext *context, LlvmGlobal *function, String key, uint64_t number) {
    LlvmLaunchBounds bounds = function->bounds ? *function->bounds : (LlvmLaunchBounds){0};
    uint32_t *bound = bound_named(&bounds, key);
    if (!bound)
        return;
    *bound = number > UINT32_MAX ? UINT32_MAX : (uint32_t)number;
    function->bounds = arena_copy(context->arena, &bounds, sizeof bounds);
    if (string_starts_with(key, STRING("cluster_dim_")))
        function->attributes.flags |= LLVM_FUNCTION_EXPLICIT_CLUSTER;
}

static LlvmAttributes *attributes_for_all_parameters(LlvmContext *context, LlvmGlobal *function) {
    uint32_t count = (uint32_t)llvm_type(context, function->type)->count;
    if (function->attributes.parameter_count < count)
        attributes_own_parameters(context->arena, &function->attributes, count);
    return &function->attributes;
}

/* `list` holds the numbers of parameters, from one. */
static void mark_grid_constants(LlvmContext *context, LlvmGlobal *function, LlvmMetadata list) {
    LlvmAttributes *attributes = attributes_for_all_parameters(context, function);
    uint64_t number;
    for (uint32_t i = 0; i < attributes->parameter_count &&
                         llvm_node_integer(context, llvm_node_operand(context, list, i), &number);
         i++)
        if (number - 1 < attributes->parameter_count)
            attributes->parameters[number - 1].flags |= LLVM_PARAMETER_GRID_CONSTANT;
}

static void annotate_function(LlvmContext *context, LlvmGlobal *function, String key,
                              LlvmMetadata value) {
    uint64_t number;
    if (string_is(key, "grid_constant"))
        mark_grid_constants(context, function, value);
    else if (!llvm_node_integer(context, value, &number))
        return;
    else if (string_is(key, "kernel"))
        function->attributes.flags |= number ? LLVM_FUNCTION_KERNEL : 0;
    else if (string_is(key, "align"))
        attributes_set_stack_alignment(attributes_for_all_parameters(context, function), number);
    else
        set_bound(context, function, key, number);
}

static void annotate_variable(LlvmContext *context, LlvmGlobal *variable, String key,
                              LlvmMetadata value) {
    static const struct {
        char key[8];
        uint16_t flag;
    } kinds[] = {
        {"managed", LLVM_GLOBAL_MANAGED},
        {"texture", LLVM_GLOBAL_TEXTURE},
        {"surface", LLVM_GLOBAL_SURFACE},
        {"sampler", LLVM_GLOBAL_SAMPLER},
    };
    uint64_t number;
    if (!llvm_node_integer(context, value, &number) || number == 0)
        return;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (string_is(key, kinds[i].key))
            variable->flags |= kinds[i].flag;
}

static void apply_annotation(Reader *reader, void *argument) {
    LlvmContext *context = reader->context;
    LlvmNode annotation = llvm_node(context, *(const LlvmMetadata *)argument);
    if (annotation.kind != LLVM_NODE_TUPLE || annotation.count == 0)
        return;
    LlvmNode subject = llvm_node(context, annotation.operands[0]);
    LlvmGlobal *global =
        subject.kind == LLVM_NODE_VALUE ? llvm_strip_casts(context, subject.value) : NULL;
    if (!global)
        return;
    /* Among eager modules, what one says of a name holds for the definition that prevails. */
    if (global->resolved)
        global = global->resolved;
    for (uint32_t i = 1; i + 1 < annotation.count; i += 2) {
        String key = llvm_node_string(context, annotation.operands[i]);
        if (global->kind == LLVM_GLOBAL_FUNCTION)
            annotate_function(context, global, key, annotation.operands[i + 1]);
        else
            annotate_variable(context, global, key, annotation.operands[i + 1]);
    }
}

static void apply_all(Reader *reader, void *argument) {
    (void)argument;
    LlvmNode list =
        llvm_node(reader->context, llvm_named_metadata(reader->module, STRING("nvvm.annotations")));
    for (uint32_t i = 0; list.kind == LLVM_NODE_TUPLE && i < list.count; i++) {
        LlvmMetadata annotation = list.operands[i];
        reader_try(reader, apply_annotation, &annotation);
    }
}

void reader_apply_annotations(Reader *reader) {
    reader_try(reader, apply_all, NULL);
}

/* The contents of the variable that a field of a source annotation points at, or null. */
static const LlvmConstant *pointee(LlvmContext *context, LlvmValue pointer) {
    LlvmGlobal *variable = llvm_strip_casts(context, pointer);
    if (!variable || variable->kind != LLVM_GLOBAL_VARIABLE || !llvm_is_defined(variable))
        return NULL;
    LlvmValue contents = llvm_initializer(context, variable);
    return llvm_constant(context, contents);
}

static bool is_text(const LlvmContext *context, const LlvmConstant *constant, const char *text) {
    return constant && constant->kind == LLVM_CONSTANT_DATA &&
           llvm_type(context, constant->type)->count == strlen(text) + 1 &&
           memcmp(constant->bytes, text, strlen(text) + 1) == 0;
}

/* Its fields are the global, a key, a file, a line and a struct of arguments. */
static void apply_source_annotation(LlvmContext *context, const LlvmValue *fields) {
    LlvmGlobal *function = llvm_strip_casts(context, fields[0]);
    if (!function || function->kind != LLVM_GLOBAL_FUNCTION)
        return;
    if (function->resolved)
        function = function->resolved;
    const LlvmConstant *key = pointee(context, fields[1]);
    bool is_cluster = is_text(context, key, "nvvm.cluster_dim");
    if (!is_cluster && !is_text(context, key, "nvvm.maxnreg"))
        return;
    if (is_cluster)
        function->attributes.flags |= LLVM_FUNCTION_EXPLICIT_CLUSTER;
    const LlvmConstant *arguments = pointee(context, fields[4]);
    if (!arguments || arguments->kind != LLVM_CONSTANT_AGGREGATE)
        return;
    static const char axes[][16] = {"cluster_dim_x", "cluster_dim_y", "cluster_dim_z"};
    for (uint32_t i = 0; i < min_u32(arguments->count, is_cluster ? COUNT_OF(axes) : 1); i++) {
        const LlvmConstant *number = llvm_constant(context, arguments->elements[i]);
        if (number->kind == LLVM_CONSTANT_INTEGER)
            set_bound(context, function, string_of(is_cluster ? axes[i] : "maxnreg"), number->bits);
    }
}

void reader_apply_source_annotations(Reader *reader, void *variable) {
    LlvmContext *context = reader->context;
    /* Copies, since reading other constants may move these. */
    LlvmValue initializer = llvm_initializer(context, variable);
    LlvmConstant list = *llvm_constant(context, initializer);
    for (uint32_t i = 0; list.kind == LLVM_CONSTANT_AGGREGATE && i < list.count; i++) {
        LlvmConstant entry = *llvm_constant(context, list.elements[i]);
        if (entry.kind == LLVM_CONSTANT_AGGREGATE && entry.count == 5)
            apply_source_annotation(context, entry.elements);
    }
}
