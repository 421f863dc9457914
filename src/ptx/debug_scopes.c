/* Follows a function's code through the source's scopes as it is printed, and then adds the entries
 * for the function, its blocks, its inlined calls and their variables. */
#include "ptx/debug.h"

#include <stdlib.h>

/* A format that takes the label's number. */
#define LABEL_NAME "$L__tmp#u#$"

static uint64_t key_of(uint32_t id, LocationId inlined_at) {
    return (uint64_t)id << 32 | inlined_at;
}

/* Takes back what has been printed since `start`, as a name for DWARF to refer to. */
static String take_name(Printer *printer, size_t start) {
    Text *text = printer->text;
    String name = {text->data + start, (uint32_t)(text->length - start)};
    text->length = start;
    return arena_copy_string(printer->program->arena, name);
}

/* ---- Scopes ---- */

static Instance *instance_at(const Printer *printer, uint32_t index) {
    return &printer->debug->function.instances.items[index];
}

static uint32_t print_new_label(Printer *printer) {
    uint32_t label = ++printer->debug->label_count;
    put(printer, LABEL_NAME ":\n", label);
    return label;
}

static void begin_stretch(Printer *printer, uint32_t index, uint32_t label) {
    FunctionScopes *function = &printer->debug->function;
    Instance *instance = instance_at(printer, index);
    Stretch stretch = {index, instance_at(printer, instance->parent)->stretch, label, 0};
    instance->stretch = function->stretches.count;
    ARRAY_PUSH(printer->program->scratch, &function->stretches, stretch);
}

static void end_stretch(Printer *printer, uint32_t index, uint32_t label) {
    printer->debug->function.stretches.items[instance_at(printer, index)->stretch].end = label;
}

void start_scopes(Printer *printer, const Location *start) {
    if (!source_scope_at(printer->debug->information, start->scope)->model)
        return;
    ARRAY_PUSH(printer->program->scratch, &printer->debug->function.instances,
               (Instance){.scope = start->scope});
    begin_stretch(printer, 0, print_new_label(printer));
}

/* A block without variables needs no entry, and a function without a model can have none. */
static bool needs_instance(const DebugInformation *information, SourceScopeId id) {
    const SourceScope *scope = source_scope_at(information, id);
    return source_scope_at(information, scope->function)->model &&
           (!scope->parent || scope->variables.count);
}

/* The innermost instance around a location. Those that lead to it are made, outermost first. */
static uint32_t find_instance(Printer *printer, const Location *location) {
    const DebugInformation *information = printer->debug->information;
    FunctionScopes *function = &printer->debug->function;
    IntegerMap *numbers = &function->instance_numbers;
    Arena *scratch = printer->program->scratch;
    ARRAY(Instance) path = {0};
    Instance step = {.scope = location->scope, .inlined_at = location->inlined_at};
    uint32_t number = 0;
    while (!(number = integer_map_get(numbers, key_of(step.scope, step.inlined_at)))) {
        SourceScopeId parent = source_scope_at(information, step.scope)->parent;
        if (!parent && !step.inlined_at)
            break;
        ARRAY_PUSH(scratch, &path, step);
        const Location *call = location_at(information, step.inlined_at);
        step.scope = parent ? parent : call->scope;
        step.inlined_at = parent ? step.inlined_at : call->inlined_at;
    }
    uint32_t index = number ? number - 1 : 0;
    while (path.count) {
        step = ARRAY_POP(&path);
        step.parent = index;
        step.depth = instance_at(printer, index)->depth + 1;
        if (needs_instance(information, step.scope) && step.depth <= DEBUG_DEPTH_LIMIT) {
            index = function->instances.count;
            ARRAY_PUSH(scratch, &function->instances, step);
        }
        *integer_map_slot(scratch, numbers, key_of(step.scope, step.inlined_at)) = index + 1;
    }
    return index;
}

/* Ends the stretches of the instances that are left, and begins some for those entered. */
static void move_to_instance(Printer *printer, uint32_t to, uint32_t label) {
    uint32_t from = printer->debug->function.current;
    printer->debug->function.current = to;
    uint32_t entered[DEBUG_DEPTH_LIMIT];
    uint32_t count = 0;
    while (from != to) {
        if (instance_at(printer, from)->depth > instance_at(printer, to)->depth) {
            end_stretch(printer, from, label);
            from = instance_at(printer, from)->parent;
        } else {
            entered[count++] = to;
            to = instance_at(printer, to)->parent;
        }
    }
    while (count)
        begin_stretch(printer, entered[--count], label);
}

