#include "shapes.h"

#include "bench.h"
#include "numbers.h"
#include "variants.h"

#include <stdio.h>
#include <stdlib.h>

enum { WORD_LIMIT = 16 };

typedef struct Class {
    const char *name;
    Opcode first;
    Opcode last;
    unsigned operand_count;
} Class;

static const Class classes[] = {
    {"unary", OP_ADD, OP_FREEZE, 1},
    {"binary", OP_ADD, OP_PACK, 2},
    {"ternary", OP_ADD, OP_SELECT, 3},
    {"sum", OP_ADD, OP_SUB, 2},
    {"logic", OP_AND, OP_XOR, 2},
    {"shift", OP_SHL, OP_ASHR, 2},
    {"division", OP_UDIV, OP_SREM, 2},
    {"extremum", OP_UMIN, OP_SMAX, 2},
    {"resize", OP_TRUNCATE, OP_HIGH, 1},
    {"extend", OP_ZERO_EXTEND, OP_SIGN_EXTEND, 1},
    {"space", OP_TO_GENERIC, OP_FROM_GENERIC, 1},
};

/* One word, and the choice that it stands for at the moment. */
typedef struct Word {
    char leaf; /* zero for an operation */
    Class class;
    struct Word *operands[3];
    unsigned variable;
    Instruction instruction;
    Value value;
} Word;

static struct Search {
    Word words[WORD_LIMIT];
    unsigned count;
    Type type;
    bool is_thorough;
} search;

/* These take their type from the operation that uses them, and are chosen along with it. */
static bool is_literal(const Word *word) {
    return word->leaf && strchr("keKr?", word->leaf);
}

static Class find_class(String name) {
    for (unsigned i = 0; i < COUNT_OF(classes); i++)
        if (string_is(name, classes[i].name))
            return classes[i];
    for (Opcode opcode = OP_ADD; opcode <= OP_LOAD; opcode++)
        if (string_is(name, opcode_info[opcode].name))
            return (Class){NULL, opcode, opcode, opcode_info[opcode].operand_count};
    printf("no operation is called '%.*s'\n", STRING_ARGUMENTS(name));
    exit(1);
}

static void parse(const char *shape) {
    Word *stack[WORD_LIMIT] = {0};
    unsigned depth = 0;
    while (*shape) {
        String name = {shape, (uint32_t)strcspn(shape, " ")};
        Word *word = &search.words[search.count++];
        if (name.length == 1)
            word->leaf = *shape;
        else
            word->class = find_class(name);
        depth -= word->class.operand_count;
        memcpy((void *)word->operands, (const void *)(stack + depth),
               word->class.operand_count * sizeof(Word *));
        stack[depth++] = word;
        shape += name.length + strspn(shape + name.length, " ");
    }
}

/* Samples ------------------------------------------------------------------------------------ */

static Type type_of_variable(char letter) {
    return letter == 'p' || letter == 'q' ? TYPE_I1 : letter == 'n' ? TYPE_I32 : search.type;
}

static Numbers values_of_variable(char letter, Density density) {
    return letter == 'n' ? amounts_for(search.type, density)
                         : numbers_of(type_of_variable(letter), density);
}

/* Every combination of the variables' values, as dense as their number allows. */
static void choose_samples(void) {
    char letters[VARIABLE_LIMIT + 1] = {0};
    unsigned wide_count = 0;
    for (Word *word = search.words; word < search.words + search.count; word++) {
        if (!word->leaf || !strchr("xyzXYpqn", word->leaf))
            continue;
        word->variable = (unsigned)strcspn(letters, (char[]){word->leaf, 0});
        wide_count += !letters[word->variable] && type_of_variable(word->leaf) != TYPE_I1;
        letters[word->variable] = word->leaf;
    }
    Density density = wide_count > 2 ? CORNERS : DENSE;
    if (!search.is_thorough)
        density = wide_count > 1 ? CORNERS : EDGES;
    samples.count = 1;
    for (unsigned variable = 0; letters[variable]; variable++) {
        Numbers values = values_of_variable(letters[variable], density);
        if (samples.count * values.count > SAMPLE_LIMIT)
            values = values_of_variable(letters[variable], EDGES);
        for (unsigned i = 0; i < samples.count * values.count; i++) {
            for (unsigned earlier = 0; earlier < variable; earlier++)
                samples.bits[earlier][i] = samples.bits[earlier][i % samples.count];
            samples.bits[variable][i] = values.items[i / samples.count];
        }
        samples.count *= values.count;
    }
}

/* Building ----------------------------------------------------------------------------------- */

static void build_leaf(Word *word) {
    const Instruction *leaf = &word->instruction;
    for (const Word *earlier = search.words; earlier < word; earlier++) {
        if (earlier->leaf == word->leaf && word->leaf != '@') {
            word->value = earlier->value;
            return;
        }
    }
    if (word->leaf != '@')
        word->value = build_variable(word->variable, type_of_variable(word->leaf),
                                     leaf->leading_zeros, leaf->trailing_zeros);
    else if (leaf->operands[0])
        word->value = build_symbol(&builder, leaf->operands[0]);
    else
        word->value = build_slot(&builder, OBJECT_SIZE, SLOT_ALIGNMENT);
}

static void build_word(Word *word) {
    if (word->leaf) {
        build_leaf(word);
        return;
    }
    Instruction instruction = word->instruction;
    bool is_on_leaves = true;
    for (unsigned i = 0; i < 3 && i < word->class.operand_count; i++) {
        const Word *operand = word->operands[i];
        instruction.operands[i] =
            is_literal(operand) ? build(&builder, operand->instruction) : operand->value;
        is_on_leaves &= operand->leaf != 0;
    }
    word->value = build_checked(instruction, is_on_leaves);
}

