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

/* What follows an item's letter, as in "3(shared):32:32". */
typedef struct Fields {
    uint32_t numbers[5]; /* one that is left out is zero */
    uint32_t count;      /* zero if the text is malformed */
    String name;
} Fields;

static Fields parse_fields(String text) {
    Fields fields = {.count = 1, .name = STRING("")};
    for (const char *at = text.data, *end = at + text.length; at < end; at++) {
        uint32_t digit = (uint8_t)*at - (uint32_t)'0';
        uint32_t *number = &fields.numbers[fields.count - 1];
        const char *close = *at == '(' ? memchr(at, ')', (size_t)(end - at)) : NULL;
        if (*at == ':' && fields.count < COUNT_OF(fields.numbers)) {
            fields.count++;
        } else if (digit < 10 && *number < 1U << 24) {
            *number = *number * 10 + digit;
        } else if (close && fields.count == 1) {
            fields.name = (String){at + 1, (uint32_t)(close - at - 1)};
            at = close;
        } else {
            return (Fields){.name = STRING("")};
        }
    }
    return fields;
}

/* Two flags of a pointer change nothing here: its bits are unstable, and its null is zero. */
static Fields item_fields(String item) {
    bool is_pointer = item.data[0] == 'p';
    String rest = {item.data + 1, item.length - 1};
    while (is_pointer && (string_consume(&rest, "u") || string_consume(&rest, "z")))
        continue;
    return parse_fields(rest);
}

static const char *pointer_problem(const Fields *fields) {
    uint32_t bits = fields->numbers[1];
    if (fields->numbers[0] == 0 && bits != 64)
        return "has generic pointers that are not 64 bits wide: only 64-bit NVPTX is supported";
    if (bits != 32 && bits != 64)
        return "has pointers that are neither 32 nor 64 bits wide";
    if (fields->count == 5 && fields->numbers[4] != bits)
        return "has pointers whose indices are of another width, which NVPTX does not";
    return NULL;
}

static const char *parse_rule(LlvmLayout *layout, String item) {
    char letter = item.data[0];
    bool is_pointer = letter == 'p';
    Fields fields = item_fields(item);
    if (fields.count < (is_pointer ? 3 : 2))
        return is_pointer && item.length > 1 && strchr("eo", item.data[1])
                   ? "has pointers with external state or a null of ones, which NVPTX does not"
                   : MALFORMED;
    uint32_t alignment = fields.numbers[is_pointer ? 2 : 1];
    if (letter == 'a' && alignment == 0)
        alignment = 8;
    if (alignment < 8 || !is_power_of_two(alignment))
        return "has an alignment that is not a power of two bytes";
    if (is_pointer && pointer_problem(&fields))
        return pointer_problem(&fields);
    LlvmLayoutRule rule = {letter, true, is_pointer ? (uint16_t)fields.numbers[1] : 0,
                           letter == 'a' ? 0 : fields.numbers[0], alignment / 8};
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
        return parse_rule(layout, item);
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
    while (text.length) {
        const char *problem = parse_item(layout, string_take_until(&text, '-'));
        if (problem)
            return problem;
    }
    return NULL;
}

bool llvm_layout_find_space(String text, String name, uint32_t *address_space) {
    bool is_letter = string_is(name, "A") || string_is(name, "G") || string_is(name, "P");
    *address_space = 0;
    while (text.length && name.length) {
        String item = string_take_until(&text, '-');
        if (!item.length || item.data[0] != (is_letter ? name.data[0] : 'p'))
            continue;
        Fields fields = item_fields(item);
        if (is_letter || string_equals(fields.name, name)) {
            *address_space = fields.numbers[0];
            return true;
        }
    }
    return is_letter;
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
