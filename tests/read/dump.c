/* Prints what the readers and the linker make of some modules, in a form that does not depend on
 * whether they were text or bitcode: the eager modules' definitions, and all that those reach.
 *
 *     read-dump [-g] [--nodes] [--flag NAME] [--find NAME] [FILE | --lazy FILE]...
 *
 * Globals are parted by empty lines. --nodes adds a line for every metadata node. */
#include "read/link.h"
#include "read/metadata.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Dump {
    jmp_buf escape;
    Arena arena;
    Arena scratch;
    Diagnostics diagnostics;
    LlvmContext *context;
    ARRAY(LlvmGlobal *) reached;
} Dump;

static void print_value(Dump *dump, LlvmValue value);

static const char *type_name(const Dump *dump, LlvmType type) {
    return llvm_type_name(&dump->context->types, type);
}

static void print_string(String string) {
    putchar('"');
    for (uint32_t i = 0; i < string.length; i++) {
        uint8_t byte = (uint8_t)string.data[i];
        printf(byte < ' ' || byte > '~' || byte == '"' ? "\\%02X" : "%c", byte);
    }
    putchar('"');
}

static void print_number(const char *name, uint64_t number) {
    if (number)
        printf(" %s=%" PRIu64, name, number);
}

/* `names` has a word for each bit, from the lowest. */
static void print_flags(uint32_t flags, const char *names) {
    for (; *names; flags >>= 1) {
        int length = (int)strcspn(names, " ");
        if (flags & 1)
            printf(" %.*s", length, names);
        names += length + (names[length] == ' ');
    }
}

static LlvmGlobal *reach(Dump *dump, LlvmGlobal *global) {
    if (!global->imported) {
        global->imported = 1;
        ARRAY_PUSH(&dump->arena, &dump->reached, global);
    }
    return global;
}

/* ---- Metadata ---- */

static void print_node(Dump *dump, LlvmMetadata id, int depth);

/* Text leaves out what is zero, null or empty, and a tag that is its node's usual one. */
static void print_fields(Dump *dump, LlvmMetadata id, LlvmNodeKind kind, int depth) {
    bool has_usual_tag = kind == LLVM_NODE_BASIC_TYPE || kind == LLVM_NODE_TEMPLATE_VALUE_PARAMETER;
    for (LlvmField field = 0; field <= LLVM_FIELD_VAR; field++) {
        LlvmMetadata child = llvm_field_node(dump->context, id, field);
        LlvmNode node = llvm_node(dump->context, child);
        uint64_t number = llvm_field_number(dump->context, id, field, 0);
        if (number && !(field == LLVM_FIELD_TAG && has_usual_tag)) {
            printf(" %d=%" PRId64, field, (int64_t)number);
        } else if (child && node.kind != LLVM_NODE_VALUE &&
                   (node.kind != LLVM_NODE_STRING || node.count)) {
            printf(" %d=", field);
            print_node(dump, child, depth - 1);
        }
    }
}

static void print_node(Dump *dump, LlvmMetadata id, int depth) {
    LlvmNode node = llvm_node(dump->context, id);
    if (node.kind == LLVM_NODE_NULL) {
        printf("null");
    } else if (node.kind == LLVM_NODE_STRING) {
        print_string(llvm_node_string(dump->context, id));
    } else if (node.kind == LLVM_NODE_VALUE) {
        print_value(dump, node.value);
    } else if (depth == 0) {
        printf("!%u", node.kind);
    } else {
        printf("!%u(", node.kind);
        for (uint32_t i = 0; node.kind == LLVM_NODE_TUPLE && i < node.count; i++) {
            putchar(' ');
            print_node(dump, node.operands[i], depth - 1);
        }
        for (uint32_t i = 0; node.kind == LLVM_NODE_EXPRESSION && i < node.count; i++)
            printf(" %" PRIu64, node.numbers[i]);
        print_fields(dump, id, node.kind, depth);
        printf(" )");
    }
}

static void print_attached(Dump *dump, const char *name, LlvmMetadata node) {
    if (node) {
        printf(" !%s=", name);
        print_node(dump, node, 2);
    }
}

/* ---- Values ---- */

