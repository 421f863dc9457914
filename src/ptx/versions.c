#include "ptx/versions.h"

/* An instruction that has all of `parts` among its dotted parts needs `version`. A part that ends
 * in `*` stands for all that start so, and one after a `!` must be absent. What came with an
 * architecture needs no rule, since the target's own first version has it. Where only the operands
 * tell a later form from an earlier one, a rule is for the later. */
typedef struct Rule {
    uint8_t version;
    const char *parts;
} Rule;

/* Newest first. */
static const Rule rules[] = {
    {90, "enable_smem_spilling"},
    {90, "abi_preserve*"},
    {88, "ld v8"},
    {88, "st v8"},
    {88, "ld v4 b64"},
    {88, "ld v4 u64"},
    {88, "ld v4 s64"},
    {88, "ld v4 f64"},
    {88, "st v4 b64"},
    {88, "st v4 u64"},
    {88, "st v4 s64"},
    {88, "st v4 f64"},
    {88, "ld L2::evict_*"},
    {88, "st L2::evict_*"},
    {88, "tcgen05 red"},
    {88, "tcgen05 block_scale !scale_vec::*"},
    {88, "block16"},
    {88, "block32"},
    {87, "cvt rs"},
    {87, "kind::mxf4nvf4"},
    {87, "mma m16n8k16 e4m3"},
    {87, "mma m16n8k16 e5m2"},
    {87, "mma f16 e4m3"},
    {87, "mma f16 e5m2"},
    {87, "st async release"},
    {87, "red async release"},
    {86, "fence acquire !tensormap::generic"},
    {86, "fence release !tensormap::generic !mbarrier_init"},
    {86, "sync_restrict::*"},
    {86, "mbarrier arrive* relaxed"},
    {86, "mbarrier test_wait relaxed"},
    {86, "mbarrier try_wait relaxed"},
    {86, "bulk shared::cta mbarrier::* !shared::cluster"},
    {86, "cvt satfinite tf32 !rna"},
    {85, "sp::ordered_metadata"},
    {84, "mma e4m3"},
    {84, "mma e5m2"},
    {84, "wgmma s8 u8"},
    {84, "sys b128"},
    {83, "b128"},
    {83, "tensormap !prefetch"},
    {83, "tensormap::*"},
    {83, "param::*"},
    {83, "used_bytes_mask"},
    {82, "wgmma sp"},
    {82, "mmio"},
    {82, "lop3 and"},
    {82, "lop3 or"},
    {82, "acc::*"},
    {81, "multimem"},
    {81, "st async"},
    {81, "red async"},
    {81, "atom v*"},
    {81, "red v2"},
    {81, "red v4"},
    {81, "red v8"},
    {81, "satfinite cvt"},
    {81, "e4m3x2"},
    {81, "e5m2x2"},
    {81, "sured min u64"},
    {81, "sured min s64"},
    {81, "sured min b64"},
    {81, "sured max u64"},
    {81, "sured max s64"},
    {81, "sured max b64"},
    {81, "fma oob"},
    {81, "%aggr_smem_size"},
    {80, "bulk"},
    {80, "elect"},
    {80, "tensormap"},
    {80, "unified"},
    {80, "expect_tx"},
    {80, "complete_tx"},
    {80, "mbarrier_init"},
    {80, "fence async"},
    {80, "mbarrier cta"},
    {80, "mbarrier cluster"},
    {80, "mbarrier release"},
    {80, "mbarrier acquire"},
    {80, "mbarrier shared::cluster"},
    {80, "barrier cluster release"},
    {80, "barrier cluster relaxed"},
    {80, "barrier cluster acquire"},
    {80, "s16x2"},
    {80, "u16x2"},
    {80, "relu s32"},
    {80, "%current_graph_exec"},
    {78, "shared::cta"},
    {78, "movmatrix"},
    {78, "bar cta"},
    {78, "barrier cta"},
    {77, "cvta param"},
    {77, "isspacep param"},
    {76, "bmsk"},
    {76, "szext"},
    {76, "%reserved_smem_*"},
    {75, "proxy"},
    {75, "cp async ca"},
    {75, "cp async cg"},
    {74, "L1::*"},
    {74, "L2::*"},
    {74, "createpolicy"},
    {74, "applypriority"},
    {74, "discard"},
    {73, "alloca"},
    {73, "stacksave"},
    {73, "stackrestore"},
    {72, "xorsign"},
    {71, "mma sp"},
    {71, "mma and"},
    {71, "wmma and"},
    {71, "parity"},
    {71, "mbarrier arrive* !cp"},
    {71, "cvt f32 bf16"},
    {70, "tanh"},
    {70, "ex2 f16*"},
    {70, "mma b1 !wmma"},
    {65, "ldmatrix"},
    {65, "cvt pack"},
    {65, "abs f16*"},
    {65, "set f16*"},
    {65, "mma m16n8k8"},
    {65, "mma m8n8k16"},
    {65, "mma m8n8k32 !wmma"},
    {64, "mma m8n8k4"},
    {64, "noreturn"},
    {63, "alias"},
    {63, "nanosleep"},
    {63, "wmma"},
    {63, "atom f16"},
    {63, "red f16"},
    {63, "atom b16"},
    {62, "activemask"},
    {62, "noftz"},
    {60, "shfl sync"},
    {60, "vote sync"},
    {60, "bar warp"},
    {60, "barrier"},
    {60, "fns"},
    {60, "brx"},
    {60, "neg f16*"},
    {50, "common"},
    {50, "%clock_hi"},
    {43, "lop3"},
    {43, "cc u64"},
    {43, "cc s64"},
    {43, "tex"},
    {43, "tld4"},
    {43, "txq"},
    {42, "suq"},
    {41, "sust p"},
    {41, "%dynamic_smem_size"},
    {41, "%total_smem_size"},
    {40, "rsqrt ftz f64"},
    {40, "istypep"},
    {40, "managed"},
    {31, "%globaltimer*"},
    {31, "cvta const"},
    {31, "isspacep const"},
    {31, "suld"},
    {31, "sust"},
    {31, "sured"},
};

