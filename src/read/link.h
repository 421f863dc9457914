/* Opens modules of LLVM text or bitcode and links them by LLVM's rules. Bodies, initializers and
 * lazy modules are read only when asked for. On faulty input, each function here reports what it
 * can and abandons the compilation through the escape. */
#ifndef READ_LINK_H
#define READ_LINK_H

#include "llptx.h"
#include "read/body.h"

/* Reads the eager modules' globals and decides which definitions prevail. The context goes on
 * allocating in `arena` whenever more is read, so that must not be rewound. */
LlvmContext *llvm_link(Arena *arena, Diagnostics *diagnostics, const llptx_module *modules,
                       size_t module_count, LlvmDebugLevel debug_level);

/* The one global that stands for `global` in the linked program: its prevailing definition, sought
 * in the lazy modules if no eager one has it, or else one declaration for all that share its name.
 * That may be an alias, and its type and address space may differ from `global`'s. Names that
 * begin with "llvm." are never sought in lazy modules. */
LlvmGlobal *llvm_resolve(LlvmContext *context, LlvmGlobal *global);

/* The prevailing definition of a name that is not internal, or null. */
LlvmGlobal *llvm_find_definition(LlvmContext *context, String name);

/* The initializer of a defined variable, or what an alias stands for. Following aliases through
 * llvm_resolve always comes to an end. */
LlvmValue llvm_initializer(LlvmContext *context, LlvmGlobal *global);

/* Decodes and verifies a defined function. The body lies in `scratch`, which is not the context's
 * arena; the constants, types and metadata that it names do not. */
const LlvmBody *llvm_read_body(LlvmContext *context, LlvmGlobal *function, Arena *scratch);

/* llvm_link, which also reads all else that the eager modules hold and reports every fault in it.
 * If it finds none it returns, and has left the bodies of the context's `definitions` for the
 * caller to read, so that none is read twice. The debug level is the highest. */
LlvmContext *llvm_verify(Arena *arena, Arena *scratch, Diagnostics *diagnostics,
                         const llptx_module *modules, size_t module_count);

#endif
