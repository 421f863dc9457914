/* [on_device, on_host] = offload(x) sums the squares of x in both places. The device multiplies
 * them by the length that x had at the first call. */
#include <mex.h>
#include <omp.h>
#include <stdlib.h>

/* Neither these nor a block on the heap are ever unmapped. */
static double factors[1 << 17];
double declared[1 << 17];
#pragma omp declare target(declared)

void mexFunction(int wanted, mxArray *results[], int given, const mxArray *arguments[]) {
    if (wanted != 2 || given != 1)
        mexErrMsgTxt("takes one argument, and gives two results");
    const double *values = mxGetPr(arguments[0]);
    int count = (int)mxGetNumberOfElements(arguments[0]);
    char *block = malloc(1 << 20);
    factors[0] = count;
#pragma omp target enter data map(to : factors) map(alloc : block[0 : 1 << 20])

    double total = 0;
#pragma omp target teams distribute parallel for map(to : values[0 : count]) reduction(+ : total)
    for (int i = 0; i < count; i++)
        total += omp_is_initial_device() ? 0 : values[i] * values[i] * factors[0] + declared[i];
    results[0] = mxCreateDoubleScalar(total);

    total = 0;
#pragma omp parallel for num_threads(2) reduction(+ : total)
    for (int i = 0; i < count; i++)
        total += values[i] * values[i];
    results[1] = mxCreateDoubleScalar(total);
}
