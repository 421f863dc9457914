#include "read/attributes.h"

const LlvmAttributes NO_ATTRIBUTES = {0};

/* Flags of FunctionTraits alone. A mode for float overrides the one for all types, whichever comes
 * first. */
enum {
    TRAIT_FLUSH_ALL = 1 << 28,
    TRAIT_FLOAT_MODE_STATED = 1 << 29,
    TRAIT_HAS_BOUNDS = 1 << 30,
};

/* The attributes that are nothing but flags. */
static const struct {
    uint16_t parameter;
    uint16_t function;
} FLAGS[] = {
    [ATTRIBUTE_ALWAYS_INLINE] = {0, LLVM_FUNCTION_ALWAYS_INLINE},
    [ATTRIBUTE_BY_VALUE] = {LLVM_PARAMETER_BY_VALUE, 0},
    [ATTRIBUTE_NO_ALIAS] = {LLVM_PARAMETER_NO_ALIAS, 0},
    [ATTRIBUTE_NO_DUPLICATE] = {0, LLVM_FUNCTION_NO_DUPLICATE},
    [ATTRIBUTE_NO_INLINE] = {0, LLVM_FUNCTION_NO_INLINE},
    [ATTRIBUTE_NO_RETURN] = {0, LLVM_FUNCTION_NO_RETURN},
    [ATTRIBUTE_READ_NONE] = {0, LLVM_FUNCTION_NO_READ | LLVM_FUNCTION_NO_WRITE},
    [ATTRIBUTE_READ_ONLY] = {0, LLVM_FUNCTION_NO_WRITE},
    [ATTRIBUTE_SIGN_EXTEND] = {LLVM_PARAMETER_SIGN_EXTEND, 0},
    [ATTRIBUTE_CONVERGENT] = {0, LLVM_FUNCTION_CONVERGENT},
    [ATTRIBUTE_WRITE_ONLY] = {0, LLVM_FUNCTION_NO_READ},
};

uint32_t checked_alignment(Reader *reader, uint64_t alignment, Position position) {
    if (!is_power_of_two(alignment) || alignment > (uint64_t)1 << 32)
        READER_FAULT(reader, position, "an alignment must be a power of two, up to 2^32");
    return alignment > UINT32_MAX ? 1U << 31 : (uint32_t)alignment;
}

/* ---- Parameters ---- */

void parameter_add(LlvmParameter *parameter, uint64_t kind, uint64_t value) {
    if (kind == ATTRIBUTE_ALIGN)
        parameter->alignment = (uint32_t)value;
    else if (kind == ATTRIBUTE_ALIGN_STACK)
        parameter->stack_alignment = (uint32_t)value;
    else if (kind < COUNT_OF(FLAGS))
        parameter->flags |= FLAGS[kind].parameter;
}

void parameter_add_string(LlvmParameter *parameter, String key) {
    if (string_is(key, "nvvm.grid_constant"))
        parameter->flags |= LLVM_PARAMETER_GRID_CONSTANT;
}

