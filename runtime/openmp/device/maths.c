/* <math.h> by way of libdevice, and <complex.h>. */
#include "runtime.h"

int abs(int x) {
    return x < 0 ? -x : x;
}

long labs(long x) {
    return x < 0 ? -x : x;
}

long long llabs(long long x) {
    return labs(x);
}

#define Real double
#define NAME(name) name
#define MULTIPLY __muldc3
#define DIVIDE __divdc3
#include "maths.h"

#define Real float
#define NAME(name) name##f
#define MULTIPLY __mulsc3
#define DIVIDE __divsc3
#include "maths.h"
