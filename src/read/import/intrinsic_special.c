/* The intrinsics that speak to the compiler or to the machine rather than compute. */
#include "read/import/generic.h"
#include "read/metadata.h"

static void lower_identity(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    copy_parts(call->results, call->arguments[0].parts, call->result_count);
}

static void lower_to_constant(const IntrinsicCall *call, unsigned number) {
    give_integer(call, integer_constant(call->importer, result_bits(call), number));
}

/* PTX does not show its frames. */
static void lower_to_null(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    call->results[0] = build_constant(call->builder, call->result_types[0], 0);
}

/* The answers that mean "not known". */
static void lower_object_size(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    bool wants_least = intrinsic_immediate(call, 1);
    give_integer(call, integer_constant(call->importer, result_bits(call), wants_least ? 0 : -1));
}

static void lower_is_constant(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    bool is_known = true;
    for (uint32_t i = 0; i < call->arguments[0].count; i++)
        is_known &= is_constant(call->builder, call->arguments[0].parts[i]);
    lower_to_constant(call, is_known);
}

/* A move that the compiler does not see through. */
static void lower_arithmetic_fence(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    Value number = scalar_argument(call, 0);
    Type type = call->result_types[0];
    const char *text = type == TYPE_F64   ? "mov.b64 $0, $1;"
                       : type == TYPE_F32 ? "mov.b32 $0, $1;"
                                          : "mov.b16 $0, $1;";
    call->results[0] =
        build_template(call, (Template){.text = string_of(text)}, (ValueList){&number, 1}, type);
}

enum { MACHINE_TRAP, MACHINE_BREAK, MACHINE_CYCLES, MACHINE_TIME };

static void lower_machine_instruction(const IntrinsicCall *call, unsigned which) {
    static const struct {
        const char *text;
        uint8_t effects;
        Requirement requirement;
    } instructions[] = {
        [MACHINE_TRAP] = {"trap;", EFFECT_VOLATILE | EFFECT_READS, {0}},
        [MACHINE_BREAK] = {"brkpt;", EFFECT_VOLATILE | EFFECT_READS | EFFECT_WRITES, {0}},
        [MACHINE_CYCLES] = {"mov.u64 $0, %clock64;", EFFECT_VOLATILE, {0}},
        [MACHINE_TIME] = {"mov.u64 $0, %globaltimer;",
                          EFFECT_VOLATILE,
                          {.architecture = 30, .ptx_version = 31}},
    };
    Template template = {.text = string_of(instructions[which].text),
                         .effects = instructions[which].effects,
                         .requirement = instructions[which].requirement};
    Value result =
        build_template(call, template, (ValueList){0}, call->result_count ? TYPE_I64 : TYPE_VOID);
    if (call->result_count)
        give_integer(
            call, integer_resize(call->importer, (Integer){64, &result}, result_bits(call), false));
}

/* Our own, for runtime/include/llptx/device_launch.h. */
static void lower_launch_arguments(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    enum { ALIGNMENT = 1 << LARGEST_ALIGNMENT_LOG2, MOST_BYTES = 32764 };
    Builder *builder = call->builder;
    uint64_t size = intrinsic_immediate(call, 1);
    if (size > MOST_BYTES)
        REFUSE(call->importer, "a kernel's arguments take more than %d bytes", MOST_BYTES);
    Value slot = build_slot(builder, ALIGNMENT + (uint32_t)size, ALIGNMENT);
    build_store(builder, build_constant(builder, TYPE_I32, size), slot, ALIGNMENT - 4,
                access_in(SPACE_GENERIC, 4));
    call->results[0] = build_immediate(builder, OP_OFFSET, slot, ALIGNMENT);
}

