/* The state that the files of the PTX parser share. It reads its input once, and decodes each
 * instruction as it comes; the first error abandons the program. */
#ifndef SIM_PARSE_PARSER_H
#define SIM_PARSE_PARSER_H

#include "sim/isa/opcodes.h"
#include "support/diagnostics.h"

/* Punctuation is its own character. */
enum { TOKEN_END = 256, TOKEN_WORD, TOKEN_DIRECTIVE, TOKEN_NUMBER, TOKEN_STRING, TOKEN_OPERATOR };

/* A literal, or the value of a constant expression. */
typedef struct Number {
    Type type; /* s64, u64, f32 or f64 */
    uint64_t bits;
} Number;

typedef struct Token {
    int kind;
    String text; /* a word keeps its dots; a directive is one dot and one name */
    Number number;
    uint32_t line;
} Token;

typedef enum BindingKind {
    BINDING_SYMBOL,
    BINDING_REGISTER,
    BINDING_REGISTER_RANGE, /* `%r<10>`, under the name `%r` */
    BINDING_LOCAL,
    BINDING_OPEN_PARAMETER,
    BINDING_KERNEL_PARAMETER,
    BINDING_LABEL,
    BINDING_TARGETS,
} BindingKind;

/* What a name means in a scope. */
typedef struct Binding {
    String name;
    BindingKind kind;
    uint32_t shadowed; /* the binding that the name had outside this scope, or zero */
    /* A symbol; a register's operand; an offset; a label's instruction; an index of `targets`. */
    uint32_t value;
    uint32_t size;   /* a range's count, or a variable's bytes */
    uint32_t serial; /* tells ranges apart */
    Type type;       /* of a register, or of a variable's scalars */
    uint8_t vector_length;
} Binding;

/* A label that an element of the function's `targets` waits for. */
typedef struct LabelUse {
    String name;
    uint32_t target;
} LabelUse;

typedef struct Scope {
    uint32_t first_binding;
    uint32_t first_label_use;
    uint32_t local_size;
} Scope;

typedef enum Linkage {
    LINKAGE_INTERNAL,
    LINKAGE_EXTERN,
    LINKAGE_VISIBLE,
    LINKAGE_WEAK,
    LINKAGE_COMMON
} Linkage;

typedef ARRAY(Instruction) InstructionArray;

typedef struct Parser {
    Program *program;
    Arena *arena; /* the program's */
    Arena scratch;
    Diagnostics diagnostics;
    jmp_buf escape;

    String text;
    Position text_start;
    const char *cursor;
    uint32_t line;
    Token token;
    uint32_t expression_depth;

    StringMap names; /* to `bindings`, whose index zero is none */
    ARRAY(Binding) bindings;
    ARRAY(Scope) scopes;
    StringMap exports;
    uint32_t serial; /* the last that was given to a range or a module */
    uint32_t module_serial;

    unsigned most_vector_bits;
    StringMap form_indexes;
    ARRAY(const Form *) forms;
    ARRAY(char) constants;
    IntegerMap constant_operands[3]; /* narrow, wide and predicate */
    IntegerMap address_operands;
    IntegerMap file_indexes;
    IntegerMap line_indexes;
    uint32_t source_line;

    Function *function; /* whose body is being read */
    InstructionArray code;
    /* A block's `.param` variables give their room to the next block's; `.local` ones keep it. */
    uint32_t local_size;
    uint32_t kept_local_size;
    ARRAY(LabelUse) label_uses;
    IntegerMap range_operands; /* a register of a range gets its place when it is first used */
    IdArray temporaries;       /* wide registers, free again after each statement */
    uint32_t temporaries_used;
    uint32_t place; /* of the statement */
} Parser;

/* lexer.c */
void advance(Parser *parser);
_Noreturn void syntax_error(Parser *parser, String where, const char *format, ...) PRINTF_LIKE(3);
Position position_of(const Parser *parser, String text);
bool take(Parser *parser, int kind);
bool take_directive(Parser *parser, const char *name);
void expect(Parser *parser, char punctuation);
String expect_word(Parser *parser);
void skip_statement(Parser *parser);
void skip_braces(Parser *parser);

/* expression.c */
Number parse_expression(Parser *parser);

/* A literal, with any signs, or an expression in parentheses. */
Number parse_term(Parser *parser);
uint64_t parse_count(Parser *parser, uint64_t limit);
uint64_t number_as(Number number, Type type);

/* names.c */
void open_scope(Parser *parser);
void close_scope(Parser *parser);
void bind_name(Parser *parser, Binding binding);
const Binding *look_up(Parser *parser, String name);

/* The register that a name stands for, as a binding of its own; false if there is none. */
bool find_register(Parser *parser, String name, Binding *found);

/* The first of `count` adjacent registers; b128 takes two wide ones for each. */
Operand new_registers(Parser *parser, Type type, uint32_t count);

/* A variable of scalars of this type or, with none, a function. */
uint32_t declare_symbol(Parser *parser, String name, Linkage linkage, Type type);

/* Whether this definition is the one to keep. Two strong ones are an error. */
bool define_symbol(Parser *parser, uint32_t index, String name, Linkage linkage);
void use_symbol(Parser *parser, uint32_t index, String name);

/* Adds an element to the function's `targets` for the label that comes next. */
void parse_label_use(Parser *parser);

/* variables.c */
bool at_declaration(const Parser *parser);
void parse_declaration(Parser *parser, Linkage linkage);
Slot parse_parameter(Parser *parser);

/* function.c */
void parse_function(Parser *parser, Linkage linkage);
void parse_file_directive(Parser *parser);

/* operands.c */
enum { MOST_OPERANDS = 64 };

/* An instruction whose operands are being read. */
typedef struct Draft {
    Instruction instruction;
    Operand operands[MOST_OPERANDS];
    bool has_address;
    bool is_irregular; /* its operands are not what a fast handler expects */
} Draft;

/* Reads the operand that a letter of a signature describes. */
void parse_argument(Parser *parser, Draft *draft, char letter, Type type);
Operand parse_scalar(Parser *parser, Type type);

/* constants.c */
Operand constant_operand(Parser *parser, uint64_t value, Operand kind);
Operand address_operand(Parser *parser, Relocation relocation, Operand kind);

/* instruction.c */
void parse_instruction(Parser *parser, Operand guard, String first_word);
const Form *form_named(Parser *parser, String mnemonic);
void emit_plain(Parser *parser, const char *mnemonic);

/* Each emits an instruction that computes a temporary, and returns that. */
Operand emit_read(Parser *parser, Handler read, int64_t immediate, Operand kind);
Operand emit_load(Parser *parser, Operand address);
Operand emit_sum(Parser *parser, Operand base, int64_t addend, Operand kind);
Operand emit_element(Parser *parser, Operand base, Operand index, uint32_t size);

/* layout.c: gives the function its final code. */
void lay_out_code(Parser *parser);

/* shared.c: gives each kernel's shared variables their addresses. */
void lay_out_shared_memory(Parser *parser);

#endif
