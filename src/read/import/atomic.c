/* Atomic loads and stores, atomicrmw, cmpxchg and fences. An atomic access moves its value as one
 * word: a value of our IR for up to 64 bits, and two i64 halves for 128. */
#include "read/import/number.h"

#include <stdio.h>

/* The memory that one atomic instruction works on. */
typedef struct AtomicSite {
    Importer *importer;
    LlvmType type;
    PartList word;
    Value address;
    Access access;
} AtomicSite;

static Ordering ordering_of(LlvmOrdering ordering) {
    static const uint8_t orderings[] = {
        [LLVM_UNORDERED] = ORDERING_RELAXED,       [LLVM_MONOTONIC] = ORDERING_RELAXED,
        [LLVM_ACQUIRE] = ORDERING_ACQUIRE,         [LLVM_RELEASE] = ORDERING_RELEASE,
        [LLVM_ACQ_REL] = ORDERING_ACQUIRE_RELEASE, [LLVM_SEQ_CST] = ORDERING_SEQUENTIAL,
    };
    return orderings[ordering];
}

/* PTX has no scope narrower than a block. */
static Scope scope_of(LlvmScope scope) {
    static const uint8_t scopes[] = {
        [LLVM_SCOPE_SYSTEM] = SCOPE_SYSTEM,   [LLVM_SCOPE_DEVICE] = SCOPE_DEVICE,
        [LLVM_SCOPE_CLUSTER] = SCOPE_CLUSTER, [LLVM_SCOPE_BLOCK] = SCOPE_BLOCK,
        [LLVM_SCOPE_THREAD] = SCOPE_BLOCK,
    };
    return scopes[scope];
}

/* One ordering that serves a cmpxchg whether it succeeds or fails. */
static Ordering joined_ordering(Ordering success, Ordering failure) {
    if (success == ORDERING_RELEASE && failure == ORDERING_ACQUIRE)
        return ORDERING_ACQUIRE_RELEASE;
    return success > failure ? success : failure;
}

static void build_fence(Builder *builder, Ordering ordering, Scope scope) {
    build(builder,
          (Instruction){.opcode = OP_FENCE, .access = {.ordering = ordering, .scope = scope}});
}

void import_fence(Importer *importer, const LlvmInstruction *instruction) {
    if (instruction->atomic.scope != LLVM_SCOPE_THREAD) {
        build_fence(importer->builder, ordering_of(instruction->atomic.ordering),
                    scope_of(instruction->atomic.scope));
        return;
    }
    /* A thread sees its own accesses in order, so only the compiler is held back. */
    Template barrier = {.text = STRING("// fence within the thread"),
                        .name = STRING("fence"),
                        .effects = EFFECT_READS | EFFECT_WRITES | EFFECT_VOLATILE};
    build_assembly(importer->builder, program_intern_template(importer->program, &barrier),
                   (ValueList){0}, NULL, 0);
}

/* ---- Words ---- */

/* A relaxed 128-bit access between the fences that its ordering needs. The operands are the word to
 * write, after the one to expect if there is one. */
