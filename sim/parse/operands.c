/* Operands. Whatever is neither a register nor a constant is first computed into a temporary, so
 * that handlers meet those two alone. */
#include "sim/parse/parser.h"

/* How an operand may differ from its type. */
typedef struct Wanted {
    Type type; /* none for any */
    bool is_result;
    bool may_be_wider;
} Wanted;

static Operand kind_of(Type type) {
    return type == TYPE_PRED ? OPERAND_PREDICATE : !type || type_bits[type] > 32 ? OPERAND_WIDE : 0;
}

static void add_operand(Parser *parser, Draft *draft, Operand operand) {
    if (draft->instruction.operand_count == MOST_OPERANDS)
        syntax_error(parser, parser->token.text, "too many operands");
    draft->operands[draft->instruction.operand_count++] = operand;
}

static int64_t parse_displacement(Parser *parser) {
    bool is_present = parser->token.kind == '+' || parser->token.kind == '-';
    return is_present ? (int64_t)parse_expression(parser).bits : 0;
}

/* An address as an operand and a number to add to it. */
typedef struct Address {
    Operand base;
    uint64_t displacement;
} Address;

static Address variable_address(Parser *parser, const Binding *binding, String name,
                                bool is_generic, Operand kind) {
    uint64_t window = is_generic ? LOCAL_WINDOW : 0;
    if (binding->kind == BINDING_LOCAL)
        return (Address){FRAME_BASE_REGISTER, window + binding->value};
    if (binding->kind == BINDING_OPEN_PARAMETER)
        return (Address){binding->value, window};
    if (binding->kind == BINDING_KERNEL_PARAMETER)
        return (Address){constant_operand(parser, window + KERNEL_PARAMETERS, kind),
                         binding->value};
    if (binding->kind != BINDING_SYMBOL)
        syntax_error(parser, name, "'%.*s' has no address", STRING_ARGUMENTS(name));
    Symbol *symbol = &parser->program->symbols.items[binding->value];
    use_symbol(parser, binding->value, name);
    symbol->is_address_taken = true;
    if (symbol->space == SPACE_SHARED)
        return (Address){emit_read(parser, read_shared_address, binding->value, kind),
                         is_generic ? SHARED_WINDOW : 0};
    Relocation relocation = {.symbol = binding->value, .is_generic = is_generic};
    return (Address){address_operand(parser, relocation, kind), 0};
}

static Operand parse_address_register(Parser *parser) {
    String name = expect_word(parser);
    Binding found;
    if (!find_register(parser, name, &found) ||
        (type_bits[found.type] != 32 && type_bits[found.type] != 64))
        syntax_error(parser, name,
                     "'%.*s' is not a variable or a register that can hold an address",
                     STRING_ARGUMENTS(name));
    return found.value;
}

/* Reads any index, such as `[%r1+2]`, that follows an array of scalars of this type. */
static Address parse_index(Parser *parser, Address array, Type type) {
    if (!take(parser, '['))
        return array;
    uint32_t size = type_bits[type] / 8U;
    if (parser->token.kind == TOKEN_WORD) {
        array.base = emit_element(parser, array.base, parse_address_register(parser), size);
        array.displacement += size * (uint64_t)parse_displacement(parser);
    } else {
        array.displacement += size * parse_expression(parser).bits;
    }
    expect(parser, ']');
    return array;
}

/* The value of a name that is no register: an address, or a special register. */
static Operand named_value(Parser *parser, String name, Operand kind) {
    const Binding *binding = look_up(parser, name);
    if (binding && kind != OPERAND_PREDICATE) {
        Address address = variable_address(parser, binding, name, false, kind);
        if (binding->kind == BINDING_SYMBOL &&
            parser->program->symbols.items[binding->value].is_reference)
            return emit_load(parser, address.base);
        address = parse_index(parser, address, binding->type);
        address.displacement += (uint64_t)parse_displacement(parser);
        return emit_sum(parser, address.base, (int64_t)address.displacement, kind);
    }
    uint32_t special = special_register_named(name);
    if (!special)
        syntax_error(parser, name, "'%.*s' is not declared", STRING_ARGUMENTS(name));
    parser->program->uses_reserved_shared |= special_register_is_reserved_shared(special);
    return emit_read(parser, read_special_register, special, kind);
}

/* Splits `%v.x` at its dot. */
static String split_suffix(String *name) {
    const char *dot = memchr(name->data, '.', name->length);
    if (!dot)
        return (String){"", 0};
    String suffix = {dot + 1, name->length - (uint32_t)(dot + 1 - name->data)};
    name->length -= suffix.length + 1;
    return suffix;
}

