/* [total, on_host] = offload(x) sums the squares of x in a target region, and then on the host. */
#include <mex.h>
#include <omp.h>

void mexFunction(int wanted, mxArray *results[], int given, const mxArray *arguments[]) {
    if (wanted != 2 || given != 1)
        mexErrMsgTxt("takes one argument, and gives two results");
    const double *values = mxGetPr(arguments[0]);
    int count = (int)mxGetNumberOfElements(arguments[0]);
    double total = 0;
#pragma omp target teams distribute parallel for map(to : values[0 : count]) reduction(+ : total)
    for (int i = 0; i < count; i++)
        total += omp_is_initial_device() ? 0 : values[i] * values[i];
    results[0] = mxCreateDoubleScalar(total);

    total = 0;
#pragma omp parallel for num_threads(2) reduction(+ : total)
    for (int i = 0; i < count; i++)
        total += values[i] * values[i];
    results[1] = mxCreateDoubleScalar(total);
}
