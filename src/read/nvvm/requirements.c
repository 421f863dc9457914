/* What the instructions in the table need of the target, beyond sm_20 and PTX 3.0. */
#include "read/nvvm/table.h"

/* A rule applies to text that begins with its first word and holds each of the others, but none
 * that follows a `!`. The word `#` asks for a number as the last operand. All rules that apply add
 * up, and the last list of targets prevails. */
typedef struct Rule {
    const char *words;
    Requirement requirement;
} Rule;

#define FROM(architecture_, version) {.architecture = (architecture_), .ptx_version = (version)}
#define ONLY_ON(targets, version) {.ptx_version = (version), .only_on = (targets)}

#define TENSOR_MEMORY "100f 110f"
#define BLACKWELL TENSOR_MEMORY " 120f"
#define FROM_HOPPER "90a " BLACKWELL

static const Rule rules[] = {
    {"abs .f16", FROM(53, 65)},
    {"activemask", FROM(30, 62)},
    {"add .f16", FROM(53, 42)},
    {"applypriority", FROM(80, 74)},
    {"bar.warp", FROM(30, 60)},
    {"barrier", FROM(30, 60)},
    {"barrier.cluster", FROM(90, 78)},
    {"barrier.cluster .relaxed", FROM(90, 80)},
    {"bmsk", FROM(70, 76)},
    {"clusterlaunchcontrol", FROM(100, 86)},
    {"clusterlaunchcontrol .multicast", ONLY_ON(BLACKWELL, 86)},
    {"cp.", FROM(80, 70)},
    {"cp. .bulk", FROM(90, 80)},
    {"cp. .shared::cta.global", FROM(90, 86)},
    {"cp. .cp_mask", FROM(100, 86)},
    {"cp. ::gather4", FROM(100, 86)},
    {"cp. ::gather4 !.shared::cta", ONLY_ON(TENSOR_MEMORY, 86)},
    {"cp. ::scatter4", ONLY_ON(TENSOR_MEMORY, 86)},
    {"cp. im2col::w", FROM(100, 86)},
    {"cp. im2col::w !.shared::cta", ONLY_ON(TENSOR_MEMORY, 86)},
    {"cp. im2col::w::128", ONLY_ON(TENSOR_MEMORY, 86)},
    {"cp. .cta_group", ONLY_ON(TENSOR_MEMORY, 86)},
    {"cvt .bf16", FROM(80, 70)},
    {"cvt .f16x2", FROM(80, 70)},
    {"cvt .relu", FROM(80, 70)},
    {"cvt .tf32", FROM(80, 70)},
    {"cvt .tf32 !.rna", FROM(90, 78)},
    {"cvt .tf32 .satfinite !.rna", FROM(100, 86)},
    {"cvt .satfinite", FROM(70, 81)},
    {"cvt .e4m3", FROM(89, 81)},
    {"cvt .e5m2", FROM(89, 81)},
    {"cvt .e2m3", ONLY_ON(BLACKWELL, 86)},
    {"cvt .e3m2", ONLY_ON(BLACKWELL, 86)},
    {"cvt .ue8m0", ONLY_ON(BLACKWELL, 86)},
    {"cvt.rs", ONLY_ON("100a 103a", 87)},
    {"discard", FROM(80, 74)},
    {"dp", FROM(61, 50)},
    {"elect", FROM(90, 80)},
    {"ex2 .f16", FROM(75, 70)},
    {"ex2 .bf16", FROM(90, 78)},
    {"fence .cluster", FROM(90, 78)},
    {"fence .mbarrier_init", FROM(90, 80)},
    {"fence .sync_restrict", FROM(90, 86)},
    {"fence.proxy.alias", FROM(70, 75)},
    {"fence.proxy.async", FROM(90, 80)},
    {"fence.proxy.tensormap", FROM(90, 83)},
    {"fma .f16", FROM(53, 42)},
    {"fma .relu", FROM(80, 70)},
    {"fma .oob", FROM(90, 81)},
    {"fns", FROM(30, 60)},
    {"getctarank", FROM(90, 78)},
    {"griddepcontrol", FROM(90, 78)},
    {"isspacep.const", FROM(20, 31)},
    {"isspacep.shared::cluster", FROM(90, 78)},
    {"istypep", FROM(30, 40)},
    {"ldmatrix", FROM(75, 65)},
    {"ldmatrix .b8", ONLY_ON(BLACKWELL, 86)},
    {"mapa", FROM(90, 78)},
    {"match", FROM(70, 60)},
    {"max", FROM(80, 70)},
    {"max .xorsign", FROM(86, 72)},
    {"min", FROM(80, 70)},
    {"min .xorsign", FROM(86, 72)},
    {"mbarrier", FROM(80, 70)},
    {"mbarrier .parity", FROM(80, 71)},
    {"mbarrier.try_wait", FROM(90, 78)},
    {"mbarrier.arrive ], !.noComplete", FROM(90, 78)},
    {"mbarrier _tx", FROM(90, 80)},
    {"mbarrier cluster", FROM(90, 80)},
    {"mbarrier.arrive .relaxed", FROM(90, 86)},
    {"mbarrier _wait .relaxed", FROM(90, 86)},
    {"mma", FROM(70, 64)},
    {"mma !.m8n8k4", FROM(75, 65)},
    {"mma .m16n8 !.m16n8k8.row.col.f16.f16 !.m16n8k8.row.col.f32.f16", FROM(80, 70)},
    {"mma .b1", FROM(75, 70)},
    {"mma .and.popc", FROM(80, 71)},
    {"mma .f64", FROM(80, 70)},
    {"mma .f64 .m16n8", FROM(90, 78)},
    {"mma.sp", FROM(80, 71)},
    {"mma.sp::ordered_metadata", FROM(80, 85)},
    {"mma .e", FROM(89, 84)},
    {"mma .e .m16n8k16", FROM(89, 87)},
    {"mma .e .f16", FROM(89, 87)},
    {"mma .kind", ONLY_ON("120f", 87)},
    {"mma.sp .kind::mxf4", ONLY_ON("120a 121a", 87)},
    {"mov cluster", FROM(90, 78)},
    {"mov %globaltimer", FROM(30, 31)},
    {"mov %reserved_smem", FROM(80, 76)},
    {"mov _smem_size", FROM(20, 41)},
    {"mov %aggr_smem_size", FROM(90, 81)},
    {"movmatrix", FROM(75, 78)},
    {"mul .f16", FROM(53, 42)},
    {"nanosleep", FROM(70, 63)},
    {"prefetch ::evict", FROM(80, 74)},
    {"prefetch .tensormap", FROM(90, 80)},
    {"redux", FROM(80, 70)},
    {"redux .f32", ONLY_ON("100f", 86)},
    {"rsqrt.approx.ftz.f64", FROM(20, 40)},
    {"setmaxnreg", ONLY_ON(FROM_HOPPER, 80)},
    {"shf.", FROM(32, 31)},
    {"shfl !.sync", {.architecture = 30, .removed_in = 70}},
    {"shfl.sync", FROM(30, 60)},
    {"st.bulk", FROM(100, 86)},
    {"stmatrix", FROM(90, 78)},
    {"stmatrix .b8", ONLY_ON(BLACKWELL, 86)},
    {"suq.array_size", FROM(20, 41)},
    {"sust.p.a", FROM(20, 41)},
    {"szext", FROM(70, 76)},
    {"tanh", FROM(75, 70)},
    {"tcgen05", ONLY_ON(TENSOR_MEMORY, 86)},
    {"tcgen05.shift", ONLY_ON("100a 103a 110a", 86)},
    {"tcgen05.mma .kind::i8", ONLY_ON("100a 110a", 86)},
    {"tcgen05.mma.sp .kind::mxf4", ONLY_ON("100a 103a 110a", 86)},
    {"tcgen05.mma .block_scale", FROM(0, 88)},
    {"tcgen05.mma #", ONLY_ON("100f", 86)},
    {"tensormap", ONLY_ON(FROM_HOPPER, 83)},
    {"tensormap .swizzle_atomicity", ONLY_ON(BLACKWELL, 86)},
    {"tensormap .elemtype 13;", ONLY_ON(BLACKWELL, 87)},
    {"tensormap .elemtype 14;", ONLY_ON(BLACKWELL, 87)},
    {"tensormap .elemtype 15;", ONLY_ON(BLACKWELL, 87)},
    {"tensormap .swizzle_mode 4;", ONLY_ON("103a", 88)},
    {"tex.level", FROM(20, 31)},
    {"tex.grad", FROM(20, 31)},
    {"tex.grad cube", FROM(20, 43)},
    {"txq.array_size", FROM(20, 41)},
    {"txq.num", FROM(20, 41)},
    {"txq.num_samples", FROM(30, 41)},
    {"vote !.sync", {.removed_in = 70}},
    {"vote.sync", FROM(30, 60)},
    {"wgmma", ONLY_ON("90a", 80)},
    {"wmma", FROM(70, 63)},
    {"wmma .s32", FROM(72, 63)},
    {"wmma .s8", FROM(72, 63)},
    {"wmma .u8", FROM(72, 63)},
    {"wmma .m8n8k", FROM(75, 63)},
    {"wmma .bf16", FROM(80, 70)},
    {"wmma .m16n16k8", FROM(80, 70)},
    {"wmma .f64", FROM(80, 70)},
    {"wmma .and.popc", FROM(80, 71)},
    {"{ .e2m1", ONLY_ON(BLACKWELL, 86)},
    {"{ clusterlaunchcontrol", FROM(100, 86)},
};

