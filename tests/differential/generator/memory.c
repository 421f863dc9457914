/* Memory that notices undefined behaviour: bounds, lifetimes, undefined bytes, races, and the
 * promises of noalias, inbounds, alignment and invariance. */
#include "machine.h"

/* What a byte holds. The last byte of an integer of an odd width is ODD_BYTE plus its bits, and the
 * bytes of stored pointers are numbered from POINTER_BYTE. */
enum { UNTOUCHED_BYTE = 0, UNDEFINED_BYTE = 1, DATA_BYTE = 2, ODD_BYTE = 3, POINTER_BYTE = 16 };

/* Who has accessed a byte since the last barrier. */
typedef struct Visits {
    uint32_t epoch;
    uint8_t thread;
    bool has_write;
} Visits;

enum { SEVERAL_THREADS = UINT8_MAX };

typedef struct Object {
    uint8_t *bytes;
    uint32_t *states;
    Visits *visits; /* null for a thread's own memory */
    unsigned size;
    unsigned alignment;
    unsigned region_set; /* empty for a thread's own memory */
    Space space;
    bool is_constant;
    bool is_dead;
    struct View *watchers; /* the views of noalias parameters that are in force */
} Object;

enum { THROUGH_VIEW = 1, AROUND_VIEW = 2, WRITTEN = 4 };

/* An object as some pointers see it. Those that are based on a noalias parameter have their own. */
typedef struct View {
    Object *object;
    struct View *parent;
    Node *parameter;
    uint8_t *marks; /* for each byte */
    struct View *next_watcher;
    struct View *next_held;
} View;

typedef struct StoredPointer {
    Wide bits;
    const Type *type;
} StoredPointer;

static struct Memory {
    Arena *arena;
    ARRAY(View *) views;
    ARRAY(StoredPointer) pointers;
    unsigned thread;
    uint32_t epoch;
    unsigned regions_written;
} memory;

static View *view_of(const Cell *pointer) {
    return memory.views.items[(unsigned)(pointer->bits >> 64)];
}

static uint64_t offset_of(const Cell *pointer) {
    return (uint64_t)pointer->bits;
}

static Cell add_view(View contents, uint64_t offset, Holdings *held) {
    View *view = arena_copy(memory.arena, &contents, sizeof contents);
    view->next_held = *held;
    *held = view;
    ARRAY_PUSH(memory.arena, &memory.views, view);
    return (Cell){.bits = pointer_bits(memory.views.count - 1, offset)};
}

static Cell add_object(unsigned size, unsigned alignment, Holdings *held) {
    Object *object = ALLOCATE(memory.arena, Object, 1);
    *object = (Object){.bytes = ALLOCATE(memory.arena, uint8_t, size),
                       .states = ALLOCATE(memory.arena, uint32_t, size),
                       .size = size,
                       .alignment = alignment,
                       .space = LOCAL};
    return add_view((View){.object = object}, 0, held);
}

void start_memory(Arena *arena) {
    memory = (struct Memory){.arena = arena, .epoch = 1};
    for (Region region = 0; region < REGION_COUNT; region++) {
        const Contents *contents = &module.regions[region];
        Holdings forever = NULL;
        add_object(contents->size, 16, &forever);
        Object *object = forever->object;
        object->visits = ALLOCATE(arena, Visits, object->size);
        object->region_set = 1U << region;
        object->space = contents->address ? contents->address->type->detail : GLOBAL;
        object->is_constant = contents->is_constant;
        for (unsigned i = 0; i < object->size && contents->bytes; i++) {
            object->bytes[i] = contents->bytes[i];
            object->states[i] = DATA_BYTE;
        }
    }
}

void finish_memory(Outcome *outcome) {
    for (uint32_t i = 0; i < module.nodes.count; i++)
        if (module.nodes.items[i]->objects_read & memory.regions_written)
            module.nodes.items[i]->promises &= ~(unsigned)INVARIANT;
    outcome->size = 0;
    for (Region region = 0; region < (Region)BUFFER_REGIONS; region++)
        outcome->size += module.regions[region].size;
    outcome->bytes = ALLOCATE(&module.arena, uint8_t, outcome->size);
    outcome->defined = ALLOCATE(&module.arena, uint8_t, outcome->size);
    for (unsigned region = 0, place = 0; region < BUFFER_REGIONS; region++) {
        const Object *object = memory.views.items[region]->object;
        for (unsigned i = 0; i < object->size; i++, place++) {
            outcome->defined[place] = object->states[i] == DATA_BYTE ? 0xFF : 0;
            outcome->bytes[place] = object->bytes[i] & outcome->defined[place];
        }
    }
}

