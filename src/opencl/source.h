/* Has clang turn OpenCL C into the text of LLVM IR, which suits any GPU. Passes on what clang says,
 * and ends the program if it fails. */
#ifndef OPENCL_SOURCE_H
#define OPENCL_SOURCE_H

#include "driver/stamps.h"
#include "opencl/request.h"

const char *parse_opencl_file(Arena *arena, const char *path, Words options);

/* `inputs` are a request's. Uses the cache, and adds to `stamps` the headers that were read. */
Answer parse_opencl_text(Arena *arena, Words inputs, Words options, Stamps *stamps);

/* Puts an answer in the cache, with the stamps, if they can vouch for it. */
void remember_answer(Arena *arena, const char *path, Answer answer, const Stamps *stamps);

#endif
