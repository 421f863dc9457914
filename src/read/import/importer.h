/* What the importer's files share: its state, and the function that each offers the others. */
#ifndef READ_IMPORT_IMPORTER_H
#define READ_IMPORT_IMPORTER_H

#include "read/import/shape.h"
#include "read/link.h"

/* LLVM's numbers for NVPTX's address spaces. */
enum {
    ADDRESS_GENERIC = 0,
    ADDRESS_GLOBAL = 1,
    ADDRESS_SHARED = 3,
    ADDRESS_CONSTANT = 4,
    ADDRESS_LOCAL = 5,
    ADDRESS_TENSOR = 6,
    ADDRESS_CLUSTER = 7,
    ADDRESS_PARAMETER = 101,
};

/* How one parameter or result crosses a call. */
typedef struct Transfer {
    LlvmType type;
    PartList cells; /* the signature's pieces */
    bool is_sign_extended;
    LlvmType by_value_type;      /* for `byval`; else zero */
    uint32_t by_value_alignment; /* of what the pointer points at */
} Transfer;

/* A function type with its attributes, in PTX's calling convention. */
typedef struct Convention {
    SignatureId signature;
    bool is_variadic;
    bool takes_launch;        /* as its last piece: see opencl.c */
    uint32_t parameter_count; /* without the variadic arguments */
    const Transfer *parameters;
    Transfer result;
} Convention;

/* Builds the body of a function that the importer itself supplies, for operands of one type. */
typedef void HelperBody(Importer *importer, ValueList parameters);

/* A global of the linked program, or a helper function. */
typedef struct Entity {
    LlvmGlobal *global; /* resolved; null for a helper */
    HelperBody *helper;
    SymbolId symbol;              /* zero until something refers to it */
    const Convention *convention; /* of a function that has a symbol */
    bool is_intrinsic;
    bool is_printf;
    /* An intrinsic has one of these from its first call on, unless it is unknown. */
    bool was_sought;
    const struct GenericIntrinsic *generic;
    const NvvmIntrinsic *nvvm;
} Entity;

/* The state that lasts for one body. What it points at lies in the scratch arena. */
typedef struct Frame {
    const LlvmBody *body; /* null for a helper or an initializer */
    const LlvmGlobal *function;
    unsigned attributes; /* LLVM_FUNCTION_* */
    const Convention *convention;
    Value variadic_buffer;
    Value launch;         /* the generic address of an OpenclLaunch, or zero */
    const Value **values; /* the parts of each instruction's result */
    uint32_t block;       /* the LLVM block being imported */
    struct BlockImport *blocks;
    /* These four are filled when first needed. */
    uint32_t *earliest_reached; /* see is_in_cycle */
    uint32_t *first_carriers;   /* see find_carriers */
    uint8_t *use_counts;        /* of each instruction, up to 2 */
    IntegerMap phi_operands;    /* from a long phi and a block, to one past the operand's index */
    IntegerMap constant_ids;    /* from a block and a compound constant, to one past its index */
    ARRAY(const Value *) constants;
    unsigned constant_depth;
    struct DebugFrame *debug; /* null unless the body has source locations */
} Frame;

struct Importer {
    LlvmContext *llvm;
    Builder *builder;
    Program *program;
    const Options *options;
    Arena *arena;
    Arena *scratch;
    bool is_verifying;
    Position position;        /* of what is being imported */
    ARRAY(Shape *) shapes;    /* by type; null where none has been made */
    ARRAY(Entity *) entities; /* a global's `imported` is one past its index here */
    ARRAY(Entity *) symbols;  /* by SymbolId; also the queue of what remains to be imported */
    Entity *vprintf;
    SymbolId dynamic_shared; /* where OpenCL's local arguments lie */
    IdArray helpers;         /* their symbols */
    uint32_t body_number;    /* counts the bodies begun */
    Frame frame;
    struct DebugImporter *debug; /* null until there is debug information */
};

/* Fails the compilation at the place being imported. */
#define REFUSE(importer, ...)                                                                      \
    fail((importer)->program->diagnostics, (importer)->position, __VA_ARGS__)

static inline const LlvmTypeInfo *type_info(const Importer *importer, LlvmType type) {
    return llvm_type(importer->llvm, type);
}

static inline const char *type_spelling(const Importer *importer, LlvmType type) {
    return llvm_type_name(&importer->llvm->types, type);
}

