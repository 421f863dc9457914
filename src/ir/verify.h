/* Checks our own IR against what instruction.h and function.h promise. */
#ifndef IR_VERIFY_H
#define IR_VERIFY_H

#include "ir/program.h"

/* Fails the compilation with an internal error that names the pass and shows the function. */
void verify_function(Program *program, SymbolId symbol, const char *after_pass);

#endif
