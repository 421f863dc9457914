/* Lists the symbols of libraries, through nm. */
#ifndef MEX_SYMBOLS_H
#define MEX_SYMBOLS_H

#include "toolkit/words.h"

typedef enum SymbolSet {
    SYMBOLS_EXPORTED,
    SYMBOLS_IMPORTED,
    SYMBOLS_DEFINED, /* the hidden and static ones too */
} SymbolSet;

/* The names, without versions. None for a file that is neither a shared library nor an archive. */
Words symbols_of(Arena *arena, const char *path, SymbolSet set);

bool is_archive(const char *path);

#endif
