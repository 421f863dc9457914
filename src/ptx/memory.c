/* Prints loads, stores, atomic operations, fences and casts between address spaces.
 *
 * From sm_70 on, orderings map to PTX's memory model: each access names its own ordering and scope,
 * and a sequentially consistent one comes after a fence.sc. Before that, atomic loads and stores
 * are volatile, with a membar before whatever releases and after whatever acquires. */
#include "ptx/print.h"

static const char *space_modifier(Printer *printer, Space space) {
    static const char *const modifiers[SPACE_COUNT] = {
        "", ".global", ".shared", ".const", ".local", ".param", ".shared::cluster"};
    if (space == SPACE_CLUSTER)
        require_feature(printer, FEATURE_CLUSTERS);
    return modifiers[space];
}

/* Where there are no clusters, the device is the next scope that takes one in. */
static const char *scope_modifier(const Printer *printer, Scope scope) {
    static const char *const modifiers[] = {".sys", ".gpu", ".cluster", ".cta"};
    bool is_missing = scope == SCOPE_CLUSTER && !target_has(printer->target, FEATURE_CLUSTERS);
    return modifiers[is_missing ? SCOPE_DEVICE : scope];
}

static bool has_memory_model(const Printer *printer) {
    return target_has(printer->target, FEATURE_MEMORY_MODEL);
}

static void print_fence(Printer *printer, Access access) {
    static const char *const levels[] = {"sys", "gl", "gl", "cta"};
    if (has_memory_model(printer))
        put(printer, "\tfence.#s#s;\n", access.ordering == ORDERING_SEQUENTIAL ? "sc" : "acq_rel",
            scope_modifier(printer, access.scope));
    else
        put(printer, "\tmembar.#s;\n", levels[access.scope]);
}

static void print_fence_before(Printer *printer, Access access) {
    if (access.ordering == ORDERING_SEQUENTIAL ||
        (access.ordering >= ORDERING_RELEASE && !has_memory_model(printer)))
        print_fence(printer, access);
}

static void print_fence_after(Printer *printer, Access access) {
    if (access.ordering >= ORDERING_ACQUIRE && access.ordering != ORDERING_RELEASE &&
        !has_memory_model(printer))
        print_fence(printer, access);
}

/* The access as it is printed. A slot is reached by its name, and no other thread can see or change
 * local memory, constants or parameters. */
static Access effective_access(const Printer *printer, Access access, Value address) {
    if (access.space == SPACE_GENERIC && underlying(printer, address)->opcode == OP_SLOT)
        access.space = SPACE_LOCAL;
    if (access.space >= SPACE_CONSTANT && access.space <= SPACE_PARAMETER) {
        access.ordering = ORDERING_NONE;
        access.is_volatile = false;
    }
    return access;
}

static void print_address(Printer *printer, Value address, int64_t offset, Space space) {
    const Instruction *base = underlying(printer, address);
    bool has_name = base->opcode == OP_SLOT && space == SPACE_LOCAL;
    if (base->opcode == OP_SYMBOL) {
        const Symbol *symbol = symbol_at(printer->program, base->operands[0]);
        has_name = symbol->kind == SYMBOL_VARIABLE && symbol->space == space;
    }
    if (has_name) {
        text_char(printer->text, '[');
        print_named_address(printer, base, offset);
        text_char(printer->text, ']');
    } else {
        put(printer, "[#r#o]", address, offset);
    }
}

/* Prints an ld or st up to its vector size and type. */
static void print_mnemonic(Printer *printer, Access access, bool is_load) {
    const char *mnemonic = is_load ? "ld" : "st";
    const char *space = space_modifier(printer, access.space);
    if (access_is_plain(access)) {
        bool is_global = access.space == SPACE_GLOBAL;
        bool is_non_coherent = is_load && is_global && access.is_invariant &&
                               target_has(printer->target, FEATURE_NON_COHERENT_LOAD);
        put(printer, "\t#s#s#s#s", mnemonic, space,
            access.is_streaming && (is_global || access.space == SPACE_GENERIC) ? ".cs" : "",
            is_non_coherent ? ".nc" : "");
        return;
    }
    print_fence_before(printer, access);
    bool is_ordered = access.ordering > ORDERING_RELAXED;
    if (!has_memory_model(printer) || (access.is_volatile && !is_ordered))
        put(printer, "\t#s.volatile#s", mnemonic, space);
    else
        put(printer, "\t#s.#s#s#s", mnemonic,
            is_ordered ? (is_load ? "acquire" : "release") : "relaxed",
            scope_modifier(printer, access.scope), space);
}

/* The lanes of a vector have one width, but may differ in type. */
static bool have_one_type(const Printer *printer, const Value *lanes, uint32_t count) {
    for (uint32_t i = 1; i < count; i++)
        if (selected(printer, lanes[i])->type != selected(printer, lanes[0])->type)
            return false;
    return true;
}