static const Value *access_128_bits(const AtomicSite *site, Opcode opcode, const Value *operands,
                                    uint32_t count) {
    static const char *const scopes[] = {"sys", "gpu", "cluster", "cta"};
    Importer *importer = site->importer;
    Builder *builder = importer->builder;
    const char *before = "mov.b128 atomic_a, {$3, $4}; atom";
    const char *after = "exch.b128 atomic_r, [$2], atomic_a; mov.b128 {$0, $1}, atomic_r";
    if (opcode == OP_LOAD) {
        before = "ld";
        after = "b128 atomic_r, [$2]; mov.b128 {$0, $1}, atomic_r";
    } else if (opcode == OP_STORE) {
        before = "mov.b128 atomic_a, {$1, $2}; st";
        after = "b128 [$0], atomic_a";
    } else if (opcode == OP_COMPARE_SWAP) {
        before = "mov.b128 atomic_a, {$3, $4}; mov.b128 atomic_b, {$5, $6}; atom";
        after = "cas.b128 atomic_r, [$2], atomic_a, atomic_b; mov.b128 {$0, $1}, atomic_r";
    }
    char text[256];
    snprintf(text, sizeof text, "{ .reg .b128 atomic_a, atomic_b, atomic_r; %s.relaxed.%s.%s; }",
             before, scopes[site->access.scope], after);
    bool needs_atom = opcode >= OP_ATOMIC || site->access.scope == SCOPE_CLUSTER;
    Template template = {
        .text = string_of(text),
        .name = STRING("a 128-bit atomic access"),
        .effects = EFFECT_READS | EFFECT_WRITES | EFFECT_VOLATILE,
        .cost = 4,
        .requirement = {.architecture = needs_atom ? 90 : 70, .ptx_version = 84},
    };

    Ordering ordering = site->access.ordering;
    if (ordering >= ORDERING_RELEASE)
        build_fence(builder, ordering, site->access.scope);
    Value inputs[5] = {build_space_cast(builder, site->address, site->access.space, SPACE_GENERIC)};
    copy_parts(inputs + 1, operands, count);
    static const Type halves[] = {TYPE_I64, TYPE_I64};
    Value *word = new_parts(importer, 2);
    word[0] = build_assembly(builder, program_intern_template(importer->program, &template),
                             (ValueList){inputs, count + 1}, halves, opcode == OP_STORE ? 0 : 2);
    word[1] = word[0] + 1;
    if (opcode != OP_STORE && ordering != ORDERING_RELAXED && ordering != ORDERING_RELEASE)
        build_fence(builder, ORDERING_ACQUIRE, site->access.scope);
    return word;
}

/* Runs OP_LOAD, OP_STORE, OP_ATOMIC or OP_COMPARE_SWAP, with the words that it takes or null. */
static const Value *access_word(const AtomicSite *site, Opcode opcode, const Value *first,
                                const Value *second) {
    uint32_t width = site->word.count > 1 ? 2 : 1;
    uint32_t count = first ? second ? 2 * width : width : 0;
    Value operands[4] = {0};
    if (first)
        copy_parts(operands, first, width);
    if (second)
        copy_parts(operands + width, second, width);
    if (width == 2)
        return access_128_bits(site, opcode, operands, count);
    Instruction access = {.opcode = opcode,
                          .type = opcode == OP_STORE ? TYPE_VOID : site->word.items[0].type,
                          .access = site->access,
                          .operands = {site->address, operands[0], operands[1]}};
    return one_part(site->importer, build(site->importer->builder, access));
}

static const Value *to_word(const AtomicSite *site, const Value *parts) {
    return regroup(site->importer, parts, shape_of(site->importer, site->type)->parts, site->word);
}

static const Value *from_word(const AtomicSite *site, const Value *word) {
    return regroup(site->importer, word, site->word, shape_of(site->importer, site->type)->parts);
}

static Value are_equal_words(const AtomicSite *site, const Value *left, const Value *right) {
    uint32_t bits = site->word.count * site->word.items[0].bits;
    return integer_compare(site->importer, IF_EQUAL, (Integer){bits, left}, (Integer){bits, right});
}

/* ---- atomicrmw ---- */

enum { NO_ATOMIC = 0xFF };

