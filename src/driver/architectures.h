/* Turns -arch, -code and -gencode, or their absence, into the device code that is to be made. */
#ifndef DRIVER_ARCHITECTURES_H
#define DRIVER_ARCHITECTURES_H

#include "driver/options.h"
#include "toolkit/cuda.h"

typedef struct Architecture {
    unsigned number; /* 90 for sm_90a */
    char variant[2]; /* "", "a" or "f" */
} Architecture;

typedef ARRAY(Architecture) Architectures;

/* One PTX module, and what is kept of it. */
typedef struct Image {
    Architecture virtual;
    Architectures real; /* those that ptxas is to make code for */
    bool keeps_ptx;
} Image;

typedef ARRAY(Image) Images;

/* At least one image, in rising order. Prints a note for each architecture that only PTX can serve,
 * and ends the program if nothing can. */
Images choose_images(Arena *arena, const BuildOptions *options, const Toolkit *toolkit);

/* As "sm_90a" for the prefix "sm_". */
const char *architecture_name(Arena *arena, const char *prefix, Architecture architecture);

/* The option that defines __CUDA_ARCH_LIST__. */
const char *architecture_list_macro(Arena *arena, Images images);

/* The plain architectures that the toolkit makes code for, in rising order. */
Architectures supported_architectures(Arena *arena, const Toolkit *toolkit);

/* The architecture itself or, if the compiler does not know it, the last one before it. */
Architecture nearest_known(Arena *arena, unsigned number);

#endif
