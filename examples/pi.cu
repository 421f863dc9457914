// Finds pi as the area under 4 / (1 + x * x) from 0 to 1.
//
//     llptx run examples/pi.cu -- 1000000
#include <cstdio>
#include <cstdlib>

__managed__ double area;

__global__ void integrate(int strips) {
    double sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < strips; i += gridDim.x * blockDim.x) {
        double x = (i + 0.5) / strips;
        sum += 4 / (1 + x * x);
    }
    for (int distance = warpSize / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(0xFFFFFFFF, sum, distance);
    if (threadIdx.x % warpSize == 0)
        atomicAdd(&area, sum / strips);
}

static void check(cudaError_t error) {
    if (error == cudaSuccess)
        return;
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    std::exit(1);
}

int main(int count, char **arguments) {
    int strips = count > 1 ? std::atoi(arguments[1]) : 100000;
    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    integrate<<<4 * device.multiProcessorCount, 256>>>(strips);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    std::printf("pi is about %.9f, from %d strips on %s\n", area, strips, device.name);
}
