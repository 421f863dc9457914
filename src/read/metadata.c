#include "read/reader.h"

LlvmMetadata reader_add_node(Reader *reader, LlvmNode node) {
    ARRAY_PUSH(reader->arena, &reader->context->nodes, node);
    return reader->context->nodes.count - 1;
}

LlvmMetadata reader_defer_node(Reader *reader, uint64_t where) {
    uint32_t module = (uint32_t)(reader->module - reader->context->modules);
    return reader_add_node(reader,
                           (LlvmNode){.kind = LLVM_NODE_UNREAD, .count = module, .where = where});
}

LlvmNode llvm_node(LlvmContext *context, LlvmMetadata id) {
    LlvmNode node = context->nodes.items[id];
    if (node.kind != LLVM_NODE_UNREAD)
        return node;
    Reader *reader = context->modules[node.count].reader;
    context->nodes.items[id] = (LlvmNode){0}; /* so that a fault is met only once */
    node = reader->methods->read_node(reader, node.where);
    context->nodes.items[id] = node;
    return node;
}

LlvmMetadata llvm_node_operand(LlvmContext *context, LlvmMetadata tuple, uint32_t index) {
    LlvmNode node = llvm_node(context, tuple);
    return node.kind == LLVM_NODE_TUPLE && index < node.count ? node.operands[index] : 0;
}

String llvm_node_string(LlvmContext *context, LlvmMetadata id) {
    LlvmNode node = llvm_node(context, id);
    return node.kind == LLVM_NODE_STRING ? (String){node.characters, node.count} : STRING("");
}

/* Null unless the node wraps an integer of up to 64 bits. */
static const LlvmConstant *wrapped_integer(LlvmContext *context, LlvmMetadata id) {
    LlvmNode node = llvm_node(context, id);
    if (node.kind != LLVM_NODE_VALUE)
        return NULL;
    const LlvmConstant *constant = llvm_constant(context, node.value);
    return constant->kind == LLVM_CONSTANT_INTEGER ? constant : NULL;
}

bool llvm_node_integer(LlvmContext *context, LlvmMetadata id, uint64_t *integer) {
    const LlvmConstant *constant = wrapped_integer(context, id);
    if (constant)
        *integer = constant->bits;
    return constant != NULL;
}

static const LlvmNodeField *find_field(LlvmContext *context, LlvmMetadata id, LlvmField field) {
    LlvmNode node = llvm_node(context, id);
    for (uint32_t i = 0; node.kind >= LLVM_NODE_LOCATION && i < node.count; i++)
        if (node.fields[i].field == field)
            return &node.fields[i];
    return NULL;
}

LlvmMetadata llvm_field_node(LlvmContext *context, LlvmMetadata id, LlvmField field) {
    const LlvmNodeField *found = find_field(context, id, field);
    return found && found->is_node ? (LlvmMetadata)found->value : 0;
}

String llvm_field_string(LlvmContext *context, LlvmMetadata id, LlvmField field) {
    return llvm_node_string(context, llvm_field_node(context, id, field));
}

uint64_t llvm_field_number(LlvmContext *context, LlvmMetadata id, LlvmField field,
                           uint64_t otherwise) {
    const LlvmNodeField *found = find_field(context, id, field);
    if (!found)
        return otherwise;
    if (!found->is_node)
        return found->value;
    const LlvmConstant *integer = wrapped_integer(context, (LlvmMetadata)found->value);
    if (!integer)
        return otherwise;
    return (uint64_t)sign_extend(integer->bits, llvm_type(context, integer->type)->bits);
}

/* Text may give one name several lists, which are joined. */
LlvmMetadata llvm_named_metadata(const LlvmModule *module, String name) {
    Reader *reader = module->reader;
    if (!reader)
        return 0;
    uint32_t base = reader->words.count;
    for (uint32_t i = 0; i < reader->named_metadata.count; i++) {
        if (!string_equals(reader->named_metadata.items[i].name, name))
            continue;
        LlvmNode list = llvm_node(reader->context, reader->named_metadata.items[i].tuple);
        for (uint32_t k = 0; list.kind == LLVM_NODE_TUPLE && k < list.count; k++)
            reader_push_word(reader, list.operands[k]);
    }
    LlvmNode joined = {.kind = LLVM_NODE_TUPLE, .count = reader->words.count - base};
    if (joined.count == 0)
        return 0;
    joined.operands = reader_pop_words(reader, base);
    return reader_add_node(reader, joined);
}

bool llvm_module_flag(LlvmContext *context, String name, uint64_t *value) {
    bool is_found = false;
    for (uint32_t i = 0; i < context->module_count; i++) {
        if (context->modules[i].is_lazy)
            continue;
        LlvmNode flags = llvm_node(
            context, llvm_named_metadata(&context->modules[i], STRING("llvm.module.flags")));
        for (uint32_t k = 0; k < flags.count; k++) {
            LlvmMetadata key = llvm_node_operand(context, flags.operands[k], 1);
            LlvmMetadata setting = llvm_node_operand(context, flags.operands[k], 2);
            uint64_t number;
            if (!string_equals(llvm_node_string(context, key), name) ||
                !llvm_node_integer(context, setting, &number))
                continue;
            if (!is_found || number > *value)
                *value = number;
            is_found = true;
        }
    }
    return is_found;
}
