/* Writes a settled module as LLVM's text. */
#include "module.h"

#include <inttypes.h>

#define OPERATION_ROW(name, text, syntax) {text, syntax},
static const struct {
    const char *name;
    Syntax syntax;
} operations[] = {OPERATIONS(OPERATION_ROW)};

static Text *out;
static ARRAY(const char *) declarations;

#define PRINT(...) text_format(out, __VA_ARGS__)

static bool is_left_out(const Node *node) {
    return node->is_disabled || node->promises & IDLE;
}

static void print_unsigned(Wide number) {
    if (number >= 10)
        print_unsigned(number / 10);
    text_char(out, (char)('0' + (int)(number % 10)));
}

static void print_scalar(const Type *type, Wide bits) {
    if (type->kind == FLOAT && type->width == 16) {
        PRINT("0x%c%04X", type->detail == FORMAT_HALF ? 'H' : 'R', (unsigned)bits);
    } else if (type->kind == FLOAT) {
        PRINT("0x%016" PRIX64, host_round(FORMAT_DOUBLE, host_value(type->detail, (uint64_t)bits)));
    } else if (type->width == 1) {
        text_put(out, bits ? "true" : "false");
    } else {
        SignedWide number = signed_value(bits, type->width);
        text_put(out, number < 0 ? "-" : "");
        print_unsigned(number < 0 ? -(Wide)number : (Wide)number);
    }
}

static void print_literal(const Type *type, const Cell *cells) {
    if (!type->count) {
        print_scalar(type, cells->bits);
        return;
    }
    text_put(out, type->kind == VECTOR  ? "<"
                  : type->kind == ARRAY ? "["
                  : type->detail        ? "<{"
                                        : "{");
    for (unsigned i = 0; i < type->count; i++) {
        PRINT("%s%s ", i ? ", " : "", member_type(type, i)->name);
        print_literal(member_type(type, i), cells + first_leaf_of(type, i));
    }
    text_put(out, type->kind == VECTOR  ? ">"
                  : type->kind == ARRAY ? "]"
                  : type->detail        ? "}>"
                                        : "}");
}

static void print_value(const Node *node) {
    while (is_left_out(node))
        node = node->fallback;
    if (node->operation != LITERAL) {
        text_put(out, "%v");
        text_unsigned(out, node->id);
    } else if (node->text) {
        text_put(out, node->text);
    } else {
        print_literal(node->type, node->cells);
    }
}

static void print_typed(const char *before, const Node *node) {
    text_put(out, before);
    text_put(out, node->type->name);
    text_char(out, ' ');
    print_value(node);
}

static void print_operands(const Node *node) {
    for (unsigned i = 0; i < node->operand_count; i++)
        print_typed(i ? ", " : "", node->operands[i]);
}

static void print_flags(const Node *node) {
    static const char *const flags[] = {"inbounds ", "nuw ",  "nsw ",      "exact ",
                                        "disjoint ", "nneg ", "samesign ", "nnan ",
                                        "ninf ",     "nsz ",  "contract "};
    for (unsigned i = 0; i < COUNT_OF(flags); i++)
        if (node->promises >> i & 1)
            text_put(out, flags[i]);
}

/* Intrinsics --------------------------------------------------------------------------------- */

static const char *mangled(const Type *type) {
    static const char *const floats[] = {"f16", "bf16", "f32", "f64"};
    if (type->kind == VECTOR)
        return arena_format(&module.arena, "v%u%s", type->count, mangled(type->members[0]));
    if (type->kind == POINTER)
        return arena_format(&module.arena, "p%u", type->detail);
    return type->kind == FLOAT ? floats[type->detail] : type->name;
}

/* Opens a call, and declares the callee. */
static void open_intrinsic(const Node *node, const char *name, const char *parameters) {
    const char *line = arena_format(&module.arena, "declare %s @llvm.%s(%s)\n", node->type->name,
                                    name, parameters);
    uint32_t known = 0;
    while (known < declarations.count && strcmp(declarations.items[known], line) != 0)
        known++;
    if (known == declarations.count)
        ARRAY_PUSH(&module.arena, &declarations, line);
    text_put(out, "call ");
    print_flags(node);
    PRINT("%s @llvm.%s(", node->type->name, name);
}

static const char *operand_types(const Node *node, const char *last) {
    const char *list = node->operands[0]->type->name;
    for (unsigned i = 1; i < node->operand_count; i++)
        list = arena_format(&module.arena, "%s, %s", list, node->operands[i]->type->name);
    return arena_format(&module.arena, "%s%s", list, last);
}

