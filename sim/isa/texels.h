/* What the instructions on textures and on surfaces share. */
#ifndef SIM_ISA_TEXELS_H
#define SIM_ISA_TEXELS_H

#include "sim/isa/opcodes.h"
#include "sim/run/images.h"

/* An instruction's operand in brackets. */
typedef struct Lookup {
    const View *view;
    unsigned axis_count;
    uint32_t layer;
    uint32_t coordinates[3]; /* integers, or the bits of floats */
} Lookup;

/* Faults if the handle names nothing. */
Lookup lookup_at(const Thread *thread, unsigned argument);

/* The type of a channel in memory. */
Type channel_type(const View *view);

/* The address of byte `x` of a row. */
static inline uintptr_t image_address(const Image *image, size_t x, size_t y, size_t z) {
    return image->start + (z * image->extent[1] + y) * image->pitch + x;
}

/* txq and suq. */
void query_view(const Thread *thread);

#endif