static void print_operation(Dump *dump, const LlvmInstruction *instruction) {
    LlvmOpcode opcode = instruction->opcode;
    printf("%s", llvm_opcode_name(opcode));
    print_flags(instruction->flags, "nsw nuw exact disjoint nneg samesign inbounds volatile weak "
                                    "nnan ninf nsz arcp contract afn reassoc");
    if (opcode == LLVM_OP_ICMP || opcode == LLVM_OP_FCMP)
        printf(" predicate=%u", instruction->predicate);
    if (opcode == LLVM_OP_ALLOCA || opcode == LLVM_OP_GETELEMENTPTR)
        printf(" %s", type_name(dump, instruction->element_type));
    if (opcode >= LLVM_OP_LOAD && opcode <= LLVM_OP_FENCE) {
        print_number("ordering", instruction->atomic.ordering);
        print_number("failure", instruction->atomic.failure_ordering);
        print_number("scope", instruction->atomic.scope);
        print_number("operation", instruction->atomic.operation);
    }
    if (opcode == LLVM_OP_ALLOCA || (opcode >= LLVM_OP_LOAD && opcode <= LLVM_OP_CMPXCHG))
        print_number("align", (uint64_t)1 << instruction->alignment_log2);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        printf(i ? ", " : " ");
        print_value(dump, instruction->operands[i]);
        if (opcode == LLVM_OP_PHI)
            printf(" from b%u", llvm_phi_blocks(instruction)[i]);
    }
    if (opcode == LLVM_OP_EXTRACTVALUE || opcode == LLVM_OP_INSERTVALUE)
        for (uint32_t i = 0; i < instruction->index_count; i++)
            printf(", %u", llvm_indices(instruction)[i]);
}

static void print_constant(Dump *dump, LlvmValue value) {
    const LlvmConstant *constant = llvm_constant(dump->context, value);
    const LlvmTypeInfo *type = llvm_type(dump->context, constant->type);
    switch (constant->kind) {
    case LLVM_CONSTANT_INTEGER:
        printf("%" PRIu64, constant->bits);
        break;
    case LLVM_CONSTANT_WIDE_INTEGER:
        printf("0x");
        for (uint32_t i = (type->bits + 63) / 64; i-- > 0;)
            printf("%016" PRIX64, llvm_integer_word(dump->context, constant, i));
        break;
    case LLVM_CONSTANT_FLOAT:
        printf("0x%" PRIX64, constant->bits);
        break;
    case LLVM_CONSTANT_ZERO:
    case LLVM_CONSTANT_UNDEF:
    case LLVM_CONSTANT_POISON:
        printf("%s",
               (const char *[]){"zero", "undef", "poison"}[constant->kind - LLVM_CONSTANT_ZERO]);
        break;
    case LLVM_CONSTANT_GLOBAL:
        printf("@%.*s",
               STRING_ARGUMENTS(reach(dump, llvm_resolve(dump->context, constant->global))->name));
        break;
    case LLVM_CONSTANT_EXPRESSION:
        putchar('(');
        print_operation(dump, constant->expression);
        putchar(')');
        break;
    case LLVM_CONSTANT_ASSEMBLY:
        printf(constant->assembly->has_side_effects ? "asm sideeffect " : "asm ");
        print_string(constant->assembly->text);
        print_string(constant->assembly->constraints);
        break;
    case LLVM_CONSTANT_METADATA:
        print_node(dump, constant->metadata, 1);
        break;
    default:
        for (uint64_t i = 0; i < type->count; i++) {
            printf(i ? ", " : "[");
            print_constant(dump, llvm_constant_element(dump->context, value, i));
        }
        putchar(']');
    }
}

static void print_value(Dump *dump, LlvmValue value) {
    if (llvm_is_constant(value)) {
        printf("%s ", type_name(dump, llvm_constant(dump->context, value)->type));
        print_constant(dump, value);
    } else {
        printf("%%%u", value);
    }
}

/* ---- Functions ---- */

/* Parameters are numbered from one, and zero is the result. */
static void print_parameter(const Dump *dump, uint32_t number, LlvmParameter parameter) {
    if (!parameter.flags && !parameter.alignment && !parameter.stack_alignment)
        return;
    printf(" %u:(", number);
    print_flags(parameter.flags, "signext zeroext byval sret noalias nocapture nonnull noread "
                                 "nowrite grid_constant range");
    if (parameter.flags & LLVM_PARAMETER_BY_VALUE)
        printf(" %s", type_name(dump, parameter.by_value_type));
    print_number("align", parameter.alignment);
    print_number("alignstack", parameter.stack_alignment);
    print_number("low", parameter.range_low);
    print_number("high", parameter.range_high);
    printf(" )");
}