/* For each operation: the one that does it in memory, and the one that does most of it here. */
static const struct {
    uint8_t atomic;
    uint8_t opcode;
} operations[LLVM_ATOMIC_COUNT] = {
    [LLVM_ATOMIC_XCHG] = {ATOMIC_EXCHANGE, OP_COUNT},
    [LLVM_ATOMIC_ADD] = {ATOMIC_ADD, OP_ADD},
    [LLVM_ATOMIC_SUB] = {ATOMIC_ADD, OP_SUB},
    [LLVM_ATOMIC_AND] = {ATOMIC_AND, OP_AND},
    [LLVM_ATOMIC_NAND] = {NO_ATOMIC, OP_AND},
    [LLVM_ATOMIC_OR] = {ATOMIC_OR, OP_OR},
    [LLVM_ATOMIC_XOR] = {ATOMIC_XOR, OP_XOR},
    [LLVM_ATOMIC_MAX] = {ATOMIC_SMAX, OP_SMAX},
    [LLVM_ATOMIC_MIN] = {ATOMIC_SMIN, OP_SMIN},
    [LLVM_ATOMIC_UMAX] = {ATOMIC_UMAX, OP_UMAX},
    [LLVM_ATOMIC_UMIN] = {ATOMIC_UMIN, OP_UMIN},
    [LLVM_ATOMIC_FADD] = {ATOMIC_FADD, OP_FADD},
    [LLVM_ATOMIC_FSUB] = {ATOMIC_FADD, OP_FSUB},
    [LLVM_ATOMIC_FMAX] = {ATOMIC_FMAX, OP_FMAX},
    [LLVM_ATOMIC_FMIN] = {ATOMIC_FMIN, OP_FMIN},
    [LLVM_ATOMIC_UINC_WRAP] = {ATOMIC_INCREMENT, OP_ADD},
    [LLVM_ATOMIC_UDEC_WRAP] = {ATOMIC_DECREMENT, OP_SUB},
    [LLVM_ATOMIC_USUB_COND] = {NO_ATOMIC, OP_SUB},
    [LLVM_ATOMIC_USUB_SAT] = {NO_ATOMIC, OP_SUB},
    [LLVM_ATOMIC_FMAXIMUM] = {NO_ATOMIC, OP_FMAX},
    [LLVM_ATOMIC_FMINIMUM] = {NO_ATOMIC, OP_FMIN},
    [LLVM_ATOMIC_FMAXIMUMNUM] = {ATOMIC_FMAX, OP_FMAX},
    [LLVM_ATOMIC_FMINIMUMNUM] = {ATOMIC_FMIN, OP_FMIN},
};

static Integer combine_integers(Importer *importer, LlvmAtomicOperation operation, Integer old,
                                Integer operand) {
    Opcode opcode = operations[operation].opcode;
    Integer zero = integer_constant(importer, old.bits, 0);
    if (operation == LLVM_ATOMIC_UINC_WRAP || operation == LLVM_ATOMIC_UDEC_WRAP) {
        /* Stepping down from zero wraps, and so passes the bound as any greater number does. */
        Integer next =
            integer_binary(importer, opcode, old, integer_constant(importer, old.bits, 1));
        if (operation == LLVM_ATOMIC_UDEC_WRAP)
            return integer_binary(importer, OP_UMIN, next, operand);
        return integer_select(importer, integer_compare(importer, IF_LESS, old, operand), next,
                              zero);
    }
    Integer result = integer_binary(importer, opcode, old, operand);
    if (operation == LLVM_ATOMIC_NAND)
        return integer_binary(importer, OP_XOR, result, integer_constant(importer, old.bits, -1));
    if (operation != LLVM_ATOMIC_USUB_COND && operation != LLVM_ATOMIC_USUB_SAT)
        return result;
    return integer_select(importer, integer_compare(importer, IF_LESS, old, operand),
                          operation == LLVM_ATOMIC_USUB_SAT ? zero : old, result);
}

static const Value *combine(const AtomicSite *site, LlvmAtomicOperation operation, const Value *old,
                            const Value *operand) {
    Importer *importer = site->importer;
    const Shape *shape = shape_of(importer, site->type);
    Opcode opcode = operations[operation].opcode;
    Value *results = new_parts(importer, shape->parts.count);
    for (uint32_t i = 0; i < shape->parts.count; i += shape->lane_parts) {
        if (operation == LLVM_ATOMIC_FMAXIMUM || operation == LLVM_ATOMIC_FMINIMUM) {
            results[i] = float_strict_extremum(importer, opcode, 0, old[i], operand[i]);
        } else if (opcode >= OP_FADD) {
            results[i] = build_binary(importer->builder, opcode, old[i], operand[i]);
        } else {
            Integer lane =
                combine_integers(importer, operation, (Integer){shape->lane_bits, old + i},
                                 (Integer){shape->lane_bits, operand + i});
            copy_parts(results + i, lane.limbs, shape->lane_parts);
        }
    }
    return results;
}

