/* Compiles the module in a file through libNVVM, and prints the PTX or else the log. */
#include <nvvm.h>
#include <stdio.h>

int main(int count, char **words) {
    static char buffer[1 << 20];
    FILE *file = count == 2 ? fopen(words[1], "rb") : NULL;
    if (!file)
        return 2;
    size_t size = fread(buffer, 1, sizeof buffer, file);
    fclose(file);
    nvvmProgram program;
    if (nvvmCreateProgram(&program) || nvvmAddModuleToProgram(program, buffer, size, "input"))
        return 2;
    nvvmResult result = nvvmCompileProgram(program, 1, (const char *[]){"-arch=compute_90"});
    (result ? nvvmGetProgramLog : nvvmGetCompiledResult)(program, buffer);
    fputs(buffer, stdout);
    nvvmDestroyProgram(&program);
    return result != NVVM_SUCCESS;
}