static void print_attributes(const Dump *dump, const LlvmAttributes *attributes) {
    print_flags(
        attributes->flags,
        "alwaysinline inlinehint noinline optnone convergent noduplicate noreturn willreturn "
        "noread nowrite argmemonly flush unsafe kernel blocksareclusters explicitcluster");
    print_parameter(dump, 0, attributes->result);
    for (uint32_t i = 0; i < attributes->parameter_count; i++)
        print_parameter(dump, i + 1, attributes->parameters[i]);
}

static void print_instruction(Dump *dump, const LlvmBody *body, uint32_t index) {
    static const char *const attachments[] = {"",      "loop",      "pragma",      "range",
                                              "align", "invariant", "nontemporal", "fpmath",
                                              "tbaa",  "scope",     "noalias"};
    const LlvmInstruction *instruction = &body->instructions.items[index];
    printf("  ");
    if (instruction->type != LLVM_VOID)
        printf("%%%u: %s = ", index, type_name(dump, instruction->type));
    print_operation(dump, instruction);
    if (instruction->opcode == LLVM_OP_CALL) {
        const LlvmCall *call = llvm_call(body, instruction);
        printf(" as %s", type_name(dump, call->type));
        print_attributes(dump, call->attributes);
        for (uint32_t i = 0; i < call->bundle_count; i++)
            printf(" bundle(%.*s %u %u)", STRING_ARGUMENTS(call->bundles[i].tag),
                   call->bundles[i].first_operand, call->bundles[i].operand_count);
    } else if (instruction->opcode >= LLVM_OP_DEBUG_DECLARE) {
        const LlvmDebugRecord *record = llvm_debug_record(body, instruction);
        for (uint32_t i = 0; i < record->value_count; i++) {
            putchar(' ');
            print_value(dump, record->values[i]);
        }
        print_attached(dump, "variable", record->variable);
        print_attached(dump, "expression", record->expression);
    }
    for (size_t kind = 1; kind < COUNT_OF(attachments); kind++)
        print_attached(dump, attachments[kind], llvm_attachment(body, instruction, kind));
    print_attached(dump, "dbg", llvm_location(body, index));
    putchar('\n');
}

static void print_body(Dump *dump, const LlvmBody *body) {
    for (uint32_t i = 0; i < body->blocks.count; i++) {
        const LlvmBlock *block = &body->blocks.items[i];
        printf("b%u:", i);
        if (block->order != LLVM_UNREACHED)
            printf(" order=%u dominator=%u predecessors=%u", block->order, block->dominator,
                   block->predecessor_count);
        for (uint32_t k = 0; k < block->successor_count; k++)
            printf(k ? " b%u" : " -> b%u", block->successors[k]);
        putchar('\n');
        for (uint32_t index = block->first; index < block->end; index++)
            print_instruction(dump, body, index);
    }
}

/* ---- Globals ---- */

static void print_axes(const char *name, const uint32_t axes[3]) {
    if (axes[0] || axes[1] || axes[2])
        printf(" %s=%u,%u,%u", name, axes[0], axes[1], axes[2]);
}

static void print_header(Dump *dump, const LlvmGlobal *global) {
    const LlvmTypeInfo *type = llvm_type(dump->context, global->type);
    printf("@%.*s: %s module=%d", STRING_ARGUMENTS(global->name), type_name(dump, global->type),
           (int)(global->module - dump->context->modules));
    print_flags(1U << global->kind, "variable function alias");
    print_flags(1U << global->linkage, "external extern_weak weak linkonce common "
                                       "available_externally appending internal");
    print_flags(global->flags, "defined constant externally_initialized thread_local unnamed_addr "
                               "odr hidden used managed texture surface sampler intrinsic");
    print_number("space", global->address_space);
    print_number("align", global->alignment);
    if (global->section.length)
        printf(" section=%.*s", STRING_ARGUMENTS(global->section));
    if (global->kind == LLVM_GLOBAL_VARIABLE)
        printf(" layout=%" PRIu64 ":%u", type->size, type->alignment);
    for (uint64_t i = 0; type->kind == LLVM_TYPE_STRUCT && i < type->count; i++)
        printf(":%" PRIu64, type->offsets[i]);
    print_attributes(dump, &global->attributes);
    if (global->bounds) {
        print_axes("maxntid", global->bounds->max_threads);
        print_axes("reqntid", global->bounds->required_threads);
        print_axes("cluster", global->bounds->cluster_size);
        print_number("minctasm", global->bounds->min_blocks);
        print_number("maxnreg", global->bounds->max_registers);
        print_number("maxclusterrank", global->bounds->max_cluster_rank);
    }
    if (dump->context->debug_level && (global->flags & LLVM_GLOBAL_DEFINED))
        print_attached(dump, "dbg", global->debug_information);
}

