#include "sim/run/launch.h"

#include <stdlib.h>

static bool refuse(const char *variable, const char *wanted) {
    fprintf(stderr, "llptx sim: error: %s is '%s'; it takes %s\n", variable, getenv(variable),
            wanted);
    return false;
}

static bool read_checks(const char *text, unsigned *checks) {
    static const struct {
        const char *name;
        unsigned checks;
    } names[] = {
        {"all", CHECK_RACES | CHECK_UNINITIALIZED | CHECK_BARRIERS},
        {"none", 0},
        {"races", CHECK_RACES},
        {"uninitialized", CHECK_UNINITIALIZED},
        {"barriers", CHECK_BARRIERS},
    };
    String rest = string_of(text && *text ? text : "all");
    do {
        size_t i = 0;
        while (i < COUNT_OF(names) && !string_consume(&rest, names[i].name))
            i++;
        if (i == COUNT_OF(names))
            return false;
        *checks |= names[i].checks;
    } while (string_consume(&rest, ","));
    return rest.length == 0;
}

static bool read_number(const char *text, unsigned *number) {
    if (!text || !*text)
        return true;
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    *number = (unsigned)value;
    return !*end && value <= INT32_MAX;
}

bool settings_read(Settings *settings) {
    *settings = (Settings){.vector_bits = UINT16_MAX};
    if (!read_checks(getenv("LLPTX_SIM_CHECKS"), &settings->checks))
        return refuse("LLPTX_SIM_CHECKS",
                      "all, none, or some of races, uninitialized and barriers with commas");
    if (!read_number(getenv("LLPTX_SIM_THREADS"), &settings->thread_count))
        return refuse("LLPTX_SIM_THREADS", "a number of threads");
    if (!read_number(getenv("LLPTX_SIM_VECTOR_BITS"), &settings->vector_bits))
        return refuse("LLPTX_SIM_VECTOR_BITS", "a number of bits");
    if (!read_number(getenv("LLPTX_SIM_TIMEOUT"), &settings->timeout))
        return refuse("LLPTX_SIM_TIMEOUT", "a whole number of seconds");
    return true;
}
