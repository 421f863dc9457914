#include "driver/options.h"

#include "driver/files.h"
#include "driver/messages.h"
#include "driver/openmp.h"
#include "support/spelling.h"
#include "toolkit/locations.h"

#include <ctype.h>
#include <strings.h>

enum { MOST_OPTIONS_FILES = 1000, MOST_OPTIONS_BYTES = 16 << 20 };

static const char SPACES[] = " \t\r\n";

typedef struct Option Option;

typedef struct Parser {
    Arena *arena;
    BuildOptions options;
    Words pending;        /* the words yet to be read, the next one last */
    const char *word;     /* the option, as it was written */
    const Option *option; /* its row */
    const char *value;
    const char *mode_word; /* the option that chose the mode */
    OptionsFiles files;
    bool forwards_unknown;
    Words unknown;
} Parser;

typedef enum Form {
    FLAG,
    VALUE,  /* `-name VALUE` or `-name=VALUE` */
    JOINED, /* those, or `-nameVALUE` with the short name */
} Form;

/* Either name may have one dash or two. */
struct Option {
    const char *short_name;
    const char *long_name;
    Form form;
    void (*apply)(Parser *); /* null for one that cannot change the result */
    size_t field;            /* an offset in BuildOptions; for set_mode, a Mode */
    const char *text;        /* as each function says */
};

static void *field(Parser *parser) {
    return (char *)&parser->options + parser->option->field;
}

static Words split_value(const Parser *parser, const char *separators) {
    return split_words(parser->arena, string_of(parser->value), separators);
}

/* Quotes count only around the whole of a path or a name, since it may have one of its own. */
static Words split_list(const Parser *parser) {
    if (parser->value[0] == '"' || strchr(parser->value, ','))
        return split_value(parser, ",");
    return copy_words(parser->arena, WORDS(parser->value));
}

static void check_choice(const Parser *parser, const char *choices) {
    if (!has_word(split_words(parser->arena, string_of(choices), ", "), parser->value))
        die(EXIT_USAGE, "-%s takes one of %s; not '%s'", parser->option->short_name, choices,
            parser->value);
}

static void set_flag(Parser *parser) {
    *(bool *)field(parser) = true;
}

static void set_switch(Parser *parser) {
    check_choice(parser, "true, false");
    *(bool *)field(parser) = strcmp(parser->value, "true") == 0;
}

/* `text` lists the values allowed, if not all are. */
static void set_string(Parser *parser) {
    if (parser->option->text)
        check_choice(parser, parser->option->text);
    *(const char **)field(parser) = parser->value;
}

static void set_number(Parser *parser) {
    size_t digits = strspn(parser->value, "0123456789");
    if (parser->value[digits] || digits > 6)
        die(EXIT_USAGE, "-%s takes a number, not '%s'", parser->option->short_name, parser->value);
    set_string(parser);
}

/* Adds `text`, with the value after it. */
static void append(Parser *parser) {
    add_word(parser->arena, field(parser),
             arena_format(parser->arena, "%s%s", parser->option->text, parser->value));
}

/* The same for each item of a list. */
static void append_items(Parser *parser) {
    Words items = split_list(parser);
    for (uint32_t i = 0; i < items.count; i++) {
        parser->value = items.items[i];
        append(parser);
    }
}

/* nvcc hands these to a shell, so quotes and spaces count as well as commas. */
static Words split_forwarded(const Parser *parser) {
    Words words = {0};
    Words items = split_value(parser, ", \t");
    for (uint32_t i = 0; i < items.count; i++) {
        const char *item = items.items[i];
        if (item[0] == '-' && strstr(item, " -"))
            add_words(parser->arena, &words, split_words(parser->arena, string_of(item), SPACES));
        else
            add_word(parser->arena, &words, item);
    }
    return words;
}

static void forward(Parser *parser) {
    add_words(parser->arena, field(parser), split_forwarded(parser));
}