static void print_global(Dump *dump, LlvmGlobal *global) {
    bool is_defined = global->flags & LLVM_GLOBAL_DEFINED;
    bool has_body = is_defined && global->kind == LLVM_GLOBAL_FUNCTION;
    const LlvmBody *body = has_body ? llvm_read_body(dump->context, global, &dump->scratch) : NULL;
    print_header(dump, global);
    if (is_defined && !has_body) {
        printf(" = ");
        print_constant(dump, llvm_initializer(dump->context, global));
    }
    putchar('\n');
    if (body)
        print_body(dump, body);
    putchar('\n');
    arena_rewind(&dump->scratch, (ArenaMark){0});
}

/* ---- The program ---- */

static llptx_module read_file(Dump *dump, const char *path, bool is_lazy) {
    FILE *file = fopen(path, "rb");
    if (!file)
        fail(&dump->diagnostics, 0, "cannot open %s", path);
    ARRAY(char) bytes = {0};
    for (size_t count = 1; count > 0 && !ferror(file) && !feof(file);
         bytes.count += (uint32_t)count) {
        ARRAY_RESERVE(&dump->arena, &bytes, 4096);
        count = fread(bytes.items + bytes.count, 1, 4096, file);
    }
    fclose(file);
    return (llptx_module){path, bytes.items, bytes.count, is_lazy};
}

static void print_modules(Dump *dump) {
    for (uint32_t i = 0; i < dump->context->module_count; i++) {
        const LlvmModule *module = &dump->context->modules[i];
        printf("module %u:%s", i, module->reader ? "" : " unopened");
        if (module->assembly.length)
            print_string(module->assembly);
        printf("\n\n");
    }
}

static void run(Dump *dump, int count, char **arguments) {
    ARRAY(llptx_module) modules = {0};
    LlvmDebugLevel level = LLVM_DEBUG_NONE;
    bool wants_nodes = false;
    const char *flag = NULL;
    const char *sought = NULL;
    for (int i = 1; i < count; i++) {
        String argument = string_of(arguments[i]);
        if (string_is(argument, "-g")) {
            level = LLVM_DEBUG_VARIABLES;
        } else if (string_is(argument, "--nodes")) {
            wants_nodes = true;
        } else if (string_is(argument, "--flag")) {
            flag = arguments[++i];
        } else if (string_is(argument, "--find")) {
            sought = arguments[++i];
        } else {
            bool is_lazy = string_is(argument, "--lazy");
            i += is_lazy;
            llptx_module module = read_file(dump, arguments[i], is_lazy);
            ARRAY_PUSH(&dump->arena, &modules, module);
        }
    }
    LlvmContext *context =
        llvm_link(&dump->arena, &dump->diagnostics, modules.items, modules.count, level);
    dump->context = context;
    for (uint32_t i = 0; i < context->definitions.count; i++)
        reach(dump, context->definitions.items[i]);
    LlvmGlobal *found = sought ? llvm_find_definition(context, string_of(sought)) : NULL;
    if (found)
        reach(dump, found);
    for (uint32_t i = 0; i < dump->reached.count; i++)
        print_global(dump, dump->reached.items[i]);
    print_modules(dump);
    uint64_t value;
    if (flag && llvm_module_flag(context, string_of(flag), &value))
        printf("flag %" PRIu64 "\n\n", value);
    for (LlvmMetadata id = 0; wants_nodes && id < context->nodes.count; id++) {
        if (llvm_node(context, id).kind < LLVM_NODE_LOCATION)
            continue;
        print_node(dump, id, 1);
        printf("\n\n");
    }
}

int main(int count, char **arguments) {
    static Dump dump;
    dump.arena.escape = dump.scratch.escape = dump.diagnostics.log.escape = &dump.escape;
    dump.diagnostics.arena = &dump.arena;
    if (setjmp(dump.escape)) {
        fwrite(dump.diagnostics.log.data, 1, dump.diagnostics.log.length, stderr);
        return 1;
    }
    run(&dump, count, arguments);
    return 0;
}
