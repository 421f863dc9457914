/* Returns a copy of a copy of its argument, and then a complex array from each function that makes
 * one. Those are all 40 by 50, and count up through their real and imaginary parts. */
#include <mex.h>

enum { ROWS = 40, COLUMNS = 50, COUNT = ROWS * COLUMNS };

static mxArray *filled(mxArray *array) {
    for (int i = 0; i < 2 * COUNT; i++) {
        if (mxIsSingle(array))
            ((float *)mxGetComplexSingles(array))[i] = (float)i;
        else
            ((double *)mxGetComplexDoubles(array))[i] = i;
    }
    for (int i = 0; i < COUNT && mxIsSparse(array); i++) {
        mxGetIr(array)[i] = i % ROWS;
        mxGetJc(array)[i / ROWS + 1] = i + 1;
    }
    return array;
}

void mexFunction(int wanted, mxArray *results[], int given, const mxArray *arguments[]) {
    const mwSize sizes[] = {ROWS, COLUMNS};
    if (wanted != 7 || given != 1)
        mexErrMsgTxt("takes one argument, and gives seven results");
    results[0] = mxDuplicateArray(mxDuplicateArray(arguments[0]));
    results[1] = filled(mxCreateDoubleMatrix(ROWS, COLUMNS, mxCOMPLEX));
    results[2] = filled(mxCreateNumericMatrix(ROWS, COLUMNS, mxSINGLE_CLASS, mxCOMPLEX));
    results[3] = filled(mxCreateNumericArray(2, sizes, mxDOUBLE_CLASS, mxCOMPLEX));
    results[4] = filled(mxCreateUninitNumericMatrix(ROWS, COLUMNS, mxDOUBLE_CLASS, mxCOMPLEX));
    results[5] = filled(mxCreateUninitNumericArray(2, sizes, mxSINGLE_CLASS, mxCOMPLEX));
    results[6] = filled(mxCreateSparse(ROWS, COLUMNS, COUNT, mxCOMPLEX));
}
