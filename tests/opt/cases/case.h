/* Each case is a kernel on the device and a function on the host. `out` and `in` have WORDS words
 * each, are aligned to 16 bytes, and may overlap; n is from 0 to 40.
 *
 * A comment such as `@promote removes \.local` before a case says what a pass does to its PTX. */
#include <stdint.h>

enum { WORDS = 2048 };

#ifdef __NVPTX__
#define KERNEL __attribute__((nvptx_kernel)) void
#define SHARED static __attribute__((address_space(3), loader_uninitialized))
#define GENERIC(address) ((uint32_t *)(address))
#define BARRIER() __syncthreads()
#else
#define KERNEL void
#define SHARED static
#define GENERIC(address) (address)
#define BARRIER()
#endif

#define CASE(name) KERNEL name(uint32_t *out, uint32_t *in, int n)
/* For a case that is never given buffers that overlap. */
#define APART(name) KERNEL name(uint32_t *restrict out, uint32_t *restrict in, int n)

typedef struct __attribute__((aligned(16))) Quad {
    uint32_t x, y, z, w;
} Quad;
