/* The loader calls whatever the table holds, so each feature that we lack needs a refusal. */
#include "opencl/object.h"

/* These ignore their arguments, which in Linux's calling conventions are the caller's to remove.
 * Those that create something find the place for an error after so many integers or pointers. */
static cl_int refuse_operation(void) {
    return CL_INVALID_OPERATION;
}

static cl_int refuse_value(void) {
    return CL_INVALID_VALUE;
}

static cl_int refuse_memory(void) {
    return CL_INVALID_MEM_OBJECT;
}

static void *give_nothing(void) {
    return NULL;
}

#define UNUSED(name) __attribute__((unused)) uintptr_t name

static void *refuse_after_2(UNUSED(first), UNUSED(second), cl_int *error) {
    return with_error(NULL, CL_INVALID_OPERATION, error);
}

static void *refuse_after_3(UNUSED(first), UNUSED(second), UNUSED(third), cl_int *error) {
    return with_error(NULL, CL_INVALID_OPERATION, error);
}

static void *refuse_after_5(UNUSED(first), UNUSED(second), UNUSED(third), UNUSED(fourth),
                            UNUSED(fifth), cl_int *error) {
    return with_error(NULL, CL_INVALID_OPERATION, error);
}

/* Any name is one that the device does not have. */
static void *refuse_built_in_kernels(UNUSED(context), UNUSED(count), UNUSED(devices), UNUSED(names),
                                     cl_int *error) {
    return with_error(NULL, CL_INVALID_VALUE, error);
}

#define REFUSE(name, function) table->name = (__typeof__(table->name))(void (*)(void))(function)

void add_unsupported_functions(cl_icd_dispatch *table) {
    REFUSE(clSetCommandQueueProperty, refuse_operation);
    REFUSE(clEnqueueNativeKernel, refuse_operation);
    REFUSE(clCreateSubDevices, refuse_value);
    REFUSE(clCreateSubDevicesEXT, refuse_value);
    REFUSE(clRetainDeviceEXT, refuse_operation);
    REFUSE(clReleaseDeviceEXT, refuse_operation);
    REFUSE(clCreateProgramWithBuiltInKernels, refuse_built_in_kernels);
    REFUSE(clCreateProgramWithIL, refuse_after_3);
    REFUSE(clSetProgramReleaseCallback, refuse_operation);
    REFUSE(clSetProgramSpecializationConstant, refuse_operation);
    REFUSE(clCreatePipe, refuse_after_5);
    REFUSE(clGetPipeInfo, refuse_memory);
    REFUSE(clSetDefaultDeviceCommandQueue, refuse_operation);
    REFUSE(clGetKernelSubGroupInfo, refuse_operation);
    REFUSE(clGetKernelSubGroupInfoKHR, refuse_operation);
    REFUSE(clGetDeviceAndHostTimer, refuse_operation);
    REFUSE(clGetHostTimer, refuse_operation);

    REFUSE(clSVMAlloc, give_nothing);
    REFUSE(clSVMFree, give_nothing);
    REFUSE(clEnqueueSVMFree, refuse_operation);
    REFUSE(clEnqueueSVMMemcpy, refuse_operation);
    REFUSE(clEnqueueSVMMemFill, refuse_operation);
    REFUSE(clEnqueueSVMMap, refuse_operation);
    REFUSE(clEnqueueSVMUnmap, refuse_operation);
    REFUSE(clEnqueueSVMMigrateMem, refuse_operation);
    REFUSE(clSetKernelArgSVMPointer, refuse_operation);
    REFUSE(clSetKernelExecInfo, refuse_operation);

    REFUSE(clCreateFromGLBuffer, refuse_after_3);
    REFUSE(clCreateFromGLRenderbuffer, refuse_after_3);
    REFUSE(clCreateFromGLTexture, refuse_after_5);
    REFUSE(clCreateFromGLTexture2D, refuse_after_5);
    REFUSE(clCreateFromGLTexture3D, refuse_after_5);
    REFUSE(clCreateEventFromGLsyncKHR, refuse_after_2);
    REFUSE(clGetGLObjectInfo, refuse_operation);
    REFUSE(clGetGLTextureInfo, refuse_operation);
    REFUSE(clGetGLContextInfoKHR, refuse_operation);
    REFUSE(clEnqueueAcquireGLObjects, refuse_operation);
    REFUSE(clEnqueueReleaseGLObjects, refuse_operation);
    REFUSE(clCreateFromEGLImageKHR, refuse_after_5);
    REFUSE(clCreateEventFromEGLSyncKHR, refuse_after_3);
    REFUSE(clEnqueueAcquireEGLObjectsKHR, refuse_operation);
    REFUSE(clEnqueueReleaseEGLObjectsKHR, refuse_operation);
}
