/* With unified shared memory, the device follows the host's pointers. */
#include "check.h"

#pragma omp requires unified_shared_memory

typedef struct Node {
    int value;
    struct Node *next;
} Node;

int total;
#pragma omp declare target to(total)

static void unmapped_list(void) {
    static Node last = {1, NULL};
    Node middle = {20, &last};
    Node *first = malloc(sizeof *first);
    *first = (Node){300, &middle};
    total = 4000;
#pragma omp target
    for (Node *node = first; node; node = node->next)
        total += node->value++;
    EQUAL(total, 4321);
    EQUAL(middle.value, 21);
    free(first);
}

static void allocation_on_host(void) {
    int *value = omp_target_alloc(sizeof *value, 0);
    *value = 6;
#pragma omp target
    *value *= 7;
    EQUAL(*value, 42);
    omp_target_free(value, 0);
}

static void run_cases(void) {
    RUN(allocation_on_host)
    RUN(unmapped_list)
}
