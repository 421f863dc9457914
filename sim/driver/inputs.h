/* Gathers PTX from what the driver is given: text, fatbins, and the objects and archives that hold
 * those. */
#ifndef SIM_DRIVER_INPUTS_H
#define SIM_DRIVER_INPUTS_H

#include "sim/driver/driver.h"

/* Where the caller wants to be told of errors. */
typedef struct Log {
    char *text;
    size_t capacity;
    void **length; /* the option's value, which is set to the message's length */
} Log;

/* Reads the options of a load or a link. All but the logs only tune machine code. */
CUresult log_open(Log *log, unsigned count, const CUjit_option *options, void **values);

/* Writes to the caller's log, or without one to standard error. Returns `result`. */
CUresult log_error(const Log *log, CUresult result, const char *format, ...) PRINTF_LIKE(3);

/* Starts as {.log = ...}. The sources are copies. */
typedef struct Inputs {
    Log log;
    Source *sources;
    size_t count;
    size_t size; /* of all their text */
} Inputs;

/* For an image whose end only its contents tell. */
#define UNKNOWN_SIZE SIZE_MAX

CUresult inputs_add(Inputs *inputs, const char *name, const void *image, size_t size);
CUresult inputs_add_file(Inputs *inputs, const char *path);
CUresult inputs_parse(const Inputs *inputs, Program **program);
void inputs_free(Inputs *inputs);

#endif
