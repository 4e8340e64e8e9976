#include <stdlib.h>
#include <strings.h>

#include "backends/cuda/cuda.h"
#include "backends/opencl/opencl.h"

const Backend *const backend_registry[] = {&cuda_backend, &opencl_backend, NULL};

static unsigned bit_named(const char *name)
{
    for (const Backend *const *backend = backend_registry; *backend; backend++)
        if (strcasecmp(name, (*backend)->name) == 0)
            return (*backend)->bit;
    return 0;
}

bool backends_parse(const char *list, unsigned *bits, Error *error)
{
    *bits = list ? 0 : (1U << BACKEND_COUNT) - 1;
    if (!list)
        return true;
    char *copy = string_copy(list), *rest, *name = strtok_r(copy, ", ", &rest);
    for (; name && bit_named(name); name = strtok_r(NULL, ", ", &rest))
        *bits |= bit_named(name);
    bool known =
        (!name && *bits) || FAIL(error, "--backend '%.200s': it takes cuda, opencl or both", list);
    free(copy);
    return known;
}
