/* Functions, calls, the kernel, and the module as a whole. */
#include "generator.h"

enum { COST_LIMIT = 20000, TOTALS_SIZE = 32, RESULT_SIZE = 16 + 2 * SLICE };

Module module;
Style style;
Cursor cursor;

/* Calls -------------------------------------------------------------------------------------- */

static Node *argument_like(const Node *parameter) {
    if (parameter->type->kind != POINTER)
        return pick_or_literal(parameter->type);
    Node like = *parameter;
    like.is_writable &= !parameter->pointee;
    Node *base = pick_pointer(&like);
    return parameter->pointee ? base : step_into(base, parameter->room, 4);
}

static void emit_call(const Function *callee, Node *depth) {
    const Block *entry = entry_of(callee);
    Node *operands[OPERAND_LIMIT] = {callee->address};
    if (callee->twin && chance(70)) {
        operands[0] = emit(SELECT, callee->address->type, pick_condition(false), callee->address,
                           callee->twin->address);
        operands[0]->fallback = callee->address;
    }
    for (unsigned i = 0; i < entry->parameter_count; i++) {
        operands[i + 1] = depth && !i ? depth : argument_like(entry->parameters[i]);
        operands[i + 1]->is_used = true;
    }
    Node *call = emit(CALL, callee->result, NULL, NULL, NULL);
    memcpy((void *)call->operands, (const void *)operands, sizeof operands);
    call->operand_count = 1 + entry->parameter_count;
    call->detail = (unsigned)callee->address->cells->bits;
    if (callee != cursor.function)
        cursor.function->cost += cursor.weight * callee->cost;
    if (call->type->kind != VOID)
        add_to_sum(offer(call));
}

void call_statement(void) {
    if (module.functions.count == 1)
        return;
    const Function *callee = module.functions.items[below(module.functions.count - 1)];
    if (cursor.weight * callee->cost * module.thread_count > COST_LIMIT ||
        (callee->is_convergent && !cursor.is_converged))
        return;
    emit_call(callee, callee->is_recursive ? bounded(pick(integer_type(32)), 4) : NULL);
}

static void call_itself(void) {
    Node *depth = entry_of(cursor.function)->parameters[0];
    Label *deeper = new_label(NULL, 0);
    Label *join = new_label(NULL, 1);
    Node *goes_on = emit_compare(NE, depth, literal(depth->type, 0));
    branch(goes_on, deeper, join, NULL);
    enter(deeper);
    emit_call(cursor.function, emit_immediate(SUB, depth, 1));
    jump(join, NULL);
    enter(join);
}

/* Functions ---------------------------------------------------------------------------------- */

static void start_function(const char *name) {
    Function *function = ALLOCATE(&module.arena, Function, 1);
    *function = (Function){.address = literal(scalar_type(CODE_POINTER, 0), module.functions.count),
                           .result = scalar_type(VOID, 0),
                           .result_attribute = "",
                           .inlining = ""};
    function->address->text = name;
    ARRAY_PUSH(&module.arena, &module.functions, function);
    cursor = (Cursor){.function = function,
                      .block = new_block(),
                      .scope = ALLOCATE(&module.arena, Scope, 1),
                      .sum = literal(style.palette[0], 1),
                      .weight = 1};
    ARRAY_PUSH(&module.arena, &function->blocks, cursor.block);
    cursor.thread_index = emit(THREAD_INDEX, integer_type(32), NULL, NULL, NULL);
    cursor.thread_index->fallback = module.thread_count == 1 ? literal(integer_type(32), 0) : NULL;
    if (chance(30))
        offer(module.regions[TABLE].address);
}

