// y = square(x) squares each element on the device, in whichever complex layout it is built for.
// [y, free, calls] = square(x, bytes) also leaks that much device memory, and tells how much was
// free before and how many calls a device variable has counted.
#include <mex.h>

__device__ int call_count;

// A function-local static of an inline function would pin the file in memory, if it were exported.
inline int &pin() {
    static int value;
    return value;
}

template <class T> __global__ void square(T *real, T *imaginary, size_t stride, size_t count) {
    size_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i == 0)
        call_count++;
    if (i >= count)
        return;
    T a = real[i * stride];
    T b = imaginary ? imaginary[i * stride] : 0;
    real[i * stride] = a * a - b * b;
    if (imaginary)
        imaginary[i * stride] = 2 * a * b;
}

static void check(cudaError_t error) {
    if (error)
        mexErrMsgIdAndTxt("square:cuda", "%s", cudaGetErrorString(error));
}

template <class T> static void square_array(const mxArray *input, mxArray *output) {
    size_t count = mxGetNumberOfElements(input);
    size_t bytes = count * sizeof(T);
    bool is_complex = mxIsComplex(input);
    unsigned blocks = count / 64 + 1;
    T *data;
    check(cudaMalloc(&data, 2 * bytes));
#if MX_HAS_INTERLEAVED_COMPLEX
    check(cudaMemcpy(data, mxGetData(input), bytes << is_complex, cudaMemcpyDefault));
    square<<<blocks, 64>>>(data, is_complex ? data + 1 : nullptr, 1 + is_complex, count);
    check(cudaMemcpy(mxGetData(output), data, bytes << is_complex, cudaMemcpyDefault));
#else
    check(cudaMemcpy(data, mxGetData(input), bytes, cudaMemcpyDefault));
    if (is_complex)
        check(cudaMemcpy(data + count, mxGetImagData(input), bytes, cudaMemcpyDefault));
    square<<<blocks, 64>>>(data, is_complex ? data + count : nullptr, 1, count);
    check(cudaMemcpy(mxGetData(output), data, bytes, cudaMemcpyDefault));
    if (is_complex)
        check(cudaMemcpy(mxGetImagData(output), data + count, bytes, cudaMemcpyDefault));
#endif
    check(cudaFree(data));
}

void mexFunction(int, mxArray *results[], int count, const mxArray *arguments[]) {
    if (count == 0) {
        results[0] = mxCreateDoubleScalar(MX_HAS_INTERLEAVED_COMPLEX + pin());
        return;
    }
    const mxArray *input = arguments[0];
    if (!mxIsDouble(input) && !mxIsSingle(input))
        mexErrMsgIdAndTxt("square:type", "no floating-point array");
    results[0] = mxCreateNumericMatrix(mxGetM(input), mxGetN(input), mxGetClassID(input),
                                       mxIsComplex(input) ? mxCOMPLEX : mxREAL);
    (mxIsDouble(input) ? square_array<double> : square_array<float>)(input, results[0]);
    if (count == 1)
        return;
    size_t free, total;
    int calls;
    void *leaked;
    check(cudaMemGetInfo(&free, &total));
    check(cudaMemcpyFromSymbol(&calls, call_count, sizeof calls));
    check(cudaMalloc(&leaked, size_t(mxGetScalar(arguments[1]))));
    pin()++;
    results[1] = mxCreateDoubleScalar(double(free));
    results[2] = mxCreateDoubleScalar(calls);
}