static const char *intrinsic_name(const Node *node) {
    Operation operation = node->operation;
    const char *name = operations[operation].name;
    const char *type = mangled(node->operands[0]->type);
    if (operation == REDUCE)
        return arena_format(&module.arena, "vector.reduce.%s.%s", operations[node->detail].name,
                            type);
    if (operation == UNSIGNED_OVERFLOW || operation == SIGNED_OVERFLOW)
        return arena_format(&module.arena, "%c%s.with.overflow.%s",
                            operation == SIGNED_OVERFLOW ? 's' : 'u', operations[node->detail].name,
                            type);
    if (operation == UCMP || operation == SCMP || operation >= FPTOSI)
        return arena_format(&module.arena, "%s%s.%s.%s", name, operation >= FPTOSI ? ".sat" : "",
                            mangled(node->type), type);
    return arena_format(&module.arena, "%s.%s", name, type);
}

static void print_intrinsic(const Node *node) {
    bool has_switch = node->operation >= ABS && node->operation <= CTTZ;
    open_intrinsic(node, intrinsic_name(node), operand_types(node, has_switch ? ", i1" : ""));
    print_operands(node);
    if (has_switch)
        text_put(out, node->promises & IN_RANGE ? ", i1 true" : ", i1 false");
    text_char(out, ')');
}

static void print_thread_operation(const Node *node) {
    static const char *const shuffles[] = {"nvvm.shfl.sync.idx.i32", "nvvm.shfl.sync.up.i32",
                                           "nvvm.shfl.sync.down.i32", "nvvm.shfl.sync.bfly.i32"};
    unsigned width = min_u32(module.thread_count, 32);
    int members = (int)(uint32_t)low_mask(width);
    if (node->operation == THREAD_INDEX) {
        open_intrinsic(node, "nvvm.read.ptx.sreg.tid.x", "");
    } else if (node->operation == BARRIER) {
        open_intrinsic(node, "nvvm.barrier0", "");
    } else {
        bool is_ballot = node->operation == BALLOT;
        open_intrinsic(node, is_ballot ? "nvvm.vote.ballot.sync" : shuffles[node->detail],
                       is_ballot ? "i32, i1" : "i32, i32, i32, i32");
        PRINT("i32 %d, ", members);
        print_operands(node);
        if (!is_ballot)
            PRINT(", i32 %u", (32 - width) << 8 | (node->detail == SHUFFLE_UP ? 0 : 31));
    }
    text_char(out, ')');
}

/* Memory ------------------------------------------------------------------------------------- */

static void print_block_operation(const Node *node) {
    bool copies = node->operation != MEMSET;
    const char *name =
        arena_format(&module.arena, "%s.%s%s%s.%s", operations[node->operation].name,
                     mangled(node->operands[0]->type), copies ? "." : "",
                     copies ? mangled(node->operands[1]->type) : "", node->operands[2]->type->name);
    open_intrinsic(node, name, operand_types(node, ", i1"));
    for (unsigned i = 0; i < 3; i++) {
        PRINT("%s ", node->operands[i]->type->name);
        if (i == 0 || (i == 1 && copies))
            PRINT("align %u ", node->alignments[i]);
        print_value(node->operands[i]);
        text_put(out, ", ");
    }
    text_put(out, node->is_volatile ? "i1 true)" : "i1 false)");
}

static void print_access(const Node *node) {
    const char *volatility = node->is_volatile ? "volatile " : "";
    if (node->operation == LOAD) {
        PRINT("load %s%s", volatility, node->type->name);
    } else {
        PRINT("store %s", volatility);
        print_typed("", node->operands[1]);
    }
    print_typed(", ", node->operands[0]);
    PRINT(", align %u", node->alignments[0]);
    if (node->promises & INVARIANT)
        text_put(out, ", !invariant.load !{}");
    if (node->promises & BOUNDED && node->greatest < mask_of(node->type->width)) {
        PRINT(", !range !{%s 0, %s ", node->type->name, node->type->name);
        print_scalar(node->type, node->greatest + 1);
        text_char(out, '}');
    }
}

static void print_atomic(const Node *node) {
    static const char *const orderings[] = {"monotonic", "acquire", "seq_cst"};
    const char *ordering = orderings[node->id % COUNT_OF(orderings)];
    const char *name = node->detail == STORE ? "xchg" : operations[node->detail].name;
    if (node->operation == ATOMIC)
        PRINT("atomicrmw %s ", name + (node->detail == SMIN || node->detail == SMAX));
    else
        text_put(out, "cmpxchg ");
    print_operands(node);
    PRINT(" %s %s", ordering, node->operation == ATOMIC ? "" : ordering);
}

