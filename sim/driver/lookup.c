/* Finding entry points by name. */
#define _GNU_SOURCE
#include "sim/driver/driver.h"

#include <dlfcn.h>
#include <stdatomic.h>

enum { LONGEST_NAME = 100 };

/* A name stands for its `_v2` function where there is one, but for these. The newest come first. */
static const struct {
    const char *name;
    int since;
    const char *symbol; /* null for an older form, which the simulator lacks */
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
    {"cuGraphExecUpdate", 12000, "cuGraphExecUpdate_v2"},
    {"cuGraphExecUpdate", 0, NULL},
    {"cuGraphGetEdges", 12030, "cuGraphGetEdges_v2"},
    {"cuGraphGetEdges", 0, NULL},
    {"cuMemAdvise", 12020, "cuMemAdvise_v2"},
    {"cuMemAdvise", 0, "cuMemAdvise"},
    {"cuMemPrefetchAsync", 12020, "cuMemPrefetchAsync_v2"},
    {"cuMemPrefetchAsync", 0, "cuMemPrefetchAsync"},
    {"cuStreamBeginCapture", 10010, "cuStreamBeginCapture_v2"},
    {"cuStreamBeginCapture", 0, NULL},
    {"cuStreamGetCaptureInfo", 12030, "cuStreamGetCaptureInfo_v3"},
    {"cuStreamGetCaptureInfo", 0, NULL},
    {"cuStreamGetCtx", 12050, "cuStreamGetCtx_v2"},
    {"cuStreamGetCtx", 0, "cuStreamGetCtx"},
};

/* A function's form for the calling thread's stream, if that is wanted and it has one. */
static void *find_form(void *library, const char *name, const char *version, bool is_per_thread) {
    static const char *const suffixes[] = {"", "_ptsz", "_ptds"};
    void *address = NULL;
    for (size_t i = is_per_thread ? COUNT_OF(suffixes) : 1; i-- > 0 && !address;) {
        char symbol[LONGEST_NAME];
        snprintf(symbol, sizeof symbol, "%s%s%s", name, version, suffixes[i]);
        address = dlsym(library, symbol);
    }
    return address;
}

static int find_exported(void *library, const char *name, int version, bool is_per_thread,
                         void **address) {
    if (strncmp(name, "cu", 2) != 0 || name[2] < 'A' || name[2] > 'Z')
        return CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    for (size_t i = 0; i < COUNT_OF(versions) && !*address; i++) {
        if (strcmp(name, versions[i].name) != 0 || version < versions[i].since)
            continue;
        if (!versions[i].symbol)
            return CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
        *address = find_form(library, versions[i].symbol, "", is_per_thread);
    }
    if (!*address)
        *address = find_form(library, name, "_v2", is_per_thread)
                       ?: find_form(library, name, "", is_per_thread);
    return *address ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
}

CUresult cuGetProcAddress_v2(const char *name, void **address, int version, uint64_t flags,
                             int *status) {
    REQUIRE(name && address && version <= DRIVER_VERSION &&
                flags <= CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM,
            INVALID_VALUE);
    Dl_info self;
    void *library = dladdr(versions, &self) ? dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD) : NULL;
    REQUIRE(library, OPERATING_SYSTEM);
    *address = NULL;
    int outcome = find_exported(library, name, version,
                                flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM, address);
    dlclose(library);
    if (status)
        *status = outcome;
    return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *name, void **address, int version, uint64_t flags) {
    TRY(cuGetProcAddress_v2(name, address, version, flags, NULL));
    return *address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

/* The tables are private to NVIDIA's driver. Its compilers ask for one, and carry on without their
 * cache if it is refused, but crash if there is no function to ask. Its runtime gives up with a
 * bare "operation not supported". */
CUresult cuGetExportTable(const void **table, const CUuuid *id) {
    REQUIRE(table && id, INVALID_VALUE);
    *table = NULL;
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    Dl_info caller;
    if (dladdr(__builtin_return_address(0), &caller) && !strstr(caller.dli_fname, "libnv") &&
        !atomic_flag_test_and_set(&has_told))
        fprintf(stderr,
                "llptx sim: note: '%s' asks for private parts of NVIDIA's driver, as NVIDIA's CUDA "
                "runtime does; build a program with `-cudart shared` or `--sim`\n",
                caller.dli_fname);
    return CUDA_ERROR_NOT_SUPPORTED;
}
