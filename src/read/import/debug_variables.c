/* The source's variables, and where a debugger finds each.
 *
 * A local variable has one place in the frame for as long as its scope lasts. One that the IR keeps
 * in a slot is simply there. One that the IR keeps in registers gets a slot that each of its values
 * is copied to, and one that lies elsewhere in memory gets a slot for its address. */
#include "read/import/debug.h"

enum { LARGEST_COPY = 4096, SPILL_ALIGNMENT = 8 };

static SourceVariableId add_variable(DebugImporter *debug, LlvmMetadata node, SourceScopeId scope,
                                     SourceVariable variable) {
    DebugInformation *information = debug->information;
    SourceVariableId id = information->variables.count;
    ARRAY_PUSH(debug->arena, &information->variables, variable);
    if (scope)
        ARRAY_PUSH(debug->arena, &source_scope_at(information, scope)->variables, id);
    *integer_map_slot(debug->arena, &debug->variables, node) = id;
    return id;
}

static SourceScopeId scope_of_variable(DebugImporter *debug, LlvmMetadata node) {
    return source_scope_of(debug, llvm_field_node(debug->llvm, node, LLVM_FIELD_SCOPE));
}

/* ---- Local variables ---- */

/* Zero if the node is no local variable. */
static SourceVariableId local_variable(DebugImporter *debug, LlvmMetadata node) {
    if (llvm_node(debug->llvm, node).kind != LLVM_NODE_LOCAL_VARIABLE)
        return 0;
    SourceVariableId known = integer_map_get(&debug->variables, node);
    SourceScopeId scope = known ? 0 : scope_of_variable(debug, node);
    if (!scope)
        return known;
    SourceVariable variable = {
        .model = model_variable(debug, node),
        .argument = (uint16_t)llvm_field_number(debug->llvm, node, LLVM_FIELD_ARG, 0),
    };
    return add_variable(debug, node, scope, variable);
}

/* The variable of the record that is being imported. */
typedef struct Subject {
    SourceVariableId variable;
    LocationId inlined_at;
    LlvmMetadata type; /* the underlying one */
    uint64_t size;
} Subject;

static HomeId add_home(Importer *importer, Home home) {
    DebugInformation *information = &importer->program->debug;
    ARRAY_PUSH(importer->arena, &information->homes, home);
    return information->homes.count - 1;
}

static void build_marker(Importer *importer, const Subject *subject, Value slot, HomeId home) {
    Builder *builder = importer->builder;
    Place place = builder->place;
    Location location = importer->frame.debug->location;
    location.position = importer->position;
    location.inlined_at = subject->inlined_at;
    location.home = home;
    builder->place =
        PLACE_IS_LOCATION | add_location(importer->arena, &importer->program->debug, location);
    build_debug_template(importer, STRING(""), slot);
    builder->place = place;
}

/* The slot for a variable's copy, or for its address. */
static Spill spill_of(Importer *importer, const Subject *subject, bool is_copy) {
    DebugFrame *frame = importer->frame.debug;
    uint64_t key = (uint64_t)subject->variable << 32 | subject->inlined_at << 1 | is_copy;
    uint32_t *number = integer_map_slot(importer->scratch, &frame->spill_numbers, key);
    if (!*number) {
        uint64_t size = is_copy && subject->size <= LARGEST_COPY ? subject->size : sizeof(uint64_t);
        Home home = {.variable = subject->variable, .is_copy = is_copy};
        Spill spill = {new_slot(importer, size, SPILL_ALIGNMENT), add_home(importer, home)};
        ARRAY_PUSH(importer->scratch, &frame->spills, spill);
        *number = frame->spills.count;
    }
    return frame->spills.items[*number - 1];
}

/* Makes a value fill exactly `size` bytes, if it has that many to give. A debugger takes a pointer
 * as generic unless its type says otherwise. */
static bool fit_value(Importer *importer, const Subject *subject, Operand *value, uint64_t size) {
    const LlvmTypeInfo *type = type_info(importer, value->type);
    bool is_generic =
        llvm_field_number(importer->llvm, subject->type, LLVM_FIELD_DWARF_ADDRESS_SPACE,
                          ADDRESS_CLASS_GENERIC) == ADDRESS_CLASS_GENERIC;
    if (type->kind == LLVM_TYPE_POINTER && is_generic && type->address_space >= ADDRESS_SHARED &&
        type->address_space <= ADDRESS_LOCAL) {
        Value address = address_in(importer, *value, SPACE_GENERIC);
        *value = (Operand){LLVM_POINTER, 1, one_part(importer, address)};
        return size == sizeof(uint64_t);
    }
    if (type->kind != LLVM_TYPE_INTEGER || type->size <= size)
        return type->size == size;
    static const LlvmType integers[] = {
        [1] = LLVM_I8, [2] = LLVM_I16, [4] = LLVM_I32, [8] = LLVM_I64};
    if (size >= COUNT_OF(integers) || !is_power_of_two(size))
        return false;
    Value low = build_resize(importer->builder, integer_type_of_size((unsigned)size),
                             value->parts[0], false);
    *value = (Operand){integers[size], 1, one_part(importer, low)};
    return true;
}