static const Value *update_in_loop(const AtomicSite *site, LlvmAtomicOperation operation,
                                   const Value *operand) {
    Builder *builder = site->importer->builder;
    uint32_t width = site->word.count;
    AtomicSite relaxed = *site;
    relaxed.access.ordering = ORDERING_RELAXED;
    const Value *guess = access_word(&relaxed, OP_LOAD, NULL, NULL);
    Label loop = builder_label(builder);
    Label done = builder_label(builder);
    build_jump(builder, destination(loop, guess, width));

    builder_enter_loop(builder, loop);
    builder_set_unroll(builder, loop, UNROLL_NEVER);
    Value expected[2] = {builder_parameter(builder, 0), builder_parameter(builder, width - 1)};
    const Value *updated = combine(site, operation, from_word(site, expected), operand);
    const Value *found = access_word(site, OP_COMPARE_SWAP, expected, to_word(site, updated));
    build_branch(builder, are_equal_words(site, found, expected), destination(done, NULL, 0),
                 destination(loop, found, width));
    builder_enter(builder, done);
    return from_word(site, found);
}

/* The type in which one OP_ATOMIC does the operation, or TYPE_VOID if none does. */
static Type native_type(const AtomicSite *site, AtomicOperation atomic) {
    const Shape *shape = shape_of(site->importer, site->type);
    Type type = shape->types[0];
    if (atomic == ATOMIC_FADD && shape->parts.count == 2 && is_half_width(type))
        return type == TYPE_F16 ? TYPE_F16X2 : TYPE_BF16X2;
    return shape->parts.count == 1 ? type : TYPE_VOID;
}

static const Value *update(AtomicSite site, LlvmAtomicOperation operation, const Value *operand) {
    Builder *builder = site.importer->builder;
    unsigned atomic = operations[operation].atomic;
    if (operation != LLVM_ATOMIC_XCHG) {
        Type type = atomic == NO_ATOMIC ? TYPE_VOID : native_type(&site, atomic);
        if (type == TYPE_VOID)
            return update_in_loop(&site, operation, operand);
        site.word = whole_part(type);
    }
    const Value *word = to_word(&site, operand);
    Type type = site.word.items[0].type;
    if (operation == LLVM_ATOMIC_SUB)
        word = one_part(site.importer,
                        build_binary(builder, OP_SUB, build_constant(builder, type, 0), *word));
    else if (operation == LLVM_ATOMIC_FSUB)
        word = one_part(site.importer, build_unary(builder, OP_FNEG, type, *word));
    site.access.operation = atomic;
    return from_word(&site, access_word(&site, OP_ATOMIC, word, NULL));
}

static const Value *compare_and_swap(const AtomicSite *site, const Value *expected,
                                     const Value *replacement) {
    uint32_t count = shape_of(site->importer, site->type)->parts.count;
    expected = to_word(site, expected);
    const Value *found = access_word(site, OP_COMPARE_SWAP, expected, to_word(site, replacement));
    Value *results = new_parts(site->importer, count + 1);
    copy_parts(results, from_word(site, found), count);
    results[count] = are_equal_words(site, found, expected);
    return results;
}

/* Whether a function is one of those by which clang's headers define CUDA's atomicAdd and its kin,
 * such as `static __iAtomicAdd`. CUDA defines them as relaxed, at the scope of the device. clang's
 * built-ins can only say seq_cst, and count on LLVM's back end to disregard that. */