static void print_vector_type(Printer *printer, const Value *lanes, uint32_t count) {
    put(printer, ".v#u.#s ", count,
        spell(selected(printer, lanes[0])->type,
              have_one_type(printer, lanes, count) ? AS_MEMORY : AS_BITS));
}

static void print_lanes(Printer *printer, const Value *lanes, uint32_t count) {
    const char *format = have_one_type(printer, lanes, count) ? "#s#v" : "#s#r";
    for (uint32_t i = 0; i < count; i++)
        put(printer, format, i ? ", " : "{", lanes[i]);
    text_char(printer->text, '}');
}

static void print_load(Printer *printer, Value value) {
    const Instruction *load = selected(printer, value);
    const Parameter *parameter = parameter_read_by(&printer->function.selection, value);
    Access access = parameter ? (Access){.space = SPACE_PARAMETER}
                              : effective_access(printer, load->access, load->operands[0]);
    print_mnemonic(printer, access, true);
    if (load->opcode == OP_LOAD_VECTOR) {
        Value lanes[] = {value, value + 1, value + 2, value + 3};
        print_vector_type(printer, lanes, load->operands[1]);
        print_lanes(printer, lanes, load->operands[1]);
        text_put(printer->text, ", ");
    } else {
        const Instruction *owner = underlying(printer, value);
        bool is_signed = owner->opcode == FORM_LOADED && owner->detail;
        put(printer, ".#s #r, ", spell(load->type, is_signed ? AS_EXACT_SIGNED : AS_MEMORY), value);
    }
    if (parameter) {
        text_char(printer->text, '[');
        print_parameter_name(printer, parameter);
        put(printer, "#o]", (int64_t)access_offset(load));
    } else {
        print_address(printer, load->operands[0], access_offset(load), access.space);
    }
    text_put(printer->text, ";\n");
    print_fence_after(printer, access);
}

Register print_plain_load(Printer *printer, Type type, Value address, uint32_t offset) {
    Space space = effective_access(printer, (Access){0}, address).space;
    Register result = new_register(printer, type);
    put(printer, "\tld#s.#s #R, ", space_modifier(printer, space), spell(type, AS_MEMORY), result);
    print_address(printer, address, offset, space);
    text_put(printer->text, ";\n");
    return result;
}

static void print_store(Printer *printer, const Instruction *store) {
    ValueList operands = operands_of(&printer->function.selection.body, store);
    Access access = effective_access(printer, store->access, operands.items[0]);
    bool is_vector = store->opcode == OP_STORE_VECTOR;
    print_mnemonic(printer, access, false);
    if (is_vector)
        print_vector_type(printer, operands.items + 1, operands.count - 1);
    else
        put(printer, ".#s ", spell(store->type, AS_MEMORY));
    print_address(printer, operands.items[0], access_offset(store), access.space);
    if (is_vector) {
        text_put(printer->text, ", ");
        print_lanes(printer, operands.items + 1, operands.count - 1);
        text_put(printer->text, ";\n");
    } else {
        put(printer, ", #v;\n", operands.items[1]);
    }
}

/* Whether the thread may run a fence, or anything else that acquires, in this function or after. */
static bool may_acquire(const Program *program, const Function *function) {
    if (!function->is_kernel)
        return true;
    const Body *body = &function->body;
    for (Value value = 1; value < body->instructions.count; value++) {
        const Instruction *instruction = instruction_at(body, value);
        unsigned effects = instruction_effects(program, body, instruction);
        if (effects & EFFECT_SYNCHRONIZES ||
            (effects & EFFECTS_KEPT && !is_memory_operation(instruction) &&
             !is_terminator(instruction)))
            return true;
    }
    return false;
}

/* Whether an atomic operation can be a red, which gives no value and is faster. But it is not a
 * read, so a later fence would acquire nothing through it. ptxas makes the same choice, except in
 * relocatable code with a call, even one that it adds itself for a division. */
static bool is_reduction(Printer *printer, Value value) {
    FunctionState *state = &printer->function;
    const Instruction *atomic = selected(printer, value);
    if (atomic->opcode != OP_ATOMIC || atomic->access.operation == ATOMIC_EXCHANGE ||
        state->selection.uses[value] > 1)
        return false;
    if (state->acquires == ACQUIRES_UNKNOWN)
        state->acquires =
            may_acquire(printer->program, state->source) ? ACQUIRES_PERHAPS : ACQUIRES_NEVER;
    return state->acquires == ACQUIRES_NEVER;
}

/* A bare atom is relaxed and has the device's scope, which covers all who can see shared memory. */
static void print_atomic_mnemonic(Printer *printer, const char *mnemonic, Access access) {
    static const char *const orderings[] = {"", "", ".acquire", ".release", ".acq_rel", ".acq_rel"};
    const char *ordering = has_memory_model(printer) ? orderings[access.ordering] : "";
    bool is_default = access.scope == SCOPE_DEVICE || access.space == SPACE_SHARED;
    bool has_scope =
        *ordering || (!is_default && target_has(printer->target, FEATURE_ATOMIC_SCOPES));
    put(printer, "\t#s#s#s#s", mnemonic, ordering,
        has_scope ? scope_modifier(printer, access.scope) : "",
        space_modifier(printer, access.space));
}

