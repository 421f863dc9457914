/* Our IR as text, for people: nothing reads it back. */
#ifndef IR_PRINT_H
#define IR_PRINT_H

#include "ir/program.h"

void print_function(Text *text, const Program *program, SymbolId symbol);

#endif
