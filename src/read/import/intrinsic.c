/* Finds the lowering of an intrinsic, and presents each call to it. */
#include "read/import/generic.h"
#include "read/metadata.h"

/* ---- Signatures ---- */

/* What the letters matched so far have settled; zero where they have not. */
typedef struct Match {
    const Importer *importer;
    const char *letter;
    uint32_t main_type;
    uint32_t element;
    uint32_t lanes; /* one more than a vector's, so that a scalar differs from a vector of one */
} Match;

static bool settle(uint32_t *fact, uint32_t value) {
    if (!*fact)
        *fact = value;
    return *fact == value;
}

static bool match_type(Match *match, LlvmType type);

static bool match_fields(Match *match, const LlvmTypeInfo *type) {
    if (type->kind != LLVM_TYPE_STRUCT)
        return false;
    for (uint64_t i = 0; i < type->count; i++) {
        if (*match->letter == '}' || !match_type(match, type->members[i]))
            return false;
    }
    return *match->letter++ == '}';
}

static bool match_type(Match *match, LlvmType type) {
    static const uint8_t kinds[128] = {
        ['I'] = LLVM_TYPE_INTEGER, ['j'] = LLVM_TYPE_INTEGER, ['i'] = LLVM_TYPE_INTEGER,
        ['F'] = LLVM_TYPE_FLOAT,   ['f'] = LLVM_TYPE_FLOAT,   ['P'] = LLVM_TYPE_POINTER,
        ['q'] = LLVM_TYPE_POINTER, ['p'] = LLVM_TYPE_POINTER,
    };
    static const uint8_t fixed_types[128] = {
        ['1'] = LLVM_I1, ['8'] = LLVM_I8, ['h'] = LLVM_I16, ['w'] = LLVM_I32, ['v'] = LLVM_VOID,
    };
    const LlvmTypeInfo *info = type_info(match->importer, type);
    bool is_vector = info->kind == LLVM_TYPE_VECTOR;
    LlvmType element = is_vector ? info->element : type;
    unsigned char letter = (unsigned char)*match->letter++;
    if (fixed_types[letter])
        return type == fixed_types[letter];
    if (kinds[letter] && info->scalar_kind != kinds[letter])
        return false;
    switch (letter) {
    case '?':
        return true;
    case '{':
        return match_fields(match, info);
    case 'e':
        return settle(&match->element, type);
    case 'i':
    case 'f':
    case 'p':
        return !is_vector;
    case 'b':
        if (element != LLVM_I1)
            return false;
        break;
    case 'I':
    case 'F':
    case 'P':
    case 'T':
        if (!settle(&match->main_type, type) || !settle(&match->element, element))
            return false;
        break;
    }
    return settle(&match->lanes, is_vector ? (uint32_t)info->count + 1 : 1);
}

static bool has_signature(const Importer *importer, LlvmType type, const char *signature) {
    const LlvmTypeInfo *function = type_info(importer, type);
    Match match = {.importer = importer, .letter = signature + (*signature == '|')};
    if (!match_type(&match, function->result))
        return false;
    for (uint64_t i = 0; i < function->count && *match.letter != '*'; i++) {
        if (!*match.letter || !match_type(&match, function->members[i]))
            return false;
    }
    return *match.letter == '*' || (!*match.letter && !function->is_variadic);
}

/* ---- Finding ---- */

/* Whether `text` is empty, or begins with a suffix that names a type. A further word of the name
 * would make another intrinsic. */
static bool begins_with_suffix(String text) {
    static const char *const words[] = {".bf16", ".sl_", ".s_"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (string_starts_with(text, string_of(words[i])))
            return true;
    }
    return !text.length ||
           (text.length >= 3 && text.data[0] == '.' && text.data[1] &&
            strchr("ifvpa", text.data[1]) && text.data[2] >= '0' && text.data[2] <= '9');
}

static const GenericIntrinsic *find_generic(const Importer *importer, const LlvmGlobal *declaration,
                                            bool *is_name_known) {
    static const GenericIntrinsic *const tables[] = {
        float_intrinsics,   integer_intrinsics,  memory_intrinsics,
        special_intrinsics, variadic_intrinsics, vector_intrinsics,
    };
    String name = declaration->name;
    string_consume(&name, "llvm.");
    string_consume(&name, "experimental."); /* as many were spelled at first */
    for (size_t i = 0; i < COUNT_OF(tables) && name.length; i++) {
        for (const GenericIntrinsic *row = tables[i]; row->name; row++) {
            String rest = name;
            if (row->name[0] != name.data[0] || !string_consume(&rest, row->name) ||
                !begins_with_suffix(rest))
                continue;
            *is_name_known = true;
            if (has_signature(importer, declaration->type, row->signature))
                return row;
        }
    }
    return NULL;
}