/* The entry block stays open for whatever must dominate everything. */
static void generate_body(unsigned size) {
    cursor.is_converged = cursor.function->is_convergent;
    cursor.sum = secret(cursor.sum->type, random_bits(cursor.sum->type));
    Label *body = new_label(NULL, 0);
    Label *end = new_label(NULL, 0);
    jump(body, NULL);
    enter(body);
    cursor.exits = end;
    cursor.statements_left = (int)size;
    if (cursor.function->is_recursive)
        call_itself();
    if (chance(50))
        call_statement();
    while (cursor.statements_left > 0)
        generate_statements(1);
    jump(end, NULL);
    enter(end);
    for (uint32_t i = 0; i < cursor.slots.count; i++) {
        Node *slot = cursor.slots.items[i];
        for (unsigned offset = 0; offset < slot->room && chance(75); offset += 4)
            add_to_sum(emit_load(integer_type(32), advance(slot, offset)));
    }
}

/* The result takes the sum with it where it can: as a struct's second member, or mixed in. */
void emit_return(void) {
    const Type *type = cursor.function->result;
    update_sum(90);
    if (type->kind == VOID) {
        emit_store(cursor.sum, pointer_with(cursor.sum->type->size, true));
        return;
    }
    Node *result = pick(type->kind == STRUCT ? type->members[0] : type);
    if (type->kind == STRUCT) {
        Node *members[] = {result, cursor.sum};
        result = literal(type, 0);
        for (unsigned i = 0; i < 2; i++) {
            result = emit(INSERT, type, result, members[i], NULL);
            result->detail = i;
        }
    } else if (type->kind == INTEGER) {
        result = emit_binary(XOR, result, resize(cursor.sum, type));
    }
    cursor.block->decider = result;
}

static const char *extension_of(const Type *type) {
    static const char *const attributes[] = {"", "signext ", "zeroext "};
    return attributes[type->kind == INTEGER && type->width < 32 ? below(3) : 0];
}

static Node *add_pointer_parameter(Space space, unsigned room) {
    Node *parameter = add_parameter(cursor.block, scalar_type(POINTER, space));
    parameter->room = room;
    parameter->is_writable = true;
    parameter->promises = chance(style.promise_percent) ? NOALIAS : 0;
    return parameter;
}

static Node *add_byval_parameter(void) {
    Node *parameter = add_pointer_parameter(GENERIC, ONE_OF(8, 12, 16, 32));
    parameter->promises = 0;
    parameter->pointee = sequence_type(ARRAY, integer_type(32), parameter->room / 4);
    parameter->aligned_to = ONE_OF(4, 4, 8, 16);
    parameter->is_writable = chance(50);
    return parameter;
}

static void choose_signature(Function *function) {
    const Type *members[] = {any_type(), style.palette[0]};
    if (chance(85))
        function->result =
            members[0]->kind == STRUCT || chance(40) ? struct_type(members, 2, false) : members[0];
    function->result_attribute = extension_of(function->result);
    function->is_recursive = chance(8);
    function->is_convergent = !function->is_recursive && chance(30);
    if (function->is_recursive)
        add_parameter(cursor.block, integer_type(32));
    for (unsigned count = below(6); count; count--) {
        if (chance(10)) {
            add_byval_parameter();
        } else if (chance(35)) {
            Space space = ONE_OF(GENERIC, GENERIC, GENERIC, GENERIC, GLOBAL, SHARED);
            Node *parameter = add_pointer_parameter(space, ONE_OF(4, 8, 16, USUAL_ROOM));
            parameter->is_writable = chance(70);
        } else {
            Node *parameter = add_parameter(cursor.block, any_type());
            parameter->text = extension_of(parameter->type);
        }
    }
}

static void copy_signature(Function *function, const Function *twin) {
    function->twin = twin;
    function->result = twin->result;
    function->result_attribute = twin->result_attribute;
    for (unsigned i = 0; i < entry_of(twin)->parameter_count; i++) {
        const Node *like = entry_of(twin)->parameters[i];
        Node *parameter = add_parameter(cursor.block, like->type);
        expect_like(parameter, like);
        parameter->text = like->text;
        parameter->pointee = like->pointee;
        parameter->aligned_to = like->aligned_to;
    }
}

