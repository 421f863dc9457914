/* A data layout: how wide pointers are, and how types are aligned. */
#ifndef READ_LAYOUT_H
#define READ_LAYOUT_H

#include "support/base.h"

/* One item of a layout string, such as "i64:64" or "p3:32:32". */
typedef struct LlvmLayoutRule {
    char letter;           /* 'i', 'f', 'v', 'p' or 'a' */
    bool is_stated;        /* by the string, rather than one of LLVM's defaults */
    uint16_t pointer_bits; /* for 'p' */
    uint32_t key;          /* the width in bits; for 'p', the address space */
    uint32_t alignment;    /* in bytes */
} LlvmLayoutRule;

typedef struct LlvmLayout {
    LlvmLayoutRule rules[40];
    uint32_t rule_count;
} LlvmLayout;

/* Reads a layout string. Returns null, or what is wrong with it. */
const char *llvm_layout_parse(LlvmLayout *layout, String text);

/* Whether a layout string has an address space of this name; if so, gives its number. "A", "G" and
 * "P" are those of allocas, globals and code, and are zero unless it says otherwise. */
bool llvm_layout_find_space(String text, String name, uint32_t *address_space);

/* Adds the rules that `other` states and `layout` does not. */
void llvm_layout_merge(LlvmLayout *layout, const LlvmLayout *other);

uint32_t llvm_layout_pointer_bits(const LlvmLayout *layout, uint32_t address_space);

/* The alignment in bytes of the type that `letter` and `key` describe, as in a rule. */
uint32_t llvm_layout_alignment(const LlvmLayout *layout, char letter, uint32_t key);

#endif
