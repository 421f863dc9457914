// Part of each MEX file for Octave that has interleaved complex arrays, or is for Octave 10 or
// newer.
#include <cstring>
#include <mex.h>

// The marks are weak, since some sources define them too.
#ifdef LLPTX_OCTAVE_SOVERSION
// Octave refuses a file that does not name the version of liboctmex.
extern "C" __attribute__((weak)) const int __octave_mex_soversion__ = LLPTX_OCTAVE_SOVERSION;
#endif

#if MX_HAS_INTERLEAVED_COMPLEX
extern "C" __attribute__((weak)) const int __mx_has_interleaved_complex__ = 1;

// Octave 7 gives an interleaved complex array the memory of a real one, so that filling or copying
// it corrupts the heap. The linker's --wrap sends each call that makes an array through here.

static mxArray *with_room(mxArray *array) {
    if (array && mxIsComplex(array)) {
        size_t count = mxIsSparse(array) ? mxGetNzmax(array) : mxGetNumberOfElements(array);
        void *small = mxGetData(array);
        mxSetData(array, mxCalloc(count ? count : 1, mxGetElementSize(array)));
        mxFree(small);
    }
    return array;
}

#define WRAP(name, parameters, arguments)                                                          \
    extern "C" mxArray *__real_##name parameters;                                                  \
    extern "C" mxArray *__wrap_##name parameters {                                                 \
        return with_room(__real_##name arguments);                                                 \
    }
#define WRAP_MATRIX(name)                                                                          \
    WRAP(name, (mwSize m, mwSize n, mxClassID type, mxComplexity flag), (m, n, type, flag))
#define WRAP_ARRAY(name)                                                                           \
    WRAP(name, (mwSize rank, const mwSize *sizes, mxClassID type, mxComplexity flag),              \
         (rank, sizes, type, flag))

WRAP(mxCreateDoubleMatrix_interleaved, (mwSize m, mwSize n, mxComplexity flag), (m, n, flag))
WRAP(mxCreateSparse_interleaved, (mwSize m, mwSize n, mwSize room, mxComplexity flag),
     (m, n, room, flag))
WRAP_MATRIX(mxCreateNumericMatrix_interleaved)
WRAP_MATRIX(mxCreateUninitNumericMatrix_interleaved)
WRAP_ARRAY(mxCreateNumericArray_interleaved)
WRAP_ARRAY(mxCreateUninitNumericArray_interleaved)

extern "C" mxArray *__real_mxDuplicateArray(const mxArray *array);
extern "C" mxArray *__wrap_mxDuplicateArray(const mxArray *array);

static mxArray *copy_sparse(const mxArray *array) {
    size_t columns = mxGetN(array);
    size_t count = mxGetJc(array)[columns];
    mxArray *copy =
        __wrap_mxCreateSparse_interleaved(mxGetM(array), columns, mxGetNzmax(array), mxCOMPLEX);
    memcpy(mxGetJc(copy), mxGetJc(array), (columns + 1) * sizeof(mwIndex));
    memcpy(mxGetIr(copy), mxGetIr(array), count * sizeof(mwIndex));
    memcpy(mxGetData(copy), mxGetData(array), count * mxGetElementSize(array));
    return copy;
}

static mxArray *copy_full(const mxArray *array) {
    mxArray *copy = __wrap_mxCreateNumericArray_interleaved(
        mxGetNumberOfDimensions(array), mxGetDimensions(array), mxGetClassID(array), mxCOMPLEX);
    if (!mxIsEmpty(array))
        memcpy(mxGetData(copy), mxGetData(array),
               mxGetNumberOfElements(array) * mxGetElementSize(array));
    return copy;
}

static mxArray *copy_cells(const mxArray *array) {
    mxArray *copy = mxCreateCellArray(mxGetNumberOfDimensions(array), mxGetDimensions(array));
    for (size_t i = 0; i < mxGetNumberOfElements(array); i++)
        if (const mxArray *cell = mxGetCell(array, i))
            mxSetCell(copy, i, __wrap_mxDuplicateArray(cell));
    return copy;
}

static mxArray *copy_fields(const mxArray *array) {
    mxArray *copy =
        mxCreateStructArray(mxGetNumberOfDimensions(array), mxGetDimensions(array), 0, nullptr);
    for (int field = 0; field < mxGetNumberOfFields(array); field++) {
        mxAddField(copy, mxGetFieldNameByNumber(array, field));
        for (size_t i = 0; i < mxGetNumberOfElements(array); i++)
            if (const mxArray *value = mxGetFieldByNumber(array, i, field))
                mxSetFieldByNumber(copy, i, field, __wrap_mxDuplicateArray(value));
    }
    return copy;
}

mxArray *__wrap_mxDuplicateArray(const mxArray *array) {
    if (mxIsCell(array))
        return copy_cells(array);
    if (mxIsStruct(array))
        return copy_fields(array);
    if (mxIsComplex(array))
        return mxIsSparse(array) ? copy_sparse(array) : copy_full(array);
    return __real_mxDuplicateArray(array);
}
#endif