void enter_scope_of(Printer *printer, const Location *location) {
    const FunctionScopes *function = &printer->debug->function;
    if (!function->instances.count)
        return;
    uint32_t instance = find_instance(printer, location);
    if (instance != function->current)
        move_to_instance(printer, instance, print_new_label(printer));
}

/* ---- Variables ---- */

/* Where the program itself keeps a variable is better than a copy. */
void record_marker(Printer *printer, const Location *location, const Instruction *marker) {
    FunctionScopes *function = &printer->debug->function;
    const Home *home = &printer->debug->information->homes.items[location->home];
    if (!function->instances.count || home->is_stale || marker->opcode != OP_ASSEMBLY)
        return;
    const Instruction *slot =
        underlying(printer, operands_of(&printer->function.selection.body, marker).items[0]);
    if (slot->opcode != OP_SLOT)
        return;
    Residence residence = {.route = home->route, .is_copy = home->is_copy};
    residence.route.offsets[0] += slot_offset(printer, slot->operands[0]);
    uint32_t *number = integer_map_slot(printer->program->scratch, &function->residence_numbers,
                                        key_of(home->variable, location->inlined_at));
    if (!*number) {
        ARRAY_PUSH(printer->program->scratch, &function->residences, residence);
        *number = function->residences.count;
    }
    Residence *known = &function->residences.items[*number - 1];
    if (known->is_copy == residence.is_copy)
        known->is_ambiguous |= memcmp(&known->route, &residence.route, sizeof(Route)) != 0;
    else if (known->is_copy)
        *known = residence;
}

static DebugEntry *copy_model(Arena *arena, DebugEntry *parent, const DebugEntry *model) {
    DebugEntry *entry = add_entry(arena, parent, model->tag);
    entry->attributes = model->attributes;
    return entry;
}

static void add_address(Printer *printer, DebugEntry *entry, AddressClass space, String symbol,
                        const DwarfBytes *operations) {
    add_expression(printer->program->arena, entry, DW_AT_location, symbol, operations);
    add_unsigned(printer->program->arena, entry, DW_AT_address_class, space);
}

static void locate_static(Printer *printer, DebugEntry *entry, SymbolId id) {
    static const uint8_t classes[SPACE_COUNT] = {[SPACE_GLOBAL] = ADDRESS_CLASS_GLOBAL,
                                                 [SPACE_SHARED] = ADDRESS_CLASS_SHARED,
                                                 [SPACE_CONSTANT] = ADDRESS_CLASS_CONSTANT};
    const Symbol *symbol = symbol_at(printer->program, id);
    if (symbol->is_used)
        add_address(printer, entry, classes[symbol->space], printer->symbols[id].name,
                    &(DwarfBytes){0});
}

/* ptxas turns the frame's name into a distance from the frame's base. A debugger has to be told the
 * space of each pointer that it reads, and only the first is in the frame. */
static void locate_local(Printer *printer, DebugEntry *entry, const Route *route) {
    DwarfBytes operations = {0};
    AddressClass space = ADDRESS_CLASS_LOCAL;
    for (uint32_t i = 0; i <= route->pointer_count; i++) {
        if (i) {
            append_byte(&operations, DW_OP_constu);
            append_unsigned(&operations, space);
            append_byte(&operations, DW_OP_swap);
            append_byte(&operations, DW_OP_xderef);
            space = ADDRESS_CLASS_GENERIC;
        }
        append_byte(&operations, DW_OP_plus_uconst);
        append_unsigned(&operations, route->offsets[i]);
    }
    size_t start = printer->text->length;
    put(printer, FRAME_NAME, printer->function.number);
    add_address(printer, entry, space, take_name(printer, start), &operations);
}

static void describe_variable(Printer *printer, DebugEntry *parent, SourceVariableId id,
                              const Residence *residence) {
    const SourceVariable *variable = &printer->debug->information->variables.items[id];
    DebugEntry *entry = copy_model(printer->program->arena, parent, variable->model);
    if (variable->symbol)
        locate_static(printer, entry, variable->symbol);
    else if (residence && !residence->is_ambiguous)
        locate_local(printer, entry, &residence->route);
}

