/* From DI* nodes to DWARF's entries: types, namespaces, and what is declared in them.
 *
 * Types refer to each other without bound, so `describe` hands out an empty entry and queues it.
 * The parts of a type, such as members, belong to it alone and are made along with it. */
#include "read/import/debug.h"

/* LLVM's DIFlags. */
enum {
    DI_ACCESS = 3, /* private, protected, public: the reverse of DWARF's order */
    DI_FORWARD_DECLARATION = 1 << 2,
    DI_VIRTUAL = 1 << 5,
    DI_ARTIFICIAL = 1 << 6,
    DI_PROTOTYPED = 1 << 8,
    DI_VECTOR = 1 << 11,
    DI_STATIC_MEMBER = 1 << 12,
    DI_BIT_FIELD = 1 << 19,
    DI_ENUM_CLASS = 1 << 24,
};

/* ---- Reading ---- */

static LlvmNodeKind kind_of(DebugImporter *debug, LlvmMetadata node) {
    return llvm_node(debug->llvm, node).kind;
}

static uint64_t number_in(DebugImporter *debug, LlvmMetadata node, LlvmField field) {
    return llvm_field_number(debug->llvm, node, field, 0);
}

static LlvmMetadata node_in(DebugImporter *debug, LlvmMetadata node, LlvmField field) {
    return llvm_field_node(debug->llvm, node, field);
}

static bool has_flag(DebugImporter *debug, LlvmMetadata node, uint64_t flag) {
    return number_in(debug, node, LLVM_FIELD_FLAGS) & flag;
}

LlvmNode list_in(DebugImporter *debug, LlvmMetadata node, LlvmField field) {
    LlvmNode list = llvm_node(debug->llvm, node_in(debug, node, field));
    return list.kind == LLVM_NODE_TUPLE ? list : (LlvmNode){0};
}

/* The low bits of the number that a field wraps, perhaps in a list of one. */
static bool constant_in(DebugImporter *debug, LlvmMetadata node, LlvmField field, uint64_t *bits) {
    LlvmNode list = list_in(debug, node, field);
    LlvmNode value =
        llvm_node(debug->llvm, list.count == 1 ? list.operands[0] : node_in(debug, node, field));
    if (value.kind != LLVM_NODE_VALUE)
        return false;
    const LlvmConstant *constant = llvm_constant(debug->llvm, value.value);
    if (constant->kind > LLVM_CONSTANT_FLOAT)
        return false;
    *bits = constant->kind == LLVM_CONSTANT_WIDE_INTEGER ? constant->words[0] : constant->bits;
    return true;
}

