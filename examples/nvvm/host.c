#include "host.h"

#include <nvvm.h>
#include <stdio.h>
#include <string.h>

static void quit(const char *what, const char *why) {
    fprintf(stderr, "%s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

static void *allocate(size_t size) {
    void *memory = malloc(size);
    if (!memory)
        quit("malloc", "out of memory");
    return memory;
}

void check_driver(CUresult result, const char *call) {
    const char *name = "unknown error";
    if (result == CUDA_SUCCESS)
        return;
    cuGetErrorName(result, &name);
    quit(call, name);
}

CUdevice open_device(void) {
    CUdevice device;
    CUcontext context;
    CHECK(cuInit(0));
    CHECK(cuDeviceGet(&device, 0));
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
    return device;
}

static char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (length < 0 || fseek(file, 0, SEEK_SET) != 0)
        quit(path, "cannot read it; run the example from the folder of its source");
    char *contents = allocate((size_t)length + 1);
    *size = fread(contents, 1, (size_t)length, file);
    fclose(file);
    return contents;
}

static void check_nvvm(nvvmProgram program, nvvmResult result) {
    size_t size = 0;
    if (result == NVVM_SUCCESS)
        return;
    if (nvvmGetProgramLogSize(program, &size) != NVVM_SUCCESS)
        quit("libNVVM", nvvmGetErrorString(result));
    char *log = allocate(size);
    nvvmGetProgramLog(program, log);
    quit(nvvmGetErrorString(result), log);
}

char *compile_file(const char *path, CUdevice device) {
    int major, minor;
    char target[32];
    CHECK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    CHECK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    snprintf(target, sizeof target, "-arch=compute_%d%d", major, minor);
    const char *options[] = {target};

    size_t size;
    char *ir = read_file(path, &size);
    nvvmProgram program;
    check_nvvm(NULL, nvvmCreateProgram(&program));
    check_nvvm(program, nvvmAddModuleToProgram(program, ir, size, path));
    free(ir);
    check_nvvm(program, nvvmCompileProgram(program, 1, options));
    check_nvvm(program, nvvmGetCompiledResultSize(program, &size));
    char *ptx = allocate(size);
    check_nvvm(program, nvvmGetCompiledResult(program, ptx));
    nvvmDestroyProgram(&program);
    return ptx;
}

CUmodule load_file(const char *path) {
    char *ptx = compile_file(path, open_device());
    CUmodule module;
    CHECK(cuModuleLoadData(&module, ptx));
    free(ptx);
    return module;
}

CUmodule load_file_with(const char *path, CUjitInputType other_type, const char *other_path) {
    char *ptx = compile_file(path, open_device());
    CUlinkState link;
    CUmodule module;
    void *image;
    size_t size;
    CHECK(cuLinkCreate(0, NULL, NULL, &link));
    CHECK(cuLinkAddData(link, CU_JIT_INPUT_PTX, ptx, strlen(ptx) + 1, path, 0, NULL, NULL));
    CHECK(cuLinkAddFile(link, other_type, other_path, 0, NULL, NULL));
    CHECK(cuLinkComplete(link, &image, &size));
    CHECK(cuModuleLoadData(&module, image));
    CHECK(cuLinkDestroy(link));
    free(ptx);
    return module;
}

void run_block(CUmodule module, const char *kernel, unsigned threads, unsigned shared_size,
               void **arguments) {
    CUfunction function;
    CHECK(cuModuleGetFunction(&function, module, kernel));
    CHECK(cuLaunchKernel(function, 1, 1, 1, threads, 1, 1, shared_size, NULL, arguments, NULL));
    CHECK(cuCtxSynchronize());
}

void print_integers(const char *label, CUdeviceptr integers, unsigned count) {
    int *values = allocate(count * sizeof *values);
    CHECK(cuMemcpyDtoH(values, integers, count * sizeof *values));
    printf("%s:", label);
    for (unsigned i = 0; i < count; i++)
        printf(" %d", values[i]);
    printf("\n");
    free(values);
}