/* A DISTANCE, or an INDEX that is done in integers. */
static void print_address_arithmetic(const Node *node) {
    unsigned id = node->id;
    for (unsigned i = 0; i < 2; i++) {
        bool is_pointer = node->operands[i]->type->kind == POINTER;
        PRINT("  %%v%u.%u = %s ", id, i, is_pointer ? "ptrtoint" : "mul");
        print_typed("", node->operands[i]);
        if (is_pointer)
            text_put(out, " to i64\n");
        else
            PRINT(", %u\n", stride_of(node->pointee));
    }
    if (node->operation == DISTANCE) {
        PRINT("  %%v%u = sub i64 %%v%u.0, %%v%u.1\n", id, id, id);
        return;
    }
    bool is_swapped = node->detail == OFFSET_PLUS_BASE;
    PRINT("  %%v%u.2 = add i64 %%v%u.%d, %%v%u.%d\n", id, id, is_swapped, id, !is_swapped);
    PRINT("  %%v%u = inttoptr i64 %%v%u.2 to %s\n", id, id, node->type->name);
}

/* Functions ---------------------------------------------------------------------------------- */

static void print_parameter_type(const Node *parameter) {
    PRINT("%s %s", parameter->type->name, parameter->text ? parameter->text : "");
    if (parameter->pointee)
        PRINT("byval(%s) align %u ", parameter->pointee->name, parameter->aligned_to);
}

/* Its `detail` is a function whose parameters are the callee's. */
static void print_call(const Node *node) {
    const Function *callee = module.functions.items[node->detail];
    PRINT("call %s%s ", callee->result_attribute, node->type->name);
    print_value(node->operands[0]);
    text_char(out, '(');
    for (unsigned i = 1; i < node->operand_count; i++) {
        text_put(out, i > 1 ? ", " : "");
        print_parameter_type(entry_of(callee)->parameters[i - 1]);
        print_value(node->operands[i]);
    }
    text_put(out, callee->is_convergent ? ") convergent" : ")");
}

static void print_own_syntax(const Node *node) {
    if (node->operation <= BALLOT) {
        print_thread_operation(node);
    } else if (node->operation == CALL) {
        print_call(node);
    } else if (node->operation == ALLOCA) {
        PRINT("alloca [%u x i8], align %u", node->detail, node->aligned_to);
    } else if (node->operation == INDEX) {
        text_put(out, "getelementptr ");
        print_flags(node);
        PRINT("%s, ", node->pointee->name);
        print_operands(node);
    } else if (node->operation <= STORE) {
        print_access(node);
    } else if (node->operation <= COMPARE_SWAP) {
        print_atomic(node);
    } else {
        print_block_operation(node);
    }
}

static void print_plain_syntax(const Node *node) {
    static const char *const predicates[] = {"eq",  "ne",  "ugt", "uge", "ult",
                                             "ule", "sgt", "sge", "slt", "sle"};
    static const char *const float_predicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole",
                                                   "one",   "ord", "uno", "ueq", "ugt", "uge",
                                                   "ult",   "ule", "une", "true"};
    Operation operation = node->operation;
    PRINT("%s ", operations[operation].name);
    print_flags(node);
    if (operation == ICMP || operation == COMPARE_POINTERS || operation == FCMP)
        PRINT("%s ", (operation == FCMP ? float_predicates : predicates)[node->detail]);
    if (operations[operation].syntax == INFIX) {
        print_typed("", node->operands[0]);
        text_put(out, ", ");
        print_value(node->operands[1]);
    } else {
        print_operands(node);
    }
    if (operations[operation].syntax == CAST)
        PRINT(" to %s", node->type->name);
    if (operation == EXTRACT || operation == INSERT)
        PRINT(", %u", node->detail);
}

static void print_instruction(const Node *node) {
    Syntax syntax = operations[node->operation].syntax;
    bool saturates =
        (node->operation == FPTOSI || node->operation == FPTOUI) && !(node->promises & IN_RANGE);
    if (node->operation == DISTANCE || (node->operation == INDEX && node->detail)) {
        print_address_arithmetic(node);
        return;
    }
    text_put(out, "  ");
    if (node->type->kind != VOID) {
        print_value(node);
        text_put(out, " = ");
    }
    if (node->text) {
        PRINT("call i32 asm %s(", node->text);
        print_operands(node);
        text_char(out, ')');
    } else if (syntax == INTRINSIC || saturates) {
        print_intrinsic(node);
    } else {
        (syntax == OWN ? print_own_syntax : print_plain_syntax)(node);
    }
    text_char(out, '\n');
}

