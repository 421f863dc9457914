/* OpenMP offload. Each object carries its device code as IR. The link gathers that, compiles it all
 * to one PTX module with the device's runtime, and puts the PTX in the program. */
#ifndef DRIVER_OPENMP_H
#define DRIVER_OPENMP_H

#include "driver/plan.h"

/* openmp_options.c: takes the word if it is one of clang's or gcc's options for offloading. */
bool take_openmp_option(Arena *arena, BuildOptions *options, const char *word);

/* Why this clang cannot build OpenMP programs, and the command that mends it. Null if it can. */
const char *openmp_obstacle(Arena *arena, const Clang *clang, const char **remedy);

/* LLVM's runtime for CPU threads, or null. */
const char *find_libomp(Arena *arena, const Clang *clang);

/* Adds the steps for a C or C++ source, as far as the mode goes, and returns the last. */
Step *plan_openmp_source(Plan *plan, Unit *unit);

/* openmp_directives.c: has a step that reads a source refuse what clang compiles wrongly. */
void check_openmp_directives(Plan *plan, const Unit *unit, Step *reading);

/* openmp_host_ir.c: whether a host's object may need its IR edited, and the edit of that text. */
bool may_need_mending(String object);
String mend_host_ir(Arena *arena, String ir);

/* openmp_link.c: has a link step, whose command is complete, add the device code. */
void link_device_code(Plan *plan, Step *link);

/* Adds the step that compiles one source's device IR alone. */
Step *plan_openmp_ptx(Plan *plan, const Unit *unit, Step *ir, unsigned architecture);

#define OPENMP_RUNTIME "libllptx-openmp.so"

/* The section that holds the IR. Once linked, it is a run of these, each followed by a name that
 * ends in a NUL and by the IR, and then padded to eight bytes. */
#define DEVICE_CODE_SECTION ".llvm.offloading"

typedef struct DeviceCodeHeader {
    uint32_t architecture;
    uint32_t name_size;
    uint64_t size;
} DeviceCodeHeader;

/* The first with the independent threads that the runtime needs, and that CUDA 13 supports. */
enum { OPENMP_ARCHITECTURE = 75 };

#endif