static void add_register(Parser *parser, Draft *draft, Binding found, String name, String suffix,
                         Wanted wanted) {
    unsigned bits = type_bits[found.type];
    unsigned needed = type_bits[wanted.type];
    bool fits = wanted.may_be_wider && found.type != TYPE_PRED ? bits >= needed : bits == needed;
    /* Registers of 8 bits are rare, so pieces of that size are held in ones of 16. */
    if (wanted.type && !fits && !(needed == 8 && bits == 16))
        syntax_error(parser, name, "'%.*s' is not a register of the type that this operand needs",
                     STRING_ARGUMENTS(name));
    uint32_t first = 0;
    uint32_t count = found.vector_length * (bits == 128 ? 2 : 1);
    if (suffix.length) {
        const char *components = "xyzwrgba";
        const char *component = suffix.length == 1 ? strchr(components, *suffix.data) : NULL;
        first = component ? (uint32_t)(component - components) % 4 : count;
        if (first >= found.vector_length || found.vector_length == 1)
            syntax_error(parser, suffix, "'%.*s' has no such element", STRING_ARGUMENTS(name));
        count = 1;
    }
    draft->is_irregular |=
        (found.value & (OPERAND_WIDE | OPERAND_PREDICATE)) != kind_of(wanted.type);
    uint32_t size = found.type == TYPE_PRED ? OPERAND_ALIGNMENT
                    : bits > 32             ? WIDE_SIZE
                                            : NARROW_SIZE;
    for (uint32_t i = first; i < first + count; i++)
        add_operand(parser, draft, found.value + i * size);
}

static void parse_literal(Parser *parser, Draft *draft, Wanted wanted) {
    if (wanted.is_result)
        syntax_error(parser, parser->token.text, "expected a register");
    Number number = parse_expression(parser);
    Type type = wanted.type;
    if (!type && type_is_float(number.type))
        type = draft->instruction.form->types[0] == TYPE_F64 ? TYPE_F64 : TYPE_F32;
    add_operand(parser, draft, constant_operand(parser, number_as(number, type), kind_of(type)));
}

/* Reads what stands alone or between the commas of a list. A vector register or one of 128 bits
 * gives several operands. */
static void parse_value(Parser *parser, Draft *draft, Wanted wanted) {
    if ((!wanted.type || wanted.type == TYPE_PRED) && !wanted.is_result && take(parser, '!')) {
        if (parser->token.kind == '!')
            syntax_error(parser, parser->token.text, "expected a predicate");
        parse_value(parser, draft, wanted);
        draft->operands[draft->instruction.operand_count - 1] ^= OPERAND_NEGATED;
        return;
    }
    String whole = parser->token.text;
    if (parser->token.kind != TOKEN_WORD || string_is(whole, "WARP_SZ")) {
        parse_literal(parser, draft, wanted);
        return;
    }
    advance(parser);
    String name = whole;
    String suffix = split_suffix(&name);
    Binding found;
    if (string_is(whole, "_"))
        add_operand(parser, draft, SINK_OFFSET | kind_of(wanted.type));
    else if (find_register(parser, name, &found))
        add_register(parser, draft, found, name, suffix, wanted);
    else if (wanted.is_result)
        syntax_error(parser, whole, "'%.*s' is not a register", STRING_ARGUMENTS(whole));
    else
        add_operand(parser, draft, named_value(parser, whole, kind_of(wanted.type)));
}

/* Reads a value or a list in braces, and returns how many operands that gave. */
static uint32_t parse_values(Parser *parser, Draft *draft, Wanted wanted) {
    uint32_t before = draft->instruction.operand_count;
    bool is_list = take(parser, '{');
    do
        parse_value(parser, draft, wanted);
    while (is_list && take(parser, ','));
    if (is_list)
        expect(parser, '}');
    return draft->instruction.operand_count - before;
}

static void parse_exactly(Parser *parser, Draft *draft, Wanted wanted, uint32_t count) {
    String where = parser->token.text;
    count *= wanted.type == TYPE_B128 ? 2 : 1;
    if (parse_values(parser, draft, wanted) != count)
        syntax_error(parser, where, count == 1 ? "expected a single value" : "expected %u values",
                     count);
}

Operand parse_scalar(Parser *parser, Type type) {
    Draft draft;
    draft.instruction = (Instruction){.form = form_named(parser, STRING("mov.b64"))};
    draft.is_irregular = false;
    parse_exactly(parser, &draft, (Wanted){.type = type}, 1);
    return draft.operands[0];
}

/* The length of the list that comes next, or zero if none does. */
static uint32_t list_length(const Parser *parser) {
    if (parser->token.kind != '{')
        return 0;
    uint32_t length = 1;
    const char *end = parser->text.data + parser->text.length;
    for (const char *next = parser->cursor; next < end && *next != '}'; next++)
        length += *next == ',';
    return length;
}

/* An operand of `mov`, which packs and unpacks lists. */
static void parse_pieces(Parser *parser, Draft *draft, Wanted wanted) {
    uint32_t length = list_length(parser);
    uint32_t vector_length = draft->instruction.form->vector_length;
    if (length > 1 && vector_length == 1) {
        wanted.type = type_of_bits(type_bits[wanted.type] / length);
        if (!wanted.type || !is_power_of_two(length))
            syntax_error(parser, parser->token.text, "the type cannot be split into %u pieces",
                         length);
        draft->is_irregular = true;
        vector_length = length;
    }
    parse_exactly(parser, draft, wanted, vector_length);
}

