/* Follows a function's code through the source's scopes as it is printed, and then adds the entries
 * for the function, its blocks, its inlined calls and their variables. */
#include "ptx/debug.h"

#include <stdlib.h>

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

/* ---- Extents ---- */

static Extent *extent_at(const Printer *printer, uint32_t index) {
    return &printer->debug->function.extents.items[index];
}

static uint32_t print_new_label(Printer *printer) {
    uint32_t label = ++printer->debug->label_count;
    put(printer, DEBUG_LABEL ":\n", label);
    return label;
}

static void mark_edge(Printer *printer, uint32_t extent, uint32_t label) {
    ARRAY_PUSH(printer->program->scratch, &extent_at(printer, extent)->labels, label);
}

void start_scopes(Printer *printer, const Location *start) {
    if (!source_scope_at(printer->debug->information, start->scope)->model)
        return;
    ARRAY_PUSH(printer->program->scratch, &printer->debug->function.extents,
               (Extent){.scope = start->scope});
    mark_edge(printer, 0, print_new_label(printer));
}

/* A block without variables needs no entry, and a function without a model can have none. */
static bool needs_extent(const DebugInformation *information, SourceScopeId id) {
    const SourceScope *scope = source_scope_at(information, id);
    return source_scope_at(information, scope->function)->model &&
           (!scope->parent || scope->variables.count);
}

/* The innermost extent around a location. Those that lead to it are made, outermost first. */
static uint32_t find_extent(Printer *printer, const Location *location) {
    const DebugInformation *information = printer->debug->information;
    FunctionScopes *function = &printer->debug->function;
    Arena *scratch = printer->program->scratch;
    ARRAY(Extent) path = {0};
    Extent step = {.scope = location->scope, .inlined_at = location->inlined_at};
    uint32_t number = 0;
    while (!(number =
                 integer_map_get(&function->extent_numbers, key_of(step.scope, step.inlined_at)))) {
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
        step.depth = extent_at(printer, index)->depth + 1;
        if (needs_extent(information, step.scope) && step.depth <= DEBUG_DEPTH_LIMIT) {
            index = function->extents.count;
            ARRAY_PUSH(scratch, &function->extents, step);
        }
        *integer_map_slot(scratch, &function->extent_numbers, key_of(step.scope, step.inlined_at)) =
            index + 1;
    }
    return index;
}

/* Ends the extents that are left and begins those that are entered. */
static void move_to_extent(Printer *printer, uint32_t to, uint32_t label) {
    uint32_t from = printer->debug->function.current;
    printer->debug->function.current = to;
    while (from != to) {
        uint32_t *deeper =
            extent_at(printer, from)->depth > extent_at(printer, to)->depth ? &from : &to;
        mark_edge(printer, *deeper, label);
        *deeper = extent_at(printer, *deeper)->parent;
    }
}

void enter_scope_of(Printer *printer, const Location *location) {
    const FunctionScopes *function = &printer->debug->function;
    if (!function->extents.count)
        return;
    uint32_t extent = find_extent(printer, location);
    if (extent != function->current)
        move_to_extent(printer, extent, print_new_label(printer));
}

/* ---- Variables ---- */

