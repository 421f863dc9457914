/* Turns linked LLVM modules into our IR. Only what the roots reach is imported: the exported
 * definitions of the eager modules, their kernels, and what llvm.used lists. A body is decoded when
 * a block that can run first names it. */
#ifndef READ_IMPORT_IMPORT_H
#define READ_IMPORT_IMPORT_H

#include "ir/builder.h"
#include "read/link.h"

/* Fills the builder's program, which has been started and is empty. The first construct that cannot
 * be compiled fails the compilation. For Options.debug, `llvm` must keep as much. */
void import_program(LlvmContext *llvm, Builder *builder);

/* For llptx_verify, on modules that llvm_verify has passed. Imports every definition of the eager
 * modules, reached or not, and reports each unknown intrinsic and each construct that cannot be
 * compiled. Returns only if there is none. The program is of no use afterwards. */
void import_verify(LlvmContext *llvm, Builder *builder);

#endif