static void print_atomic(Printer *printer, Value value) {
    static const struct {
        const char *name;
        Reading reading;
    } operations[] = {
        [ATOMIC_EXCHANGE] = {"exch", AS_BITS},     [ATOMIC_ADD] = {"add", AS_UNSIGNED},
        [ATOMIC_AND] = {"and", AS_BITS},           [ATOMIC_OR] = {"or", AS_BITS},
        [ATOMIC_XOR] = {"xor", AS_BITS},           [ATOMIC_UMIN] = {"min", AS_UNSIGNED},
        [ATOMIC_SMIN] = {"min", AS_SIGNED},        [ATOMIC_UMAX] = {"max", AS_UNSIGNED},
        [ATOMIC_SMAX] = {"max", AS_SIGNED},        [ATOMIC_INCREMENT] = {"inc", AS_UNSIGNED},
        [ATOMIC_DECREMENT] = {"dec", AS_UNSIGNED}, [ATOMIC_FADD] = {"add", AS_SIGNED},
    };
    const Instruction *atomic = selected(printer, value);
    const uint32_t *operands = atomic->operands;
    Access access = atomic->access;
    Type type = atomic->type;
    print_fence_before(printer, access);
    bool has_result = !is_reduction(printer, value);
    print_atomic_mnemonic(printer, has_result ? "atom" : "red", access);
    if (atomic->opcode == OP_COMPARE_SWAP) {
        if (type_size(type) == 2)
            require_feature(printer, FEATURE_COMPARE_SWAP_16);
        put(printer, ".cas.#s #r, ", spell(type, AS_BITS), value);
        print_address(printer, operands[0], 0, access.space);
        put(printer, ", #v, #v;\n", operands[1], operands[2]);
    } else {
        bool adds_halves = access.operation == ATOMIC_FADD && type != TYPE_F32 && type != TYPE_F64;
        if (adds_halves && (type == TYPE_F16 || type == TYPE_F16X2))
            require_feature(printer,
                            type == TYPE_F16 ? FEATURE_ATOMIC_ADD_F16 : FEATURE_ATOMIC_ADD_F16X2);
        put(printer, ".#s#s.#s ", operations[access.operation].name, adds_halves ? ".noftz" : "",
            spell(type, operations[access.operation].reading));
        if (has_result)
            put(printer, "#r, ", value);
        print_address(printer, operands[0], access_offset(atomic), access.space);
        put(printer, ", #v;\n", operands[1]);
    }
    print_fence_after(printer, access);
}

void print_memory_operation(Printer *printer, Value value) {
    const Instruction *instruction = selected(printer, value);
    switch (instruction->opcode) {
    case OP_LOAD:
    case OP_LOAD_VECTOR:
        print_load(printer, value);
        break;
    case OP_STORE:
    case OP_STORE_VECTOR:
        print_store(printer, instruction);
        break;
    case OP_FENCE:
        print_fence(printer, instruction->access);
        break;
    default:
        print_atomic(printer, value);
    }
}

void note_constant_addressing(Printer *printer, unsigned way) {
    printer->constant_addressing |= way;
    if (printer->constant_addressing != way)
        FAIL(printer, "PTX has no generic addresses of constant memory in a module where a kernel "
                      "takes a pointer to that memory");
}

void print_space_cast(Printer *printer, Value value) {
    const Instruction *cast = selected(printer, value);
    Value source = cast->operands[0];
    if (cast->detail == SPACE_CONSTANT) {
        require_feature(printer, FEATURE_GENERIC_CONSTANT);
        note_constant_addressing(printer, CONSTANTS_BY_GENERIC_ADDRESS);
    } else if (cast->detail == SPACE_PARAMETER) {
        require_feature(printer, FEATURE_GENERIC_PARAMETER);
    }
    const char *space = space_modifier(printer, cast->detail);
    const Instruction *address = underlying(printer, source);
    bool is_generic = cast->opcode == OP_TO_GENERIC;
    if (is_generic && address->opcode == OP_SYMBOL &&
        symbol_at(printer->program, address->operands[0])->space == cast->detail) {
        put(printer, "\tcvta#s.u64 #r, #n;\n", space, value, address->operands[0]);
    } else if (address_type(cast->detail) == TYPE_I64) {
        put(printer, "\tcvta#s#s.u64 #r, #r;\n", is_generic ? "" : ".to", space, value, source);
    } else if (is_generic) {
        Register wide = new_register(printer, TYPE_I64);
        put(printer, "\tcvt.u64.u32 #R, #r;\n\tcvta#s.u64 #r, #R;\n", wide, source, space, value,
            wide);
    } else {
        Register wide = new_register(printer, TYPE_I64);
        put(printer, "\tcvta.to#s.u64 #R, #r;\n\tcvt.u32.u64 #r, #R;\n", space, wide, source, value,
            wide);
    }
}
