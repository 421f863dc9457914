/* Runs the Csmith programs that it is linked with, and prints the seed and checksum of each that
 * ends soon. Counting iterations, not seconds, leaves out the same programs on every machine. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>

enum { ITERATION_LIMIT = 20000 };

static jmp_buf too_long;
static int iterations;

void count_iteration(void) {
    if (++iterations > ITERATION_LIMIT)
        longjmp(too_long, 1);
}

void run_program(int seed, int (*start)(void), const uint64_t *result) {
    iterations = 0;
    if (setjmp(too_long))
        return;
    start();
    printf("%d %" PRIu64 "\n", seed, *result);
}

int main(void) {
    return 0;
}