void switch_to_thread(unsigned thread) {
    memory.thread = thread;
}

void pass_barrier(void) {
    memory.epoch++;
}

void release(Holdings held) {
    for (View *view = held; view; view = view->next_held) {
        View **link = &view->object->watchers;
        while (*link && *link != view)
            link = &(*link)->next_watcher;
        if (*link)
            *link = view->next_watcher;
        else
            view->object->is_dead = true;
    }
}

/* Accesses ----------------------------------------------------------------------------------- */

static bool races(const Object *object, uint64_t offset, uint64_t size, bool writes) {
    for (uint64_t i = offset; i < offset + size; i++) {
        const Visits *visits = &object->visits[i];
        if (visits->epoch == memory.epoch && visits->thread != memory.thread &&
            (writes || visits->has_write))
            return true;
    }
    for (uint64_t i = offset; i < offset + size; i++) {
        Visits *visits = &object->visits[i];
        if (visits->epoch != memory.epoch)
            *visits = (Visits){memory.epoch, (uint8_t)memory.thread, false};
        if (visits->thread != memory.thread)
            visits->thread = SEVERAL_THREADS;
        visits->has_write |= writes;
    }
    return false;
}

static void check_noalias(const View *view, uint64_t offset, uint64_t size, bool writes) {
    for (View *watcher = view->object->watchers; watcher; watcher = watcher->next_watcher) {
        const View *base = view;
        while (base && base != watcher)
            base = base->parent;
        for (uint64_t i = offset; i < offset + size; i++) {
            watcher->marks[i] |= (base ? THROUGH_VIEW : AROUND_VIEW) | (writes ? WRITTEN : 0);
            if (watcher->marks[i] == (THROUGH_VIEW | AROUND_VIEW | WRITTEN))
                watcher->parameter->promises &= ~(unsigned)NOALIAS;
        }
    }
}

static unsigned alignment_of(const Cell *pointer) {
    uint64_t bits = offset_of(pointer) | view_of(pointer)->object->alignment;
    return (unsigned)(bits & -bits);
}

/* The object that a node may access at a pointer, or null. */
static Object *reach(Node *node, unsigned side, const Cell *pointer, uint64_t size, bool writes) {
    const View *view = view_of(pointer);
    Object *object = view->object;
    uint64_t offset = offset_of(pointer);
    if (object->is_dead || offset >= object->size || size > object->size - offset ||
        (writes && object->is_constant))
        return NULL;
    if (object->visits && !node->is_reduction && races(object, offset, size, writes))
        return NULL;
    /* LLVM lets these be copied, but the simulator takes that for a mistake. */
    for (uint64_t i = offset; i < offset + size && object->space == SHARED && !writes; i++)
        if (object->states[i] == UNTOUCHED_BYTE)
            return NULL;
    check_noalias(view, offset, size, writes);
    memory.regions_written |= writes ? object->region_set : 0;
    node->alignments[side] = min_u32(node->alignments[side], alignment_of(pointer));
    return object;
}

static uint32_t state_of_byte(const Type *type, unsigned index) {
    return index == type->width / 8 ? ODD_BYTE + type->width % 8 : DATA_BYTE;
}

static bool read_scalar(const Object *object, uint64_t offset, const Type *type, Cell *cell) {
    const uint32_t *states = object->states + offset;
    *cell = (Cell){0};
    if (type->kind == POINTER) {
        for (unsigned i = 0; i < type->size; i++)
            if (states[i] < POINTER_BYTE || states[i] != states[0] / 8 * 8 + i)
                return false;
        const StoredPointer *stored = &memory.pointers.items[(states[0] - POINTER_BYTE) / 8];
        cell->bits = stored->bits;
        return stored->type == type;
    }
    for (unsigned i = 0; i < type->size; i++) {
        if (states[i] != state_of_byte(type, i))
            return false;
        cell->bits |= (Wide)object->bytes[offset + i] << 8 * i;
    }
    return true;
}