static void add_input(Parser *parser, InputKind kind, const char *text) {
    ARRAY_PUSH(parser->arena, &parser->options.inputs, (Input){kind, text});
}

static void add_host_word(Parser *parser, const char *word) {
    if (starts_with(word, "-Wl,"))
        add_input(parser, INPUT_LINKER_WORD, word);
    else
        add_word(parser->arena, &parser->options.host, word);
}

static void push_words(Parser *parser, Words words) {
    for (uint32_t i = words.count; i-- > 0;)
        add_word(parser->arena, &parser->pending, words.items[i]);
}

/* Options for depfiles are taken as our own, since a compiler sees only temporary outputs. */
static void forward_to_host(Parser *parser) {
    Words words = split_forwarded(parser);
    for (uint32_t i = 0; i < words.count; i++) {
        if (!starts_with(words.items[i], "-M")) {
            add_host_word(parser, words.items[i]);
            continue;
        }
        bool has_value = takes_next_word(words.items[i]) && i + 1 < words.count;
        push_words(parser, (Words){words.items + i, 1 + has_value, 0});
        i += has_value;
    }
}

static void forward_to_linker(Parser *parser) {
    Words words = split_forwarded(parser);
    for (uint32_t i = 0; i < words.count; i++) {
        add_input(parser, INPUT_LINKER_WORD, "-Xlinker");
        add_input(parser, INPUT_LINKER_WORD, words.items[i]);
    }
}

static void add_libraries(Parser *parser) {
    Words names = split_list(parser);
    for (uint32_t i = 0; i < names.count; i++)
        add_input(parser, INPUT_LIBRARY, names.items[i]);
}

/* A comma starts another macro, as for nvcc, if it is outside quotes and brackets and a name
 * follows it. `\,` is a plain comma. */
static void define_macros(Parser *parser) {
    Text macro = {.escape = parser->arena->escape};
    int depth = 0;
    bool is_quoted = false;
    for (const char *next = parser->value;; next++) {
        bool is_before_name = *next && (isalpha((unsigned char)next[1]) || next[1] == '_');
        if (!*next || (*next == ',' && !depth && !is_quoted && is_before_name)) {
            const char *text = finish_text(parser->arena, &macro).data;
            add_word(parser->arena, field(parser), arena_format(parser->arena, "-D%s", text));
            if (!*next)
                return;
            continue;
        }
        next += next[0] == '\\' && next[1] == ',';
        is_quoted ^= *next == '"';
        if (!is_quoted)
            depth += (strchr("({<", *next) != NULL) - (depth && strchr(")}>", *next));
        text_char(&macro, *next);
    }
}

static void set_mode(Parser *parser) {
    Mode old = parser->options.mode;
    Mode mode = (Mode)parser->option->field;
    /* -c yields to a phase that ends sooner, since build systems add those to a compile's line. */
    if (parser->mode_word && old != mode && old != MODE_OBJECT && mode != MODE_OBJECT &&
        (old < MODE_PREPROCESS || mode < MODE_PREPROCESS))
        die(EXIT_USAGE, "'%s' and '%s' ask for different outputs", parser->mode_word, parser->word);
    if (mode >= old)
        parser->options.mode = mode;
    parser->mode_word = parser->word;
}

static void compile_relocatable(Parser *parser) {
    set_mode(parser);
    parser->options.is_relocatable = true;
}

static void compile_whole(Parser *parser) {
    set_mode(parser);
    parser->options.is_relocatable = false;
}

static void list_user_headers(Parser *parser) {
    set_mode(parser);
    parser->options.omits_system_headers = true;
}

static void write_user_headers(Parser *parser) {
    parser->options.writes_depfile = true;
    parser->options.omits_system_headers = true;
}

static void set_fast_math(Parser *parser) {
    parser->options.has_fast_math = true;
    /* -ftz and the like override it, wherever they stand. */
    Words others = parser->options.compiler;
    parser->options.compiler = copy_words(parser->arena, WORDS("--use_fast_math"));
    add_words(parser->arena, &parser->options.compiler, others);
}

