/* The libFuzzer target for fatbins, and for the objects and archives that hold them. */
#include "entry.h"
#include "sim/driver/inputs.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char message[256];
    void *length;
    Inputs inputs = {.log = {message, sizeof message, &length}};
    inputs_add(&inputs, "input", data, size);
    for (size_t i = 0; i < inputs.count; i++)
        if (strlen(inputs.sources[i].text.data) != inputs.sources[i].text.length)
            abort();
    inputs_free(&inputs);
    return 0;
}
