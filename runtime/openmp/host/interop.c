/* The `interop` construct, which gives CUDA code a device's context and a stream. */
#include "constructs.h"
#include "device.h"

#include <stdlib.h>

typedef struct Interop {
    const Device *device;
    CUstream stream;
} Interop;

/* omp_interop_property_t, negated */
enum { RUNTIME = 1, RUNTIME_NAME, VENDOR, VENDOR_NAME, NUMBER, PLATFORM, DEVICE, CONTEXT, STREAM };
/* omp_interop_rc_t */
enum {
    NO_VALUE = 1,
    IS_EMPTY = -1,
    OUT_OF_RANGE = -2,
    IS_INTEGER = -3,
    IS_POINTER = -4,
    IS_TEXT = -5
};
enum { RUNTIME_CUDA_DRIVER = 2, VENDOR_NVIDIA = 11 };

static void wait_for(const Location *location, int32_t thread, const Interop *interop,
                     int32_t count, Dependence *list) {
    if (count)
        __kmpc_omp_wait_deps(location, thread, count, list, 0, NULL);
    if (interop)
        check(location, cuda.cuStreamSynchronize(interop->stream), "wait for the interop's stream");
}

/* Every object gets a stream, since clang gives `init(target, targetsync)` the type of `target`. */
EXPORTED void __tgt_interop_init(const Location *location, int32_t thread, Interop **interop,
                                 int32_t type, int32_t number, int32_t count, Dependence *list) {
    (void)type;
    wait_for(location, thread, NULL, count, list);
    *interop = NULL;
    int device = choose_device(location, number);
    if (device == ON_HOST)
        return;
    Construct construct = start_construct(location, device);
    *interop = resize(NULL, sizeof **interop);
    **interop = (Interop){.device = construct.device};
    check(location, cuda.cuStreamCreate(&(*interop)->stream, CU_STREAM_NON_BLOCKING),
          "create a stream");
    finish_construct(&construct);
}

EXPORTED void __tgt_interop_use(const Location *location, int32_t thread, Interop **interop,
                                int32_t number, int32_t count, Dependence *list) {
    (void)number;
    wait_for(location, thread, *interop, count, list);
}

EXPORTED void __tgt_interop_destroy(const Location *location, int32_t thread, Interop **interop,
                                    int32_t number, int32_t count, Dependence *list) {
    __tgt_interop_use(location, thread, interop, number, count, list);
    if (*interop)
        cuda.cuStreamDestroy_v2((*interop)->stream);
    free(*interop);
    *interop = NULL;
}

typedef struct Property {
    int type;
    intptr_t value;
} Property;

static Property property_of(const Interop *interop, int which) {
    if (!interop)
        return (Property){.type = IS_EMPTY};
    switch (-which) {
    case RUNTIME:
        return (Property){IS_INTEGER, RUNTIME_CUDA_DRIVER};
    case RUNTIME_NAME:
        return (Property){IS_TEXT, (intptr_t)"cuda_driver"};
    case VENDOR:
        return (Property){IS_INTEGER, VENDOR_NVIDIA};
    case VENDOR_NAME:
        return (Property){IS_TEXT, (intptr_t)"nvidia"};
    case NUMBER:
        return (Property){IS_INTEGER, interop->device->number};
    case PLATFORM:
        return (Property){.type = NO_VALUE};
    case DEVICE:
        return (Property){IS_INTEGER, interop->device->handle};
    case CONTEXT:
        return (Property){IS_POINTER, (intptr_t)interop->device->context};
    case STREAM:
        return (Property){IS_POINTER, (intptr_t)interop->stream};
    default:
        return (Property){.type = OUT_OF_RANGE};
    }
}

static intptr_t read_property(const Interop *interop, int which, int type, int *status) {
    Property property = property_of(interop, which);
    if (status)
        *status = property.type == type ? 0 : property.type;
    return property.type == type ? property.value : 0;
}

EXPORTED intptr_t omp_get_interop_int(const Interop *interop, int which, int *status) {
    return read_property(interop, which, IS_INTEGER, status);
}

EXPORTED void *omp_get_interop_ptr(const Interop *interop, int which, int *status) {
    return (void *)read_property(interop, which, IS_POINTER, status);
}

EXPORTED const char *omp_get_interop_str(const Interop *interop, int which, int *status) {
    return (const char *)read_property(interop, which, IS_TEXT, status);
}

EXPORTED const char *omp_get_interop_name(const Interop *interop, int which) {
    static const char *const names[] = {"fr_id",       "fr_name",        "vendor",
                                        "vendor_name", "device_num",     "platform",
                                        "device",      "device_context", "targetsync"};
    (void)interop;
    return which <= -RUNTIME && which >= -STREAM ? names[-RUNTIME - which] : NULL;
}

EXPORTED const char *omp_get_interop_type_desc(const Interop *interop, int which) {
    static const char *const types[] = {"omp_interop_fr_t", "const char *", "int",
                                        "const char *",     "int",          "void",
                                        "CUdevice",         "CUcontext",    "CUstream"};
    return interop && omp_get_interop_name(interop, which) ? types[-RUNTIME - which] : NULL;
}

EXPORTED const char *omp_get_interop_rc_desc(const Interop *interop, int status) {
    static const char *const texts[] = {
        "the property has no value",      "success",
        "the object is omp_interop_none", "there is no such property",
        "the property is an integer",     "the property is a pointer",
        "the property is a string"};
    (void)interop;
    return status <= NO_VALUE && status >= IS_TEXT ? texts[NO_VALUE - status] : "an unknown error";
}
