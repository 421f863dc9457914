#include "sim/isa/opcodes.h"

#define TYPE_BITS(name, spelling, bits) bits,
#define TYPE_SPELLING(name, spelling, bits) spelling,
#define WORD_SPELLING(name, spelling) spelling,

const uint8_t type_bits[TYPE_COUNT] = {0, TYPES(TYPE_BITS)};
static const char *const type_spellings[TYPE_COUNT] = {"", TYPES(TYPE_SPELLING)};
static const char *const word_spellings[WORD_COUNT] = {"", WORDS(WORD_SPELLING)};

static const struct {
    const char *spelling;
    Space space;
} spaces[] = {
    {"global", SPACE_GLOBAL},
    {"const", SPACE_CONST},
    {"shared", SPACE_SHARED},
    {"shared::cta", SPACE_SHARED},
    {"shared::cluster", SPACE_SHARED},
    {"local", SPACE_LOCAL},
    {"param", SPACE_LOCAL},
    {"param::entry", SPACE_LOCAL},
    {"param::func", SPACE_LOCAL},
};

/* Scopes, cache hints and the like. Memory here is coherent, and every strong access and fence is
 * sequentially consistent, so none of them changes a result. */
static const char *const hints[] = {
    "cta",
    "cluster",
    "gpu",
    "sys",
    "gl",
    "weak",
    "mmio",
    "sc",
    "nc",
    "ca",
    "cg",
    "cs",
    "lu",
    "cv",
    "wb",
    "wt",
    "L1",
    "L2",
    "noftz",
    "proxy",
    "alias",
    "async",
    "generic",
    "mbarrier_init",
    "noComplete",
    "bulk_group",
    "read",
    "base",
    "fractional",
    "cvt",
    "tensormap",
    "launch_dependents",
    "wait",
    "mask",
    "async::generic",
    "tensormap::generic",
};
static const char *const hint_prefixes[] = {"L1::", "L2::", "sync_restrict::"};

static const Opcode *const tables[] = {
    control_opcodes, memory_opcodes,  integer_opcodes,    float_opcodes,
    compare_opcodes, convert_opcodes, collective_opcodes, async_opcodes,
    matrix_opcodes,  texture_opcodes, surface_opcodes,    video_opcodes,
};

static bool spells(const char *spelling, String word) {
    return word.length && spelling[0] == word.data[0] && string_is(word, spelling);
}

/* The index of `word` in a list, or `count`. */
static size_t find(const char *const *spellings, size_t count, String word) {
    size_t index = 0;
    while (index < count && !spells(spellings[index], word))
        index++;
    return index;
}

Type type_named(String name) {
    return (Type)(find(type_spellings, TYPE_COUNT, name) % TYPE_COUNT);
}

Type type_of_bits(unsigned bits) {
    for (Type type = TYPE_B8; type <= TYPE_B128; type++)
        if (type_bits[type] == bits)
            return type;
    return TYPE_NONE;
}

Type type_element(Type type) {
    static const Type elements[TYPE_COUNT] = {
        [TYPE_U16X2] = TYPE_U16,   [TYPE_S16X2] = TYPE_S16, [TYPE_E4M3X2] = TYPE_E4M3,
        [TYPE_E5M2X2] = TYPE_E5M2, [TYPE_F16X2] = TYPE_F16, [TYPE_BF16X2] = TYPE_BF16,
    };
    return elements[type] ? elements[type] : type;
}

static bool is_hint(String word) {
    for (size_t i = 0; i < COUNT_OF(hint_prefixes); i++)
        if (string_starts_with(word, string_of(hint_prefixes[i])))
            return true;
    return find(hints, COUNT_OF(hints), word) < COUNT_OF(hints);
}

/* Reads `letter` and a number of up to three digits. */
static uint16_t take_dimension(String *word, const char *letter) {
    uint16_t number = 0;
    if (!string_consume(word, letter))
        return 0;
    for (; word->length && is_digit(*word->data) && number < 100; word->length--)
        number = (uint16_t)(10 * number + (*word->data++ - '0'));
    return number;
}

static bool add_shape(Form *form, String word) {
    form->m = take_dimension(&word, "m");
    form->n = take_dimension(&word, "n");
    form->k = take_dimension(&word, "k");
    return form->m && form->n && !word.length;
}

static void add_word(Form *form, Word word) {
    form->words[word / 64] |= (uint64_t)1 << (word % 64);
    if (word <= WORD_UNORDERED)
        form->comparison = word;
    else if (word <= WORD_CAS)
        form->operation = word;
    else if (word <= WORD_RPI)
        form->rounding = (Rounding)(word - (word < WORD_RNI ? WORD_RN : WORD_RNI));
    else if (word >= WORD_VOLATILE && word <= WORD_RELEASE)
        form->is_strong = true;
    else if (word == WORD_ROW || word == WORD_COL)
        form->layouts[form->layouts[0] != WORD_NONE] = word;
}