static void generate_function(void) {
    static const char *const linkages[] = {"internal ", "internal ", "", "linkonce_odr "};
    static const char *const inlinings[] = {"", "", "", "noinline ", "alwaysinline "};
    const Function *last = module.functions.count ? ARRAY_LAST(&module.functions) : NULL;
    start_function(arena_format(&module.arena, "@function%u", module.functions.count));
    Function *function = cursor.function;
    function->linkage = linkages[below(COUNT_OF(linkages))];
    function->inlining = inlinings[below(COUNT_OF(inlinings))];
    if (last && !last->is_convergent && !last->is_recursive && chance(25))
        copy_signature(function, last);
    else
        choose_signature(function);
    for (unsigned i = 0; i < cursor.block->parameter_count; i++)
        offer(cursor.block->parameters[i]);
    generate_body(1 + below(10));
    emit_return();
    function->cost *= function->is_recursive ? 4 : 1;
}

/* The kernel --------------------------------------------------------------------------------- */

static Node *add_buffer_parameter(Region region, unsigned offset) {
    Node *parameter = add_pointer_parameter(ONE_OF(GENERIC, GENERIC, GLOBAL), SLICE);
    Node *argument = literal(parameter->type, 0);
    argument->cells->bits = pointer_bits(region, offset);
    module.arguments[cursor.block->parameter_count - 1] = argument;
    parameter->aligned_to = 1U << trailing_zeros(offset | 16);
    if (chance(30))
        parameter->text = arena_format(&module.arena, "align %u ", parameter->aligned_to);
    return parameter;
}

/* Two of the pointers lead into the same memory, and may overlap. */
static void add_kernel_parameters(void) {
    cursor.totals = add_buffer_parameter(OUTPUT, 0);
    offer(add_buffer_parameter(INPUT, 0))->is_writable = false;
    Node *second = add_buffer_parameter(DATA, ONE_OF(0, 4, 16, SLICE, SLICE, SLICE));
    Node *first = add_buffer_parameter(DATA, 0);
    for (unsigned i = 0; i < 2; i++) {
        cursor.data = i ? first : second;
        offer(slice_of(DATA, cursor.thread_index));
    }
    for (unsigned count = below(4); count; count--) {
        const Type *type = chance(25) ? any_scalar(FLOAT) : integer_type(ONE_OF(8, 16, 32, 32, 64));
        Node *parameter = chance(30) ? add_byval_parameter() : add_parameter(cursor.block, type);
        module.arguments[cursor.block->parameter_count - 1] =
            random_literal(parameter->pointee ? parameter->pointee : type);
        offer(parameter)->is_uniform = !parameter->pointee;
    }
    offer(cursor.thread_index);
}

/* Each thread stores its sum, and its slices of the variables. */
static void store_results(void) {
    Node *size = literal(integer_type(64), SLICE);
    Node *results = index_pointer(advance(cursor.totals, TOTALS_SIZE),
                                  sequence_type(ARRAY, integer_type(64), RESULT_SIZE / 8),
                                  cursor.thread_index, 0);
    emit_store(cursor.sum, results);
    for (Region region = GLOBAL_VARIABLE; region <= SHARED_VARIABLE; region++) {
        if (!(style.regions_sliced >> region & 1))
            continue;
        Node *target = advance(results, 16 + SLICE * (region - GLOBAL_VARIABLE));
        emit_block_operation(MEMCPY, target, slice_of(region, cursor.thread_index), size);
    }
    if (style.regions_sliced >> SHARED_VARIABLE & 1) {
        visit_entry();
        Node *source = slice_of(DATA, cursor.thread_index);
        emit_block_operation(MEMCPY, slice_of(SHARED_VARIABLE, cursor.thread_index), source, size);
    }
}

static void generate_kernel(void) {
    start_function("@kernel");
    cursor.function->linkage = "ptx_kernel ";
    cursor.function->is_convergent = module.thread_count > 1 || chance(30);
    add_kernel_parameters();
    generate_body(ONE_OF(4, 8, 16, 16, 24, 24, 40, 70));
    store_results();
}

/* The module --------------------------------------------------------------------------------- */

