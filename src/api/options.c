#include "api/options.h"

#include "opt/pipeline.h"
#include "ptx/target.h"
#include "support/spelling.h"

/* The option that is being read. */
typedef struct Parser {
    Diagnostics *diagnostics;
    Options options;
    bool has_level; /* an option has chosen it */
    const char *word;
    String value; /* what follows its `=` */
} Parser;

static void expect(Parser *parser, const char *what) {
    report(parser->diagnostics, 0, "option '%s' expects %s", parser->word, what);
}

static bool parse_number(String text, uint32_t *number) {
    *number = 0;
    for (uint32_t i = 0; i < text.length; i++) {
        if (text.data[i] < '0' || text.data[i] > '9')
            return false;
        *number = *number * 10 + (uint32_t)(text.data[i] - '0');
    }
    return text.length > 0 && text.length < 10;
}

static uint32_t number_up_to(Parser *parser, uint32_t limit) {
    uint32_t number;
    if (!parse_number(parser->value, &number) || number > limit)
        report(parser->diagnostics, 0, "option '%s' expects a number from 0 to %u", parser->word,
               limit);
    return number;
}

static Choice choice(Parser *parser) {
    if (string_is(parser->value, "1") || string_is(parser->value, "true"))
        return CHOICE_ON;
    if (!string_is(parser->value, "0") && !string_is(parser->value, "false"))
        expect(parser, "0, 1, false or true");
    return CHOICE_OFF;
}

static uint64_t set_of_passes(Parser *parser) {
    uint64_t passes = 0;
    if (!parser->value.length)
        expect(parser, "the names of passes");
    for (String list = parser->value; list.length;) {
        String name = string_take_until(&list, ',');
        int pass = find_pass(name);
        if (pass >= 0) {
            passes |= (uint64_t)1 << pass;
        } else if (string_is(name, "all")) {
            passes = UINT64_MAX;
        } else {
            Text *log = &parser->diagnostics->log;
            report(parser->diagnostics, 0, "option '%s' names an unknown pass, '%.*s'",
                   parser->word, STRING_ARGUMENTS(name));
            for (unsigned i = 0; pass_name(i); i++)
                text_format(log, "%s%s", i ? ", " : "note: the passes are ", pass_name(i));
            text_char(log, '\n');
        }
    }
    return passes;
}

static void set_architecture(Parser *parser) {
    if (parse_target(parser->value, &parser->options.target))
        return;
    Text *log = &parser->diagnostics->log;
    report(parser->diagnostics, 0, "option '%s' names an unknown target", parser->word);
    text_put(log, "note: the targets are ");
    print_known_targets(log);
    text_char(log, '\n');
}

static void set_attributes(Parser *parser) {
    for (String list = parser->value; list.length;) {
        String item = string_take_until(&list, ',');
        uint32_t version;
        string_consume(&item, "+");
        if (parse_target(item, &parser->options.target))
            continue;
        if (string_consume(&item, "ptx") && parse_number(item, &version) && is_ptx_version(version))
            parser->options.target.ptx_version = (uint16_t)version;
        else
            expect(parser, "a version of PTX, from +ptx30 to +ptx90");
    }
}

/* Whatever reads a version that is newer than ours reads ours too. */
static void set_ptx_version(Parser *parser) {
    uint32_t version;
    if (!parse_number(parser->value, &version) ||
        (version <= NEWEST_PTX_VERSION && !is_ptx_version(version)))
        expect(parser, "a version of PTX, such as 86");
    else
        parser->options.target.ptx_version = version > NEWEST_PTX_VERSION ? 0 : (uint16_t)version;
}

static void check_triple(Parser *parser) {
    if (!string_is(parser->value, "nvptx64") &&
        !string_starts_with(parser->value, STRING("nvptx64-")))
        expect(parser, "nvptx64, the only machine that llptx compiles for");
}

static void set_level(Parser *parser) {
    parser->has_level = true;
    parser->options.level = number_up_to(parser, 3);
}

static void set_flush(Parser *parser) {
    parser->options.flush_to_zero = choice(parser);
}

static void set_denormal_mode(Parser *parser) {
    bool flushes = string_is(parser->value, "preserve-sign");
    if (!flushes && !string_is(parser->value, "ieee"))
        expect(parser, "ieee or preserve-sign");
    parser->options.flush_to_zero = flushes ? CHOICE_ON : CHOICE_OFF;
}

