/* Adds up squares with OpenCL. Run it with `llptx run examples/opencl.c`. */
#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static const char *source = "kernel void add_squares(global uint *sum) {\n"
                            "    uint i = get_global_id(0);\n"
                            "    atomic_add(sum, i * i);\n"
                            "}\n";

static void check(cl_int error, const char *what) {
    if (error != CL_SUCCESS) {
        fprintf(stderr, "cannot %s: OpenCL error %d\n", what, error);
        exit(EXIT_FAILURE);
    }
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    char name[256];
    cl_int error;
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL), "find a device");
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "name the device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error, "create a context");
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &error);
    check(error, "create a queue");

    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    check(error, "create a program");
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL), "build the program");
    cl_kernel kernel = clCreateKernel(program, "add_squares", &error);
    check(error, "create a kernel");

    size_t count = 1024;
    cl_uint sum = 0;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sum, &sum, &error);
    check(error, "create a buffer");
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "set an argument");
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, 0, NULL, NULL), "launch");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL), "read");
    printf("%s: the squares of 0 to %zu add up to %u\n", name, count - 1, sum);

    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
