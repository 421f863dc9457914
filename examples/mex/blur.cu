// A Gaussian blur with wrap-around edges, as a MEX function for MATLAB and Octave.
//
//     llptx mex examples/mex/blur.cu -lcufft -lfftw3 -lblas
//     y = blur(x, sigma);          % on the GPU: cuFFT, and a kernel
//     y = blur(x, sigma, 'cpu');   % on the CPU: FFTW and BLAS
//
// Both transform the matrix, scale each frequency, and transform back.
#include <cmath>
#include <cufft.h>
#include <fftw3.h>
#include <mex.h>
#include <stdexcept>
#include <string>
#include <vector>

using BlasInt = LLPTX_BLAS_INT;
extern "C" void zdscal_(const BlasInt *count, const double *factor, fftw_complex *values,
                        const BlasInt *stride);

// The transform of a real matrix keeps only the first half of each column.
struct Shape {
    int rows;
    int columns;

    __host__ __device__ int kept_rows() const {
        return rows / 2 + 1;
    }
    __host__ __device__ size_t frequencies() const {
        return size_t(kept_rows()) * columns;
    }
    size_t bytes() const {
        return sizeof(double) * rows * columns;
    }
};

// The factor for one of `count` frequencies. It also undoes the transforms' growth by `count`.
__host__ __device__ static double gain(int index, int count, double sigma) {
    double angle = 2 * M_PI * (index <= count / 2 ? index : count - index) / count;
    return exp(-0.5 * sigma * sigma * angle * angle) / count;
}

__global__ void attenuate(cufftDoubleComplex *spectrum, Shape shape, double sigma) {
    size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i >= shape.frequencies())
        return;
    double factor = gain(int(i % shape.kept_rows()), shape.rows, sigma) *
                    gain(int(i / shape.kept_rows()), shape.columns, sigma);
    spectrum[i].x *= factor;
    spectrum[i].y *= factor;
}

static void check(cudaError_t error) {
    if (error != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(error));
}

static void check(cufftResult result) {
    if (result != CUFFT_SUCCESS)
        throw std::runtime_error("cuFFT failed with code " + std::to_string(result));
}

// Device memory and plans are freed on every way out, so no call leaves any behind.
template <class T> struct DeviceArray {
    T *data = nullptr;
    explicit DeviceArray(size_t bytes) {
        check(cudaMalloc(&data, bytes));
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray() {
        cudaFree(data);
    }
};

struct Plan {
    cufftHandle handle = 0;
    Plan(Shape shape, cufftType type) {
        check(cufftPlan2d(&handle, shape.columns, shape.rows, type));
    }
    Plan(const Plan &) = delete;
    ~Plan() {
        cufftDestroy(handle);
    }
};

static void blur_on_gpu(const double *input, double *output, Shape shape, double sigma) {
    const unsigned block = 256;
    DeviceArray<double> image(shape.bytes());
    DeviceArray<cufftDoubleComplex> spectrum(shape.frequencies() * sizeof(cufftDoubleComplex));
    Plan forward(shape, CUFFT_D2Z);
    Plan backward(shape, CUFFT_Z2D);
    check(cudaMemcpy(image.data, input, shape.bytes(), cudaMemcpyHostToDevice));
    check(cufftExecD2Z(forward.handle, image.data, spectrum.data));
    attenuate<<<(shape.frequencies() + block - 1) / block, block>>>(spectrum.data, shape, sigma);
    check(cudaGetLastError());
    check(cufftExecZ2D(backward.handle, spectrum.data, image.data));
    check(cudaMemcpy(output, image.data, shape.bytes(), cudaMemcpyDeviceToHost));
}

static void execute_once(fftw_plan plan) {
    fftw_execute(plan);
    fftw_destroy_plan(plan);
}

static void blur_on_cpu(double *input, double *output, Shape shape, double sigma) {
    std::vector<double> storage(2 * shape.frequencies());
    auto *spectrum = reinterpret_cast<fftw_complex *>(storage.data());
    const BlasInt rows = shape.kept_rows();
    const BlasInt columns = shape.columns;
    const BlasInt one = 1;
    execute_once(fftw_plan_dft_r2c_2d(shape.columns, shape.rows, input, spectrum, FFTW_ESTIMATE));
    for (int row = 0; row < rows; row++) {
        double factor = gain(row, shape.rows, sigma);
        zdscal_(&columns, &factor, spectrum + row, &rows);
    }
    for (int column = 0; column < columns; column++) {
        double factor = gain(column, shape.columns, sigma);
        zdscal_(&rows, &factor, spectrum + size_t(column) * rows, &one);
    }
    execute_once(fftw_plan_dft_c2r_2d(shape.columns, shape.rows, spectrum, output, FFTW_ESTIMATE));
}

static bool is_real_matrix(const mxArray *array) {
    return mxIsDouble(array) && !mxIsComplex(array) && !mxIsSparse(array) &&
           mxGetNumberOfDimensions(array) == 2 && mxGetNumberOfElements(array) <= INT32_MAX;
}

void mexFunction(int, mxArray *results[], int count, const mxArray *arguments[]) {
    char device[8] = "gpu";
    if (count < 2 || count > 3 || !is_real_matrix(arguments[0]) || !is_real_matrix(arguments[1]) ||
        mxGetNumberOfElements(arguments[1]) != 1 ||
        (count == 3 && mxGetString(arguments[2], device, sizeof device)) ||
        (std::string(device) != "gpu" && std::string(device) != "cpu"))
        mexErrMsgIdAndTxt("blur:usage", "usage: blur(real matrix, sigma, 'gpu' or 'cpu')");

    results[0] = mxCreateDoubleMatrix(mxGetM(arguments[0]), mxGetN(arguments[0]), mxREAL);
    if (mxGetNumberOfElements(arguments[0]) == 0)
        return;
    Shape shape = {int(mxGetM(arguments[0])), int(mxGetN(arguments[0]))};
    auto *input = static_cast<double *>(mxGetData(arguments[0]));
    auto *output = static_cast<double *>(mxGetData(results[0]));
    try {
        if (device[0] == 'g')
            blur_on_gpu(input, output, shape, mxGetScalar(arguments[1]));
        else
            blur_on_cpu(input, output, shape, mxGetScalar(arguments[1]));
    } catch (const std::exception &error) {
        mexErrMsgIdAndTxt("blur:failed", "%s", error.what());
    }
}