static void set_precise_division(Parser *parser) {
    parser->options.precise_division = choice(parser);
}

static void set_division_level(Parser *parser) {
    parser->options.precise_division = number_up_to(parser, 3) >= 2 ? CHOICE_ON : CHOICE_OFF;
}

static void set_precise_square_root(Parser *parser) {
    parser->options.precise_square_root = choice(parser);
}

static void set_contract(Parser *parser) {
    parser->options.contract = choice(parser);
}

static void set_contract_level(Parser *parser) {
    parser->options.contract = number_up_to(parser, 2) ? CHOICE_ON : CHOICE_OFF;
}

static void set_contract_mode(Parser *parser) {
    if (string_is(parser->value, "fast"))
        parser->options.contract = CHOICE_ON;
    else if (string_is(parser->value, "on"))
        parser->options.contract = CHOICE_FROM_IR;
    else if (string_is(parser->value, "off"))
        parser->options.contract = CHOICE_OFF;
    else
        expect(parser, "fast, on or off");
}

static void set_fast_math(Parser *parser) {
    parser->options.flush_to_zero = CHOICE_ON;
    parser->options.precise_division = CHOICE_OFF;
    parser->options.precise_square_root = CHOICE_OFF;
    parser->options.contract = CHOICE_ON;
}

static void keep_debug_information(Parser *parser) {
    parser->options.debug = DEBUG_FULL;
}

static void set_debug(Parser *parser) {
    parser->options.debug = DEBUG_FULL;
    if (!parser->has_level)
        parser->options.level = 0;
}

static void set_device_debug(Parser *parser) {
    parser->options.debug = DEBUG_FULL;
    parser->options.level = 0;
}

static void set_line_info(Parser *parser) {
    if (parser->options.debug == DEBUG_NONE)
        parser->options.debug = DEBUG_LINES;
}

static void set_max_registers(Parser *parser) {
    parser->options.max_registers = number_up_to(parser, UINT16_MAX);
}

static void set_jump_table_density(Parser *parser) {
    parser->options.jump_table_density = number_up_to(parser, 101);
}

static void disable_passes(Parser *parser) {
    parser->options.disabled_passes |= set_of_passes(parser);
}

static void dump_passes(Parser *parser) {
    parser->options.dumped_passes |= set_of_passes(parser);
}

static void set_verify_each(Parser *parser) {
    parser->options.verify_each_pass = true;
}

static void set_whole_program(Parser *parser) {
    parser->options.is_whole_program = true;
}

static void set_atomic_scope(Parser *parser) {
    parser->options.atomics_stay_on_device = string_is(parser->value, "device");
    if (!parser->options.atomics_stay_on_device && !string_is(parser->value, "system"))
        expect(parser, "system or device");
}

static void set_opencl(Parser *parser) {
    bool is_for_nvidia = string_is(parser->value, "nvidia");
    if (!is_for_nvidia && !string_is(parser->value, "llptx"))
        expect(parser, "llptx or nvidia");
    parser->options.opencl = is_for_nvidia ? OPENCL_FOR_NVIDIA : OPENCL_FOR_LLPTX;
    parser->options.is_whole_program = true;
    parser->options.atomics_stay_on_device = true; /* no memory is shared with the host */
}

static void set_openmp(Parser *parser) {
    parser->options.has_openmp = true;
}

static void refuse_lto(Parser *parser) {
    report(parser->diagnostics, 0,
           "option '%s' asks for NVIDIA's private LTO format; compile to PTX, which links with it",
           parser->word);
}

/* Any option may start with one dash or with two. */
typedef struct OptionInfo {
    const char *name;        /* ends in `=` if it takes a value */
    void (*apply)(Parser *); /* null for one that cannot change what the program does */
    const char *implied;     /* the value of one that is written without any */
} OptionInfo;

