/* The entry points that use a default stream exist twice. A program that is built with
 * `--default-stream per-thread` calls them by names that end in _ptsz (those that take a stream) or
 * _ptds (the others). So the files of this folder are compiled twice, once with PER_THREAD. */
#ifndef CUDART_STREAMED_DEFAULT_STREAM_H
#define CUDART_STREAMED_DEFAULT_STREAM_H

#include "cudart/runtime.h"

#ifdef PER_THREAD
#define PTSZ(name) name##_ptsz
#define PTDS(name) name##_ptds
#define DEFAULT_STREAM ((CUstream)2)
#else
#define PTSZ(name) name
#define PTDS(name) name
#define DEFAULT_STREAM ((CUstream)0)
#endif

static inline CUstream or_default(CUstream stream) {
    return stream ? stream : DEFAULT_STREAM;
}

/* Makes a synchronous call out of the result of an asynchronous one on the default stream. */
static inline cudaError_t wait_for(cudaError_t started) {
    return started ? started : DRIVER(cuStreamSynchronize, DEFAULT_STREAM);
}

#endif