static bool has_part(String word, String wanted) {
    bool is_prefix = wanted.data[wanted.length - 1] == '*';
    wanted.length -= is_prefix;
    while (word.length) {
        String part = string_take_until(&word, '.');
        if (is_prefix ? string_starts_with(part, wanted) : string_equals(part, wanted))
            return true;
    }
    return false;
}

static bool matches(String word, const Rule *rule) {
    for (String parts = string_of(rule->parts); parts.length;) {
        bool is_wanted = !string_consume(&parts, "!");
        if (has_part(word, string_take_until(&parts, ' ')) != is_wanted)
            return false;
    }
    return true;
}

/* A set of characters, with a bit for each; some share one. */
static uint64_t character_bit(char character) {
    return (uint64_t)1 << (character & 63);
}

static unsigned version_for_word(String word, unsigned least) {
    uint64_t initials = character_bit(word.data[0]);
    for (uint32_t i = 1; i < word.length; i++)
        if (word.data[i - 1] == '.')
            initials |= character_bit(word.data[i]);
    for (size_t i = 0; i < COUNT_OF(rules) && rules[i].version > least; i++)
        if (initials & character_bit(rules[i].parts[0]) && matches(word, &rules[i]))
            return rules[i].version;
    return least;
}

static bool is_word_character(char character) {
    return ((character | 32) >= 'a' && (character | 32) <= 'z') ||
           (character >= '0' && character <= ':') || character == '.' || character == '_' ||
           character == '%';
}

unsigned ptx_version_for(String text, unsigned least) {
    enum { SHORTEST_WORD = 6 }; /* that any rule can match */
    for (uint32_t start = 0, end = 0; start < text.length; start = ++end) {
        while (end < text.length && is_word_character(text.data[end]))
            end++;
        if (end - start >= SHORTEST_WORD)
            least = version_for_word((String){text.data + start, end - start}, least);
    }
    return least;
}
