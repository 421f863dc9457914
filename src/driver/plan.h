/* What the parts of the driver share while they turn options into steps. Each kind of source has a
 * file that adds the steps for it; build.c chooses among them. */
#ifndef DRIVER_PLAN_H
#define DRIVER_PLAN_H

#include "driver/architectures.h"
#include "driver/steps.h"
#include "toolkit/compilers.h"

/* A step's output, and where the user gets it once all steps have succeeded. */
typedef struct Delivery {
    const Step *step;
    const char *path;
    bool is_program;
} Delivery;

typedef struct Plan {
    Arena *arena;
    const BuildOptions *options;
    Graph graph;
    ARRAY(Delivery) deliveries;
    bool has_colour;

    Toolkit toolkit;
    unsigned toolkit_build;
    Images images;
    Clang clang;
    const char *host_compiler;
    const char *gcc_installation;
} Plan;

/* A source file on its way through the steps. */
typedef struct Unit {
    InputKind kind;
    const char *path;
    const char *stem;       /* its name without folder or suffix */
    Words libraries;        /* files of IR to link with its device code */
    bool tracks_headers;    /* whether its steps are to list the files that they read */
    ARRAY(Step *) readers;  /* those steps; each one's list is at dependencies_path */
    StringMap *diagnostics; /* what has been printed of it */
} Unit;

/* Finds the toolkit and the compilers, or ends the program with the remedy. */
void find_tools(Plan *plan);

/* Adds a step whose output is named after the unit: `suffix` follows its stem. */
Step *add_unit_step(Plan *plan, const Unit *unit, const char *suffix);

/* Makes a compiler's step list the files that it reads, if the unit wants that. */
void track_headers(Plan *plan, Unit *unit, Step *step);
const char *dependencies_path(Arena *arena, const Step *step);

/* Sends what a compiler writes beside an object, such as coverage notes, to the user's folder. */
void place_side_files(const Plan *plan, Words *command);

/* The user's macros and folders, then the toolkit's: what any C, C++ or CUDA source is given. */
Words preprocessor_options(const Plan *plan);

#endif
