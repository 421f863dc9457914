/* generate_ir FIRST END [NODE...]
 *
 * Writes the module of each seed from FIRST up to END: a line of JSON that says how to run it and
 * what it must give, and then its text. The NODEs are disabled, which is how a failure is reduced;
 * if that leaves no valid module, nothing is written. */
#include "module.h"

#include <stdio.h>
#include <stdlib.h>

static void print_bytes(Text *text, const uint8_t *bytes, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        text_hex(text, bytes[i], 2);
}

/* An offset into the buffer, or a value's bytes. */
static void print_argument(Text *text, const Node *argument) {
    const Type *type = argument->type;
    if (type->kind == POINTER) {
        uint64_t offset = (uint64_t)argument->cells->bits;
        for (unsigned region = 0; region < argument->cells->bits >> 64; region++)
            offset += module.regions[region].size;
        text_unsigned(text, offset);
        return;
    }
    text_char(text, '"');
    for (unsigned i = 0; i < type->leaf_count; i++)
        print_bytes(text, (const uint8_t *)&argument->cells[i].bits, type->leaves[i].type->size);
    text_char(text, '"');
}

static void write_case(const Outcome *outcome) {
    Text source = {.escape = module.arena.escape};
    Text line = {.escape = module.arena.escape};
    print_module(&source);
    text_format(&line, "{\"size\": %zu, \"nodes\": %u, \"threads\": %u, \"arguments\": [",
                source.length, module.nodes.count, module.thread_count);
    for (unsigned i = 0; i < OPERAND_LIMIT && module.arguments[i]; i++) {
        text_put(&line, i ? ", " : "");
        print_argument(&line, module.arguments[i]);
    }
    text_put(&line, "], \"initial\": \"");
    for (unsigned region = 0; region < BUFFER_REGIONS; region++)
        print_bytes(&line, module.regions[region].bytes, module.regions[region].size);
    text_put(&line, "\", \"expected\": \"");
    print_bytes(&line, outcome->bytes, outcome->size);
    text_put(&line, "\", \"defined\": \"");
    print_bytes(&line, outcome->defined, outcome->size);
    text_put(&line, "\"}\n");
    fwrite(line.data, 1, line.length, stdout);
    fwrite(source.data, 1, source.length, stdout);
    free(line.data);
    free(source.data);
}

/* A module that runs for too long gives way to the seed's next attempt. */
static void generate_settled(uint64_t seed, Outcome *outcome) {
    uint64_t attempt = 0;
    do {
        arena_rewind(&module.arena, (ArenaMark){0});
        module = (Module){.arena = module.arena};
        generate_module(seed + (attempt++ << 40));
    } while (!settle_module(outcome));
}

static void disable_node(unsigned long id) {
    Node *node = id < module.nodes.count ? module.nodes.items[id] : NULL;
    if (node && node->operation != UNREACHABLE && (node->fallback || node->type->kind == VOID))
        node->is_disabled = true;
}

int main(int count, char **arguments) {
    static jmp_buf out_of_memory;
    if (count < 3) {
        fputs("usage: generate_ir FIRST END [NODE...]\n", stderr);
        return 2;
    }
    if (setjmp(out_of_memory)) {
        fputs("generate_ir: out of memory\n", stderr);
        return 1;
    }
    module.arena.escape = &out_of_memory;
    for (uint64_t seed = strtoul(arguments[1], NULL, 10); seed < strtoul(arguments[2], NULL, 10);
         seed++) {
        Outcome outcome;
        generate_settled(seed, &outcome);
        for (int i = 3; i < count; i++)
            disable_node(strtoul(arguments[i], NULL, 10));
        if (count == 3 || settle_module(&outcome))
            write_case(&outcome);
    }
    return fflush(stdout) != 0;
}