static const OptionInfo option_table[] = {
    /* libNVVM's, many of which nvcc shares */
    {"arch=", set_architecture, NULL},
    {"opt=", set_level, NULL},
    {"ftz=", set_flush, NULL},
    {"prec-div=", set_precise_division, NULL},
    {"prec-sqrt=", set_precise_square_root, NULL},
    {"fma=", set_contract, NULL},
    {"g", set_debug, NULL},
    {"generate-line-info", set_line_info, NULL},
    {"maxreg=", set_max_registers, NULL},
    {"jump-table-density=", set_jump_table_density, NULL},
    {"ptx-version-target=", set_ptx_version, NULL},
    {"gen-lto", refuse_lto, NULL},
    {"nvvm-latest", NULL, NULL},
    {"split-compile=", NULL, NULL},
    {"Ofast-compile=", NULL, NULL},
    {"w", NULL, NULL},
    {"Werror", NULL, NULL},
    {"device-c", NULL, NULL},
    /* nvcc's */
    {"gpu-architecture=", set_architecture, NULL},
    {"O0", set_level, "0"},
    {"O1", set_level, "1"},
    {"O2", set_level, "2"},
    {"O3", set_level, "3"},
    {"optimize=", set_level, NULL},
    {"use_fast_math", set_fast_math, NULL},
    {"fmad=", set_contract, NULL},
    {"G", set_device_debug, NULL},
    {"device-debug", set_device_debug, NULL},
    {"lineinfo", set_line_info, NULL},
    {"maxrregcount=", set_max_registers, NULL},
    /* llc's */
    {"mcpu=", set_architecture, NULL},
    {"mattr=", set_attributes, NULL},
    {"march=", check_triple, NULL},
    {"mtriple=", check_triple, NULL},
    {"O=", set_level, NULL},
    {"fp-contract=", set_contract_mode, NULL},
    {"denormal-fp-math-f32=", set_denormal_mode, NULL},
    {"nvptx-fma-level=", set_contract_level, NULL},
    {"nvptx-prec-divf32=", set_division_level, NULL},
    {"nvptx-prec-sqrtf32=", set_precise_square_root, NULL},
    {"nvptx-prec-sqrtf32", set_precise_square_root, "1"},
    {"verify-machineinstrs", set_verify_each, NULL},
    /* Ours */
    {"keep-debug-info", keep_debug_information, NULL},
    {"disable-pass=", disable_passes, NULL},
    {"dump-after=", dump_passes, NULL},
    {"whole-program", set_whole_program, NULL},
    {"atomic-scope=", set_atomic_scope, NULL},
    {"opencl-platform=", set_opencl, NULL},
    {"fopenmp", set_openmp, NULL},
    {"verify-each", set_verify_each, NULL},
};

static void parse_option(Parser *parser, const char *word) {
    String name = string_of(word);
    bool has_dash = string_consume(&name, "-");
    string_consume(&name, "-");
    const char *equals = memchr(name.data, '=', name.length);
    if (equals)
        name.length = (uint32_t)(equals + 1 - name.data);
    parser->word = word;
    for (size_t i = 0; has_dash && i < COUNT_OF(option_table); i++) {
        const OptionInfo *option = &option_table[i];
        if (!string_is(name, option->name))
            continue;
        parser->value = string_of(option->implied ? option->implied : name.data + name.length);
        if (option->apply)
            option->apply(parser);
        return;
    }
    Guess guess = {.typed = option_name(word)};
    for (size_t i = 0; has_dash && i < COUNT_OF(option_table); i++) {
        guess_consider(&guess, option_name(option_table[i].name));
        String known = string_of(option_table[i].name);
        if (string_starts_with(known, name) && known.data[name.length] == '=') {
            expect(parser, "a value, after '='");
            return;
        }
    }
    report(parser->diagnostics, 0, "unknown option '%s'%s", word,
           guess_hint(parser->diagnostics->arena, &guess, word));
}

static void check_ptx_version(Diagnostics *diagnostics, Target target) {
    unsigned first = first_ptx_version(target);
    if (target.ptx_version && target.ptx_version < first)
        report(diagnostics, 0, "sm_%u%.*s needs PTX %u.%u, but the options ask for %u.%u",
               target.architecture, target.variant != 0, &target.variant, first / 10, first % 10,
               target.ptx_version / 10U, target.ptx_version % 10U);
}

Options parse_options(Diagnostics *diagnostics, const char *const *words, size_t count) {
    Parser parser = {
        .diagnostics = diagnostics,
        .options = {.target = {.architecture = 75}, .level = 3, .jump_table_density = 50},
    };
    for (size_t i = 0; i < count; i++) {
        if (words && words[i])
            parse_option(&parser, words[i]);
        else
            report(diagnostics, 0, "option %zu is null", i);
    }
    check_ptx_version(diagnostics, parser.options.target);
    return parser.options;
}