/* Reports an intrinsic that is not found, once. */
static void seek_intrinsic(Importer *importer, Entity *entity) {
    const LlvmGlobal *declaration = entity->global;
    String name = declaration->name;
    bool is_name_known = false;
    entity->was_sought = true;
    if (!string_starts_with(name, STRING("llvm.")) || string_is(name, "llvm.nvvm.reflect") ||
        string_starts_with(name, STRING("llvm.nvvm.reflect.p"))) {
        entity->generic = &reflect_intrinsic;
    } else if (string_starts_with(name, STRING("llvm.nvvm.")) ||
               string_starts_with(name, STRING("llvm.cuda."))) {
        entity->nvvm = nvvm_find_intrinsic(importer->program, importer->llvm, declaration);
    } else {
        entity->generic = find_generic(importer, declaration, &is_name_known);
    }
    if (entity->generic || entity->nvvm)
        return;
    report(importer->program->diagnostics, importer->position,
           is_name_known ? "the intrinsic '%.*s' cannot have type %s"
                         : "unknown intrinsic '%.*s' of type %s",
           STRING_ARGUMENTS(name), type_spelling(importer, declaration->type));
}

/* ---- Lowering ---- */

/* A result that is a struct has vectors as its two fields. */
static void lower_by_lanes(const GenericIntrinsic *row, const IntrinsicCall *call) {
    enum { MOST_ARGUMENTS = 4, MOST_FIELDS = 2 };
    Importer *importer = call->importer;
    const LlvmTypeInfo *result = type_info(importer, call->result_type);
    bool is_struct = result->kind == LLVM_TYPE_STRUCT;
    const Shape *fields[MOST_FIELDS] = {
        shape_of(importer, is_struct ? result->members[0] : call->result_type),
        shape_of(importer, is_struct ? result->members[1] : LLVM_VOID),
    };
    Operand arguments[MOST_ARGUMENTS];
    IntrinsicCall lane_call = *call;
    lane_call.arguments = arguments;
    lane_call.result_type = fields[0]->lane_type;
    lane_call.result_count = fields[0]->lane_parts + fields[1]->lane_parts;
    lane_call.results = new_parts(importer, lane_call.result_count);
    for (uint32_t lane = 0; lane < fields[0]->lane_count; lane++) {
        for (uint32_t i = 0; i < call->argument_count; i++)
            arguments[i] = lane_of(importer, call->arguments[i], lane);
        row->lower(&lane_call, row->detail);
        copy_parts(call->results + lane * fields[0]->lane_parts, lane_call.results,
                   fields[0]->lane_parts);
        copy_parts(call->results + fields[0]->parts.count + lane * fields[1]->lane_parts,
                   lane_call.results + fields[0]->lane_parts, fields[1]->lane_parts);
    }
}

const Value *import_intrinsic(Importer *importer, const LlvmInstruction *instruction,
                              Entity *callee) {
    if (!callee->was_sought)
        seek_intrinsic(importer, callee);
    const GenericIntrinsic *row = callee->generic;
    if (!callee->nvvm && !(row && row->lower))
        return blank_parts(importer, instruction->type, false);

    const LlvmCall *site = llvm_call(importer->frame.body, instruction);
    if (row == &reflect_intrinsic ? !has_signature(importer, site->type, row->signature)
                                  : site->type != callee->global->type)
        REFUSE(importer, "'%.*s' cannot be called with type %s",
               STRING_ARGUMENTS(callee->global->name), type_spelling(importer, site->type));
    Operand *arguments = ALLOCATE_RAW(importer->scratch, Operand, site->argument_count);
    for (uint32_t i = 0; i < site->argument_count; i++)
        arguments[i] = operand_of(importer, instruction->operands[1 + i]);
    const Shape *shape = shape_of(importer, instruction->type);
    IntrinsicCall call = {
        .importer = importer,
        .llvm = importer->llvm,
        .builder = importer->builder,
        .options = importer->options,
        .name = callee->global->name,
        .position = instruction->position,
        .arguments = arguments,
        .argument_count = site->argument_count,
        .instruction = instruction,
        .attributes = site->attributes,
        .float_flags = float_flags(importer, instruction, OP_FADD, TYPE_F32),
        .leading_zeros = promised_leading_zeros(importer, instruction),
        .result_type = instruction->type,
        .result_count = shape->parts.count,
        .result_types = shape->types,
        .results = new_parts(importer, shape->parts.count),
    };
    if (!row)
        nvvm_lower_intrinsic(callee->nvvm, &call);
    else if (row->signature[0] == '|')
        lower_by_lanes(row, &call);
    else
        row->lower(&call, row->detail);
    return call.results;
}