static bool holds(const char *text, String word) {
    if (string_is(word, "#")) {
        const char *space = strrchr(text, ' ');
        return space && is_digit(space[1]);
    }
    for (; (text = strchr(text, word.data[0])); text++) {
        if (strncmp(text, word.data, word.length) == 0)
            return true;
    }
    return false;
}

static bool applies(const char *words, const char *text) {
    for (const char *next = text; *words && *words != ' '; words++, next++) {
        if (*words != *next)
            return false;
    }
    while (*words) {
        bool is_wanted = *++words != '!';
        words += !is_wanted;
        String word = {words, (uint32_t)strcspn(words, " ")};
        if (holds(text, word) != is_wanted)
            return false;
        words += word.length;
    }
    return true;
}

Requirement nvvm_requirement(const char *ptx) {
    Requirement sum = {0};
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (rule->words[0] != ptx[0] || !applies(rule->words, ptx))
            continue;
        const Requirement *more = &rule->requirement;
        sum.architecture = (uint16_t)max_u32(sum.architecture, more->architecture);
        sum.ptx_version = (uint16_t)max_u32(sum.ptx_version, more->ptx_version);
        sum.removed_in |= more->removed_in;
        if (more->only_on)
            sum.only_on = more->only_on;
    }
    return sum;
}