const GenericIntrinsic special_intrinsics[] = {
    {"llptx.arguments", "pii", lower_launch_arguments, 0},
    {"assume", "v*", NULL, 0},
    {"donothing", "v", NULL, 0},
    {"sideeffect", "v", NULL, 0},
    {"fake.use", "v*", NULL, 0},
    {"pseudoprobe", "v*", NULL, 0},
    {"prefetch", "v*", NULL, 0},
    {"lifetime.start", "v*", NULL, 0},
    {"lifetime.end", "v*", NULL, 0},
    {"invariant.start", "p*", NULL, 0},
    {"invariant.end", "v*", NULL, 0},
    {"noalias.scope.decl", "v*", NULL, 0},
    {"var.annotation", "v*", NULL, 0},
    {"codeview.annotation", "v*", NULL, 0},
    {"convergence.entry", "?", NULL, 0},
    {"convergence.anchor", "?", NULL, 0},
    {"convergence.loop", "?", NULL, 0},
    {"expect", "III", lower_identity, 0},
    {"expect.with.probability", "III?", lower_identity, 0},
    {"ssa.copy", "TT", lower_identity, 0},
    {"annotation", "II*", lower_identity, 0},
    {"ptr.annotation", "PP*", lower_identity, 0},
    {"launder.invariant.group", "PP", lower_identity, 0},
    {"strip.invariant.group", "PP", lower_identity, 0},
    {"arithmetic.fence", "|FF", lower_arithmetic_fence, 0},
    {"objectsize", "ip1*", lower_object_size, 0},
    {"returnaddress", "pw", lower_to_null, 0},
    {"frameaddress", "pw", lower_to_null, 0},
    {"is.constant", "1?", lower_is_constant, 0},
    {"allow.runtime.check", "1?", lower_to_constant, true},
    {"allow.ubsan.check", "18", lower_to_constant, true},
    {"get.rounding", "w", lower_to_constant, 1}, /* to nearest */
    {"flt.rounds", "w", lower_to_constant, 1},
    {"trap", "v", lower_machine_instruction, MACHINE_TRAP},
    {"ubsantrap", "v8", lower_machine_instruction, MACHINE_TRAP},
    {"debugtrap", "v", lower_machine_instruction, MACHINE_BREAK},
    {"readcyclecounter", "i", lower_machine_instruction, MACHINE_CYCLES},
    {"readsteadycounter", "i", lower_machine_instruction, MACHINE_TIME},
    {0},
};

/* ---- __nvvm_reflect ---- */

/* The string that the argument points at, without its NUL. */
static String reflected_name(const IntrinsicCall *call) {
    Importer *importer = call->importer;
    SymbolId symbol = intrinsic_symbol(call, 0);
    LlvmGlobal *global = symbol ? importer->symbols.items[symbol]->global : NULL;
    if (global && global->kind == LLVM_GLOBAL_VARIABLE && llvm_is_defined(global)) {
        const LlvmConstant *text = llvm_constant(call->llvm, llvm_initializer(call->llvm, global));
        if (text->kind == LLVM_CONSTANT_ZERO)
            return STRING("");
        if (text->kind == LLVM_CONSTANT_DATA) {
            size_t size = llvm_store_size(type_info(importer, text->type));
            const uint8_t *end = memchr(text->bytes, 0, size);
            return (String){(const char *)text->bytes,
                            (uint32_t)(end ? (size_t)(end - text->bytes) : size)};
        }
    }
    REFUSE(importer, "the argument of '%.*s' must be a constant string",
           STRING_ARGUMENTS(call->name));
}

static uint64_t reflected_choice(LlvmContext *llvm, Choice choice, const char *module_flag,
                                 uint64_t otherwise) {
    if (choice != CHOICE_FROM_IR)
        return choice == CHOICE_ON;
    uint64_t value = 0;
    return llvm_module_flag(llvm, string_of(module_flag), &value) ? value : otherwise;
}

static void lower_reflect(const IntrinsicCall *call, unsigned unused) {
    (void)unused;
    const Options *options = call->options;
    String name = reflected_name(call);
    uint64_t answer = 0;
    if (string_is(name, "__CUDA_FTZ"))
        answer = reflected_choice(call->llvm, options->flush_to_zero, "nvvm-reflect-ftz", 0);
    else if (string_is(name, "__CUDA_PREC_DIV"))
        answer =
            reflected_choice(call->llvm, options->precise_division, "nvvm-reflect-prec-div", 1);
    else if (string_is(name, "__CUDA_PREC_SQRT"))
        answer =
            reflected_choice(call->llvm, options->precise_square_root, "nvvm-reflect-prec-sqrt", 1);
    else if (string_is(name, "__CUDA_ARCH"))
        answer = 10 * options->target.architecture;
    lower_to_constant(call, (unsigned)answer);
}

const GenericIntrinsic reflect_intrinsic = {"nvvm.reflect", "ip", lower_reflect, 0};