/* ---- For the lowerings ---- */

Space intrinsic_space(const IntrinsicCall *call, uint32_t argument) {
    return space_of(call->importer, call->arguments[argument].type);
}

Value intrinsic_address(const IntrinsicCall *call, uint32_t argument, Space space) {
    return address_in(call->importer, call->arguments[argument], space);
}

uint64_t intrinsic_immediate(const IntrinsicCall *call, uint32_t argument) {
    Operand operand = call->arguments[argument];
    if (operand.count != 1 || !is_constant(call->builder, operand.parts[0]))
        REFUSE(call->importer, "argument %u of '%.*s' must be a constant", argument + 1,
               STRING_ARGUMENTS(call->name));
    return constant_bits(built(call->builder, operand.parts[0]));
}

SymbolId intrinsic_symbol(const IntrinsicCall *call, uint32_t argument) {
    Operand operand = call->arguments[argument];
    LlvmValue value = call->instruction->operands[1 + argument];
    if (llvm_is_constant(value) &&
        llvm_constant(call->llvm, value)->kind == LLVM_CONSTANT_METADATA) {
        /* NVVM wraps the global either by itself or in its annotation. */
        LlvmMetadata metadata = llvm_constant(call->llvm, value)->metadata;
        LlvmMetadata first = llvm_node_operand(call->llvm, metadata, 0);
        LlvmNode node = llvm_node(call->llvm, first ? first : metadata);
        if (node.kind != LLVM_NODE_VALUE)
            return 0;
        operand = operand_of(call->importer, node.value);
    }
    Relocation address;
    if (operand.count != 1 || !find_symbol_address(call->builder, operand.parts[0], &address) ||
        address.addend)
        return 0;
    return address.symbol;
}

unsigned intrinsic_precision_flags(const IntrinsicCall *call, Opcode opcode) {
    return float_flags(call->importer, call->instruction, opcode, TYPE_F32);
}

static bool takes_and_gives(const Builder *builder, SignatureId id, ValueList arguments,
                            Type result) {
    const Signature *signature = signature_at(builder->program, id);
    if (signature->parameter_count != arguments.count || signature->result.passing != PASS_SCALAR ||
        signature->results[0].type != result)
        return false;
    for (uint32_t i = 0; i < arguments.count; i++) {
        if (signature->parameters[i].passing != PASS_SCALAR ||
            signature->arguments[i].type != type_of(builder, arguments.items[i]))
            return false;
    }
    return true;
}

Value intrinsic_call_library(const IntrinsicCall *call, const char *function, Type result,
                             ValueList arguments) {
    Importer *importer = call->importer;
    /* Modules are verified before libdevice joins them. */
    if (importer->is_verifying)
        return build_undefined(call->builder, result);
    LlvmGlobal *global = llvm_find_definition(call->llvm, string_of(function));
    if (!global || global->kind != LLVM_GLOBAL_FUNCTION)
        REFUSE(importer, "'%.*s' needs libdevice, but no module defines '%s'",
               STRING_ARGUMENTS(call->name), function);
    Entity *entity = entity_of(importer, global);
    Value *operands = new_parts(importer, 1 + arguments.count);
    operands[0] = build_symbol(call->builder, symbol_of(importer, entity));
    copy_parts(operands + 1, arguments.items, arguments.count);
    if (!takes_and_gives(call->builder, entity->convention->signature, arguments, result))
        REFUSE(importer,
               "'%.*s' needs libdevice's '%s', but the one that is defined has another type",
               STRING_ARGUMENTS(call->name), function);
    return build_call(call->builder, entity->convention->signature,
                      (ValueList){operands, 1 + arguments.count});
}

Value build_template(const IntrinsicCall *call, Template template, ValueList inputs, Type type) {
    template.name = call->name;
    template.cost = 1;
    return build_assembly(call->builder, program_intern_template(call->builder->program, &template),
                          inputs, &type, type != TYPE_VOID);
}
