/* Reads nvcc's command line, and the usual parts of gcc's. Wrong usage ends the program. */
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include "toolkit/words.h"

/* What is to be made. Each mode stops the work sooner than those before it. */
typedef enum Mode {
    MODE_LINK,
    MODE_RUN,
    MODE_LIBRARY,
    MODE_DEVICE_LINK,
    MODE_OBJECT,
    MODE_FATBIN,
    MODE_CUBIN,
    MODE_PTX,
    MODE_PREPROCESS,
    MODE_DEPENDENCIES,
} Mode;

/* Sources come first, then the other files. */
typedef enum InputKind {
    INPUT_CUDA,
    INPUT_C,
    INPUT_CXX,
    INPUT_IR, /* device code */
    INPUT_PTX,
    INPUT_CUBIN,       /* or a fatbin: only for a device link */
    INPUT_BINARY,      /* an object, an archive or a shared library */
    INPUT_LIBRARY,     /* what follows -l */
    INPUT_LINKER_WORD, /* an option whose place among the files matters */
} InputKind;

typedef struct Input {
    InputKind kind;
    const char *text;
} Input;

/* Starts zeroed. A string that was not given is null. */
typedef struct BuildOptions {
    Mode mode;
    ARRAY(Input) inputs;
    const char *language; /* of -x */
    const char *output;
    const char *output_folder;

    const char *architecture; /* of -arch */
    Words codes;              /* of -code */
    Words gencodes;

    Words preprocessor; /* -D, -U, -I, -isystem and -include, one word each */
    const char *standard;
    const char *stream;
    const char *static_template_stubs; /* "true" or "false" */
    const char *hidden_kernels;        /* likewise */
    const char *host_compiler;
    Words host;     /* for the host's compiler */
    Words warnings; /* for clang alone */
    Words compiler; /* for `llptx ptx` */
    Words ptxas;
    Words fatbinary;
    Words nvlink;
    Words archive;
    const char *archiver;
    Words library_folders;
    const char *cudart;
    const char *cudadevrt;
    Words run_arguments;

    bool has_openmp;              /* -fopenmp itself, and not through -Xcompiler */
    bool offloads_nothing;        /* its target regions are for CPU threads */
    unsigned openmp_architecture; /* zero if none is named */
    Words openmp;                 /* for clang, with -fopenmp */

    const char *depfile;
    Words dependency_targets;
    bool writes_depfile;
    bool omits_system_headers;
    bool adds_phony_targets;

    const char *register_limit;
    const char *thread_limit;
    const char *keep_folder;
    bool links_device_code; /* -dlink, which may go with -cubin or -fatbin */
    bool is_relocatable;
    bool skips_device_link;
    bool is_partial_link;
    bool is_shared;
    bool for_simulator;
    bool has_fast_math;
    bool debugs_device;
    bool optimizes_debugged_device;
    bool has_line_info;
    bool keeps_device_functions;
    bool has_extended_lambdas;
    bool has_relaxed_constexpr;
    bool is_quiet;
    bool fails_on_warnings;
    bool shows_resources;
    bool reports;
    bool keeps;
    bool is_verbose;
    bool is_dry_run;
    bool wants_help;
    bool wants_version;
    bool lists_real_targets;
    bool lists_virtual_targets;
} BuildOptions;

/* Also takes words from options files, NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS. */
BuildOptions read_build_options(Arena *arena, Words words);

/* What one command line has read so far. Starts zeroed. */
typedef struct OptionsFiles {
    unsigned count;
    size_t size;
} OptionsFiles;

/* The words in a file of options. It is counted, so that one that names itself is an error. */
Words read_options_file(Arena *arena, const char *path, OptionsFiles *files);

/* Whether a word that starts with a dash is one of nvcc's options or ours. */
bool is_build_option(const char *word);

/* Whether the option's value is the word after it. */
bool takes_next_word(const char *word);

/* What a file holds, going by its name. */
InputKind kind_of_file(const char *path);
bool is_opencl_source(const char *path);

#endif
