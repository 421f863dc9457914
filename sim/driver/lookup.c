/* Finding entry points by name. */
#define _GNU_SOURCE
#include "sim/driver/driver.h"

#include <dlfcn.h>

enum { FOUND = 0, NOT_FOUND = 1, LONGEST_NAME = 100 };

/* A name stands for its `_v2` function where there is one, but for these. The newest come first. */
static const struct {
    const char *name;
    int since;
    const char *symbol; /* null if the simulator lacks it */
} versions[] = {
    {"cuCtxCreate", 12050, "cuCtxCreate_v4"},
    {"cuCtxCreate", 11040, NULL},
    {"cuCtxGetDevice", 13000, "cuCtxGetDevice_v2"},
    {"cuCtxGetDevice", 0, "cuCtxGetDevice"},
    {"cuCtxSynchronize", 13000, "cuCtxSynchronize_v2"},
    {"cuCtxSynchronize", 0, "cuCtxSynchronize"},
    {"cuGetProcAddress", 12000, "cuGetProcAddress_v2"},
    {"cuGetProcAddress", 0, "cuGetProcAddress"},
    {"cuGraphAddDependencies", 12030, "cuGraphAddDependencies_v2"},
    {"cuGraphAddDependencies", 0, NULL},
    {"cuGraphGetEdges", 12030, "cuGraphGetEdges_v2"},
    {"cuGraphGetEdges", 0, NULL},
    {"cuMemAdvise", 12020, "cuMemAdvise_v2"},
    {"cuMemAdvise", 0, "cuMemAdvise"},
    {"cuMemPrefetchAsync", 12020, "cuMemPrefetchAsync_v2"},
    {"cuMemPrefetchAsync", 0, "cuMemPrefetchAsync"},
    {"cuStreamGetCaptureInfo", 12030, "cuStreamGetCaptureInfo_v3"},
    {"cuStreamGetCtx", 12050, "cuStreamGetCtx_v2"},
    {"cuStreamGetCtx", 0, "cuStreamGetCtx"},
};

static void *find_exported(void *library, const char *name, int version) {
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (strcmp(name, versions[i].name) == 0 && version >= versions[i].since)
            return versions[i].symbol ? dlsym(library, versions[i].symbol) : NULL;
    char second[LONGEST_NAME];
    snprintf(second, sizeof second, "%s_v2", name);
    void *address = dlsym(library, second);
    return address ? address : dlsym(library, name);
}

/* The flags choose a default stream, and all streams are alike. */
CUresult cuGetProcAddress_v2(const char *name, void **address, int version, uint64_t flags,
                             int *status) {
    (void)flags;
    REQUIRE(name && address, INVALID_VALUE);
    Dl_info self;
    void *library = dladdr(versions, &self) ? dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
    REQUIRE(library, OPERATING_SYSTEM);
    bool is_entry_point = strncmp(name, "cu", 2) == 0 && name[2] >= 'A' && name[2] <= 'Z';
    *address = is_entry_point ? find_exported(library, name, version) : NULL;
    dlclose(library);
    if (status)
        *status = *address ? FOUND : NOT_FOUND;
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *name, void **address, int version, uint64_t flags) {
    TRY(cuGetProcAddress_v2(name, address, version, flags, NULL));
    return *address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

/* The tables are private to NVIDIA's driver. NVRTC asks for one, and carries on without its cache
 * if it is refused, but crashes if there is no function to ask. */
CUresult cuGetExportTable(const void **table, const CUuuid *id) {
    REQUIRE(table && id, INVALID_VALUE);
    *table = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}