static void set_float_rule(Parser *parser) {
    check_choice(parser, "true, false");
    append(parser);
}

static void set_device_optimization(Parser *parser) {
    check_choice(parser, "on");
    set_flag(parser);
}

static void make_warnings_errors(Parser *parser) {
    static const char *const kinds[][2] = {
        {"all-warnings", "-Werror"},
        {"reorder", "-Werror=reorder"},
        {"deprecated-declarations", "-Werror=deprecated-declarations"},
        {"cross-execution-space-call", NULL}, /* always an error */
        {"default-stream-launch", NULL},
        {"missing-launch-bounds", NULL},
        {"ext-lambda-captures-this", NULL},
    };
    Words names = split_list(parser);
    for (uint32_t i = 0; i < names.count; i++) {
        parser->options.fails_on_warnings |= strcmp(names.items[i], "all-warnings") == 0;
        size_t kind = 0;
        while (kind < COUNT_OF(kinds) && strcmp(kinds[kind][0], names.items[i]) != 0)
            kind++;
        if (kind == COUNT_OF(kinds))
            add_host_word(parser, arena_format(parser->arena, "-Werror=%s", names.items[i]));
        else if (kinds[kind][1])
            add_word(parser->arena, &parser->options.warnings, kinds[kind][1]);
    }
}

static void forward_unknown(Parser *parser) {
    parser->forwards_unknown = true;
}

Words read_options_file(Arena *arena, const char *path, OptionsFiles *files) {
    String text = read_file_within(arena, path, MOST_OPTIONS_BYTES);
    files->size += text.length;
    if (++files->count > MOST_OPTIONS_FILES || files->size > MOST_OPTIONS_BYTES)
        die(EXIT_USAGE, "more than %d options files, or %d MiB of them; does '%s' name itself?",
            MOST_OPTIONS_FILES, MOST_OPTIONS_BYTES >> 20, path);
    string_consume(&text, BYTE_ORDER_MARK);
    return split_words(arena, text, SPACES);
}

static void push_file(Parser *parser, const char *path) {
    push_words(parser, read_options_file(parser->arena, path, &parser->files));
}

static void read_options_files(Parser *parser) {
    Words paths = split_list(parser);
    for (uint32_t i = paths.count; i-- > 0;)
        push_file(parser, paths.items[i]);
}

/* `text` says why, or what to use. */
static void refuse(Parser *parser) {
    die(EXIT_USAGE, "'%s' is not supported: %s", parser->word, parser->option->text);
}

static void refuse_if_true(Parser *parser) {
    check_choice(parser, "true, false");
    if (strcmp(parser->value, "true") == 0)
        refuse(parser);
}

static void check_machine(Parser *parser) {
    check_choice(parser, "64");
}

#define AT(name) offsetof(BuildOptions, name)

static const char PRIVATE_FORMAT[] = "its output is a private format of NVIDIA's; use -ptx or -c";
static const char OTHER_SYSTEM[] = "llptx builds for Linux only";
static const char NO_COUNTERPART[] = "it changes the code in a way that llptx does not";

