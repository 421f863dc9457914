#include "bench.h"

#include "opt/passes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { VALUE_LIMIT = 1024, FULL_AT_VALUES = 512, FULL_AT_BYTES = 1 << 18, FULL_AT_COLUMNS = 24 };

Samples samples;
Builder builder;
uint64_t check_count;

static Program program;
static SymbolId function;
static const Body *body;
static Arena column_arena;
static Column columns[VALUE_LIMIT]; /* by value, once it has been evaluated */
static unsigned column_count;

static void add_object(unsigned index) {
    static uint8_t contents[MISSING_OBJECT][OBJECT_SIZE];
    static const Relocation pointer = {POINTER_IN_TABLE, POINTER_ADDEND, SHARED_OBJECT, 8, true};
    Placement placement = placements[index];
    Symbol symbol = {.kind = SYMBOL_VARIABLE,
                     .space = placement.space,
                     .linkage = index == MISSING_OBJECT ? LINKAGE_IMPORTED_WEAK : LINKAGE_INTERNAL};
    SymbolId id = program_add_symbol(&program, symbol);
    Variable *variable = symbol_at(&program, id)->variable;
    *variable = (Variable){.size = OBJECT_SIZE, .alignment = placement.alignment};
    if (index != CONSTANT_OBJECT && index != TABLE_OBJECT)
        return;
    for (unsigned i = 0; i < OBJECT_SIZE; i++)
        contents[index][i] = byte_at(generic_address(placement.space, placement.address + i));
    variable->is_read_only = true;
    variable->bytes = contents[index];
    variable->relocations = &pointer;
    variable->relocation_count = index == TABLE_OBJECT;
}

void open_bench(jmp_buf *escape) {
    static Arena arena;
    static Arena scratch;
    static Diagnostics diagnostics = {.arena = &arena};
    static const Options options = {.level = 3};
    arena.escape = scratch.escape = column_arena.escape = diagnostics.log.escape = escape;
    program_start(&program, &arena, &scratch, &diagnostics, &options);
    for (unsigned index = GLOBAL_OBJECT; index <= MISSING_OBJECT; index++)
        add_object(index);
    function = program_add_symbol(&program, (Symbol){.kind = SYMBOL_FUNCTION});
    symbol_at(&program, function)->function->signature =
        program_intern_signature(&program, &(Signature){0});
    builder.program = &program;
}

static void forget_columns(void) {
    memset(columns, 0, body ? body->instructions.count * sizeof *columns : 0);
}

void clear_bench(void) {
    forget_columns();
    arena_rewind(&column_arena, (ArenaMark){0});
    column_count = 0;
    builder_start(&builder, symbol_at(&program, function)->function, 0);
    body = &builder.body;
}

bool bench_is_full(void) {
    return body->instructions.count > FULL_AT_VALUES ||
           (column_count > FULL_AT_COLUMNS &&
            sizeof(Number) * column_count * samples.count > FULL_AT_BYTES);
}

/* A variable is a volatile load, whose offset is its index. */
Value build_variable(unsigned index, Type type, unsigned leading_zeros, unsigned trailing_zeros) {
    Instruction load = {.opcode = OP_LOAD,
                        .type = type == TYPE_I1 ? TYPE_I8 : type,
                        .leading_zeros = (uint8_t)leading_zeros,
                        .trailing_zeros = (uint8_t)trailing_zeros,
                        .access = {.is_volatile = true},
                        .operands = {build_undefined(&builder, TYPE_I64), 0, index}};
    Value value = build(&builder, load);
    return type == TYPE_I1 ? build_resize(&builder, type, value, false) : value;
}

static bool is_variable(const Instruction *instruction) {
    return instruction->opcode == OP_LOAD && instruction->access.is_volatile;
}

/* Reports ------------------------------------------------------------------------------------ */

static void print_expression(const Instruction *instruction, unsigned sample) {
    if (instruction->opcode == OP_CONSTANT) {
        printf("0x%" PRIX64, constant_bits(instruction));
    } else if (is_variable(instruction)) {
        printf("%c=0x%" PRIX64, 'x' + access_offset(instruction),
               samples.bits[access_offset(instruction)][sample] & possible_bits(instruction));
    } else {
        printf("%s[flags 0x%X, detail %u](", opcode_info[instruction->opcode].name,
               instruction->flags, instruction->detail);
        for (unsigned i = 0; i < opcode_info[instruction->opcode].operand_count; i++) {
            fputs(i ? ", " : "", stdout);
            print_expression(instruction_at(body, instruction->operands[i]), sample);
        }
        putchar(')');
    }
    printf(":%s", type_name(instruction->type));
}

static void print_line(const char *what, const Instruction *instruction, unsigned sample,
                       Number number) {
    fputs(what, stdout);
    print_expression(instruction, sample);
    printf(" = 0x%" PRIX64 "%s\n", number.bits, number.is_arbitrary ? ", arbitrary" : "");
}

/* Evaluation --------------------------------------------------------------------------------- */

static Column new_column(unsigned step) {
    column_count += step;
    return (Column){ALLOCATE_RAW(&column_arena, Number, step ? samples.count : 1), step};
}

/* The folder takes an undefined operand for zero, or else chooses the other one. */
static uint64_t floating_bits(const Instruction *instruction) {
    if (instruction->opcode == OP_SLOT)
        return generic_address(instruction->detail ? SPACE_GENERIC : SPACE_LOCAL,
                               placements->address);
    if (instruction->opcode == OP_SYMBOL)
        return placements[instruction->operands[0]].address;
    return constant_bits(instruction);
}

