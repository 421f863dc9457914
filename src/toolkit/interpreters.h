/* Finds the MATLAB or the Octave that a MEX file is to be built for. */
#ifndef TOOLKIT_INTERPRETERS_H
#define TOOLKIT_INTERPRETERS_H

#include "toolkit/locations.h"

typedef enum InterpreterKind {
    INTERPRETER_NONE,
    INTERPRETER_OCTAVE,
    INTERPRETER_MATLAB,
} InterpreterKind;

/* All zero if there is none. */
typedef struct Interpreter {
    InterpreterKind kind;
    const char *title; /* as "Octave 9.2.0" */
    const char *root;
    const char *headers;   /* the folder of mex.h */
    const char *libraries; /* the folder of the libraries that define the MEX API */
    const char *suffix;    /* of its MEX files, with the dot */
} Interpreter;

#define OCTAVE_SUFFIX ".mex"
#define MATLAB_SUFFIX ".mexa64"

/* `place` is the installation's folder or one of its programs. Without it they search as
 * docs/mex.md says. An installation that lacks mex.h does not count. */
Interpreter find_octave(Arena *arena, const char *place);
Interpreter find_matlab(Arena *arena, const char *place);

/* MATLAB if there is one, else Octave. */
Interpreter find_interpreter(Arena *arena);

#endif
