/* Stands for the reader's client of libNVVM. */
#include <nvvm.h>

int main(void) {
    int major;
    int minor;
    return nvvmVersion(&major, &minor) != NVVM_SUCCESS;
}
