/* The steps of linking, for link.c and verify.c. These report faults and go on where they can. */
#ifndef READ_LINKER_H
#define READ_LINKER_H

#include "read/link.h"
#include "read/reader.h"

/* Makes a context, indexes its eager modules and settles the data layout. */
LlvmContext *open_modules(Arena *arena, Diagnostics *diagnostics, const llptx_module *inputs,
                          size_t input_count, LlvmDebugLevel debug_level);

/* Indexes a lazy module of a context that open_modules made from `input` and others. */
void open_lazy_module(LlvmContext *context, LlvmModule *module, const llptx_module *input);

/* Reads the globals of the eager modules, and decides which prevail. */
void link_modules(LlvmContext *context, const llptx_module *inputs);

/* Reads the eager modules' nodes that have been indexed since the last call. */
void verify_new_nodes(LlvmContext *context);

#endif