/* A copy that misses even one value would mislead, so it is given up altogether. */
static void copy_value_of(Importer *importer, const Subject *subject, Whereabouts found) {
    Spill spill = spill_of(importer, subject, true);
    Home *home = &importer->program->debug.homes.items[spill.home];
    uint64_t size = found.size ? found.size : subject->size;
    if (found.kind != IS_VALUE || subject->size > LARGEST_COPY ||
        found.offset + size > subject->size || !fit_value(importer, subject, &found.value, size))
        home->is_stale = true;
    if (home->is_stale)
        return;
    Value address = build_immediate(importer->builder, OP_OFFSET, spill.slot, found.offset);
    Access access = access_moved(access_in(SPACE_GENERIC, SPILL_ALIGNMENT), (int64_t)found.offset);
    store_value(importer, found.value, address, access);
    build_marker(importer, subject, spill.slot, spill.home);
}

/* Marks a variable as being in memory, if the address is a constant distance into a slot. */
static bool mark_in_frame(Importer *importer, const Subject *subject, Value address, Route route) {
    const Builder *builder = importer->builder;
    const Instruction *instruction = built(builder, address);
    uint64_t distance = 0;
    if (instruction->opcode == OP_OFFSET && is_constant(builder, instruction->operands[1])) {
        distance = constant_bits(built(builder, instruction->operands[1]));
        address = instruction->operands[0];
        instruction = built(builder, address);
    }
    if (instruction->opcode != OP_SLOT ||
        distance >= builder->body.slots.items[instruction->operands[0]].size)
        return false;
    route.offsets[0] = (uint32_t)distance;
    build_marker(importer, subject, address,
                 add_home(importer, (Home){.variable = subject->variable, .route = route}));
    return true;
}

/* For any other address, which is then a further pointer on the route. */
static void spill_address(Importer *importer, const Subject *subject, Value address, Route route) {
    if (route.pointer_count == LONGEST_ROUTE)
        return;
    memmove(route.offsets + 1, route.offsets, LONGEST_ROUTE * sizeof *route.offsets);
    route.pointer_count++;
    Value slot = spill_of(importer, subject, false).slot;
    build_store(importer->builder, address, slot, 0, access_in(SPACE_GENERIC, SPILL_ALIGNMENT));
    mark_in_frame(importer, subject, slot, route);
}

void import_debug_record(Importer *importer, uint32_t index) {
    DebugImporter *debug = importer->debug;
    const LlvmBody *body = importer->frame.body;
    const LlvmInstruction *instruction = &body->instructions.items[index];
    const LlvmDebugRecord *record = llvm_debug_record(body, instruction);
    LlvmMetadata node = record->variable;
    Subject subject = {
        .variable = local_variable(debug, node),
        .inlined_at = inlined_at_of(debug, llvm_location(body, index)),
        .type = underlying_type(debug, llvm_field_node(debug->llvm, node, LLVM_FIELD_TYPE)),
    };
    if (!subject.variable)
        return;
    subject.size = llvm_field_number(debug->llvm, subject.type, LLVM_FIELD_SIZE, 0) / 8;

    Whereabouts found = evaluate_debug_record(importer, instruction);
    bool is_whole = !found.size || found.size == subject.size;
    bool is_in_memory = is_whole && found.kind == IS_IN_MEMORY;
    Value assigned = is_whole ? assigned_address(importer, record) : 0;
    if (assigned && mark_in_frame(importer, &subject, assigned, (Route){0}))
        return;
    if (is_in_memory && mark_in_frame(importer, &subject, found.address, found.route))
        return;
    if (is_in_memory && instruction->opcode == LLVM_OP_DEBUG_DECLARE)
        spill_address(importer, &subject, found.address, found.route);
    else
        copy_value_of(importer, &subject, found);
}

/* ---- Static variables ---- */

