/* Constant expressions, which have C's operators on 64-bit integers and on doubles. */
#include "sim/isa/formats.h"
#include "sim/parse/parser.h"

enum { MOST_DEPTH = 100 };

typedef enum Operator {
    MULTIPLY,
    DIVIDE,
    REMAINDER,
    PLUS,
    MINUS,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    LESS,
    LESS_OR_EQUAL,
    GREATER,
    GREATER_OR_EQUAL,
    EQUAL,
    NOT_EQUAL,
    BIT_AND,
    BIT_XOR,
    BIT_OR,
    BOTH,
    EITHER,
    NO_OPERATOR,
} Operator;

static const struct {
    const char *spelling;
    int precedence;
    Word comparison;
} operators[NO_OPERATOR] = {
    {"*", 10, 0},       {"/", 10, 0},      {"%", 10, 0},       {"+", 9, 0},
    {"-", 9, 0},        {"<<", 8, 0},      {">>", 8, 0},       {"<", 7, WORD_LT},
    {"<=", 7, WORD_LE}, {">", 7, WORD_GT}, {">=", 7, WORD_GE}, {"==", 6, WORD_EQ},
    {"!=", 6, WORD_NE}, {"&", 5, 0},       {"^", 4, 0},        {"|", 3, 0},
    {"&&", 2, 0},       {"||", 1, 0},
};

static Operator next_operator(const Parser *parser) {
    int kind = parser->token.kind;
    if (kind == ',' || kind == ';' || kind == ']' || kind == '}')
        return NO_OPERATOR;
    Operator found = 0;
    while (found < NO_OPERATOR && !string_is(parser->token.text, operators[found].spelling))
        found++;
    return found;
}

static uint64_t apply(Operator operation, bool is_signed, uint64_t left, uint64_t right) {
    switch (operation) {
    case MULTIPLY:
        return left * right;
    case DIVIDE:
        if (is_signed && right == UINT64_MAX)
            return -left;
        return is_signed ? (uint64_t)((int64_t)left / (int64_t)right) : left / right;
    case REMAINDER:
        return left % right;
    case PLUS:
        return left + right;
    case MINUS:
        return left - right;
    case SHIFT_LEFT:
        return left << (right & 63);
    case SHIFT_RIGHT:
        return is_signed ? (uint64_t)((int64_t)left >> (right & 63)) : left >> (right & 63);
    case BIT_AND:
        return left & right;
    case BIT_XOR:
        return left ^ right;
    case BIT_OR:
        return left | right;
    case BOTH:
        return left && right;
    case EITHER:
        return left || right;
    default:
        return compare_integers(operators[operation].comparison, is_signed, left, right);
    }
}

static Number combine_integers(Parser *parser, String where, Operator operation, Number left,
                               Number right) {
    if ((operation == DIVIDE || operation == REMAINDER) && !right.bits)
        syntax_error(parser, where, "division by zero");
    bool is_shift = operation == SHIFT_LEFT || operation == SHIFT_RIGHT;
    bool is_truth = operators[operation].comparison || operation >= BOTH;
    Type type =
        operation == REMAINDER || (right.type == TYPE_U64 && !is_shift) ? TYPE_U64 : left.type;
    return (Number){is_truth ? TYPE_S64 : type,
                    apply(operation, type == TYPE_S64, left.bits, right.bits)};
}

static Number combine_reals(Parser *parser, String where, Operator operation, Number left,
                            Number right) {
    Word comparison = operators[operation].comparison;
    bool is_arithmetic = operation <= MINUS && operation != REMAINDER;
    if (left.type != TYPE_F64 || right.type != TYPE_F64 || !(comparison || is_arithmetic))
        syntax_error(parser, where, "'%.*s' cannot take these operands", STRING_ARGUMENTS(where));
    double a = double_of(left.bits);
    double b = double_of(right.bits);
    if (comparison)
        return (Number){TYPE_S64, compare_reals(comparison, a, b)};
    const double results[] = {
        [MULTIPLY] = a * b, [DIVIDE] = a / b, [PLUS] = a + b, [MINUS] = a - b};
    return (Number){TYPE_F64, bits_of_double(results[operation])};
}

static Number parse_binary(Parser *parser, int least_precedence) {
    Number left = parse_term(parser);
    for (Operator operation; (operation = next_operator(parser)) != NO_OPERATOR;) {
        if (operators[operation].precedence < least_precedence)
            break;
        String where = parser->token.text;
        advance(parser);
        Number right = parse_binary(parser, operators[operation].precedence + 1);
        bool has_real = type_is_float(left.type) || type_is_float(right.type);
        left = (has_real ? combine_reals : combine_integers)(parser, where, operation, left, right);
    }
    return left;
}

static void descend(Parser *parser) {
    if (++parser->expression_depth > MOST_DEPTH)
        syntax_error(parser, parser->token.text, "this expression is nested too deeply");
}

static Number parse_parenthesized(Parser *parser) {
    Type cast = take_directive(parser, ".s64")   ? TYPE_S64
                : take_directive(parser, ".u64") ? TYPE_U64
                                                 : TYPE_NONE;
    Number number = {0};
    if (!cast)
        number = parse_expression(parser);
    expect(parser, ')');
    return cast ? (Number){cast, parse_term(parser).bits} : number;
}

Number parse_term(Parser *parser) {
    Token token = parser->token;
    Number number = token.number;
    descend(parser);
    advance(parser);
    if (token.kind == '(') {
        number = parse_parenthesized(parser);
    } else if (token.kind == '+') {
        number = parse_term(parser);
    } else if (token.kind == '-') {
        number = parse_term(parser);
        number.bits =
            type_is_float(number.type) ? number.bits ^ sign_bit(number.type) : -number.bits;
    } else if (token.kind == '~') {
        number = (Number){TYPE_U64, ~parse_term(parser).bits};
    } else if (token.kind == '!') {
        number = (Number){TYPE_S64, !parse_term(parser).bits};
    } else if (token.kind != TOKEN_NUMBER) {
        if (!string_is(token.text, "WARP_SZ"))
            syntax_error(parser, token.text, "expected a value");
        number = (Number){TYPE_S64, LANES};
    }
    parser->expression_depth--;
    return number;
}

Number parse_expression(Parser *parser) {
    Number value = parse_binary(parser, 1);
    if (!take(parser, '?'))
        return value;
    descend(parser);
    Number if_true = parse_expression(parser);
    expect(parser, ':');
    Number if_false = parse_expression(parser);
    parser->expression_depth--;
    return value.bits ? if_true : if_false;
}

uint64_t parse_count(Parser *parser, uint64_t limit) {
    String where = parser->token.text;
    Number number = parse_term(parser);
    if (type_is_float(number.type) || number.bits > limit)
        syntax_error(parser, where, "expected a whole number of at most %llu",
                     (unsigned long long)limit);
    return number.bits;
}

uint64_t number_as(Number number, Type type) {
    if (type == TYPE_PRED)
        return number.bits != 0;
    if (!type_is_float(number.type) && type != TYPE_F32 && type != TYPE_F64)
        return number.bits;
    Type wanted = type_is_float(type)     ? type_element(type)
                  : type_bits[type] == 32 ? TYPE_F32
                                          : number.type;
    if (wanted == number.type)
        return number.bits;
    double value = type_is_float(number.type) ? decode(number.type, number.bits)
                                              : (double)(int64_t)number.bits;
    return encode(wanted, value, ROUND_EVEN);
}