static int compare_keys(const void *left, const void *right) {
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

/* Parameters come first, in their order. */
static void describe_variables(Printer *printer, DebugEntry *parent, const Instance *instance) {
    const DebugInformation *information = printer->debug->information;
    const FunctionScopes *function = &printer->debug->function;
    IdArray ids = source_scope_at(information, instance->scope)->variables;
    uint64_t *order = ALLOCATE_RAW(printer->program->scratch, uint64_t, ids.count);
    for (uint32_t i = 0; i < ids.count; i++)
        order[i] = key_of(information->variables.items[ids.items[i]].argument - 1, ids.items[i]);
    qsort(order, ids.count, sizeof *order, compare_keys);
    for (uint32_t i = 0; i < ids.count; i++) {
        SourceVariableId id = (SourceVariableId)order[i];
        uint32_t number =
            integer_map_get(&function->residence_numbers, key_of(id, instance->inlined_at));
        describe_variable(printer, parent, id,
                          number ? &function->residences.items[number - 1] : NULL);
    }
}

void describe_global_variables(Printer *printer) {
    const DebugInformation *information = printer->debug->information;
    for (SourceVariableId id = 1; id < information->variables.count; id++)
        if (information->variables.items[id].container)
            describe_variable(printer, information->variables.items[id].container, id, NULL);
}

/* ---- Entries for code ---- */

static void add_label(Printer *printer, DebugEntry *entry, DwarfAttribute name, uint32_t label) {
    size_t start = printer->text->length;
    put(printer, LABEL_NAME, label);
    add_attribute(
        printer->program->arena, entry,
        (DebugAttribute){.name = name, .form = DW_FORM_addr, .symbol = take_name(printer, start)});
}

static DebugEntry *describe_inlined_call(Printer *printer, DebugEntry *parent,
                                         const Instance *instance) {
    Arena *arena = printer->program->arena;
    const SourceScope *callee = source_scope_at(printer->debug->information, instance->scope);
    const Location *call = location_at(printer->debug->information, instance->inlined_at);
    DebugEntry **abstract = &printer->debug->abstracts[instance->scope];
    if (!*abstract) {
        *abstract = copy_model(arena, callee->container, callee->model);
        add_unsigned(arena, *abstract, DW_AT_inline, DW_INL_inlined);
        add_string(arena, *abstract, DW_AT_MIPS_linkage_name, callee->linkage_name);
    }
    DebugEntry *entry = add_entry(arena, parent, DW_TAG_inlined_subroutine);
    add_unsigned(arena, entry, DW_AT_call_line, call->line);
    add_unsigned(arena, entry, DW_AT_call_file, call->file);
    add_reference(arena, entry, DW_AT_abstract_origin, *abstract);
    return entry;
}

static DebugEntry *describe_function(Printer *printer, SourceScopeId id) {
    Arena *arena = printer->program->arena;
    const SourceScope *scope = source_scope_at(printer->debug->information, id);
    DebugEntry *entry = copy_model(arena, scope->container, scope->model);
    add_string(arena, entry, DW_AT_MIPS_linkage_name,
               printer->symbols[printer->function.symbol].name);
    add_expression(arena, entry, DW_AT_frame_base, (String){0},
                   &(DwarfBytes){{DW_OP_call_frame_cfa}, 1});
    return entry;
}

void finish_scopes(Printer *printer) {
    const FunctionScopes *function = &printer->debug->function;
    if (!function->instances.count)
        return;
    uint32_t end = print_new_label(printer);
    move_to_instance(printer, 0, end);
    end_stretch(printer, 0, end);
    DebugEntry **entries =
        ALLOCATE_RAW(printer->program->scratch, DebugEntry *, function->stretches.count);
    for (uint32_t i = 0; i < function->stretches.count; i++) {
        const Stretch *stretch = &function->stretches.items[i];
        const Instance *instance = instance_at(printer, stretch->instance);
        if (i == 0)
            entries[i] = describe_function(printer, instance->scope);
        else if (source_scope_at(printer->debug->information, instance->scope)->parent)
            entries[i] =
                add_entry(printer->program->arena, entries[stretch->parent], DW_TAG_lexical_block);
        else
            entries[i] = describe_inlined_call(printer, entries[stretch->parent], instance);
        add_label(printer, entries[i], DW_AT_high_pc, stretch->end);
        add_label(printer, entries[i], DW_AT_low_pc, stretch->begin);
        describe_variables(printer, entries[i], instance);
    }
}