static bool add_type(Form *form, Type type) {
    size_t count = 0;
    while (count < MOST_TYPES && form->types[count])
        count++;
    if (count < MOST_TYPES)
        form->types[count] = type;
    return count < MOST_TYPES;
}

/* The name under which the fast forms are listed. */
typedef struct Key {
    char text[64];
    size_t length;
} Key;

static void extend_key(Key *key, String word) {
    if (key->length + word.length + 2 > sizeof key->text)
        return;
    if (key->length)
        key->text[key->length++] = '.';
    memcpy(key->text + key->length, word.data, word.length);
    key->length += word.length;
}

static bool add_qualifier(Form *form, Key *key, String word) {
    Type type = type_named(word);
    if (type)
        return add_type(form, type);
    if (string_is(word, "sp::ordered_metadata"))
        word = STRING("sp");
    Word known = (Word)find(word_spellings, WORD_COUNT, word);
    if (known != WORD_COUNT)
        add_word(form, known);
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        if (spells(spaces[i].spelling, word)) {
            form->spaces[form->spaces[0] != SPACE_GENERIC] = spaces[i].space;
            extend_key(key, word);
            return true;
        }
    }
    if (spells("v2", word) || spells("v4", word) || spells("v8", word)) {
        form->vector_length = (uint8_t)(word.data[1] - '0');
        extend_key(key, word);
        return true;
    }
    if (known == WORD_COUNT)
        return is_hint(word) || add_shape(form, word);
    if (known != WORD_RN && (known != form->comparison || strcmp(form->opcode->name, "setp") != 0))
        extend_key(key, word);
    return true;
}

/* Reads the qualifiers, which are what follows the opcode's name. */
static bool add_qualifiers(Form *form, Key *key, String rest) {
    while (string_consume(&rest, ".")) {
        const char *dot = memchr(rest.data, '.', rest.length);
        String word = {rest.data, dot ? (uint32_t)(dot - rest.data) : rest.length};
        if (!add_qualifier(form, key, word))
            return false;
        rest = (String){rest.data + word.length, rest.length - word.length};
    }
    return true;
}

static Type argument_type(const Form *form, char letter) {
    Type first = form->types[0];
    switch (letter | ' ') {
    case 't':
    case 'e':
    case 'v':
    case 'x':
        return first;
    case 's':
    case 'z':
        return form->types[1];
    case 'w':
        return (Type)(first + 1);
    case 'u':
    case 'y':
        return TYPE_U32;
    case 'q':
        return TYPE_U64;
    case 'p':
    case '|':
        return TYPE_PRED;
    default:
        return TYPE_NONE;
    }
}

/* False if the signature needs a type that the mnemonic does not give, or cannot take one that it
 * does. */
static bool set_argument_types(Form *form) {
    if (form->types[1] == TYPE_B128 ||
        (form->vector_length > 1 && !strpbrk(form->opcode->signature, "VvxL")))
        return false;
    size_t count = 0;
    for (const char *letter = form->opcode->signature; *letter; letter++) {
        if (*letter == '?')
            continue;
        Type type = argument_type(form, *letter);
        if (!type && !strchr("AaLlmio", *letter))
            return false;
        form->argument_types[count++] = type;
    }
    return true;
}

static Handler find_fast_handler(const Form *form, const Key *key, const FastForm *table) {
    const char *name = form->opcode->name;
    bool is_access = strcmp(name, "ld") == 0 || strcmp(name, "st") == 0;
    if (form->is_strong)
        return NULL;
    String wanted = string_of(is_access ? name : key->text);
    for (const FastForm *fast = table; fast->name; fast++)
        if (fast->first >> form->types[0] & 1 && spells(fast->name, wanted) &&
            (fast->second ? fast->second >> form->types[1] & 1 : !form->types[1]))
            return fast->run;
    return NULL;
}

static bool try_opcode(Form *form, String mnemonic, const Opcode *opcode, const FastForm *table) {
    String rest = mnemonic;
    if (!string_consume(&rest, opcode->name) || (rest.length && *rest.data != '.'))
        return false;
    *form = (Form){.mnemonic = mnemonic, .opcode = opcode, .vector_length = 1};
    form->is_strong = opcode->is_strong;
    form->general = opcode->compute ? run_compute : opcode->each ? run_each : opcode->run;
    if (!opcode->signature)
        return true;
    Key key = {0};
    extend_key(&key, string_of(opcode->name));
    if (!add_qualifiers(form, &key, rest) || (opcode->word && !has(form, opcode->word)) ||
        !(opcode->types >> form->types[0] & 1) || !set_argument_types(form))
        return false;
    form->element = type_element(form->types[0]);
    form->fast = find_fast_handler(form, &key, table);
    return true;
}

bool form_decode(Form *form, String mnemonic, unsigned most_vector_bits) {
    const FastForm *table = fast_forms(most_vector_bits);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const Opcode *opcode = tables[i]; opcode->name; opcode++)
            if (opcode->name[0] == mnemonic.data[0] && try_opcode(form, mnemonic, opcode, table))
                return true;
    return false;
}
