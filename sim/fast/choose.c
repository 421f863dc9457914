#include "sim/isa/opcodes.h"

extern const FastForm fast_forms_baseline[];
extern const FastForm fast_forms_avx2[];
extern const FastForm fast_forms_avx512[];

const FastForm *fast_forms(unsigned most_bits) {
    static const FastForm none[] = {{0}};
#ifdef __x86_64__
    if (most_bits >= 512 && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return fast_forms_avx512;
    if (most_bits >= 256 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))
        return fast_forms_avx2;
#endif
    return most_bits >= 128 ? fast_forms_baseline : none;
}