static const Option OPTIONS[] = {
    /* What to make */
    {"link", "link", FLAG, set_mode, MODE_LINK, NULL},
    {"run", "run", FLAG, set_mode, MODE_RUN, NULL},
    {"lib", "lib", FLAG, set_mode, MODE_LIBRARY, NULL},
    {"dlink", "device-link", FLAG, set_flag, AT(links_device_code), NULL},
    {"c", "compile", FLAG, set_mode, MODE_OBJECT, NULL},
    {"dw", "device-w", FLAG, compile_whole, MODE_OBJECT, NULL},
    {"dc", "device-c", FLAG, compile_relocatable, MODE_OBJECT, NULL},
    {"fatbin", "fatbin", FLAG, set_mode, MODE_FATBIN, NULL},
    {"cubin", "cubin", FLAG, set_mode, MODE_CUBIN, NULL},
    {"ptx", "ptx", FLAG, set_mode, MODE_PTX, NULL},
    {"E", "preprocess", FLAG, set_mode, MODE_PREPROCESS, NULL},
    {"M", "generate-dependencies", FLAG, set_mode, MODE_DEPENDENCIES, NULL},
    {"MM", "generate-nonsystem-dependencies", FLAG, list_user_headers, MODE_DEPENDENCIES, NULL},
    {"o", "output-file", JOINED, set_string, AT(output), NULL},
    {"odir", "output-directory", VALUE, set_string, AT(output_folder), NULL},
    {"x", "x", JOINED, set_string, AT(language), "cu, cuda, c, c++"},
    {"shared", "shared", FLAG, set_flag, AT(is_shared), NULL},
    {"r", "relocatable-link", FLAG, set_flag, AT(is_partial_link), NULL},
    {"rdc", "relocatable-device-code", VALUE, set_switch, AT(is_relocatable), NULL},
    {"nodlink", "no-device-link", FLAG, set_flag, AT(skips_device_link), NULL},
    {"sim", "sim", FLAG, set_flag, AT(for_simulator), NULL},
    /* Depfiles */
    {"MD", "generate-dependencies-with-compile", FLAG, set_flag, AT(writes_depfile), NULL},
    {"MMD", "generate-nonsystem-dependencies-with-compile", FLAG, write_user_headers, 0, NULL},
    {"MF", "dependency-output", JOINED, set_string, AT(depfile), NULL},
    {"MT", "dependency-target-name", JOINED, append, AT(dependency_targets), ""},
    {"MQ", "MQ", JOINED, append, AT(dependency_targets), ""},
    {"MP", "generate-dependency-targets", FLAG, set_flag, AT(adds_phony_targets), NULL},
    /* Architectures */
    {"arch", "gpu-architecture", VALUE, set_string, AT(architecture), NULL},
    {"code", "gpu-code", VALUE, forward, AT(codes), NULL},
    {"gencode", "generate-code", VALUE, append, AT(gencodes), ""},
    /* The language */
    {"D", "define-macro", JOINED, define_macros, AT(preprocessor), NULL},
    {"U", "undefine-macro", JOINED, append_items, AT(preprocessor), "-U"},
    {"I", "include-path", JOINED, append_items, AT(preprocessor), "-I"},
    {"isystem", "system-include", JOINED, append_items, AT(preprocessor), "-isystem"},
    {"iquote", "iquote", JOINED, append, AT(preprocessor), "-iquote"},
    {"idirafter", "idirafter", JOINED, append, AT(preprocessor), "-idirafter"},
    {"include", "pre-include", VALUE, append_items, AT(preprocessor), "--include="},
    {"std", "std", VALUE, set_string, AT(standard), NULL},
    {"default-stream", "default-stream", VALUE, set_string, AT(stream), "legacy, null, per-thread"},
    {"extended-lambda", "expt-extended-lambda", FLAG, set_flag, AT(has_extended_lambdas), NULL},
    {"expt-relaxed-constexpr", "expt-relaxed-constexpr", FLAG, set_flag, AT(has_relaxed_constexpr),
     NULL},
    {"ftemplate-depth", "ftemplate-depth", VALUE, append, AT(host), "-ftemplate-depth="},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", VALUE, append, AT(host),
     "-ftemplate-backtrace-limit="},
    /* Device code */
    {"use_fast_math", "use-fast-math", FLAG, set_fast_math, 0, NULL},
    {"ftz", "ftz", VALUE, set_float_rule, AT(compiler), "-ftz="},
    {"prec-div", "prec-div", VALUE, set_float_rule, AT(compiler), "-prec-div="},
    {"prec-sqrt", "prec-sqrt", VALUE, set_float_rule, AT(compiler), "-prec-sqrt="},
    {"fmad", "fmad", VALUE, set_float_rule, AT(compiler), "-fmad="},
    {"jtd", "jump-table-density", VALUE, append, AT(compiler), "-jump-table-density="},
    {"maxrregcount", "maxrregcount", VALUE, set_number, AT(register_limit), NULL},
    {"G", "device-debug", FLAG, set_flag, AT(debugs_device), NULL},
    {"dopt", "dopt", VALUE, set_device_optimization, AT(optimizes_debugged_device), NULL},
    {"lineinfo", "generate-line-info", FLAG, set_flag, AT(has_line_info), NULL},
    {"keep-device-functions", "keep-device-functions", FLAG, set_flag, AT(keeps_device_functions),
     NULL},
    {"split-compile", "split-compile", VALUE, append, AT(ptxas), "--split-compile="},
    {"e", "entries", VALUE, append, AT(ptxas), "--entry="},
    {"res-usage", "resource-usage", FLAG, set_flag, AT(shows_resources), NULL},
    {"no-compress", "no-compress", FLAG, append, AT(fatbinary), "--compress=false"},
    {"compress-mode", "compress-mode", VALUE, append, AT(fatbinary), "--compress-mode="},
    {"report", "report", FLAG, set_flag, AT(reports), NULL},
    /* Host code */
    {"ccbin", "compiler-bindir", VALUE, set_string, AT(host_compiler), NULL},
    {"O", "O", FLAG, append, AT(host), "-O1"},
    {"O", "optimize", JOINED, append, AT(host), "-O"},
    {"g", "debug", FLAG, append, AT(host), "-g"},
    {"pg", "profile", FLAG, append, AT(host), "-pg"},
    {"noeh", "no-exceptions", FLAG, append, AT(host), "-fno-exceptions"},
    {"static-global-template-stub", "static-global-template-stub", VALUE, set_string,
     AT(static_template_stubs), "true, false"},
    {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", VALUE,
     set_string, AT(hidden_kernels), "true, false"},
    {"m", "machine", VALUE, check_machine, 0, NULL},
    {"m64", "m64", FLAG, NULL, 0, NULL},
    {"m32", "m32", FLAG, refuse, 0, "CUDA is for 64-bit programs only"},
    /* Linking */
    {"l", "library", JOINED, add_libraries, 0, NULL},
    {"L", "library-path", JOINED, append_items, AT(library_folders), ""},
    {"cudart", "cudart", VALUE, set_string, AT(cudart), "none, shared, static"},
    {"cudadevrt", "cudadevrt", VALUE, set_string, AT(cudadevrt), "none, static"},
    {"arbin", "archiver-binary", VALUE, set_string, AT(archiver), NULL},
    {"run-args", "run-args", VALUE, forward, AT(run_arguments), NULL},
    /* For one tool */
    {"Xcompiler", "compiler-options", VALUE, forward_to_host, 0, NULL},
    {"Xlinker", "linker-options", VALUE, forward_to_linker, 0, NULL},
    {"Xarchive", "archive-options", VALUE, forward, AT(archive), NULL},
    {"Xptxas", "ptxas-options", VALUE, forward, AT(ptxas), NULL},
    {"Xnvlink", "nvlink-options", VALUE, forward, AT(nvlink), NULL},
    {"Xfatbin", "fatbin-options", VALUE, forward, AT(fatbinary), NULL},
    {"Xllptx", "llptx-options", VALUE, forward, AT(compiler), NULL},
    {"forward-unknown-to-host-compiler", "forward-unknown-opts", FLAG, forward_unknown, 0, NULL},
    {"forward-unknown-to-host-linker", "forward-unknown-opts", FLAG, forward_unknown, 0, NULL},
    /* Warnings */
    {"w", "disable-warnings", FLAG, set_flag, AT(is_quiet), NULL},
    {"Wreorder", "Wreorder", FLAG, append, AT(warnings), "-Wreorder"},
    {"Wno-deprecated-declarations", "Wno-deprecated-declarations", FLAG, append, AT(host),
     "-Wno-deprecated-declarations"},
    {"Werror", "Werror", VALUE, make_warnings_errors, 0, NULL},
    /* The driver itself */
    {"optf", "options-file", VALUE, read_options_files, 0, NULL},
    {"t", "threads", JOINED, set_number, AT(thread_limit), NULL},
    {"keep", "save-temps", FLAG, set_flag, AT(keeps), NULL},
    {"keep-dir", "keep-dir", VALUE, set_string, AT(keep_folder), NULL},
    {"v", "verbose", FLAG, set_flag, AT(is_verbose), NULL},
    {"dryrun", "dry-run", FLAG, set_flag, AT(is_dry_run), NULL},
    {"h", "help", FLAG, set_flag, AT(wants_help), NULL},
    {"V", "version", FLAG, set_flag, AT(wants_version), NULL},
    {"code-ls", "list-gpu-code", FLAG, set_flag, AT(lists_real_targets), NULL},
    {"arch-ls", "list-gpu-arch", FLAG, set_flag, AT(lists_virtual_targets), NULL},
    /* Those that cannot change what the program does */
    {"allow-unsupported-compiler", "use-local-env", FLAG, NULL, 0, NULL},
    {"objtemp", "objdir-as-tempdir", FLAG, NULL, 0, NULL},
    {"jobserver", "jobserver", FLAG, NULL, 0, NULL},
    {"split-compile-extended", "split-compile-extended", VALUE, NULL, 0, NULL},
    {"Ofc", "Ofast-compile", VALUE, NULL, 0, NULL},
    {"dlto", "dlink-time-opt", FLAG, NULL, 0, NULL},
    {"lto", "gen-opt-lto", FLAG, NULL, 0, NULL},
    {"restrict", "extra-device-vectorization", FLAG, NULL, 0, NULL},
    {"src-in-ptx", "source-in-ptx", FLAG, NULL, 0, NULL},
    {"opt-info", "optimization-info", VALUE, NULL, 0, NULL},
    {"frandom-seed", "frandom-seed", VALUE, NULL, 0, NULL},
    {"nohdinitlist", "no-host-device-initializer-list", FLAG, NULL, 0, NULL},
    {"nohdmoveforward", "no-host-device-move-forward", FLAG, NULL, 0, NULL},
    {"noprof", "dont-use-profile", FLAG, NULL, 0, NULL},
    {"no-align-double", "force-cl-env-setup", FLAG, NULL, 0, NULL},
    {"Wno-deprecated-gpu-targets", "Wdefault-stream-launch", FLAG, NULL, 0, NULL},
    {"Wmissing-launch-bounds", "Wext-lambda-captures-this", FLAG, NULL, 0, NULL},
    {"err-no", "display-error-number", FLAG, NULL, 0, NULL},
    {"no-err-no", "no-display-error-number", FLAG, NULL, 0, NULL},
    {"brief-diag", "brief-diagnostics", VALUE, NULL, 0, NULL},
    {"diag-suppress", "diag-warn", VALUE, NULL, 0, NULL},
    {"diag-error", "Xcudafe", VALUE, NULL, 0, NULL},
    /* Those that we cannot honour */
    {"cuda", "cuda", FLAG, refuse, 0, "llptx makes no C++ from CUDA; use -c"},
    {"optix-ir", "optix-ir", FLAG, refuse, 0, PRIVATE_FORMAT},
    {"ltoir", "ltoir", FLAG, refuse, 0, PRIVATE_FORMAT},
    {"openmp", "openmp", FLAG, refuse, 0, "use -fopenmp"}, /* and not -o penmp */
    {"ewp", "extensible-whole-program", FLAG, refuse, 0, "use -rdc=true"},
    {"clean", "clean-targets", FLAG, refuse, 0, "remove the outputs with rm"},
    {"ldir", "libdevice-directory", VALUE, refuse, 0, "set CUDA_HOME to choose the toolkit"},
    {"target-dir", "target-directory", VALUE, refuse, 0, "llptx builds for this machine only"},
    {"Xcicc", "cicc-options", VALUE, refuse, 0, "llptx does not run cicc"},
    {"time", "fdevice-time-trace", VALUE, refuse, 0, "-v shows the steps"},
    {"fdevice-syntax-only", "fdevice-syntax-only", FLAG, refuse, 0, "use -ptx"},
    {"sanitize", "sanitize", VALUE, refuse, 0, NO_COUNTERPART},
    {"device-stack-protector", "device-stack-protector", VALUE, refuse_if_true, 0, NO_COUNTERPART},
    {"reloc-ptx", "relocatable-ptx", FLAG, refuse, 0, NO_COUNTERPART},
    {"astoolspatch", "compile-as-tools-patch", FLAG, refuse, 0, NO_COUNTERPART},
    {"hls", "host-linker-script", VALUE, refuse, 0, "use -dlink"},
    {"aug-hls", "augment-host-linker-script", FLAG, refuse, 0, "use -dlink"},
    {"idp", "input-drive-prefix", VALUE, refuse, 0, OTHER_SYSTEM},
    {"ddp", "dependency-drive-prefix", VALUE, refuse, 0, OTHER_SYSTEM},
    {"dp", "drive-prefix", VALUE, refuse, 0, OTHER_SYSTEM},
    {"qpp-config", "qpp-config", VALUE, refuse, 0, OTHER_SYSTEM},
};