static bool is_cuda_atomic_function(const LlvmGlobal *function) {
    static const char *const prefixes[] = {"__iAtomic",   "__uAtomic",  "__fAtomic",
                                           "__dAtomic",   "__usAtomic", "__llAtomic",
                                           "__illAtomic", "__ullAtomic"};
    String name = function->name;
    if (!string_consume(&name, "_ZL1") || !name.length)
        return false;
    name = (String){name.data + 1, name.length - 1}; /* past the rest of its length */
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (string_consume(&name, prefixes[i]))
            return !memchr(name.data, '_', name.length); /* as in __iAtomicAdd_system */
    return false;
}

static AtomicSite find_site(Importer *importer, const LlvmInstruction *instruction,
                            LlvmValue pointer, LlvmType type) {
    uint32_t bits = type_info(importer, type)->bits;
    if (bits < 8 || bits > 128 || !is_power_of_two(bits))
        REFUSE(importer, "an atomic access must have 8, 16, 32, 64 or 128 bits, which %s does not",
               type_spelling(importer, type));
    if (instruction->alignment_log2 < trailing_zeros(bits / 8))
        REFUSE(importer, "an atomic access to %s must be aligned to %u bytes",
               type_spelling(importer, type), bits / 8);
    Access access = access_in(space_of(importer, type_of_value(importer, pointer)), bits / 8);
    if (instruction->opcode != LLVM_OP_LOAD)
        require_writable(importer, access.space);
    access.ordering = joined_ordering(ordering_of(instruction->atomic.ordering),
                                      ordering_of(instruction->atomic.failure_ordering));
    access.scope = scope_of(instruction->atomic.scope);
    if (importer->options->atomics_stay_on_device && access.scope == SCOPE_SYSTEM)
        access.scope = SCOPE_DEVICE;
    if (is_cuda_atomic_function(importer->frame.function)) {
        access.ordering = ORDERING_RELAXED;
        access.scope = SCOPE_DEVICE;
    }
    access.is_volatile = (instruction->flags & LLVM_FLAG_VOLATILE) != 0;
    return (AtomicSite){importer, type, word_parts(bits), *parts_of(importer, pointer), access};
}

/* A load makes no use of `value`, and a store gives it back. */
static const Value *perform(const AtomicSite *site, const LlvmInstruction *instruction,
                            const Value *value) {
    switch (instruction->opcode) {
    case LLVM_OP_LOAD:
        return from_word(site, access_word(site, OP_LOAD, NULL, NULL));
    case LLVM_OP_STORE:
        access_word(site, OP_STORE, to_word(site, value), NULL);
        return value;
    case LLVM_OP_CMPXCHG:
        return compare_and_swap(site, value, parts_of(site->importer, instruction->operands[2]));
    default:
        return update(*site, instruction->atomic.operation, value);
    }
}

const Value *import_atomic(Importer *importer, const LlvmInstruction *instruction) {
    bool is_load = instruction->opcode == LLVM_OP_LOAD;
    bool is_store = instruction->opcode == LLVM_OP_STORE;
    LlvmValue pointer = instruction->operands[is_store];
    Operand value =
        is_load ? (Operand){instruction->type, 0, blank_parts(importer, instruction->type, false)}
                : operand_of(importer, instruction->operands[!is_store]);
    /* Lanes that together fit in 32 bits, such as two halves, are quicker as one word. */
    uint32_t bits = type_info(importer, value.type)->bits;
    if (!(instruction->flags & LLVM_FLAG_ELEMENTWISE) ||
        (bits <= 32 && instruction->alignment_log2 >= trailing_zeros(bits / 8))) {
        AtomicSite site = find_site(importer, instruction, pointer, value.type);
        return perform(&site, instruction, value.parts);
    }
    const Shape *shape = shape_of(importer, value.type);
    AtomicSite site = find_site(importer, instruction, pointer, shape->lane_type);
    Value *results = new_parts(importer, shape->parts.count);
    for (uint32_t i = 0; i < shape->parts.count; i += shape->lane_parts) {
        copy_parts(results + i, perform(&site, instruction, value.parts + i), shape->lane_parts);
        site.address =
            build_immediate(importer->builder, OP_OFFSET, site.address, shape->lane_bits / 8);
    }
    return results;
}
