/* Reads the command line of MATLAB's mex, and whatever `llptx cc` takes besides. Wrong usage ends
 * the program. */
#ifndef MEX_ARGUMENTS_H
#define MEX_ARGUMENTS_H

#include "driver/options.h"
#include "toolkit/interpreters.h"

/* The flavours of the C Matrix API, by the option that chooses each. */
typedef enum MatrixApi {
    API_DEFAULT, /* as API_R2017B, unless a source says otherwise */
    API_R2017B,
    API_R2018A, /* the only one that interleaves complex numbers */
    API_LARGE_DIMENSIONS,
    API_COMPATIBLE_DIMENSIONS,
} MatrixApi;

typedef struct MexArguments {
    BuildOptions build;
    InterpreterKind interpreter; /* none if no option chose it */
    const char *place;           /* of the interpreter, or null */
    MatrixApi api;
    bool is_optimized;
    bool is_silent;
} MexArguments;

/* `help` names the options that a mistyped one may be meant for. */
MexArguments read_mex_arguments(Arena *arena, Words words, const char *help);

#endif