static void add_statements(Statement *statement, unsigned weight) {
    for (weight *= ONE_OF(0, 0, 1, 1, 3); weight; weight--)
        ARRAY_PUSH(&module.arena, &style.statements, statement);
}

static void choose_style(void) {
    static const struct {
        Statement *statement;
        unsigned weight;
    } kinds[] = {
        {integer_operation, 8},
        {rare_integer_operation, 2},
        {float_operation, 4},
        {conversion, 4},
        {selection, 3},
        {vector_operation, 4},
        {aggregate_operation, 4},
        {idiom, 2},
        {warp_operation, 2},
        {pointer_operation, 3},
        {slot_statement, 3},
        {load_statement, 6},
        {store_statement, 6},
        {update_statement, 2},
        {neighbours_statement, 2},
        {block_statement, 2},
        {atomic_statement, 1},
        {exchange_statement, 1},
        {assembly_statement, 2},
        {call_statement, 5},
        {if_statement, 5},
        {switch_statement, 1},
        {leave_statement, 2},
        {unreachable_statement, 1},
        {null_statement, 1},
        {tangle_statement, 1},
        {loop_statement, 6},
    };
    style = (Style){0};
    choose_palette();
    ARRAY_PUSH(&module.arena, &style.statements, integer_operation);
    for (unsigned i = 0; i < COUNT_OF(kinds); i++) {
        if (kinds[i].statement == if_statement)
            style.plain_count = style.statements.count;
        add_statements(kinds[i].statement, kinds[i].weight);
    }
    style.promise_percent = ONE_OF(0, 50, 100, 100);
    style.dynamic_percent = ONE_OF(0, 15, 50, 85);
    style.integer_address_percent = ONE_OF(0, 0, 0, 0, 10, 60);
    style.literal_percent = ONE_OF(10, 30, 60);
    style.volatile_percent = ONE_OF(0, 0, 0, 0, 0, 10);
}

/* A variable, if it has a name. */
static void add_region(Region region, unsigned size, const char *name, Space space) {
    Contents *contents = &module.regions[region];
    contents->size = size;
    contents->is_constant = region == INPUT || region == TABLE || region == SECRETS;
    if (space != SHARED)
        contents->bytes = ALLOCATE(&module.arena, uint8_t, size);
    if (region == INPUT || region == DATA || region == TABLE ||
        (region == GLOBAL_VARIABLE && module.thread_count <= 4))
        fill_randomly(contents->bytes, size);
    if (!name)
        return;
    Node *address = contents->address = literal(scalar_type(POINTER, space), 0);
    address->cells->bits = pointer_bits(region, 0);
    address->text = name;
    address->room = contents->is_constant ? size : SLICE;
    address->aligned_to = 16;
    address->is_writable = !contents->is_constant;
}

void generate_module(uint64_t seed) {
    seed_choices(seed);
    module.has_short_pointers = chance(25);
    choose_style();
    unsigned threads = module.thread_count = ONE_OF(1, 1, 1, 1, 1, 2, 2, 4, 4, 4, 8, 8, 32, 64);
    add_region(INPUT, SLICE, NULL, GLOBAL);
    add_region(DATA, 2 * SLICE * threads, NULL, GLOBAL);
    add_region(OUTPUT, TOTALS_SIZE + RESULT_SIZE * threads, NULL, GLOBAL);
    add_region(GLOBAL_VARIABLE, SLICE * threads, "@global", GLOBAL);
    add_region(SHARED_VARIABLE, SLICE * threads, "@shared", SHARED);
    add_region(TABLE, 2 * SLICE, "@table", ONE_OF(GLOBAL, CONSTANT));
    add_region(SECRETS, 256, "@secrets", GLOBAL);
    bool has_calls = false;
    for (uint32_t i = 0; i < style.statements.count; i++)
        has_calls |= style.statements.items[i] == call_statement;
    for (unsigned count = has_calls ? ONE_OF(0, 1, 1, 2, 3, 4) : 0; count; count--)
        generate_function();
    generate_kernel();
}
