/* The least that any CUDA program does: the floor for the benchmark of a live query. */
#include <dlfcn.h>
#include <stddef.h>

int main(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_LAZY);
    int (*initialise)(unsigned) = library ? (int (*)(unsigned))dlsym(library, "cuInit") : NULL;
    return !initialise || initialise(0) != 0;
}