/* The row for a word, and in `*value` what the word holds beyond the name, or null. */
static const Option *find_option(const char *word, const char **value) {
    const char *name = word + 1 + (word[1] == '-');
    size_t length = strcspn(name, "=");
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        String written = {name, (uint32_t)length};
        if ((string_is(written, option->short_name) || string_is(written, option->long_name)) &&
            (option->form != FLAG || !name[length])) {
            *value = name[length] ? name + length + 1 : NULL;
            return option;
        }
    }
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        if (option->form == JOINED && starts_with(word + 1, option->short_name)) {
            *value = word + 1 + strlen(option->short_name);
            return option;
        }
    }
    return NULL;
}

bool takes_next_word(const char *word) {
    const char *value;
    const Option *option = word[0] == '-' ? find_option(word, &value) : NULL;
    return option && option->form != FLAG && !value && option->apply != make_warnings_errors;
}

bool is_build_option(const char *word) {
    return find_option(word, &(const char *){0});
}

static const char *hint_for(Arena *arena, const char *word) {
    Guess guess = {.typed = option_name(word)};
    for (const Option *option = OPTIONS; option < OPTIONS + COUNT_OF(OPTIONS); option++) {
        guess_consider(&guess, string_of(option->short_name));
        guess_consider(&guess, string_of(option->long_name));
    }
    return guess_hint(arena, &guess, word);
}

