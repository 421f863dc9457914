/* PTX's calling convention as nvcc applies it: see docs/semantics.md. */
#include "read/import/number.h"

/* The most that a parameter's type alone aligns it to. */
enum { PARAMETER_ALIGNMENT_LIMIT = 128 };

/* The most bytes that a parameter passed by address may have. */
enum { BY_VALUE_SIZE_LIMIT = 1 << 20 };

typedef ARRAY(Piece) PieceArray;

typedef struct Planner {
    Importer *importer;
    Arena *arena; /* for what the convention keeps */
    bool is_kernel;
    bool marks_copies; /* see LLVM_FUNCTION_MARKS_COPIES */
} Planner;

uint32_t by_value_alignment(const Importer *importer, LlvmParameter attributes) {
    return attributes.alignment ? attributes.alignment
                                : type_info(importer, attributes.by_value_type)->alignment;
}

/* A parameter cannot be accessed off its alignment, so a cell that packing moved goes as bytes. */
static PartList aligned_cells(Arena *arena, PartList cells, uint32_t alignment) {
    ARRAY(Part) aligned = {0};
    for (uint32_t i = 0; i < cells.count; i++) {
        Part cell = cells.items[i];
        if (cell.position % cell.bits == 0 && cell.bits / 8U <= alignment) {
            ARRAY_PUSH(arena, &aligned, cell);
            continue;
        }
        for (uint32_t bit = 0; bit < cell.bits; bit += 8)
            ARRAY_PUSH(arena, &aligned, (Part){TYPE_I8, 8, cell.position + bit});
    }
    return (PartList){aligned.items, aligned.count};
}

/* The type in which a value travels on its own, or TYPE_VOID if it travels as bytes. */
static Type scalar_type(const Planner *planner, LlvmType type) {
    const LlvmTypeInfo *info = type_info(planner->importer, type);
    if (type == LLVM_FLOAT || type == LLVM_DOUBLE)
        return type == LLVM_FLOAT ? TYPE_F32 : TYPE_F64;
    if ((info->kind != LLVM_TYPE_INTEGER && info->kind != LLVM_TYPE_POINTER) || info->bits > 64)
        return TYPE_VOID;
    return limb_type(max_u32(info->bits, planner->is_kernel ? 8 : 32));
}

static void describe_pointee(Importer *importer, Parameter *parameter, LlvmType type,
                             LlvmParameter attributes) {
    uint32_t space = type_info(importer, type)->address_space;
    bool is_named = space == ADDRESS_GLOBAL || (space >= ADDRESS_SHARED && space <= ADDRESS_LOCAL);
    if (space != ADDRESS_GENERIC && !is_named)
        return;
    if (space == ADDRESS_SHARED && importer->options->opencl == OPENCL_FOR_LLPTX)
        return; /* an offset */
    parameter->is_pointer = true;
    parameter->pointee_space = space_numbered(importer, space);
    parameter->is_noalias = attributes.flags & LLVM_PARAMETER_NO_ALIAS;
    parameter->pointee_alignment = attributes.alignment;
}

static void set_bytes(Parameter *parameter, const LlvmTypeInfo *type, uint32_t least_alignment) {
    parameter->size = max_u32((uint32_t)type->size, 1); /* PTX has no empty parameters */
    parameter->alignment =
        max_u32(min_u32(type->alignment, PARAMETER_ALIGNMENT_LIMIT), least_alignment);
}

/* For a GPU, clang makes every class byval, even one that C++ forbids to copy as bytes. */
static bool is_copied(const Planner *planner, LlvmParameter attributes) {
    return attributes.flags & LLVM_PARAMETER_BY_VALUE &&
           (planner->is_kernel || !planner->marks_copies ||
            attributes.flags & LLVM_PARAMETER_NO_ALIAS);
}