void attributes_own_parameters(Arena *arena, LlvmAttributes *attributes, uint32_t count) {
    LlvmParameter *parameters = ALLOCATE_RAW(arena, LlvmParameter, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = llvm_parameter(attributes, i);
    attributes->parameters = parameters;
    attributes->parameter_count = count;
}

void attributes_set_stack_alignment(LlvmAttributes *attributes, uint64_t entry) {
    uint64_t number = entry >> 16;
    uint32_t alignment = entry & 0xFFFF;
    if (number > attributes->parameter_count || !is_power_of_two(alignment))
        return;
    (number ? &attributes->parameters[number - 1] : &attributes->result)->stack_alignment =
        alignment;
}

/* ---- Functions ---- */

static uint32_t memory_flags(uint64_t effects) {
    effects &= low_mask(56); /* the top byte is the encoding's version */
    uint32_t flags = 0;
    if (!(effects & 0x5555555555555555U))
        flags |= LLVM_FUNCTION_NO_READ;
    if (!(effects & 0xAAAAAAAAAAAAAAAAU))
        flags |= LLVM_FUNCTION_NO_WRITE;
    return flags;
}

static uint32_t float_mode_flags(bool flushes) {
    return TRAIT_FLOAT_MODE_STATED | (flushes ? LLVM_FUNCTION_FLUSH_F32 : 0);
}

void traits_add(FunctionTraits *traits, uint64_t kind, uint64_t value) {
    if (kind == ATTRIBUTE_ALIGN)
        traits->alignment = (uint32_t)value;
    else if (kind == ATTRIBUTE_MEMORY)
        traits->flags |= memory_flags(value);
    else if (kind == ATTRIBUTE_DENORMALS)
        traits->flags |= float_mode_flags((value >> 4 & 3) == DENORMALS_PRESERVE_SIGN);
    else if (kind < COUNT_OF(FLAGS))
        traits->flags |= FLAGS[kind].function;
}

/* Reads one to `limit` numbers with commas between them. */
static bool parse_bounds(String text, uint32_t *bounds, uint32_t limit) {
    uint32_t count = 0;
    uint64_t number = 0;
    bool has_digit = false;
    for (uint32_t i = 0; i <= text.length; i++) {
        char character = i < text.length ? text.data[i] : ',';
        if (character >= '0' && character <= '9' && number <= UINT32_MAX) {
            number = number * 10 + (uint64_t)(character - '0');
            has_digit = true;
        } else if (character == ',' && has_digit && count < limit && number <= UINT32_MAX) {
            bounds[count++] = (uint32_t)number;
            number = 0;
            has_digit = false;
        } else if (character != ' ') {
            return false;
        }
    }
    return true;
}

static void add_nvvm_string(Reader *reader, FunctionTraits *traits, String key, String value,
                            Position position) {
    LlvmLaunchBounds *all = &traits->bounds;
    const struct {
        const char *key;
        uint32_t *bounds;
        uint32_t limit;
        uint32_t flags;
    } attributes[] = {
        {"kernel", NULL, 0, LLVM_FUNCTION_KERNEL},
        {"blocksareclusters", NULL, 0, LLVM_FUNCTION_BLOCKS_ARE_CLUSTERS},
        {"maxntid", all->max_threads, 3, TRAIT_HAS_BOUNDS},
        {"reqntid", all->required_threads, 3, TRAIT_HAS_BOUNDS},
        {"cluster_dim", all->cluster_size, 3, TRAIT_HAS_BOUNDS | LLVM_FUNCTION_EXPLICIT_CLUSTER},
        {"minctasm", &all->min_blocks, 1, TRAIT_HAS_BOUNDS},
        {"maxnreg", &all->max_registers, 1, TRAIT_HAS_BOUNDS},
        {"maxclusterrank", &all->max_cluster_rank, 1, TRAIT_HAS_BOUNDS},
    };
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        if (!string_is(key, attributes[i].key))
            continue;
        traits->flags |= attributes[i].flags;
        if (attributes[i].bounds && !parse_bounds(value, attributes[i].bounds, attributes[i].limit))
            READER_FAULT(reader, position, "\"nvvm.%s\" needs %s, not \"%.*s\"", attributes[i].key,
                         attributes[i].limit == 1 ? "a number" : "one to three numbers",
                         STRING_ARGUMENTS(value));
    }
}

void traits_add_string(Reader *reader, FunctionTraits *traits, String key, String value,
                       Position position) {
    bool flushes = string_starts_with(value, STRING("preserve-sign"));
    if (string_consume(&key, "nvvm."))
        add_nvvm_string(reader, traits, key, value, position);
    else if (string_is(key, "denormal-fp-math"))
        traits->flags |= flushes ? TRAIT_FLUSH_ALL : 0;
    else if (string_is(key, "denormal-fp-math-f32"))
        traits->flags |= float_mode_flags(flushes);
    else if (string_is(key, "nvptx-f32ftz"))
        traits->flags |= float_mode_flags(string_is(value, "true"));
    else if (string_is(key, "unsafe-fp-math") && string_is(value, "true"))
        traits->flags |= LLVM_FUNCTION_UNSAFE_MATH;
    else if (string_is(key, "llptx-copies-are-noalias"))
        traits->flags |= LLVM_FUNCTION_MARKS_COPIES;
}

void traits_add_convention(FunctionTraits *traits, uint64_t convention) {
    if (convention == CONVENTION_PTX_KERNEL || convention == CONVENTION_SPIR_KERNEL)
        traits->flags |= LLVM_FUNCTION_KERNEL;
}

static void override(uint32_t *value, uint32_t other) {
    if (other)
        *value = other;
}

void traits_merge(FunctionTraits *traits, const FunctionTraits *other) {
    traits->flags |= other->flags;
    override(&traits->alignment, other->alignment);
    if (!(other->flags & TRAIT_HAS_BOUNDS))
        return;
    LlvmLaunchBounds *bounds = &traits->bounds;
    for (int axis = 0; axis < 3; axis++) {
        override(&bounds->max_threads[axis], other->bounds.max_threads[axis]);
        override(&bounds->required_threads[axis], other->bounds.required_threads[axis]);
        override(&bounds->cluster_size[axis], other->bounds.cluster_size[axis]);
    }
    override(&bounds->min_blocks, other->bounds.min_blocks);
    override(&bounds->max_registers, other->bounds.max_registers);
    override(&bounds->max_cluster_rank, other->bounds.max_cluster_rank);
}

uint32_t traits_flags(const FunctionTraits *traits) {
    uint32_t flags = traits->flags;
    if ((flags & (TRAIT_FLUSH_ALL | TRAIT_FLOAT_MODE_STATED)) == TRAIT_FLUSH_ALL)
        flags |= LLVM_FUNCTION_FLUSH_F32;
    return flags & (TRAIT_FLUSH_ALL - 1);
}

void traits_apply(Reader *reader, const FunctionTraits *traits, LlvmGlobal *function) {
    function->attributes.flags = traits_flags(traits);
    override(&function->alignment, traits->alignment);
    if (traits->flags & TRAIT_HAS_BOUNDS)
        function->bounds = arena_copy(reader->arena, &traits->bounds, sizeof traits->bounds);
}