static bool is_gcc_option(Arena *arena, const char *word) {
    if (starts_with_any(word, WORDS("-max", "-gen", "-gpu")) && *hint_for(arena, word))
        return false;
    return starts_with_any(word, WORDS("-f", "-W", "-m", "-g", "-pedantic", "-static", "-nostd",
                                       "-B", "--sysroot=", "--param=", "-stdlib=")) ||
           has_word(WORDS("-pthread", "-pipe", "-rdynamic", "-s", "-pie", "-no-pie", "-ansi",
                          "--coverage", "-P", "-C", "-dM", "-dD", "-H"),
                    word);
}

/* gcc's -Werror stands alone, where nvcc's has a list after it. */
static bool is_bare_werror(const Parser *parser) {
    const char *next = parser->pending.count ? ARRAY_LAST(&parser->pending) : "-";
    return strcmp(parser->word, "-Werror") == 0 && (next[0] == '-' || strpbrk(next, "./"));
}

static void read_option(Parser *parser) {
    const char *word = parser->word;
    if (take_openmp_option(parser->arena, &parser->options, word))
        return;
    parser->option = is_bare_werror(parser) ? NULL : find_option(word, &parser->value);
    if (!parser->option) {
        if (!is_gcc_option(parser->arena, word))
            add_word(parser->arena, &parser->unknown, word);
        add_host_word(parser, word);
        return;
    }
    if (parser->option->form == FLAG)
        parser->value = "";
    else if (!parser->value && parser->pending.count)
        parser->value = ARRAY_POP(&parser->pending);
    bool may_be_empty = parser->option->form == FLAG || parser->option->short_name[0] == 'X';
    if (!parser->value || (!*parser->value && !may_be_empty))
        die(EXIT_USAGE, "'%s' needs a value", word);
    if (parser->option->apply)
        parser->option->apply(parser);
}

