/* Linking. A linked image is the PTX of its parts, one after another. */
#include "sim/driver/inputs.h"

#include <stdlib.h>

typedef struct CUlinkState_st {
    Object object;
    Inputs inputs;
    char *image;
} Link;

static void release(void *object) {
    Link *link = object;
    inputs_free(&link->inputs);
    free(link->image);
}

CUresult cuLinkCreate_v2(unsigned count, CUjit_option *options, void **values, CUlinkState *link) {
    ENTER();
    Log log = {0};
    REQUIRE(link, INVALID_VALUE);
    TRY(log_open(&log, count, options, values));
    *link = object_create(OBJECT_LINK, sizeof(Link), NULL, release);
    REQUIRE(*link, OUT_OF_MEMORY);
    (*link)->inputs.log = log;
    return CUDA_SUCCESS;
}

/* An input's own options only tune machine code. */
static CUresult check_input(CUlinkState link, CUjitInputType type, unsigned count,
                            const CUjit_option *options, void **values) {
    REQUIRE(object_find(OBJECT_LINK, link), INVALID_HANDLE);
    REQUIRE(type <= CU_JIT_INPUT_LIBRARY, NOT_SUPPORTED);
    return !count || (options && values) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void *data, size_t size,
                          const char *name, unsigned count, CUjit_option *options, void **values) {
    ENTER();
    TRY(check_input(link, type, count, options, values));
    return inputs_add(&link->inputs, name ? name : "input", data, size);
}

CUresult cuLinkAddFile_v2(CUlinkState link, CUjitInputType type, const char *path, unsigned count,
                          CUjit_option *options, void **values) {
    ENTER();
    TRY(check_input(link, type, count, options, values));
    return inputs_add_file(&link->inputs, path);
}

CUresult cuLinkComplete(CUlinkState link, void **image, size_t *size) {
    ENTER();
    REQUIRE(object_find(OBJECT_LINK, link), INVALID_HANDLE);
    const Inputs *inputs = &link->inputs;
    Program *program;
    TRY(inputs_parse(inputs, &program));
    program_free(program);
    size_t total = 1;
    for (size_t i = 0; i < inputs->count; i++)
        total += inputs->sources[i].text.length + 1;
    free(link->image);
    char *end = link->image = calloc(1, total);
    REQUIRE(end, OUT_OF_MEMORY);
    for (size_t i = 0; i < inputs->count; i++) {
        String text = inputs->sources[i].text;
        string_consume(&text, BYTE_ORDER_MARK);
        end += sprintf(end, "%.*s\n", STRING_ARGUMENTS(text));
    }
    if (size)
        *size = total;
    return GIVE(image, link->image);
}

CUresult cuLinkDestroy(CUlinkState link) {
    return destroy_handle(OBJECT_LINK, link);
}
