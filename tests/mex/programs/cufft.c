/* What the example needs of cuFFT, through FFTW, since NVIDIA's does not run on the simulator. */
#include <cuda_runtime.h>
#include <cufft.h>
#include <fftw3.h>

static int height;
static int width;

cufftResult cufftPlan2d(cufftHandle *plan, int rows, int columns, cufftType type) {
    *plan = type;
    height = rows;
    width = columns;
    return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle plan) {
    (void)plan;
    return CUFFT_SUCCESS;
}

static cufftResult transform(void *input, void *output, int is_forward) {
    size_t sizes[] = {sizeof(double) * height * width,
                      sizeof(fftw_complex) * height * (width / 2 + 1)};
    void *arrays[] = {fftw_malloc(sizes[0]), fftw_malloc(sizes[1])};
    fftw_plan plan = is_forward
                         ? fftw_plan_dft_r2c_2d(height, width, arrays[0], arrays[1], FFTW_ESTIMATE)
                         : fftw_plan_dft_c2r_2d(height, width, arrays[1], arrays[0], FFTW_ESTIMATE);
    cudaMemcpy(arrays[!is_forward], input, sizes[!is_forward], cudaMemcpyDeviceToHost);
    fftw_execute(plan);
    cudaMemcpy(output, arrays[is_forward], sizes[is_forward], cudaMemcpyHostToDevice);
    fftw_destroy_plan(plan);
    fftw_free(arrays[0]);
    fftw_free(arrays[1]);
    return cudaGetLastError() ? CUFFT_EXEC_FAILED : CUFFT_SUCCESS;
}

cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal *input, cufftDoubleComplex *output) {
    return plan == CUFFT_D2Z ? transform(input, output, 1) : CUFFT_INVALID_PLAN;
}

cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *input, cufftDoubleReal *output) {
    return plan == CUFFT_Z2D ? transform(input, output, 0) : CUFFT_INVALID_PLAN;
}