/* Where the program itself keeps a variable is better than a copy. */
void record_marker(Printer *printer, const Location *location, const Instruction *marker) {
    FunctionScopes *function = &printer->debug->function;
    const Home *home = &printer->debug->information->homes.items[location->home];
    if (!function->extents.count || home->is_stale || marker->opcode != OP_ASSEMBLY)
        return;
    const Instruction *slot =
        underlying(printer, operands_of(&printer->function.selection.body, marker).items[0]);
    if (slot->opcode != OP_SLOT)
        return;
    Residence residence = {home, slot_offset(printer, slot->operands[0]) + home->offset, false};
    uint32_t *number = integer_map_slot(printer->program->scratch, &function->residence_numbers,
                                        key_of(home->variable, location->inlined_at));
    if (!*number) {
        ARRAY_PUSH(printer->program->scratch, &function->residences, residence);
        *number = function->residences.count;
    }
    Residence *known = &function->residences.items[*number - 1];
    if (known->home->is_copy == home->is_copy)
        known->is_ambiguous |=
            known->offset != residence.offset || known->home->is_indirect != home->is_indirect;
    else if (known->home->is_copy)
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

/* ptxas turns the frame's name into a distance from the frame's base. */
static void locate_local(Printer *printer, DebugEntry *entry, uint32_t offset) {
    DwarfBytes operations = {{DW_OP_plus_uconst}, 1};
    append_unsigned(&operations, offset);
    size_t start = printer->text->length;
    put(printer, FRAME_NAME, printer->function.number);
    add_address(printer, entry, ADDRESS_CLASS_LOCAL, take_name(printer, start), &operations);
}

/* An expression cannot change address spaces midway, so a variable that is reached through an
 * address in the frame is shown as a reference. */
static const DebugEntry *reference_to(Printer *printer, const DebugEntry *type) {
    Arena *arena = printer->program->arena;
    DebugEntry *entry = add_entry(arena, printer->debug->information->unit, DW_TAG_reference_type);
    add_unsigned(arena, entry, DW_AT_address_class, ADDRESS_CLASS_GENERIC);
    add_reference(arena, entry, DW_AT_type, type);
    return entry;
}

static void describe_variable(Printer *printer, DebugEntry *parent, SourceVariableId id,
                              const Residence *residence) {
    const SourceVariable *variable = &printer->debug->information->variables.items[id];
    DebugEntry *entry = copy_model(printer->program->arena, parent, variable->model);
    const DebugEntry *type = variable->type;
    if (variable->symbol) {
        locate_static(printer, entry, variable->symbol);
    } else if (residence && !residence->is_ambiguous) {
        locate_local(printer, entry, residence->offset);
        if (residence->home->is_indirect)
            type = reference_to(printer, type);
    }
    add_reference(printer->program->arena, entry, DW_AT_type, type);
}

static int compare_keys(const void *left, const void *right) {
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

/* Parameters come first, in their order. */
static void describe_variables(Printer *printer, DebugEntry *parent, const Extent *extent) {
    const DebugInformation *information = printer->debug->information;
    const FunctionScopes *function = &printer->debug->function;
    IdArray ids = source_scope_at(information, extent->scope)->variables;
    uint64_t *order = ALLOCATE_RAW(printer->program->scratch, uint64_t, ids.count);
    for (uint32_t i = 0; i < ids.count; i++)
        order[i] = key_of(information->variables.items[ids.items[i]].argument - 1, ids.items[i]);
    qsort(order, ids.count, sizeof *order, compare_keys);
    for (uint32_t i = 0; i < ids.count; i++) {
        SourceVariableId id = (SourceVariableId)order[i];
        uint32_t number =
            integer_map_get(&function->residence_numbers, key_of(id, extent->inlined_at));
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
    put(printer, DEBUG_LABEL, label);
    add_attribute(
        printer->program->arena, entry,
        (DebugAttribute){.name = name, .form = DW_FORM_addr, .symbol = take_name(printer, start)});
}

static void add_code(Printer *printer, DebugEntry *entry, IdArray labels) {
    Arena *arena = printer->program->arena;
    IdArray *ranges = &printer->debug->ranges;
    if (labels.count == 2) {
        add_label(printer, entry, DW_AT_high_pc, labels.items[1]);
        add_label(printer, entry, DW_AT_low_pc, labels.items[0]);
        return;
    }
    require_feature(printer, FEATURE_SECTION_OFFSET);
    add_attribute(arena, entry,
                  (DebugAttribute){.name = DW_AT_ranges,
                                   .form = DW_FORM_data4,
                                   .number = ranges->count * sizeof(uint64_t),
                                   .symbol = STRING(".debug_ranges")});
    for (uint32_t i = 0; i < labels.count + 2; i++)
        ARRAY_PUSH(arena, ranges, i < labels.count ? labels.items[i] : 0);
}

static DebugEntry *describe_inlined_call(Printer *printer, DebugEntry *parent,
                                         const Extent *extent) {
    Arena *arena = printer->program->arena;
    const SourceScope *callee = source_scope_at(printer->debug->information, extent->scope);
    const Location *call = location_at(printer->debug->information, extent->inlined_at);
    DebugEntry **abstract = &printer->debug->abstracts[extent->scope];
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
    if (!function->extents.count)
        return;
    uint32_t end = print_new_label(printer);
    move_to_extent(printer, 0, end);
    mark_edge(printer, 0, end);
    DebugEntry **entries =
        ALLOCATE_RAW(printer->program->scratch, DebugEntry *, function->extents.count);
    for (uint32_t i = 0; i < function->extents.count; i++) {
        const Extent *extent = extent_at(printer, i);
        if (i == 0)
            entries[i] = describe_function(printer, extent->scope);
        else if (source_scope_at(printer->debug->information, extent->scope)->parent)
            entries[i] =
                add_entry(printer->program->arena, entries[extent->parent], DW_TAG_lexical_block);
        else
            entries[i] = describe_inlined_call(printer, entries[extent->parent], extent);
        add_code(printer, entries[i], extent->labels);
        describe_variables(printer, entries[i], extent);
    }
}
