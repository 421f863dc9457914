/* A graph of steps, which run in parallel, each in a process of its own. Steps write only to a
 * scratch folder, which is gone when the program ends, even by a signal that it can catch. */
#ifndef DRIVER_STEPS_H
#define DRIVER_STEPS_H

#include "support/map.h"
#include "toolkit/words.h"

#include <sys/types.h>

typedef struct Step Step;

struct Step {
    Words command;                      /* what is run or, if there is `run`, what -v shows */
    void (*run)(Arena *, const Step *); /* returns only if it succeeded */
    const void *data;                   /* for `run` */
    const char *output;
    ARRAY(Step *) needs;
    StringMap *diagnostics; /* those printed for its source; null to print all that it says */
    const char *source;     /* if not null, what its messages call the first file that it needs */

    const char *log; /* the file that gets its standard error */
    pid_t process;   /* nonzero once it has started */
    bool has_ended;
};

/* Starts zeroed but for `arena`. */
typedef struct Graph {
    Arena *arena;
    ARRAY(Step *) steps;   /* each after those that it needs */
    unsigned thread_limit; /* zero for the number of processors */
    bool is_verbose;
} Graph;

/* A path in the scratch folder that no other call gives, and that ends in /`name`. */
const char *scratch_path(Arena *arena, const char *name);

/* Removes the scratch folder, if there is one, and lets signals end the program again. */
void remove_scratch(void);

/* Adds a step that makes a file called `output_name`. The caller fills in the rest. */
Step *add_step(Graph *graph, const char *output_name);

/* Makes `step` wait for `earlier`, and returns the path of the latter's output. */
const char *need(Graph *graph, Step *step, Step *earlier);

/* A step with nothing to do, for a file that is there already. */
Step *existing_file(Graph *graph, const char *path);

void print_step(Arena *arena, const Step *step);

/* Runs the steps, and prints their messages in the steps' order. After a failure it starts no more,
 * and returns false once the others have ended. */
bool run_steps(Graph *graph);

#endif