/* The DIGlobalVariable of a DIGlobalVariableExpression. Before LLVM 4 it stands alone. */
static LlvmMetadata global_variable_in(LlvmContext *llvm, LlvmMetadata node) {
    if (llvm_node(llvm, node).kind == LLVM_NODE_GLOBAL_VARIABLE_EXPRESSION)
        node = llvm_field_node(llvm, node, LLVM_FIELD_VAR);
    return llvm_node(llvm, node).kind == LLVM_NODE_GLOBAL_VARIABLE ? node : 0;
}

/* From each DIGlobalVariable to its symbol. */
static IntegerMap find_described_symbols(Importer *importer) {
    IntegerMap symbols = {0};
    for (SymbolId id = 1; id < importer->symbols.count; id++) {
        const Entity *entity = importer->symbols.items[id];
        if (!entity || symbol_at(importer->program, id)->kind != SYMBOL_VARIABLE)
            continue;
        LlvmMetadata node = global_variable_in(importer->llvm, entity->global->debug_information);
        if (node)
            *integer_map_slot(importer->scratch, &symbols, node) = id;
    }
    return symbols;
}

/* Outside functions, one that has neither a symbol nor a constant value is left out: it may be a
 * second description of one that has. */
static void add_static_variable(DebugImporter *debug, LlvmMetadata unit, LlvmMetadata listed,
                                const IntegerMap *symbols) {
    Importer *importer = debug->importer;
    LlvmContext *llvm = debug->llvm;
    LlvmMetadata node = global_variable_in(llvm, listed);
    LlvmNode value = llvm_node(llvm, llvm_field_node(llvm, listed, LLVM_FIELD_EXPR));
    uint32_t length = value.kind == LLVM_NODE_EXPRESSION ? value.count : 0;
    bool is_constant = length == 3 && value.numbers[2] == DW_OP_stack_value &&
                       (value.numbers[0] == DW_OP_constu || value.numbers[0] == DW_OP_consts);
    bool is_plain = length == 0 || (length == 4 && value.numbers[3] == DW_OP_xderef);
    SymbolId symbol = node && is_plain ? integer_map_get(symbols, node) : 0;
    SourceScopeId scope = scope_of_variable(debug, node);
    if (!node || !(symbol || is_constant || scope) || integer_map_get(&debug->variables, node))
        return;
    describe_unit(debug, unit);
    DebugEntry *model = model_variable(debug, node);
    if (is_constant)
        add_constant(debug, model, DW_AT_const_value, value.numbers[1],
                     llvm_field_node(llvm, node, LLVM_FIELD_TYPE));
    DebugEntry *container = scope ? NULL : definition_container(debug, node);
    add_variable(debug, node, scope,
                 (SourceVariable){.model = model, .container = container, .symbol = symbol});
    /* A table stays to be looked at, even if all that is read from it is folded. */
    if (symbol && !importer->options->level)
        symbol_at(importer->program, symbol)->is_root |=
            symbol_at(importer->program, symbol)->variable->is_read_only;
}

/* The DICompileUnits of the open modules that ask for variables. */
static IdArray find_full_units(Importer *importer) {
    LlvmContext *llvm = importer->llvm;
    IdArray full = {0};
    for (uint32_t i = 0; i < llvm->module_count; i++) {
        LlvmNode units =
            llvm_node(llvm, llvm_named_metadata(&llvm->modules[i], STRING("llvm.dbg.cu")));
        for (uint32_t k = 0; k < units.count; k++)
            if (wants_variables(importer, units.operands[k]))
                ARRAY_PUSH(importer->scratch, &full, units.operands[k]);
    }
    return full;
}

void finish_debug_information(Importer *importer) {
    IdArray units = find_full_units(importer);
    IntegerMap symbols = units.count ? find_described_symbols(importer) : (IntegerMap){0};
    for (uint32_t k = 0; k < units.count; k++) {
        LlvmNode globals = list_in(debug_importer(importer), units.items[k], LLVM_FIELD_GLOBALS);
        for (uint32_t i = 0; i < globals.count; i++)
            add_static_variable(importer->debug, units.items[k], globals.operands[i], &symbols);
    }
    if (!importer->program->debug.unit)
        return;
    DebugImporter *debug = importer->debug;
    for (uint32_t k = 0; k < units.count; k++)
        describe_unit_contents(debug, units.items[k]);
    /* A variable that an earlier optimizer removed is still to be named. */
    for (uint32_t k = 0; k < debug->subprograms.count; k++) {
        LlvmNode retained = list_in(debug, debug->subprograms.items[k], LLVM_FIELD_RETAINED_NODES);
        for (uint32_t i = 0; i < retained.count; i++)
            local_variable(debug, retained.operands[i]);
    }
    finish_descriptions(debug);
}
