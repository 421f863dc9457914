/* OpenCL's printf, by way of CUDA's vprintf, which knows no vectors. The format is a constant, so
 * each conversion is rewritten as one for each lane, with a length that CUDA knows. */
#include "read/import/importer.h"

enum { MOST_ARGUMENTS = 32, ARGUMENT_SIZE = 8 }; /* of one call of vprintf */

typedef struct Conversion {
    String start; /* from the percent sign to the precision */
    uint32_t lane_count;
    uint32_t bits; /* of an integer, as the length says */
    char letter;
} Conversion;

/* The call of vprintf that is being gathered. */
typedef struct Message {
    Importer *importer;
    ARRAY(char) format;
    Value arguments[MOST_ARGUMENTS];
    uint32_t argument_count;
    Value has_failed;
} Message;

/* Up to its NUL; without data if the value is not the address of a constant string. */
static String constant_text(Importer *importer, LlvmValue pointer) {
    LlvmContext *llvm = importer->llvm;
    if (!llvm_is_constant(pointer) || llvm_constant(llvm, pointer)->kind != LLVM_CONSTANT_GLOBAL)
        return (String){0};
    LlvmGlobal *global = llvm_resolve(llvm, llvm_constant(llvm, pointer)->global);
    if (!(global->flags & LLVM_GLOBAL_CONSTANT) || !llvm_is_defined(global))
        return (String){0};
    LlvmValue initializer = llvm_initializer(llvm, global);
    const LlvmConstant *contents = llvm_constant(llvm, initializer);
    const LlvmTypeInfo *type = type_info(importer, contents->type);
    if (contents->kind != LLVM_CONSTANT_DATA || type->element != LLVM_I8)
        return (String){0};
    const uint8_t *end = memchr(contents->bytes, 0, type->count);
    return (String){(const char *)contents->bytes,
                    (uint32_t)(end ? (uint64_t)(end - contents->bytes) : type->count)};
}

static String take_any_of(String *text, const char *characters, uint32_t limit) {
    String taken = {text->data, 0};
    while (taken.length < min_u32(text->length, limit) &&
           strchr(characters, text->data[taken.length]))
        taken.length++;
    *text = (String){text->data + taken.length, text->length - taken.length};
    return taken;
}

/* `format` starts with a percent sign. The letter is zero if what follows is no conversion. */
static Conversion take_conversion(String *format) {
    Conversion conversion = {.start = take_any_of(format, "%", 1), .lane_count = 1};
    conversion.start.length += take_any_of(format, "-+ #.0123456789", UINT32_MAX).length;
    if (string_consume(format, "v")) {
        String digits = take_any_of(format, "0123456789", 2);
        conversion.lane_count = 0;
        for (uint32_t i = 0; i < digits.length; i++)
            conversion.lane_count = conversion.lane_count * 10 + (uint32_t)(digits.data[i] - '0');
    }
    conversion.bits = string_consume(format, "hh")           ? 8
                      : string_consume(format, "hl")         ? 32
                      : string_consume(format, "h")          ? 16
                      : take_any_of(format, "lzt", 2).length ? 64
                                                             : 32;
    String letter = take_any_of(format, "diouxXfFeEgGaAcsp%", 1);
    conversion.letter = letter.length ? letter.data[0] : '\0';
    return conversion;
}

static void append(Message *message, String text) {
    for (uint32_t i = 0; i < text.length; i++)
        ARRAY_PUSH(message->importer->arena, &message->format, text.data[i]);
}

static Value format_address(Message *message) {
    Importer *importer = message->importer;
    append(message, (String){"", 1});
    SymbolId id = program_add_symbol(
        importer->program,
        (Symbol){.name = STRING("format"), .kind = SYMBOL_VARIABLE, .space = SPACE_GLOBAL});
    *symbol_at(importer->program, id)->variable =
        (Variable){.size = message->format.count,
                   .alignment = 1,
                   .is_read_only = true,
                   .bytes = (const uint8_t *)message->format.items};
    return build_space_cast(importer->builder, build_symbol(importer->builder, id), SPACE_GLOBAL,
                            SPACE_GENERIC);
}

static void print(Message *message, Value format, Value arguments) {
    Builder *builder = message->importer->builder;
    Value result = build_vprintf(message->importer, format, arguments);
    Value failed = build_compare_immediate(builder, IF_LESS | IF_SIGNED, result, 0);
    *message = (Message){.importer = message->importer,
                         .has_failed = build_binary(builder, OP_OR, message->has_failed, failed)};
}