static void search_from(Word *word);

/* Builds the present choice for a word, and goes on to the next. */
static void take_choice(Word *word) {
    Word *first = word;
    if (bench_is_full()) {
        clear_bench();
        first = search.words;
    }
    for (; first <= word; first++)
        if (!is_literal(first))
            build_word(first);
    search_from(word + 1);
}

static void choose_literals(Word *word, const Variant *variant, unsigned index) {
    while (index < 3 && !(word->operands[index] && is_literal(word->operands[index])))
        index++;
    if (index >= 3) {
        take_choice(word);
        return;
    }
    Word *literal = word->operands[index];
    Type type = variant->operand_types[index];
    Density density = search.is_thorough && literal->leaf == 'k' ? DENSE : CORNERS;
    if (density == DENSE && type_width(type) > 8 && type_width(search.type) <= 8)
        density = CORNERS;
    Numbers numbers = is_shift(variant->instruction.opcode) && index == 1
                          ? amounts_for(variant->subject, density)
                          : numbers_of(type, literal->leaf == 'K' ? VAST : density);
    if (literal->leaf == 'K' && !search.is_thorough)
        numbers = numbers_of(type, DENSE);
    if (literal->leaf == 'r' || literal->leaf == '?')
        numbers.count = literal->leaf == '?' ? 1 : search.is_thorough ? 60 : 12;
    for (unsigned i = 0; i < numbers.count; i++) {
        uint64_t bits = literal->leaf == 'r' ? random_number(type) : numbers.items[i];
        literal->instruction = (Instruction){.opcode = OP_CONSTANT,
                                             .type = type,
                                             .operands = {(uint32_t)bits, (uint32_t)(bits >> 32)}};
        if (literal->leaf == '?')
            literal->instruction = (Instruction){.opcode = OP_UNDEFINED, .type = type};
        choose_literals(word, variant, index + 1);
    }
}

/* The space in which a word is the address of an object, or SPACE_COUNT. */
static Space space_of(const Word *word, Space *home) {
    if (word->leaf == '@') {
        *home = placements[word->instruction.operands[0]].space;
        return *home == SPACE_LOCAL ? SPACE_GENERIC : *home;
    }
    Space space = word->leaf ? SPACE_COUNT : space_of(word->operands[0], home);
    if (space == SPACE_COUNT || word->instruction.opcode == OP_OFFSET)
        return space;
    return word->instruction.opcode == OP_TO_GENERIC ? SPACE_GENERIC : word->instruction.detail;
}

/* Whether a cast or a load names no other space than its object's. */
static bool respects_space(const Word *word, const Instruction *instruction) {
    Space home = SPACE_COUNT;
    Space space = space_of(word->operands[0], &home);
    if (space == SPACE_COUNT)
        return true;
    if (instruction->opcode == OP_FROM_GENERIC)
        return space <= SPACE_GLOBAL && instruction->detail == home;
    if (instruction->opcode == OP_TO_GENERIC)
        return instruction->detail == space;
    return instruction->opcode != OP_LOAD || instruction->access.space == space ||
           (space == SPACE_GLOBAL && instruction->access.space == SPACE_GENERIC);
}

/* Where only literals could settle its type, that is the type under test. */
static bool suits(const Word *word, const Variant *variant) {
    Opcode opcode = variant->instruction.opcode;
    if (opcode < word->class.first || opcode > word->class.last ||
        opcode_info[opcode].operand_count != word->class.operand_count)
        return false;
    bool is_settled = variant->subject == search.type;
    for (unsigned i = 0; i < word->class.operand_count; i++) {
        if (is_literal(word->operands[i]))
            continue;
        if (type_of(&builder, word->operands[i]->value) != variant->operand_types[i])
            return false;
        is_settled |= opcode == OP_SELECT ? i > 0 : !is_shift(opcode) || i == 0;
    }
    return is_settled && respects_space(word, &variant->instruction);
}

static void choose_known_bits(Word *word) {
    unsigned width = type_width(search.type);
    Numbers counts = amounts_for(search.type, search.is_thorough && width == 8 ? DENSE : CORNERS);
    for (unsigned i = 0; i < counts.count * counts.count; i++) {
        uint64_t leading = counts.items[i / counts.count];
        uint64_t trailing = counts.items[i % counts.count];
        if (leading + trailing >= width || (!search.is_thorough && trailing > 2))
            continue;
        word->instruction.leading_zeros = (uint8_t)leading;
        word->instruction.trailing_zeros = (uint8_t)trailing;
        take_choice(word);
    }
}

static void search_from(Word *word) {
    while (word < search.words + search.count && is_literal(word))
        word++;
    if (word == search.words + search.count)
        return;
    if (word->leaf == 'X' || word->leaf == 'Y') {
        choose_known_bits(word);
    } else if (word->leaf) {
        for (unsigned object = 0; object <= (word->leaf == '@' ? MISSING_OBJECT : 0); object++) {
            word->instruction.operands[0] = object;
            take_choice(word);
        }
    } else {
        Variants variants = all_variants();
        for (unsigned i = 0; i < variants.count; i++) {
            if (!suits(word, &variants.items[i]))
                continue;
            word->instruction = variants.items[i].instruction;
            choose_literals(word, &variants.items[i], 0);
        }
    }
}

void check_shape(const char *shape, Type type, bool is_thorough) {
    search = (struct Search){.type = type, .is_thorough = is_thorough};
    parse(shape);
    choose_samples();
    clear_bench();
    search_from(search.words);
}