static void write_scalar(Object *object, uint64_t offset, const Type *type, Wide bits) {
    for (unsigned i = 0; i < type->size; i++) {
        object->bytes[offset + i] = (uint8_t)(bits >> 8 * i);
        object->states[offset + i] = type->kind == POINTER
                                         ? POINTER_BYTE + 8 * memory.pointers.count + i
                                         : state_of_byte(type, i);
        /* Nothing is known of a NaN's bits. */
        if (is_nan(type, bits))
            object->states[offset + i] = UNDEFINED_BYTE;
    }
    if (type->kind == POINTER)
        ARRAY_PUSH(memory.arena, &memory.pointers, (StoredPointer){bits, type});
}

static void write_value(Object *object, uint64_t offset, const Type *type, const Cell *cells) {
    for (unsigned i = 0; i < type->size; i++)
        object->states[offset + i] = UNDEFINED_BYTE;
    for (unsigned i = 0; i < type->leaf_count; i++)
        write_scalar(object, offset + type->leaves[i].offset, type->leaves[i].type, cells[i].bits);
}

static bool load(Node *node, const Cell *pointer, Cell *result) {
    const Type *type = node->type;
    const Object *object = reach(node, 0, pointer, type->size, false);
    if (!object)
        return false;
    for (unsigned i = 0; i < type->leaf_count; i++)
        if (!read_scalar(object, offset_of(pointer) + type->leaves[i].offset, type->leaves[i].type,
                         &result[i]))
            return false;
    node->objects_read |= object->region_set;
    if (!object->region_set)
        node->promises &= ~(unsigned)INVARIANT;
    if (result->bits > node->greatest)
        node->greatest = result->bits;
    return true;
}

static bool store(Node *node, const Cell *pointer, const Cell *value) {
    const Type *type = node->operands[1]->type;
    Object *object = reach(node, 0, pointer, type->size, true);
    if (object)
        write_value(object, offset_of(pointer), type, value);
    return object != NULL;
}

/* PTX has no atomic operations on a thread's own memory. */
static bool update(Node *node, const Cell *const *operands, Cell *result) {
    const Type *type = node->operands[1]->type;
    uint64_t offset = offset_of(operands[0]);
    Object *object = reach(node, 0, operands[0], type->size, true);
    if (!object || object->space == LOCAL || offset % type->size ||
        !read_scalar(object, offset, type, result))
        return false;
    Wide bits = operands[1]->bits;
    if (node->operation == COMPARE_SWAP) {
        result[1] = (Cell){.bits = result->bits == bits};
        bits = result[1].bits ? operands[2]->bits : result->bits;
    } else if (node->detail != STORE) {
        bits = compute(node->detail, 0, type, type, (Wide[3]){result->bits, bits}).bits;
    }
    write_scalar(object, offset, type, bits);
    return true;
}

static void copy_bytes(const Cell *target, const Cell *source, uint64_t size) {
    const Object *to = view_of(target)->object;
    const Object *from = view_of(source)->object;
    memmove(to->bytes + offset_of(target), from->bytes + offset_of(source), size);
    memmove(to->states + offset_of(target), from->states + offset_of(source),
            size * sizeof *to->states);
}

static bool run_block_operation(Node *node, const Cell *const *operands) {
    uint64_t size = (uint64_t)operands[2]->bits;
    uint64_t offset = offset_of(operands[0]);
    Object *target = reach(node, 0, operands[0], size, true);
    if (target && node->operation == MEMSET) {
        for (uint64_t i = 0; i < size; i++)
            write_scalar(target, offset + i, node->operands[1]->type, operands[1]->bits);
        return true;
    }
    if (!target || !reach(node, 1, operands[1], size, false))
        return false;
    uint64_t other = offset_of(operands[1]);
    if (node->operation == MEMCPY && view_of(operands[1])->object == target && other != offset &&
        other < offset + size && offset < other + size)
        return false;
    copy_bytes(operands[0], operands[1], size);
    return true;
}

