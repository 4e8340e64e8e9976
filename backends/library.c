#include "backends/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

bool library_file(void *library, const char *symbol, char *path)
{
    Dl_info found;
    return dladdr(dlsym(library, symbol), &found) && realpath(found.dli_fname, path);
}

bool library_bind(void *library, const Symbol *symbols, size_t count, void *functions, Error *error)
{
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return FAIL(error, "the library has no %s", symbols[i].name);
        memcpy((char *)functions + symbols[i].offset, &address, sizeof address);
    }
    return true;
}