bool is_opencl_source(const char *path) {
    const char *suffix = strrchr(base_name(path), '.');
    return suffix && strcmp(suffix, ".cl") == 0;
}

InputKind kind_of_file(const char *path) {
    static const struct {
        const char *suffix;
        InputKind kind;
    } suffixes[] = {
        {".cu", INPUT_CUDA},      {".c", INPUT_C},     {".cpp", INPUT_CXX}, {".cc", INPUT_CXX},
        {".cxx", INPUT_CXX},      {".c++", INPUT_CXX}, {".ll", INPUT_IR},   {".i", INPUT_C},
        {".ii", INPUT_CXX},       {".bc", INPUT_IR},   {".ptx", INPUT_PTX}, {".cubin", INPUT_CUBIN},
        {".fatbin", INPUT_CUBIN},
    };
    const char *suffix = strrchr(base_name(path), '.');
    if (suffix && strcmp(suffix, ".C") == 0)
        return INPUT_CXX;
    for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i].suffix) == 0)
            return suffixes[i].kind;
    return INPUT_BINARY;
}

/* -x speaks for all the files, wherever it stands, but for objects and libraries. */
static void apply_language(BuildOptions *options) {
    const char *language = options->language;
    for (uint32_t i = 0; language && i < options->inputs.count; i++) {
        Input *input = &options->inputs.items[i];
        const char *name = base_name(input->text);
        const char *suffix = strrchr(name, '.');
        bool is_linked =
            strstr(name, ".so.") || (suffix && has_word(WORDS(".o", ".a", ".so"), suffix));
        if (input->kind <= INPUT_CXX || (input->kind == INPUT_BINARY && !is_linked))
            input->kind = language[1] == 'u' ? INPUT_CUDA : language[1] ? INPUT_CXX : INPUT_C;
    }
}

