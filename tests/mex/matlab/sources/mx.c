/* The mock's libmx. */

double *mxCreateDoubleScalar(double value) {
    static double array;
    array = value;
    return &array;
}

double *mxCreateDoubleScalar_800(double value) {
    return mxCreateDoubleScalar(value);
}

double mxGetScalar(const double *array) {
    return *array;
}
