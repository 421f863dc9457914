/* Switches, a loop with two entries, recursion, and calls through pointers. */
#include "mix.h"

static unsigned fibonacci(unsigned n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static unsigned collatz_steps(unsigned n) {
    unsigned steps = 0;
    if (n & 1)
        goto odd;
    while (n > 1) {
        n /= 2;
        steps++;
        if (n % 2 == 0 || n == 1)
            continue;
    odd:
        n = 3 * n + 1;
        steps++;
    }
    return steps;
}

static unsigned days_in_month(unsigned month) {
    switch (month) {
    case 1:
        return 28;
    case 3:
    case 5:
    case 8:
    case 10:
        return 30;
    case 12:
        return 0;
    default:
        return 31;
    }
}

static unsigned (*const FUNCTIONS[])(unsigned) = {fibonacci, collatz_steps, days_in_month};

uint64_t compute(uint64_t seed) {
    uint64_t hash = mix(4, seed);
    for (unsigned round = 0; round < 20; round++) {
        switch (hash % 7) {
        case 0:
            hash += FUNCTIONS[round % 3](hash >> 8 & 7);
            break;
        case 1:
            hash ^= collatz_steps(hash >> 8 & 63);
            /* fall through */
        case 2:
            hash += days_in_month(hash >> 16 & 15);
            break;
        case 5:
            if (round > 12 && (hash & 256 || seed & 1))
                return hash;
            hash >>= 1;
            continue;
        default:
            hash = ~hash;
        }
        hash = mix(hash, round);
    }
    return hash;
}
