/* The one device. */
#include "sim/driver/driver.h"

static const char BUS_ID[] = "0000:00:00.0";

static CUresult enter_device(CUdevice device) {
    ENTER();
    return check_device(device);
}

static CUresult give_text(char *buffer, int size, const char *text, CUdevice device) {
    TRY(enter_device(device));
    REQUIRE(buffer && size > 0, INVALID_VALUE);
    snprintf(buffer, (size_t)size, "%s", text);
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
    return GIVE(version, DRIVER_VERSION);
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    TRY(enter_device(ordinal));
    return GIVE(device, ordinal);
}

CUresult cuDeviceGetCount(int *count) {
    TRY(enter_device(0));
    return GIVE(count, 1);
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    return give_text(name, size, "llptx simulator", device);
}

CUresult cuDeviceGetPCIBusId(char *text, int size, CUdevice device) {
    return give_text(text, size, BUS_ID, device);
}

/* The domain and the function may be left out. */
CUresult cuDeviceGetByPCIBusId(CUdevice *device, const char *text) {
    REQUIRE(text && strchr(text, ':'), INVALID_VALUE);
    REQUIRE(!text[strspn(text, BUS_ID)], INVALID_DEVICE);
    return cuDeviceGet(device, 0);
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
    return give_text(uuid ? uuid->bytes : NULL, sizeof uuid->bytes, "llptx simulator", device);
}

CUresult cuDeviceTotalMem_v2(size_t *size, CUdevice device) {
    TRY(enter_device(device));
    return GIVE(size, DEVICE_MEMORY_SIZE);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    TRY(enter_device(device));
    REQUIRE(device_attribute((int)attribute) >= 0, INVALID_VALUE);
    return GIVE(value, device_attribute((int)attribute));
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device) {
    TRY(cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    return cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
    TRY(enter_device(device));
    TRY(check_device(peer));
    return GIVE(can, 0);
}
