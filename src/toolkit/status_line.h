/* A line on standard error that says how far a long job has come. It appears only on a terminal,
 * in the foreground, once the job has lasted two seconds. The cursor stays at its start, so any
 * other output overwrites it. */
#ifndef TOOLKIT_STATUS_LINE_H
#define TOOLKIT_STATUS_LINE_H

#include "support/base.h"

enum { STATUS_LINE_MILLISECONDS = 250 }; /* between updates */

typedef struct StatusLine {
    uint64_t start_time;
    uint64_t next_time;
    bool is_shown;
} StatusLine;

StatusLine status_line_start(void);

/* Cheap unless an update is due. The seconds since the start follow the text. */
void status_line_update(StatusLine *line, const char *format, ...) PRINTF_LIKE(2);

/* Until the next update. */
void status_line_erase(StatusLine *line);

#endif