static inline Shape *shape_of(Importer *importer, LlvmType type) {
    if (UNLIKELY(type >= importer->shapes.count || !importer->shapes.items[type]))
        return make_shape(importer, type);
    return importer->shapes.items[type];
}

static inline Value *new_parts(Importer *importer, size_t count) {
    return ALLOCATE_RAW(importer->scratch, Value, count);
}

static inline const Value *one_part(Importer *importer, Value value) {
    Value *part = new_parts(importer, 1);
    *part = value;
    return part;
}

static inline void copy_parts(Value *to, const Value *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}

/* ---- constant.c ---- */

const Value *import_constant(Importer *importer, LlvmValue value);

/* The parts of a zero, or else of an undefined value. */
const Value *blank_parts(Importer *importer, LlvmType type, bool is_zero);

/* Whether a value is a symbol's address plus a constant. If so, fills in all but the relocation's
 * offset and size. */
bool find_symbol_address(const Builder *builder, Value value, Relocation *address);

static inline const Value *parts_of(Importer *importer, LlvmValue value) {
    return llvm_is_constant(value) ? import_constant(importer, value)
                                   : importer->frame.values[value];
}

static inline LlvmType type_of_value(const Importer *importer, LlvmValue value) {
    return llvm_value_type(importer->llvm, importer->frame.body, value);
}

static inline Operand operand_of(Importer *importer, LlvmValue value) {
    LlvmType type = type_of_value(importer, value);
    return (Operand){type, shape_of(importer, type)->parts.count, parts_of(importer, value)};
}

/* One lane of a vector. Anything else stands for itself in every lane. */
static inline Operand lane_of(Importer *importer, Operand operand, uint32_t lane) {
    const Shape *shape = shape_of(importer, operand.type);
    if (shape->lane_type == operand.type)
        return operand;
    return (Operand){shape->lane_type, shape->lane_parts, operand.parts + lane * shape->lane_parts};
}

/* ---- symbol.c, initializer.c ---- */

Entity *entity_of(Importer *importer, LlvmGlobal *global);

/* Makes the symbol if there is none yet, which queues its definition. Not for an alias. */
SymbolId symbol_of(Importer *importer, Entity *entity);

/* Gives the function that an alias stands for the alias's name too. Not within a body. */
void export_alias(Importer *importer, LlvmGlobal *alias);

/* Whether other programs may refer to a definition, so that it must be kept. */
bool is_exported(const LlvmGlobal *global);

/* Stops exporting a function that only a later link could call. */
void internalize(LlvmGlobal *global);

/* Whether a later link may put a definition that means something else in this one's place. */
bool may_be_replaced(const LlvmGlobal *global, Linkage linkage);

/* The address of a global, as its module names it. */
Value import_global_address(Importer *importer, LlvmGlobal *global);

Entity *vprintf_entity(Importer *importer);

/* Calls the helper that `body` builds for these operands, which have one type of 32 bits or more,
 * as its results do. Returns the first result; the others follow it. */
Value call_helper(Importer *importer, const char *name, HelperBody *body, ValueList operands,
                  uint32_t result_count);

void import_initializer(Importer *importer, const Entity *entity);

/* The symbol at whose start a constant pointer points, or else zero. Not within a body. */
SymbolId constant_symbol(Importer *importer, LlvmValue pointer);

/* ---- body.c ---- */

/* Starts the builder and an empty frame, and returns the entry block's parameters. */
ValueList start_body(Importer *importer, Function *function, unsigned mode);
void import_body(Importer *importer, const Entity *entity);

/* ---- location.c, debug_variables.c ---- */

/* For a body that has a !dbg: gives the frame its `debug`, if that leads to a source. */
void start_debug_frame(Importer *importer);

/* Sets the builder's place for an instruction of such a body, and imports it if it is a record. */
void locate_instruction(Importer *importer, uint32_t index);

/* For DEBUG_FULL, once all symbols are there. */
void finish_debug_information(Importer *importer);

/* ---- The instructions. Each returns the parts of the result. ---- */

/* Any but a phi or a terminator; constant expressions too. */
const Value *import_instruction(Importer *importer, const LlvmInstruction *instruction);

/* convert.c */
const Value *import_conversion(Importer *importer, const LlvmInstruction *instruction);
const Value *import_bit_access(Importer *importer, const LlvmInstruction *instruction);

/* aggregate.c */
const Value *import_extract_value(Importer *importer, const LlvmInstruction *instruction);
const Value *import_insert_value(Importer *importer, const LlvmInstruction *instruction);
const Value *import_extract_element(Importer *importer, const LlvmInstruction *instruction);
const Value *import_insert_element(Importer *importer, const LlvmInstruction *instruction);
const Value *import_shuffle(Importer *importer, const LlvmInstruction *instruction);

