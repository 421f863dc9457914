// The mock's libmex, and its interpreter: `matlab FILE X...` loads a MEX file, calls it and clears
// it again for each X. It prints the API that the file asks for, and the result or the error.
#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>

extern "C" void mexErrMsgTxt(const char *message) {
    throw message;
}

static void call(void *file, double value) {
    using Entry = void(int, double **, int, const double **);
    using Version = void(unsigned *, unsigned *);
    unsigned release;
    unsigned api;
    reinterpret_cast<Version *>(dlsym(file, "mexfilerequiredapiversion"))(&release, &api);
    try {
        double *result;
        const double *argument = &value;
        reinterpret_cast<Entry *>(dlsym(file, "mexFunction"))(1, &result, 1, &argument);
        printf("%u %.15g\n", api, *result);
    } catch (const char *message) {
        printf("%u %s\n", api, message);
    }
}

int main(int count, char **words) {
    for (int i = 2; i < count; i++) {
        void *file = dlopen(words[1], RTLD_NOW);
        if (!file) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        call(file, strtod(words[i], nullptr));
        dlclose(file);
    }
}
