#include "read/layout.h"

static const char MALFORMED[] = "is malformed";

/* What LLVM assumes where a layout string is silent. */
static const LlvmLayoutRule DEFAULT_RULES[] = {
    {'p', false, 64, 0, 8},   {'i', false, 0, 1, 1},  {'i', false, 0, 8, 1},
    {'i', false, 0, 16, 2},   {'i', false, 0, 32, 4}, {'i', false, 0, 64, 4},
    {'f', false, 0, 16, 2},   {'f', false, 0, 32, 4}, {'f', false, 0, 64, 8},
    {'f', false, 0, 128, 16}, {'v', false, 0, 64, 8}, {'v', false, 0, 128, 16},
    {'a', false, 0, 0, 1},
};

/* The index of a rule, or the count of rules if there is none. */
static uint32_t find_rule(const LlvmLayout *layout, char letter, uint32_t key) {
    uint32_t index = 0;
    while (index < layout->rule_count &&
           (layout->rules[index].letter != letter || layout->rules[index].key != key))
        index++;
    return index;
}

static bool set_rule(LlvmLayout *layout, LlvmLayoutRule rule) {
    uint32_t index = find_rule(layout, rule.letter, rule.key);
    if (index == COUNT_OF(layout->rules))
        return false;
    layout->rules[index] = rule;
    layout->rule_count = max_u32(layout->rule_count, index + 1);
    return true;
}

/* Reads up to five numbers with colons between them; one that is left out is zero. Returns how many
 * there were, or zero if the text is anything else. */
static uint32_t parse_numbers(String text, uint32_t numbers[5]) {
    uint32_t count = 1;
    for (uint32_t i = 0; i < text.length; i++) {
        uint32_t digit = (uint8_t)text.data[i] - (uint32_t)'0';
        if (text.data[i] == ':' && count < 5)
            count++;
        else if (digit < 10 && numbers[count - 1] < 1U << 24)
            numbers[count - 1] = numbers[count - 1] * 10 + digit;
        else
            return 0;
    }
    return count;
}

static const char *parse_rule(LlvmLayout *layout, char letter, String text) {
    uint32_t numbers[5] = {0};
    bool is_pointer = letter == 'p';
    if (parse_numbers(text, numbers) < (is_pointer ? 3 : 2))
        return MALFORMED;
    uint32_t alignment = numbers[is_pointer ? 2 : 1];
    if (letter == 'a' && alignment == 0)
        alignment = 8;
    if (alignment < 8 || !is_power_of_two(alignment))
        return "has an alignment that is not a power of two bytes";
    if (is_pointer && numbers[0] == 0 && numbers[1] != 64)
        return "has generic pointers that are not 64 bits wide: only 64-bit NVPTX is supported";
    if (is_pointer && numbers[1] != 32 && numbers[1] != 64)
        return "has pointers that are neither 32 nor 64 bits wide";
    LlvmLayoutRule rule = {letter, true, is_pointer ? (uint16_t)numbers[1] : 0,
                           letter == 'a' ? 0 : numbers[0], alignment / 8};
    return set_rule(layout, rule) ? NULL : "has too many items";
}

static const char *parse_item(LlvmLayout *layout, String item) {
    if (item.length == 0)
        return MALFORMED;
    switch (item.data[0]) {
    case 'E':
        return "is big-endian, and GPUs are little-endian";
    case 'a':
    case 'f':
    case 'i':
    case 'p':
    case 'v':
        if (string_is(item, "ve"))
            return "aligns vectors by their elements, which NVPTX does not";
        return parse_rule(layout, item.data[0], (String){item.data + 1, item.length - 1});
    case 'A':
    case 'F':
    case 'G':
    case 'P':
    case 'S':
    case 'e':
    case 'm':
    case 'n':
    case 's':
        return NULL; /* these do not bear on how types are laid out */
    default:
        return MALFORMED;
    }
}

const char *llvm_layout_parse(LlvmLayout *layout, String text) {
    memcpy(layout->rules, DEFAULT_RULES, sizeof DEFAULT_RULES);
    layout->rule_count = COUNT_OF(DEFAULT_RULES);
    for (uint32_t start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && text.data[end] != '-')
            end++;
        const char *problem = parse_item(layout, (String){text.data + start, end - start});
        if (problem)
            return problem;
    }
    return NULL;
}

void llvm_layout_merge(LlvmLayout *layout, const LlvmLayout *other) {
    for (uint32_t i = 0; i < other->rule_count; i++) {
        LlvmLayoutRule rule = other->rules[i];
        uint32_t index = find_rule(layout, rule.letter, rule.key);
        if (rule.is_stated && (index == layout->rule_count || !layout->rules[index].is_stated))
            set_rule(layout, rule);
    }
}

/* An address space with no rule of its own follows space 0, whose rule comes first. */
static const LlvmLayoutRule *pointer_rule(const LlvmLayout *layout, uint32_t address_space) {
    uint32_t index = find_rule(layout, 'p', address_space);
    return &layout->rules[index < layout->rule_count ? index : 0];
}

uint32_t llvm_layout_pointer_bits(const LlvmLayout *layout, uint32_t address_space) {
    return pointer_rule(layout, address_space)->pointer_bits;
}

/* An integer follows the narrowest rule that holds it, or else the widest. */
static uint32_t integer_alignment(const LlvmLayout *layout, uint32_t bits) {
    LlvmLayoutRule best = {0};
    for (uint32_t i = 0; i < layout->rule_count; i++) {
        LlvmLayoutRule rule = layout->rules[i];
        if (rule.letter == 'i' &&
            (best.key < bits ? rule.key > best.key : rule.key >= bits && rule.key < best.key))
            best = rule;
    }
    return best.alignment;
}

uint32_t llvm_layout_alignment(const LlvmLayout *layout, char letter, uint32_t key) {
    if (letter == 'p')
        return pointer_rule(layout, key)->alignment;
    if (letter == 'i')
        return integer_alignment(layout, key);
    uint32_t index = find_rule(layout, letter, key);
    if (index < layout->rule_count)
        return layout->rules[index].alignment;
    uint32_t natural = 1;
    while (natural < (key + 7) / 8)
        natural *= 2;
    return natural;
}
