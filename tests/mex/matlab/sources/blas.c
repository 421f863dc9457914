/* The mock's libmwblas. It adds 1000, so that a test can tell which BLAS it got. */
#include <stdint.h>

double dasum_(const int64_t *count, const double *values, const int64_t *stride) {
    double sum = 1000;
    for (int64_t i = 0; i < *count; i++)
        sum += values[i * *stride];
    return sum;
}