/* address.c */
const Value *import_element_address(Importer *importer, const LlvmInstruction *instruction);

/* stack.c */
const Value *import_alloca(Importer *importer, const LlvmInstruction *instruction);

/* memory.c, atomic.c */
const Value *import_load(Importer *importer, const LlvmInstruction *instruction);
void import_store(Importer *importer, const LlvmInstruction *instruction);
const Value *import_atomic(Importer *importer, const LlvmInstruction *instruction);
void import_fence(Importer *importer, const LlvmInstruction *instruction);

/* call.c, variadic.c, assembly.c, intrinsic.c */
const Value *import_call(Importer *importer, const LlvmInstruction *instruction);
const Value *import_va_arg(Importer *importer, const LlvmInstruction *instruction);
const Value *import_assembly(Importer *importer, const LlvmInstruction *instruction);
const Value *import_intrinsic(Importer *importer, const LlvmInstruction *instruction,
                              Entity *callee);

/* ---- address.c ---- */

/* The Space of an address space, or of a pointer type. Fails if there is none. */
Space space_numbered(Importer *importer, uint32_t address_space);
Space space_of(Importer *importer, LlvmType pointer);

/* A pointer as an address in `space`, and an address in `space` as a pointer. */
Value address_in(Importer *importer, Operand pointer, Space space);
Value pointer_from(Importer *importer, LlvmType type, Value address, Space space);

/* ---- stack.c ---- */

/* The generic address of a new slot. Fails if it is too large. */
Value new_slot(Importer *importer, uint64_t size, uint64_t alignment);
void require_slot_size(Importer *importer, uint64_t size);

/* Builds a template that moves or reads the stack pointer, with one i64 result or none. */
Value build_stack_operation(Importer *importer, const char *name, String text, ValueList inputs,
                            bool has_result);

/* ---- memory.c ---- */

const Value *load_value(Importer *importer, LlvmType type, Value address, Access access);
void store_value(Importer *importer, Operand value, Value address, Access access);
void copy_memory(Builder *builder, Value to, Access to_access, Value from, Access from_access,
                 uint64_t size);

/* Fails if kernels cannot write to the space. */
void require_writable(Importer *importer, Space space);

/* The leading zeros of an integer result that its !range or range attribute promises. */
unsigned promised_leading_zeros(Importer *importer, const LlvmInstruction *instruction);

/* ---- convention.c, call.c, variadic.c ---- */

const Convention *make_convention(Importer *importer, Arena *arena, LlvmType type,
                                  const LlvmAttributes *attributes, bool is_kernel,
                                  bool takes_launch);

/* Between a value's parts and its pieces. */
const Value *to_pieces(Importer *importer, const Transfer *transfer, const Value *parts);
const Value *from_pieces(Importer *importer, const Transfer *transfer, const Value *pieces);

/* The alignment of what a `byval` pointer points at. */
uint32_t by_value_alignment(const Importer *importer, LlvmParameter attributes);

/* Gives the frame the values of the function's parameters. */
void receive_parameters(Importer *importer, ValueList pieces);

typedef struct VariadicBuffer {
    Value address; /* generic; null if there is no argument */
    uint32_t size;
    uint32_t alignment;
} VariadicBuffer;

/* Lays out a call's arguments from `first` on. For printf, pointers become generic. */
VariadicBuffer pack_variadic_arguments(Importer *importer, const LlvmInstruction *instruction,
                                       uint32_t first, bool is_printf);

/* Both addresses are generic. */
Value build_vprintf(Importer *importer, Value format, Value arguments);

/* ---- opencl.c, opencl_printf.c: only for OpenCL C ---- */

void start_opencl(Importer *importer);

/* Nothing is linked with an OpenCL program later. */
void require_opencl_definition(Importer *importer, const Entity *entity);

Parameter opencl_launch_parameter(bool is_kernel);

/* Once the frame has the other parameters. Turns a kernel's local arguments, which arrive as
 * offsets, into addresses. */
void receive_opencl_launch(Importer *importer, Value launch);

/* Null if the callee is an ordinary function. */
const Value *import_opencl_call(Importer *importer, const LlvmInstruction *instruction,
                                const Entity *callee);
const Value *import_opencl_printf(Importer *importer, const LlvmInstruction *call);

#endif
