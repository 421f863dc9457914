/* A program is a list of cases. It runs the one that its argument names, or all. */
#ifndef CHECK_H
#define CHECK_H

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EQUAL(actual, expected) check_equal((double)(actual), (double)(expected), #actual, __LINE__)

static void check_equal(double actual, double expected, const char *text, int line) {
    if (actual != expected) {
        fprintf(stderr, "line %d: %s is %.17g, not %.17g\n", line, text, actual, expected);
        exit(EXIT_FAILURE);
    }
}

static const char *wanted_case;

#define RUN(name)                                                                                  \
    if (!wanted_case || strcmp(wanted_case, #name) == 0) {                                         \
        name();                                                                                    \
        puts(#name);                                                                               \
    }

static void run_cases(void);

int main(int argc, char **argv) {
    wanted_case = argc > 1 ? argv[1] : NULL;
    run_cases();
    return 0;
}

#endif
