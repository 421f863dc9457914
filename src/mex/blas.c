#include "mex/blas.h"

#include "driver/files.h"
#include "driver/messages.h"
#include "mex/symbols.h"

#define WIDTH_ADVICE "declare them as LLPTX_BLAS_INT, which fits both MATLAB and Octave"

static bool has_wide_integers(const MexJob *job) {
    if (is_for_matlab(job))
        return true;
    const char *path = arena_format(job->arena, "%s/octave-config.h", job->interpreter.headers);
    return find_text(try_read_file(job->arena, path), "int64_t octave_f77_int_type");
}

const char *blas_integer_macro(const MexJob *job) {
    return has_wide_integers(job) ? "-DLLPTX_BLAS_INT=long" : "-DLLPTX_BLAS_INT=int";
}

const char *blas_library_name(const MexJob *job, const char *name) {
    if (has_word(WORDS("mwblas", "mwlapack"), name) && !is_for_matlab(job))
        die(EXIT_FAULT,
            "-l%s is MATLAB's library, and has 64-bit integers\nFor Octave use -l%s, and %s", name,
            name + strlen("mw"), WIDTH_ADVICE);
    if (!has_word(WORDS("blas", "lapack"), name) || !has_wide_integers(job))
        return name;
    note("-l%s is %s's own, whose integers have 64 bits; %s", name,
         is_for_matlab(job) ? "MATLAB" : "Octave", WIDTH_ADVICE);
    return is_for_matlab(job) ? arena_format(job->arena, "mw%s", name) : name;
}

/* Every BLAS or LAPACK has some of these, and nearly every library that needs one calls some. */
static bool has_blas_symbol(const MexJob *job, const char *path, SymbolSet set) {
    Words routines = WORDS("axpy_", "dot_", "scal_", "nrm2_", "gemv_", "gemm_", "trsm_", "gesv_",
                           "getrf_", "potrf_", "geqrf_", "gesvd_", "syev_");
    Words names = symbols_of(job->arena, path, set);
    for (uint32_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (*name && strchr("sdcz", *name) && has_word(routines, name + 1))
            return true;
    }
    return false;
}

static bool is_matlabs(const char *path) {
    return starts_with_any(base_name(path), WORDS("libmwblas.", "libmwlapack."));
}

/* A BLAS from an archive is safe alone, since the MEX file hides it. The dynamic linker would give
 * a shared one's callers MATLAB's routines. */
static void check_other_library(const MexJob *job, const char *path, bool links_matlabs) {
    if (!has_blas_symbol(job, path, SYMBOLS_EXPORTED)) {
        if (has_blas_symbol(job, path, SYMBOLS_IMPORTED) && (links_matlabs || !is_archive(path)))
            note("'%s' calls BLAS or LAPACK, and may get MATLAB's; it must have been built for "
                 "64-bit integers",
                 path);
    } else if (links_matlabs || !is_archive(path)) {
        die(EXIT_FAULT,
            "'%s' is another BLAS or LAPACK, and would mix with MATLAB's, which has 64-bit "
            "integers\nUse -lblas and -llapack for MATLAB's, or link only archives (.a) of the "
            "other",
            path);
    }
}

void check_blas(const MexJob *job, Words paths) {
    if (!is_for_matlab(job))
        return;
    bool links_matlabs = false;
    for (uint32_t i = 0; i < paths.count; i++)
        links_matlabs |= is_matlabs(paths.items[i]);
    if (links_matlabs && job->api == API_COMPATIBLE_DIMENSIONS)
        die(EXIT_USAGE, "MATLAB's BLAS and LAPACK need 64-bit sizes; drop -compatibleArrayDims");
    for (uint32_t i = 0; i < paths.count; i++)
        if (!starts_with(paths.items[i], arena_format(job->arena, "%s/", job->interpreter.root)))
            check_other_library(job, paths.items[i], links_matlabs);
}