static void flush(Message *message) {
    Builder *builder = message->importer->builder;
    Value buffer = build_constant(builder, TYPE_I64, 0);
    if (message->argument_count)
        buffer =
            new_slot(message->importer, message->argument_count * ARGUMENT_SIZE, ARGUMENT_SIZE);
    uint32_t offset = 0;
    for (uint32_t i = 0; i < message->argument_count; i++) {
        uint32_t size = type_size(type_of(builder, message->arguments[i]));
        offset = (uint32_t)align_up(offset, size);
        build_store(builder, message->arguments[i], buffer, (int32_t)offset,
                    access_in(SPACE_GENERIC, size));
        offset += size;
    }
    print(message, format_address(message), buffer);
}

/* A number of the wrong kind prints as its bits do. */
static Value promoted(Importer *importer, const Conversion *conversion, Operand lane) {
    Builder *builder = importer->builder;
    const LlvmTypeInfo *type = type_info(importer, lane.type);
    Value value =
        type->kind == LLVM_TYPE_POINTER ? address_in(importer, lane, SPACE_GENERIC) : lane.parts[0];
    bool wants_float = strchr("fFeEgGaA", conversion->letter);
    if (!type_is_integer(type_of(builder, value))) {
        value = build_unary(builder, OP_FCONVERT, TYPE_F64, value);
        if (wants_float)
            return value;
        value = build_unary(builder, OP_BITCAST, TYPE_I64, value);
    }
    bool is_signed = strchr("di", conversion->letter);
    uint32_t bits = wants_float || strchr("sp", conversion->letter) ? 64 : conversion->bits;
    value = build_resize(builder, integer_type_of_size(bits / 8), value, is_signed);
    return build_resize(builder, bits == 64 ? TYPE_I64 : TYPE_I32, value, is_signed);
}

static void add_conversion(Message *message, const Conversion *conversion, Operand argument) {
    Importer *importer = message->importer;
    const Shape *shape = shape_of(importer, argument.type);
    if (shape->lane_count != conversion->lane_count || argument.count != shape->lane_count)
        REFUSE(importer, "printf's format asks for %u element(s), and its argument has type %s",
               conversion->lane_count, type_spelling(importer, argument.type));
    for (uint32_t lane = 0; lane < conversion->lane_count; lane++) {
        if (message->argument_count == MOST_ARGUMENTS)
            flush(message);
        append(message, string_of(lane ? "," : ""));
        append(message, conversion->start);
        if (conversion->bits == 64 && strchr("diouxX", conversion->letter))
            append(message, STRING("ll"));
        append(message, (String){conversion->letter == 'F' ? "f" : &conversion->letter, 1});
        message->arguments[message->argument_count++] =
            promoted(importer, conversion, lane_of(importer, argument, lane));
    }
}

static void print_constant_format(Message *message, const LlvmInstruction *call, String format) {
    Importer *importer = message->importer;
    uint32_t count = llvm_call(importer->frame.body, call)->argument_count;
    for (uint32_t next = 1; format.length;) {
        if (format.data[0] != '%') {
            append(message, (String){format.data++, 1});
            format.length--;
            continue;
        }
        Conversion conversion = take_conversion(&format);
        if (conversion.letter == '%')
            append(message, STRING("%%"));
        else if (!conversion.letter)
            REFUSE(importer, "printf's format has a conversion that OpenCL lacks");
        else if (next == count)
            REFUSE(importer, "printf's format asks for more arguments than it is given");
        else
            add_conversion(message, &conversion, operand_of(importer, call->operands[++next]));
    }
    flush(message);
}

/* CUDA reads a format that is chosen as the kernel runs, so it can have no vectors. */
static void print_variable_format(Message *message, const LlvmInstruction *call) {
    Importer *importer = message->importer;
    for (uint32_t i = 1; i < llvm_call(importer->frame.body, call)->argument_count; i++)
        if (type_info(importer, type_of_value(importer, call->operands[1 + i]))->kind ==
            LLVM_TYPE_VECTOR)
            REFUSE(importer, "printf takes a vector only if its format is a string literal");
    Value format = address_in(importer, operand_of(importer, call->operands[1]), SPACE_GENERIC);
    print(message, format, pack_variadic_arguments(importer, call, 1, true).address);
}

const Value *import_opencl_printf(Importer *importer, const LlvmInstruction *call) {
    Builder *builder = importer->builder;
    Message message = {.importer = importer, .has_failed = build_constant(builder, TYPE_I1, 0)};
    String format = constant_text(importer, call->operands[1]);
    if (format.data)
        print_constant_format(&message, call, format);
    else
        print_variable_format(&message, call);
    return one_part(importer, build_resize(builder, TYPE_I32, message.has_failed, true));
}