static Transfer plan_transfer(const Planner *planner, LlvmType type, LlvmParameter attributes,
                              Parameter *parameter) {
    Importer *importer = planner->importer;
    const LlvmTypeInfo *info = type_info(importer, type);
    const Shape *shape = shape_of(importer, type);
    Transfer transfer = {.type = type};
    Type scalar = scalar_type(planner, type);
    if (!info->is_sized)
        REFUSE(importer, "a function cannot take or return a value of type %s",
               type_spelling(importer, type));

    if (is_copied(planner, attributes)) {
        const LlvmTypeInfo *pointee = type_info(importer, attributes.by_value_type);
        if (pointee->size > BY_VALUE_SIZE_LIMIT)
            REFUSE(importer, "a byval parameter is larger than the limit of 1 MiB");
        transfer.by_value_type = attributes.by_value_type;
        transfer.by_value_alignment = by_value_alignment(importer, attributes);
        transfer.cells = whole_part(TYPE_I64);
        parameter->passing = PASS_BY_ADDRESS;
        set_bytes(parameter, pointee, max_u32(attributes.alignment, attributes.stack_alignment));
    } else if (scalar != TYPE_VOID) {
        bool is_as_it_is = shape->types[0] == scalar && info->bits == type_width(scalar);
        transfer.cells = is_as_it_is ? shape->parts : whole_part(scalar);
        transfer.is_sign_extended =
            info->kind == LLVM_TYPE_INTEGER && attributes.flags & LLVM_PARAMETER_SIGN_EXTEND;
        parameter->passing = PASS_SCALAR;
        parameter->size = parameter->alignment = type_size(scalar);
        if (planner->is_kernel && info->kind == LLVM_TYPE_POINTER)
            describe_pointee(importer, parameter, type, attributes);
    } else {
        parameter->passing = PASS_BYTES;
        set_bytes(parameter, info, attributes.stack_alignment);
        transfer.cells = aligned_cells(
            planner->arena, cells_at_alignment(shape, parameter->alignment), parameter->alignment);
    }
    return transfer;
}

static void add_pieces(Arena *scratch, PieceArray *pieces, Parameter *parameter, PartList cells) {
    parameter->first_piece = pieces->count;
    parameter->piece_count = cells.count;
    for (uint32_t i = 0; i < cells.count; i++)
        ARRAY_PUSH(scratch, pieces, (Piece){cells.items[i].type, cells.items[i].position / 8});
}

const Convention *make_convention(Importer *importer, Arena *arena, LlvmType type,
                                  const LlvmAttributes *attributes, bool is_kernel,
                                  bool takes_launch) {
    const LlvmTypeInfo *function = type_info(importer, type);
    Planner planner = {importer, arena, is_kernel, attributes->flags & LLVM_FUNCTION_MARKS_COPIES};
    uint32_t count = (uint32_t)function->count;
    Transfer *transfers = ALLOCATE_RAW(arena, Transfer, count);
    Convention *convention = ALLOCATE(arena, Convention, 1);
    *convention = (Convention){.is_variadic = function->is_variadic,
                               .takes_launch = takes_launch && !function->is_variadic,
                               .parameter_count = count,
                               .parameters = transfers,
                               .result = {.type = function->result}};

    Parameter *parameters = ALLOCATE(importer->scratch, Parameter, count + 1);
    bool has_extra = function->is_variadic || takes_launch;
    Signature signature = {.parameters = parameters, .parameter_count = count + has_extra};
    PieceArray arguments = {0};
    for (uint32_t i = 0; i < count; i++) {
        transfers[i] = plan_transfer(&planner, function->members[i], llvm_parameter(attributes, i),
                                     &parameters[i]);
        add_pieces(importer->scratch, &arguments, &parameters[i], transfers[i].cells);
    }
    if (has_extra) {
        parameters[count] = convention->takes_launch ? opencl_launch_parameter(is_kernel)
                                                     : (Parameter){.alignment = VARIADIC_ALIGNMENT,
                                                                   .passing = PASS_VARIADIC};
        add_pieces(importer->scratch, &arguments, &parameters[count], whole_part(TYPE_I64));
    }
    PieceArray results = {0};
    if (shape_of(importer, function->result)->parts.count) {
        LlvmParameter result = attributes->result;
        result.flags &= LLVM_PARAMETER_SIGN_EXTEND;
        convention->result = plan_transfer(&planner, function->result, result, &signature.result);
        add_pieces(importer->scratch, &results, &signature.result, convention->result.cells);
    }
    signature.arguments = arguments.items;
    signature.argument_count = arguments.count;
    signature.results = results.items;
    convention->signature = program_intern_signature(importer->program, &signature);
    return convention;
}

const Value *to_pieces(Importer *importer, const Transfer *transfer, const Value *parts) {
    const Shape *shape = shape_of(importer, transfer->type);
    if (!transfer->is_sign_extended)
        return regroup(importer, parts, shape->parts, transfer->cells);
    Integer integer = {shape->lane_bits, parts};
    return integer_resize(importer, integer, transfer->cells.items[0].bits, true).limbs;
}

const Value *from_pieces(Importer *importer, const Transfer *transfer, const Value *pieces) {
    return regroup(importer, pieces, transfer->cells, shape_of(importer, transfer->type)->parts);
}