static void push_variable(Parser *parser, const char *name) {
    if (setting(name))
        push_words(parser, split_words(parser->arena, string_of(setting(name)), SPACES));
}

BuildOptions read_build_options(Arena *arena, Words words) {
    Parser parser = {.arena = arena, .options = {.host_compiler = setting("NVCC_CCBIN")}};
    push_variable(&parser, "NVCC_APPEND_FLAGS");
    push_words(&parser, words);
    push_variable(&parser, "NVCC_PREPEND_FLAGS");
    while (parser.pending.count) {
        const char *word = parser.word = ARRAY_POP(&parser.pending);
        if (word[0] == '@')
            push_file(&parser, word + 1);
        else if (word[0] == '-' && word[1])
            read_option(&parser);
        else if (word[0])
            add_input(&parser, kind_of_file(word), word);
    }
    if (parser.unknown.count && !parser.forwards_unknown) {
        const char *hint = hint_for(arena, parser.unknown.items[0]);
        die(EXIT_USAGE, "unknown option '%s'%s", parser.unknown.items[0],
            *hint ? hint : "; -Xcompiler passes one to the host's compiler");
    }
    apply_language(&parser.options);
    Mode *mode = &parser.options.mode;
    if (parser.options.links_device_code && *mode != MODE_CUBIN && *mode != MODE_FATBIN)
        *mode = MODE_DEVICE_LINK;
    parser.options.is_relocatable |= parser.options.links_device_code;
    return parser.options;
}
