#include "ir/debug.h"

#include "support/map.h"

/* Entries ------------------------------------------------------------------------------------ */

DebugEntry *add_entry(Arena *arena, DebugEntry *parent, uint32_t tag) {
    DebugEntry *entry = ALLOCATE(arena, DebugEntry, 1);
    entry->tag = tag;
    if (parent)
        adopt_entry(parent, entry);
    return entry;
}

void adopt_entry(DebugEntry *parent, DebugEntry *child) {
    child->parent = parent;
    if (parent->last_child)
        parent->last_child->next_sibling = child;
    else
        parent->first_child = child;
    parent->last_child = child;
}

void add_attribute(Arena *arena, DebugEntry *entry, DebugAttribute attribute) {
    attribute.next = entry->attributes;
    entry->attributes = arena_copy(arena, &attribute, sizeof attribute);
}

void add_unsigned(Arena *arena, DebugEntry *entry, DwarfAttribute name, uint64_t number) {
    DwarfForm form = number <= UINT8_MAX    ? DW_FORM_data1
                     : number <= UINT16_MAX ? DW_FORM_data2
                     : number <= UINT32_MAX ? DW_FORM_data4
                                            : DW_FORM_data8;
    add_attribute(arena, entry, (DebugAttribute){.name = name, .form = form, .number = number});
}

void add_signed(Arena *arena, DebugEntry *entry, DwarfAttribute name, int64_t number) {
    add_attribute(
        arena, entry,
        (DebugAttribute){.name = name, .form = DW_FORM_sdata, .number = (uint64_t)number});
}

void add_flag(Arena *arena, DebugEntry *entry, DwarfAttribute name, bool is_set) {
    if (is_set)
        add_attribute(arena, entry,
                      (DebugAttribute){.name = name, .form = DW_FORM_flag, .number = 1});
}

void add_string(Arena *arena, DebugEntry *entry, DwarfAttribute name, String string) {
    if (string.length)
        add_attribute(arena, entry,
                      (DebugAttribute){.name = name, .form = DW_FORM_string, .bytes = string});
}

void add_reference(Arena *arena, DebugEntry *entry, DwarfAttribute name, const DebugEntry *target) {
    if (target)
        add_attribute(arena, entry,
                      (DebugAttribute){.name = name, .form = DW_FORM_ref4, .entry = target});
}

void append_unsigned(DwarfBytes *bytes, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        append_byte(bytes, (number & 0x7F) | 0x80);
    append_byte(bytes, (unsigned)number);
}

void append_signed(DwarfBytes *bytes, int64_t number) {
    for (; number < -0x40 || number >= 0x40; number >>= 7)
        append_byte(bytes, (number & 0x7F) | 0x80);
    append_byte(bytes, number & 0x7F);
}

void add_expression(Arena *arena, DebugEntry *entry, DwarfAttribute name, String symbol,
                    const DwarfBytes *operations) {
    String bytes = {(const char *)operations->items, operations->count};
    add_attribute(arena, entry,
                  (DebugAttribute){.name = name,
                                   .form = DW_FORM_block1,
                                   .bytes = arena_copy_string(arena, bytes),
                                   .symbol = symbol});
}

/* Locations ---------------------------------------------------------------------------------- */

LocationId add_location(Arena *arena, DebugInformation *debug, Location location) {
    location.depth = location.inlined_at ? location_at(debug, location.inlined_at)->depth + 1 : 0;
    ARRAY_PUSH(arena, &debug->locations, location);
    return debug->locations.count - 1;
}

typedef struct InlinedCall {
    Arena *arena;
    Arena *scratch;
    DebugInformation *debug;
    LocationId call;
    IntegerMap copies; /* of the callee's locations */
} InlinedCall;

/* The recursion is no deeper than DEBUG_DEPTH_LIMIT. */
static LocationId move_under_call(InlinedCall *inlined, LocationId id) {
    LocationId copy = id ? integer_map_get(&inlined->copies, id) : inlined->call;
    if (copy)
        return copy;
    Location location = *location_at(inlined->debug, id);
    location.inlined_at = move_under_call(inlined, location.inlined_at);
    copy = add_location(inlined->arena, inlined->debug, location);
    *integer_map_slot(inlined->scratch, &inlined->copies, id) = copy;
    return copy;
}

const Body *body_inlined_at(Arena *arena, Arena *scratch, DebugInformation *debug, const Body *body,
                            LocationId call) {
    Location site = *location_at(debug, call);
    InlinedCall inlined = {arena, scratch, debug, add_location(arena, debug, site), {0}};
    Body *copy = arena_copy(scratch, body, sizeof *body);
    copy->instructions.items = arena_copy(scratch, body->instructions.items,
                                          body->instructions.count * sizeof(Instruction));
    for (Value value = 1; value < body->instructions.count; value++) {
        Instruction *instruction = &copy->instructions.items[value];
        if (instruction->opcode <= OP_RESULT)
            continue;
        LocationId own = location_of_place(instruction->place);
        if (own && location_at(debug, own)->depth + site.depth < DEBUG_DEPTH_LIMIT) {
            own = move_under_call(&inlined, own);
        } else {
            /* Code that has no source of its own, such as libdevice's, counts as the call's. */
            site.position = own ? location_at(debug, own)->position : instruction->place;
            own = add_location(arena, debug, site);
        }
        instruction->place = PLACE_IS_LOCATION | own;
    }
    return copy;
}
