/* clang's CUDA headers include this part of cuRAND, which a small toolkit lacks. */
#if __has_include_next(<curand_mtgp32_kernel.h>)
#include_next <curand_mtgp32_kernel.h>
#endif
