/* The device's C library agrees with the host's. */
#include "check.h"

#include <complex.h>
#include <math.h>

enum { REALS = 16, COMPLEXES = 20 };

static void compute(double x, double complex z, double *reals, double complex *complexes) {
    int exponent;
    const double own_reals[REALS] = {sin(x),
                                     cosf((float)x),
                                     exp(x),
                                     log1p(x),
                                     pow(x, 2.5),
                                     atan2(x, 3),
                                     tgamma(x),
                                     fmod(x, 0.3),
                                     cbrtf((float)x),
                                     erf(x),
                                     lround(x),
                                     floor(x),
                                     frexp(x, &exponent),
                                     hypot(x, 2),
                                     cabs(z),
                                     carg(z)};
    const double complex own[COMPLEXES] = {
        z * z,      x / z,     cexp(z),   clog(z),  csqrt(z),
        cpow(z, z), csin(z),   ccos(z),   ctan(z),  csinh(z),
        ccosh(z),   ctanh(z),  casin(z),  cacos(z), catan(z),
        casinh(z),  cacosh(z), catanh(z), conj(z),  cexpf((float complex)z) / (float complex)z};
    memcpy(reals, own_reals, sizeof own_reals);
    memcpy(complexes, own, sizeof own);
}

static void maths(void) {
    const double complex points[] = {0.3 + 0.8 * I, -2 + 0.5 * I, -0.7 - 3 * I, 1.5 - 0.01 * I};
    for (int k = 0; k < 4; k++) {
        double reals[2][REALS];
        double complex complexes[2][COMPLEXES];
        for (int side = 0; side < 2; side++) {
#pragma omp target if (side) map(reals, complexes)
            compute(0.4 + k, points[k], reals[side], complexes[side]);
        }
        for (int i = 0; i < REALS; i++)
            EQUAL(fabs(reals[0][i] - reals[1][i]) < 1e-6 ? -1 : i, -1);
        for (int i = 0; i < COMPLEXES; i++)
            EQUAL(cabs(complexes[0][i] / complexes[1][i] - 1) < (i < 19 ? 1e-13 : 1e-6) ? -1 : i,
                  -1);
    }
}

static void infinities(void) {
    double complex z = __builtin_complex((double)INFINITY, (double)INFINITY);
    double complex one = 1;
    double complex results[3];
#pragma omp target map(from : results)
    {
        results[0] = z * one;
        results[1] = one / z;
        results[2] = one / (one - 1);
    }
    EQUAL(creal(results[0]), INFINITY);
    EQUAL(cabs(results[1]), 0);
    EQUAL(creal(results[2]), INFINITY);
}

static void strings(void) {
    char text[16] = "sea";
    long results[6];
#pragma omp target map(text) map(from : results)
    {
        char *copy = calloc(16, 1);
        strcat(strcpy(copy, text), "shells");
        results[0] = (long)strlen(copy);
        results[1] = strrchr(copy, 'e') - strchr(copy, 'e');
        results[2] = strstr(copy, "ell") - copy;
        results[3] = strcmp(copy, text) > 0;
        results[4] = strncmp(copy, text, 3);
        results[5] = memcmp(text, copy, 4) < 0;
        strncpy(text, copy + 3, sizeof text);
        free(copy);
    }
    const long expected[] = {9, 4, 5, 1, 0, 1};
    for (int i = 0; i < 6; i++)
        EQUAL(results[i], expected[i]);
    EQUAL(strcmp(text, "shells"), 0);
}

static void run_cases(void) {
    RUN(maths)
    RUN(infinities)
    RUN(strings)
}