static Address parse_base(Parser *parser, bool is_generic, bool is_element) {
    String name = parser->token.text;
    Binding found;
    const Binding *variable = find_register(parser, name, &found) ? NULL : look_up(parser, name);
    if (variable)
        advance(parser);
    if (is_element != (variable && parser->token.kind == '['))
        syntax_error(parser, name, "expected an address in brackets, or an array's element");
    if (!variable && parser->token.kind == TOKEN_WORD)
        return (Address){parse_address_register(parser), 0};
    if (!variable)
        return (Address){constant_operand(parser, 0, OPERAND_WIDE), parse_expression(parser).bits};
    return parse_index(parser, variable_address(parser, variable, name, is_generic, OPERAND_WIDE),
                       variable->type);
}

/* It is in brackets, or else an element of an array. */
static void parse_address(Parser *parser, Draft *draft) {
    const Form *form = draft->instruction.form;
    Space space = form->spaces[draft->has_address && form->spaces[1]];
    bool is_element = !take(parser, '[');
    Address address = parse_base(parser, space == SPACE_GENERIC, is_element);
    int64_t displacement = (int64_t)(address.displacement + (uint64_t)parse_displacement(parser));
    if (draft->has_address)
        address.base = emit_sum(parser, address.base, displacement, address.base & OPERAND_WIDE);
    else
        draft->instruction.immediate = displacement;
    draft->has_address = true;
    add_operand(parser, draft, address.base);
    if (!is_element)
        expect(parser, ']');
}

/* A texture or surface, with any coordinates. */
static void parse_image(Parser *parser, Draft *draft, Wanted wanted) {
    expect(parser, '[');
    parse_exactly(parser, draft, wanted, 1);
    if (take(parser, ','))
        parse_values(parser, draft, wanted);
    if (parser->token.kind == ',')
        syntax_error(parser, parser->token.text, "the simulator lacks independent samplers");
    expect(parser, ']');
}

/* A single value in their place, or one after them, is a depth to compare the texels with. */
static void parse_offsets(Parser *parser, Draft *draft, Wanted wanted) {
    Token first = parser->token;
    bool is_single = parse_values(parser, draft, wanted) == 1 && first.kind != '{';
    if (is_single || parser->token.kind == ',')
        syntax_error(parser, first.text, "the simulator lacks depth comparison");
}

/* Reads a register with a selector such as `.b2` or `.h10`. */
static void parse_selected(Parser *parser, Draft *draft, Wanted wanted) {
    Instruction *instruction = &draft->instruction;
    bool is_negated = take(parser, '-');
    String suffix =
        parser->token.kind == TOKEN_WORD ? split_suffix(&parser->token.text) : STRING("");
    parse_exactly(parser, draft, wanted, 1);
    draft->operands[instruction->operand_count - 1] |= is_negated ? OPERAND_NEGATED : 0;
    if (!suffix.length)
        return;
    bool is_bytes = *suffix.data == 'b';
    bool is_valid = (is_bytes || *suffix.data == 'h') && suffix.length >= 2 && suffix.length <= 5;
    uint64_t selector = 0;
    for (uint32_t i = 1; i < suffix.length && is_valid; i++) {
        unsigned part = (unsigned)(suffix.data[i] - '0');
        is_valid = part < (is_bytes ? 8 : 4);
        selector = selector << 3 | part;
    }
    if (!is_valid)
        syntax_error(parser, suffix, "expected a selector of bytes or halves");
    selector |=
        (suffix.length - 2) << SELECTOR_COUNT_SHIFT | (is_bytes ? SELECTOR_BYTES : SELECTOR_HALVES);
    instruction->immediate |= (int64_t)(selector << 16 * (instruction->operand_count - 1));
}

void parse_argument(Parser *parser, Draft *draft, char letter, Type type) {
    char role = (char)(letter | ' ');
    Wanted wanted = {type, role != letter || letter == '|',
                     role == 'e' || role == 'z' || role == 'v'};
    switch (role) {
    case 'm':
        parse_address(parser, draft);
        break;
    case 'i':
        parse_image(parser, draft, wanted);
        break;
    case 'o':
        parse_offsets(parser, draft, wanted);
        break;
    case 'l':
        parse_values(parser, draft, wanted);
        break;
    case 'v':
        parse_exactly(parser, draft, wanted, draft->instruction.form->vector_length);
        draft->is_irregular = false;
        break;
    case 'x':
        parse_pieces(parser, draft, wanted);
        break;
    case 'y':
        parse_selected(parser, draft, wanted);
        break;
    case '|':
        if (!take(parser, '|')) {
            add_operand(parser, draft, SINK_OFFSET | OPERAND_PREDICATE);
            break;
        }
        draft->is_irregular = true;
        /* fall through */
    default:
        parse_exactly(parser, draft, wanted, 1);
    }
    if (wanted.is_result)
        draft->instruction.result_count = draft->instruction.operand_count;
}
