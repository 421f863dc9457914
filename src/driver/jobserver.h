/* A client of GNU make's jobserver. A process may always run one job; each further one needs a
 * token.
 */
#ifndef DRIVER_JOBSERVER_H
#define DRIVER_JOBSERVER_H

#include "support/arena.h"

typedef struct Jobserver {
    bool is_in_force; /* if so but `descriptor` is -1, make has not shared its tokens with us */
    int descriptor;   /* readable when a token may be free */
    ARRAY(char) tokens;
} Jobserver;

/* Joins the jobserver that MAKEFLAGS names, if any. */
Jobserver jobserver_join(Arena *arena);

/* Whether `job_count` jobs may run. Takes a free token if that needs one, and never waits. */
bool jobserver_allows(Arena *arena, Jobserver *server, unsigned job_count);

/* Gives back the tokens that `job_count` jobs do not need. */
void jobserver_release(Jobserver *server, unsigned job_count);

#endif
