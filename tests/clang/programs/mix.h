/* Folds a value into a hash, so that any wrong bit shows in the result. */
#include <stdint.h>

static inline uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 29;
}