/* Pointers ----------------------------------------------------------------------------------- */

static bool is_in_bounds(const Cell *pointer) {
    const Object *object = view_of(pointer)->object;
    return !object->is_dead && offset_of(pointer) <= object->size;
}

static void index_pointer(Node *node, const Cell *const *operands, Cell *result) {
    const Type *type = node->pointee;
    *result = *operands[0];
    for (unsigned i = 1; i < node->operand_count; i++) {
        SignedWide index = signed_value(operands[i]->bits, node->operands[i]->type->width);
        SignedWide step = index * stride_of(i == 1 ? type : type->members[0]);
        if (i > 1 && type->kind == STRUCT)
            step = type->leaves[first_leaf_of(type, (unsigned)index)].offset;
        bool stays = is_in_bounds(result) && step == (int64_t)step;
        result->bits = result->bits >> 64 << 64 | (offset_of(result) + (uint64_t)step);
        stays &= is_in_bounds(result);
        observe(operands[i]);
        poison(result, node, stays ? (step < 0 ? NUW : 0) : INBOUNDS | NUW);
    }
}

/* Nothing is known of where objects lie but that they are apart, and in shared memory one may lie
 * at null. */
static bool relate_pointers(const Node *node, const Cell *left, const Cell *right, Cell *result) {
    const Object *first = view_of(left)->object;
    const Object *second = view_of(right)->object;
    if (!is_in_bounds(left) || !is_in_bounds(right))
        return false;
    if (first == second) {
        *result =
            (Cell){.bits = node->operation == DISTANCE
                               ? offset_of(left) - offset_of(right)
                               : compare(node->detail, 64, offset_of(left), offset_of(right))};
        return true;
    }
    *result = (Cell){.bits = node->detail == NE};
    return node->operation != DISTANCE && node->detail <= NE &&
           offset_of(left) < max_u32(first->size, 1) && offset_of(right) < max_u32(second->size, 1);
}

bool receive_pointer(Node *parameter, Cell *pointer, Holdings *held) {
    View *view = view_of(pointer);
    Object *object = view->object;
    if (parameter->pointee) {
        unsigned size = stride_of(parameter->pointee);
        if (alignment_of(pointer) < parameter->aligned_to ||
            !reach(parameter, 0, pointer, size, false))
            return false;
        Cell copy = add_object(size, parameter->aligned_to, held);
        copy_bytes(&copy, pointer, size);
        *pointer = copy;
    } else if (parameter->promises & NOALIAS) {
        View own = {object,           view,
                    parameter,        ALLOCATE(memory.arena, uint8_t, object->size),
                    object->watchers, NULL};
        *pointer = add_view(own, offset_of(pointer), held);
        object->watchers = *held;
    }
    return true;
}

Cell copy_of_value(const Node *parameter, const Node *literal, Holdings *held) {
    Cell copy = add_object(stride_of(literal->type), parameter->aligned_to, held);
    write_value((*held)->object, 0, literal->type, literal->cells);
    return copy;
}

bool run_memory_operation(Node *node, const Cell *const *operands, Cell *result, Holdings *held) {
    if (node->operation == INDEX) {
        index_pointer(node, operands, result);
        return true;
    }
    for (unsigned i = 0; i < node->operand_count; i++)
        for (unsigned leaf = 0; leaf < node->operands[i]->type->leaf_count; leaf++)
            observe(&operands[i][leaf]);
    switch (node->operation) {
    case ALLOCA:
        *result = add_object(node->detail, node->aligned_to, held);
        return true;
    case SPACE_CAST: {
        const Object *object = view_of(operands[0])->object;
        *result = (Cell){.bits = operands[0]->bits};
        return is_in_bounds(result) && object->size &&
               (node->type->detail == GENERIC || node->type->detail == object->space);
    }
    case COMPARE_POINTERS:
    case DISTANCE:
        return relate_pointers(node, operands[0], operands[1], result);
    case LOAD:
        return load(node, operands[0], result);
    case STORE:
        return store(node, operands[0], operands[1]);
    case ATOMIC:
    case COMPARE_SWAP:
        return update(node, operands, result);
    default:
        return run_block_operation(node, operands);
    }
}