static void print_terminator(const Block *block) {
    const Edge *edges = block->edges;
    if (!block->edge_count && block->decider) {
        print_typed("  ret ", block->decider);
    } else if (!block->edge_count) {
        text_put(out, "  ret void");
    } else if (!block->decider) {
        PRINT("  br label %%b%u", edges->target->id);
    } else if (block->decider->type->width == 1) {
        print_typed("  br ", block->decider);
        PRINT(", label %%b%u, label %%b%u", edges[0].target->id, edges[1].target->id);
    } else {
        print_typed("  switch ", block->decider);
        PRINT(", label %%b%u [", edges->target->id);
        for (unsigned i = 1; i < block->edge_count; i++) {
            print_typed(" ", edges[i].case_value);
            PRINT(", label %%b%u", edges[i].target->id);
        }
        text_put(out, " ]");
    }
    if (block->unroll)
        PRINT(", !llvm.loop !%u", block->id);
    text_char(out, '\n');
}

static void print_block(const Block *block) {
    PRINT("b%u:\n", block->id);
    for (unsigned i = 0; i < block->parameter_count && block->incoming; i++) {
        const Node *parameter = block->parameters[i];
        if (is_left_out(parameter))
            continue;
        PRINT("  %%v%u = phi %s ", parameter->id, parameter->type->name);
        for (const Edge *edge = block->incoming; edge; edge = edge->next) {
            text_put(out, "[ ");
            print_value(edge->arguments[i]);
            PRINT(", %%b%u ]%s", edge->source->id, edge->next ? ", " : "\n");
        }
    }
    for (const Node *node = block->first; node; node = node->next)
        if (!is_left_out(node))
            print_instruction(node);
    if (!block->last || block->last->operation != UNREACHABLE)
        print_terminator(block);
}

static void print_loop_metadata(const Block *latch) {
    PRINT("!%u = distinct !{!%u, !{!\"llvm.loop.unroll.", latch->id, latch->id);
    if (latch->unroll == UNROLL_DISABLE)
        text_put(out, "disable\"}}\n");
    else if (latch->unroll >= UNROLL_FULL)
        text_put(out, latch->unroll == UNROLL_FULL ? "full\"}}\n" : "enable\"}}\n");
    else
        PRINT("count\", i32 %u}}\n", latch->unroll);
}

static void print_function(const Function *function) {
    const Block *entry = entry_of(function);
    PRINT("\ndefine %s%s%s %s(", function->linkage, function->result_attribute,
          function->result->name, function->address->text);
    for (unsigned i = 0; i < entry->parameter_count; i++) {
        const Node *parameter = entry->parameters[i];
        text_put(out, i ? ", " : "");
        print_parameter_type(parameter);
        PRINT("%s%%v%u", parameter->promises & NOALIAS ? "noalias " : "", parameter->id);
    }
    PRINT(") %s%s{\n", function->inlining, function->is_convergent ? "convergent " : "");
    for (uint32_t i = 0; i < function->blocks.count; i++)
        print_block(function->blocks.items[i]);
    text_put(out, "}\n");
    for (uint32_t i = 0; i < function->blocks.count; i++)
        if (function->blocks.items[i]->unroll)
            print_loop_metadata(function->blocks.items[i]);
}

static void print_variable(Region region) {
    const Contents *contents = &module.regions[region];
    unsigned used = contents->bytes ? contents->size : 0;
    while (used && !contents->bytes[used - 1])
        used--;
    PRINT("%s = %saddrspace(%u) %s [%u x i8] %s", contents->address->text,
          region == SECRETS ? "" : "internal ", contents->address->type->detail,
          region == TABLE ? "constant" : "global", contents->size,
          used              ? "c\""
          : contents->bytes ? "zeroinitializer"
                            : "undef");
    for (unsigned i = 0; i < contents->size && used; i++) {
        text_char(out, '\\');
        text_hex(out, contents->bytes[i], 2);
    }
    text_put(out, used ? "\", align 16\n" : ", align 16\n");
}

void print_module(Text *text) {
    out = text;
    memset(&declarations, 0, sizeof declarations);
    PRINT("target datalayout = \"e%s-i64:64-i128:128-v16:16-v32:32-n16:32:64\"\n"
          "target triple = \"nvptx64-nvidia-cuda\"\n\n",
          module.has_short_pointers ? "-p3:32:32" : "");
    for (Region region = GLOBAL_VARIABLE; region <= SECRETS; region++)
        print_variable(region);
    for (uint32_t i = 0; i < module.functions.count; i++)
        print_function(module.functions.items[i]);
    text_char(out, '\n');
    for (uint32_t i = 0; i < declarations.count; i++)
        text_put(out, declarations.items[i]);
}