static Column column_of(Value value);

static Column evaluate(const Instruction *instruction) {
    static Number zero;
    static Number arbitrary = {.is_arbitrary = true};
    Column operands[3] = {{&zero, 0}, {&zero, 0}, {&zero, 0}};
    if (is_floating(instruction) || is_variable(instruction)) {
        Column column = new_column(is_variable(instruction));
        *column.numbers = (Number){.bits = floating_bits(instruction)};
        for (unsigned i = 0; i < samples.count && column.step; i++)
            column.numbers[i] = (Number){.bits = samples.bits[access_offset(instruction)][i] &
                                                 possible_bits(instruction)};
        return column;
    }
    for (unsigned i = 0; i < opcode_info[instruction->opcode].operand_count; i++) {
        Value operand = instruction->operands[i];
        bool is_free = instruction->opcode == OP_SELECT &&
                       instruction_at(body, operand)->opcode == OP_UNDEFINED;
        operands[i] = is_free ? (Column){&arbitrary, 0} : column_of(operand);
    }
    Column column = new_column(operands[0].step | operands[1].step | operands[2].step);
    apply(instruction, instruction_at(body, instruction->operands[0])->type, operands,
          column.step ? samples.count : 1, column.numbers);
    return column;
}

static Column column_of(Value value) {
    const Instruction *instruction = instruction_at(body, value);
    if (columns[value].numbers)
        return columns[value];
    Column column = columns[value] = evaluate(instruction);
    uint64_t zeros = ~(upper_bound(instruction) & ~low_mask(instruction->trailing_zeros));
    for (unsigned i = 0; i < (column.step ? samples.count : 1); i++) {
        if (column.numbers[i].bits & zeros && !column.numbers[i].is_arbitrary) {
            print_line("", instruction, i, column.numbers[i]);
            printf("is said to have %u leading and %u trailing zeros\n", instruction->leading_zeros,
                   instruction->trailing_zeros);
            exit(1);
        }
    }
    return column;
}

/* Checks ------------------------------------------------------------------------------------- */

/* The first sample for which a value is not what the instruction allows, or -1. */
static int find_difference(const Instruction *instruction, Column exact, Value value) {
    Column given = column_of(value);
    if (instruction_at(body, value)->type != instruction->type)
        return 0;
    for (unsigned i = 0; i < (exact.step | given.step ? samples.count : 1); i++) {
        Number wanted = number_at(exact, i);
        Number got = number_at(given, i);
        if (wanted.is_arbitrary || (wanted.bits == got.bits && !got.is_arbitrary))
            continue;
        Number operands[2] = {0};
        for (unsigned k = 0; k < 2 && instruction->opcode == OP_FDIV; k++)
            operands[k] = number_at(column_of(instruction->operands[k]), i);
        if (!is_allowed(instruction, operands, wanted, got))
            return (int)i;
    }
    return -1;
}

static bool is_kept(const Instruction *given, const Instruction *made) {
    return is_arithmetic(given) && given->opcode == made->opcode && given->type == made->type &&
           given->detail == made->detail && !(given->flags & ~made->flags) &&
           !memcmp(given->operands, made->operands, sizeof given->operands);
}

Value build_checked(Instruction instruction, bool checks_known_bits) {
    Value value = build(&builder, instruction);
    check_count++;
    if (!checks_known_bits && is_kept(&instruction, built(&builder, value)))
        return value;
    if (instruction.opcode == OP_TO_GENERIC || instruction.opcode == OP_FROM_GENERIC)
        if (built(&builder, instruction.operands[0])->opcode == OP_UNDEFINED)
            return value; /* any address will do */
    Column exact = evaluate(&instruction);
    int sample = find_difference(&instruction, exact, value);
    if (sample < 0)
        return value;
    print_line("", &instruction, sample, number_at(exact, sample));
    print_line("becomes ", built(&builder, value), sample, number_at(column_of(value), sample));
    exit(1);
}

void check_division(Instruction division) {
    static Work work = {.program = &program, .builder = &builder};
    Column exact = evaluate(&division);
    uint64_t divisor = constant_bits(built(&builder, division.operands[1]));
    Value result = build(&builder, division);
    build_store(&builder, result, build_undefined(&builder, TYPE_I64), 0, (Access){0});
    build_return(&builder, (ValueList){0});
    forget_columns();
    builder_finish(&builder);
    work.scratch = program.scratch;
    select_function(&work, function);
    expand_divisions(&work);
    arena_rewind(program.scratch, (ArenaMark){0});
    body = work.body;
    check_count++;
    Value store = body->instructions.count - 1;
    while (instruction_at(body, store)->opcode != OP_STORE)
        store--;
    result = instruction_at(body, store)->operands[1];
    int sample = find_difference(&division, exact, result);
    if (sample < 0 && instruction_at(body, result)->opcode != division.opcode)
        return;
    sample = sample < 0 ? 0 : sample;
    printf("%s by 0x%" PRIX64 " = 0x%" PRIX64 "\n", opcode_info[division.opcode].name, divisor,
           number_at(exact, sample).bits);
    print_line("becomes ", instruction_at(body, result), sample,
               number_at(column_of(result), sample));
    exit(1);
}