static bool is_pointer_tag(uint64_t tag) {
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

LlvmMetadata underlying_type(DebugImporter *debug, LlvmMetadata type) {
    for (unsigned depth = 0; depth < DEBUG_DEPTH_LIMIT; depth++) {
        if (kind_of(debug, type) != LLVM_NODE_DERIVED_TYPE ||
            number_in(debug, type, LLVM_FIELD_SIZE) ||
            is_pointer_tag(number_in(debug, type, LLVM_FIELD_TAG)))
            return type;
        type = node_in(debug, type, LLVM_FIELD_BASE_TYPE);
    }
    return 0;
}

/* ---- Attributes ---- */

static void copy_string(DebugImporter *debug, DebugEntry *entry, DwarfAttribute name,
                        LlvmMetadata node, LlvmField field) {
    add_string(debug->arena, entry, name, llvm_field_string(debug->llvm, node, field));
}

static void copy_reference(DebugImporter *debug, DebugEntry *entry, DwarfAttribute name,
                           LlvmMetadata node, LlvmField field) {
    add_reference(debug->arena, entry, name, describe(debug, node_in(debug, node, field)));
}

static void copy_size(DebugImporter *debug, DebugEntry *entry, LlvmMetadata node) {
    add_unsigned(debug->arena, entry, DW_AT_byte_size,
                 (number_in(debug, node, LLVM_FIELD_SIZE) + 7) / 8);
}

/* What any node may have: a name, a line and some flags. */
static void copy_declaration(DebugImporter *debug, DebugEntry *entry, LlvmMetadata node) {
    uint64_t flags = number_in(debug, node, LLVM_FIELD_FLAGS);
    uint32_t line = (uint32_t)number_in(debug, node, LLVM_FIELD_LINE);
    uint32_t file = line ? source_file_of(debug, node) : 0;
    if (flags & DI_ACCESS)
        add_unsigned(debug->arena, entry, DW_AT_accessibility, 4 - (flags & DI_ACCESS));
    add_flag(debug->arena, entry, DW_AT_artificial, flags & DI_ARTIFICIAL);
    add_flag(debug->arena, entry, DW_AT_prototyped, flags & DI_PROTOTYPED);
    if (file) {
        add_unsigned(debug->arena, entry, DW_AT_decl_line, line);
        add_unsigned(debug->arena, entry, DW_AT_decl_file, file);
    }
    copy_string(debug, entry, DW_AT_name, node, LLVM_FIELD_NAME);
}

static DebugEntry *declare(DebugImporter *debug, DebugEntry *parent, uint32_t tag,
                           LlvmMetadata node) {
    DebugEntry *entry = add_entry(debug->arena, parent, tag);
    copy_declaration(debug, entry, node);
    return entry;
}

void add_constant(DebugImporter *debug, DebugEntry *entry, DwarfAttribute name, uint64_t bits,
                  LlvmMetadata type) {
    type = underlying_type(debug, type);
    uint64_t encoding = number_in(debug, type, LLVM_FIELD_ENCODING);
    uint64_t width = number_in(debug, type, LLVM_FIELD_SIZE);
    if (width == 0 || width > 64)
        width = 64;
    if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
        add_signed(debug->arena, entry, name, sign_extend(bits, (unsigned)width));
    else
        add_unsigned(debug->arena, entry, name, bits & low_mask((unsigned)width));
}

/* ---- The parts of types ---- */

/* A virtual base's distance is in the object's table, `offset` bytes before where it points. */
static void locate_member(DebugImporter *debug, DebugEntry *entry, LlvmMetadata node) {
    uint64_t offset = number_in(debug, node, LLVM_FIELD_OFFSET);
    DwarfBytes location = {0};
    if (has_flag(debug, node, DI_BIT_FIELD)) {
        add_unsigned(debug->arena, entry, DW_AT_data_bit_offset, offset);
        add_unsigned(debug->arena, entry, DW_AT_bit_size, number_in(debug, node, LLVM_FIELD_SIZE));
        return;
    }
    if (entry->tag == DW_TAG_inheritance && has_flag(debug, node, DI_VIRTUAL)) {
        add_unsigned(debug->arena, entry, DW_AT_virtuality, DW_VIRTUALITY_virtual);
        location = (DwarfBytes){{DW_OP_dup, DW_OP_deref, DW_OP_constu}, 3};
        append_unsigned(&location, offset);
        append_byte(&location, DW_OP_minus);
        append_byte(&location, DW_OP_deref);
        append_byte(&location, DW_OP_plus);
    } else {
        append_byte(&location, DW_OP_plus_uconst);
        append_unsigned(&location, offset / 8);
    }
    add_expression(debug->arena, entry, DW_AT_data_member_location, (String){0}, &location);
}

static DebugEntry *add_member(DebugImporter *debug, DebugEntry *owner, uint32_t tag,
                              LlvmMetadata node) {
    DebugEntry *member = declare(debug, owner, tag, node);
    copy_reference(debug, member, DW_AT_type, node, LLVM_FIELD_BASE_TYPE);
    locate_member(debug, member, node);
    /* LLVM leaves out the language's default, which is not DWARF 2's. */
    bool is_in_class = owner->tag == DW_TAG_class_type;
    if (!has_flag(debug, node, DI_ACCESS) && (is_in_class || tag == DW_TAG_inheritance))
        add_unsigned(debug->arena, member, DW_AT_accessibility,
                     is_in_class ? DW_ACCESS_private : DW_ACCESS_public);
    return member;
}

/* A tagged union. The variant that has no value is the default. */
static void add_variant_part(DebugImporter *debug, DebugEntry *owner, LlvmMetadata node) {
    DebugEntry *part = add_entry(debug->arena, owner, DW_TAG_variant_part);
    LlvmMetadata tag = node_in(debug, node, LLVM_FIELD_DISCRIMINATOR);
    if (tag)
        add_reference(debug->arena, part, DW_AT_discr, add_member(debug, part, DW_TAG_member, tag));
    LlvmNode members = list_in(debug, node, LLVM_FIELD_ELEMENTS);
    for (uint32_t i = 0; i < members.count; i++) {
        DebugEntry *variant = add_entry(debug->arena, part, DW_TAG_variant);
        uint64_t value = 0;
        if (tag && constant_in(debug, members.operands[i], LLVM_FIELD_EXTRA_DATA, &value))
            add_constant(debug, variant, DW_AT_discr_value, value,
                         node_in(debug, tag, LLVM_FIELD_BASE_TYPE));
        add_member(debug, variant, DW_TAG_member, members.operands[i]);
    }
}

/* cuda-gdb reads a variant's tag from the host's memory. So a Rust enum shows all its variants side
 * by side, after a tag that names the one that it holds. */
static void add_overlaid_variants(DebugImporter *debug, DebugEntry *owner, LlvmMetadata node) {
    Arena *arena = debug->arena;
    LlvmMetadata tag = node_in(debug, node, LLVM_FIELD_DISCRIMINATOR);
    LlvmMetadata type = node_in(debug, tag, LLVM_FIELD_BASE_TYPE);
    DebugEntry *names = NULL;
    if (tag) {
        uint64_t size = number_in(debug, underlying_type(debug, type), LLVM_FIELD_SIZE) / 8;
        names = add_entry(arena, debug->information->unit, DW_TAG_enumeration_type);
        add_unsigned(arena, names, DW_AT_byte_size, size < sizeof size ? size : sizeof size);
        add_flag(arena, names, DW_AT_enum_class, true);
        DebugEntry *member = add_entry(arena, owner, DW_TAG_member);
        add_string(arena, member, DW_AT_name, STRING("tag"));
        add_reference(arena, member, DW_AT_type, names);
        locate_member(debug, member, tag);
    }
    LlvmNode members = list_in(debug, node, LLVM_FIELD_ELEMENTS);
    for (uint32_t i = 0; i < members.count; i++) {
        LlvmMetadata variant = members.operands[i];
        uint64_t value = 0;
        if (tag && constant_in(debug, variant, LLVM_FIELD_EXTRA_DATA, &value))
            add_constant(debug, declare(debug, names, DW_TAG_enumerator, variant),
                         DW_AT_const_value, value, type);
        add_member(debug, owner, DW_TAG_member, variant);
    }
}

/* A bound that is not a constant is left out, which makes the length unknown. */
static void add_dimension(DebugImporter *debug, DebugEntry *array, LlvmMetadata node) {
    const uint64_t absent = (uint64_t)INT64_MIN;
    DebugEntry *range = add_entry(debug->arena, array, DW_TAG_subrange_type);
    uint64_t count = llvm_field_number(debug->llvm, node, LLVM_FIELD_COUNT, absent);
    uint64_t lower = number_in(debug, node, LLVM_FIELD_LOWER_BOUND);
    uint64_t upper = llvm_field_number(debug->llvm, node, LLVM_FIELD_UPPER_BOUND, absent);
    if (count < absent)
        add_unsigned(debug->arena, range, DW_AT_count, count);
    if (lower)
        add_signed(debug->arena, range, DW_AT_lower_bound, (int64_t)lower);
    if (upper != absent)
        add_signed(debug->arena, range, DW_AT_upper_bound, (int64_t)upper);
}

static void add_enumerator(DebugImporter *debug, DebugEntry *owner, LlvmMetadata node) {
    DebugEntry *entry = declare(debug, owner, DW_TAG_enumerator, node);
    uint64_t value = number_in(debug, node, LLVM_FIELD_VALUE);
    if (number_in(debug, node, LLVM_FIELD_IS_UNSIGNED))
        add_unsigned(debug->arena, entry, DW_AT_const_value, value);
    else
        add_signed(debug->arena, entry, DW_AT_const_value, (int64_t)value);
}

static void add_template_argument(DebugImporter *debug, DebugEntry *owner, LlvmMetadata node) {
    bool is_type = kind_of(debug, node) == LLVM_NODE_TEMPLATE_TYPE_PARAMETER;
    uint64_t value = 0;
    if (!is_type && !constant_in(debug, node, LLVM_FIELD_VALUE, &value))
        return;
    LlvmMetadata type = node_in(debug, node, LLVM_FIELD_TYPE);
    if (!type)
        return;
    DebugEntry *entry =
        declare(debug, owner,
                is_type ? DW_TAG_template_type_parameter : DW_TAG_template_value_parameter, node);
    add_reference(debug->arena, entry, DW_AT_type, describe(debug, type));
    if (!is_type)
        add_constant(debug, entry, DW_AT_const_value, value, type);
}

static void add_element(DebugImporter *debug, DebugEntry *owner, LlvmMetadata node) {
    LlvmNodeKind kind = kind_of(debug, node);
    uint64_t tag = number_in(debug, node, LLVM_FIELD_TAG);
    if (kind == LLVM_NODE_SUBRANGE)
        add_dimension(debug, owner, node);
    else if (kind == LLVM_NODE_ENUMERATOR)
        add_enumerator(debug, owner, node);
    else if (tag == DW_TAG_variant_part && debug->is_rust)
        add_overlaid_variants(debug, owner, node);
    else if (tag == DW_TAG_variant_part)
        add_variant_part(debug, owner, node);
    else if (kind == LLVM_NODE_SUBPROGRAM || has_flag(debug, node, DI_STATIC_MEMBER))
        describe(debug, node); /* which its definition refers to */
    else if (tag == DW_TAG_member || tag == DW_TAG_inheritance)
        add_member(debug, owner, (uint32_t)tag, node);
}

/* ---- Types ---- */

static void fill_composite_type(DebugImporter *debug, DebugEntry *entry, LlvmMetadata node) {
    bool is_declaration = has_flag(debug, node, DI_FORWARD_DECLARATION);
    copy_reference(debug, entry, DW_AT_type, node, LLVM_FIELD_BASE_TYPE);
    add_flag(debug->arena, entry, DW_AT_declaration, is_declaration);
    add_flag(debug->arena, entry, DW_AT_GNU_vector, has_flag(debug, node, DI_VECTOR));
    add_flag(debug->arena, entry, DW_AT_enum_class, has_flag(debug, node, DI_ENUM_CLASS));
    if (!is_declaration && entry->tag != DW_TAG_array_type)
        copy_size(debug, entry, node);
    LlvmNode elements = list_in(debug, node, LLVM_FIELD_ELEMENTS);
    for (uint32_t i = 0; i < elements.count; i++)
        add_element(debug, entry, elements.operands[i]);
    LlvmNode arguments = list_in(debug, node, LLVM_FIELD_TEMPLATE_PARAMS);
    for (uint32_t i = 0; i < arguments.count; i++)
        add_template_argument(debug, entry, arguments.operands[i]);
}

static void fill_derived_type(DebugImporter *debug, DebugEntry *entry, LlvmMetadata node) {
    LlvmMetadata base = node_in(debug, node, LLVM_FIELD_BASE_TYPE);
    add_reference(debug->arena, entry, DW_AT_type, describe(debug, base));
    if (is_pointer_tag(entry->tag)) {
        add_unsigned(debug->arena, entry, DW_AT_address_class,
                     llvm_field_number(debug->llvm, node, LLVM_FIELD_DWARF_ADDRESS_SPACE,
                                       ADDRESS_CLASS_GENERIC));
    } else if (entry->tag == DW_TAG_ptr_to_member_type) {
        copy_reference(debug, entry, DW_AT_containing_type, node, LLVM_FIELD_EXTRA_DATA);
    } else if (has_flag(debug, node, DI_STATIC_MEMBER)) {
        uint64_t value = 0;
        add_flag(debug->arena, entry, DW_AT_external, true);
        add_flag(debug->arena, entry, DW_AT_declaration, true);
        if (constant_in(debug, node, LLVM_FIELD_EXTRA_DATA, &value))
            add_constant(debug, entry, DW_AT_const_value, value, base);
    }
}

static void add_result(DebugImporter *debug, DebugEntry *entry, LlvmNode types) {
    if (types.count)
        add_reference(debug->arena, entry, DW_AT_type, describe(debug, types.operands[0]));
}

/* A DISubroutineType lists the result, the parameters, and a null for any more. */
static void add_signature(DebugImporter *debug, DebugEntry *entry, LlvmMetadata signature) {
    LlvmNode types = list_in(debug, signature, LLVM_FIELD_TYPES);
    add_result(debug, entry, types);
    for (uint32_t i = 1; i < types.count; i++) {
        LlvmMetadata type = types.operands[i];
        DebugEntry *parameter = add_entry(
            debug->arena, entry, type ? DW_TAG_formal_parameter : DW_TAG_unspecified_parameters);
        add_reference(debug->arena, parameter, DW_AT_type, describe(debug, type));
        add_flag(debug->arena, parameter, DW_AT_artificial, has_flag(debug, type, DI_ARTIFICIAL));
    }
}

static uint32_t stated_tag(DebugImporter *debug, LlvmMetadata node, uint32_t otherwise) {
    uint64_t tag = number_in(debug, node, LLVM_FIELD_TAG);
    return tag && tag <= DW_TAG_hi_user ? (uint32_t)tag : otherwise;
}

static void fill(DebugImporter *debug, DebugEntry *entry, LlvmMetadata node) {
    copy_declaration(debug, entry, node);
    switch (kind_of(debug, node)) {
    case LLVM_NODE_BASIC_TYPE:
        entry->tag = stated_tag(debug, node, DW_TAG_base_type);
        if (entry->tag != DW_TAG_base_type)
            break;
        add_unsigned(debug->arena, entry, DW_AT_encoding,
                     number_in(debug, node, LLVM_FIELD_ENCODING));
        copy_size(debug, entry, node);
        break;
    case LLVM_NODE_DERIVED_TYPE:
        entry->tag = stated_tag(debug, node, entry->tag);
        fill_derived_type(debug, entry, node);
        break;
    case LLVM_NODE_COMPOSITE_TYPE:
        entry->tag = stated_tag(debug, node, entry->tag);
        fill_composite_type(debug, entry, node);
        break;
    case LLVM_NODE_SUBROUTINE_TYPE:
        entry->tag = DW_TAG_subroutine_type;
        add_signature(debug, entry, node);
        break;
    case LLVM_NODE_SUBPROGRAM:
        entry->tag = DW_TAG_subprogram;
        add_flag(debug->arena, entry, DW_AT_declaration, true);
        copy_string(debug, entry, DW_AT_MIPS_linkage_name, node, LLVM_FIELD_LINKAGE_NAME);
        add_signature(debug, entry, node_in(debug, node, LLVM_FIELD_TYPE));
        break;
    case LLVM_NODE_NAMESPACE:
        entry->tag = DW_TAG_namespace;
        break;
    default:
        break;
    }
}

/* ---- The tree ---- */

DebugEntry *describe(DebugImporter *debug, LlvmMetadata node) {
    if (!node)
        return NULL;
    uint32_t *number = integer_map_slot(debug->arena, &debug->description_numbers, node);
    if (!*number) {
        Description description = {node, add_entry(debug->arena, NULL, DW_TAG_unspecified_type)};
        ARRAY_PUSH(debug->arena, &debug->descriptions, description);
        *number = debug->descriptions.count;
    }
    return debug->descriptions.items[*number - 1].entry;
}

/* A function has many copies or none, so the types that are local to it go into the unit. So does
 * whatever lies in a cycle of scopes. */
static DebugEntry *container_of(DebugImporter *debug, LlvmMetadata node) {
    LlvmMetadata scope = node_in(debug, node, LLVM_FIELD_SCOPE);
    unsigned depth = 0;
    for (LlvmMetadata outer = scope; depth < DEBUG_DEPTH_LIMIT; depth++) {
        LlvmNodeKind kind = kind_of(debug, outer);
        if (kind != LLVM_NODE_NAMESPACE && kind != LLVM_NODE_COMPOSITE_TYPE)
            break;
        outer = node_in(debug, outer, LLVM_FIELD_SCOPE);
    }
    return depth && depth < DEBUG_DEPTH_LIMIT ? describe(debug, scope) : debug->information->unit;
}

DebugEntry *definition_container(DebugImporter *debug, LlvmMetadata node) {
    if (kind_of(debug, node_in(debug, node, LLVM_FIELD_SCOPE)) == LLVM_NODE_NAMESPACE)
        return container_of(debug, node);
    return debug->information->unit;
}

void finish_descriptions(DebugImporter *debug) {
    for (uint32_t i = 0; i < debug->descriptions.count; i++) {
        Description description = debug->descriptions.items[i];
        fill(debug, description.entry, description.node);
        adopt_entry(container_of(debug, description.node), description.entry);
    }
}

/* ---- Functions, variables and units ---- */

static void copy_linkage(DebugImporter *debug, DebugEntry *entry, LlvmMetadata node) {
    add_flag(debug->arena, entry, DW_AT_external, !number_in(debug, node, LLVM_FIELD_IS_LOCAL));
    copy_reference(debug, entry, DW_AT_specification, node, LLVM_FIELD_DECLARATION);
}

const DebugEntry *model_function(DebugImporter *debug, LlvmMetadata subprogram) {
    DebugEntry *model = declare(debug, NULL, DW_TAG_subprogram, subprogram);
    copy_linkage(debug, model, subprogram);
    add_result(debug, model,
               list_in(debug, node_in(debug, subprogram, LLVM_FIELD_TYPE), LLVM_FIELD_TYPES));
    return model;
}

DebugEntry *model_variable(DebugImporter *debug, LlvmMetadata variable) {
    bool is_parameter = number_in(debug, variable, LLVM_FIELD_ARG);
    DebugEntry *model =
        declare(debug, NULL, is_parameter ? DW_TAG_formal_parameter : DW_TAG_variable, variable);
    copy_reference(debug, model, DW_AT_type, variable, LLVM_FIELD_TYPE);
    if (kind_of(debug, variable) == LLVM_NODE_GLOBAL_VARIABLE) {
        copy_linkage(debug, model, variable);
        copy_string(debug, model, DW_AT_MIPS_linkage_name, variable, LLVM_FIELD_LINKAGE_NAME);
    }
    return model;
}

void describe_unit(DebugImporter *debug, LlvmMetadata unit) {
    if (debug->information->unit)
        return;
    DebugEntry *entry = add_entry(debug->arena, NULL, DW_TAG_compile_unit);
    LlvmMetadata file = node_in(debug, unit, LLVM_FIELD_FILE);
    debug->information->unit = entry;
    source_file_of(debug, unit);
    copy_string(debug, entry, DW_AT_comp_dir, file, LLVM_FIELD_DIRECTORY);
    copy_string(debug, entry, DW_AT_name, file, LLVM_FIELD_FILENAME);
    uint64_t language = number_in(debug, unit, LLVM_FIELD_LANGUAGE);
    add_unsigned(debug->arena, entry, DW_AT_language, language);
    debug->is_rust = language == DW_LANG_Rust;
    copy_string(debug, entry, DW_AT_producer, unit, LLVM_FIELD_PRODUCER);
}

/* Of what is imported, only whole namespaces are kept: CUDA's headers alone import a thousand
 * single functions, which a debugger could not call. */
void describe_unit_contents(DebugImporter *debug, LlvmMetadata unit) {
    static const LlvmField type_lists[] = {LLVM_FIELD_ENUMS, LLVM_FIELD_RETAINED_TYPES};
    for (size_t k = 0; k < COUNT_OF(type_lists); k++) {
        LlvmNode types = list_in(debug, unit, type_lists[k]);
        for (uint32_t i = 0; i < types.count; i++)
            describe(debug, types.operands[i]);
    }
    LlvmNode imports = list_in(debug, unit, LLVM_FIELD_IMPORTS);
    for (uint32_t i = 0; i < imports.count; i++) {
        LlvmMetadata import = imports.operands[i];
        if (number_in(debug, import, LLVM_FIELD_TAG) != DW_TAG_imported_module ||
            kind_of(debug, node_in(debug, import, LLVM_FIELD_ENTITY)) != LLVM_NODE_NAMESPACE)
            continue;
        DebugEntry *entry =
            add_entry(debug->arena, definition_container(debug, import), DW_TAG_imported_module);
        copy_reference(debug, entry, DW_AT_import, import, LLVM_FIELD_ENTITY);
    }
}
