/* Each case ends the program, on the line whose comment names it. */
#include "check.h"

#include <assert.h>

static void growing_mapping(void) {
    int a[10] = {0};
#pragma omp target data map(a[ : 5])
#pragma omp target map(a[3 : 4]) // growing_mapping
    a[3] = 1;
}

static void not_present(void) {
    int x = 0;
#pragma omp target update to(present : x) // not_present
}

static void out_of_memory(void) {
    char *huge = malloc(1);
#pragma omp target enter data map(alloc : huge[ : 1L << 46]) // out_of_memory
}

static void negative_length(void) {
    int a[4] = {0};
    int n = -2;
#pragma omp target enter data map(to : a[ : n]) // negative_length
}

static void null_pointer(void) {
    int *nothing = NULL;
#pragma omp target enter data map(to : nothing[ : 4]) // null_pointer
}

static void unmapped_pointer(void) {
    int *lost = malloc(sizeof *lost);
#pragma omp target // unmapped_pointer
    *lost = 1;
}

static void failed_assertion(void) {
    int x = 3;
#pragma omp target // failed_assertion
    assert(x == 4);
}

static void no_such_device(void) {
#pragma omp target device(99) // no_such_device
    ;
}

typedef struct Vector {
    int *items;
} Vector;
#pragma omp declare mapper(Vector v) map(v, v.items[ : 1])

static void not_present_with_mapper(void) {
    Vector vector = {&(int){0}};
#pragma omp target enter data map(present, to : vector) // not_present_with_mapper
}

static void wrapping_counter(void) {
    unsigned count = -1U;
#pragma omp target teams distribute parallel for // wrapping_counter
    for (unsigned i = 0; i < count; i++)
        ;
}

static void run_cases(void) {
    RUN(growing_mapping)
    RUN(not_present)
    RUN(out_of_memory)
    RUN(negative_length)
    RUN(null_pointer)
    RUN(unmapped_pointer)
    RUN(failed_assertion)
    RUN(no_such_device)
    RUN(not_present_with_mapper)
    RUN(wrapping_counter)
}
