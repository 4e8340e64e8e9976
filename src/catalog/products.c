#include "catalog/products.h"

#include "catalog/architectures.h"

bool catalog_find(const char *name, Device *device, Error *error)
{
    const Architecture *architecture = architecture_find(name);
    if (!architecture)
        return FAIL(error, "unknown device '%s'; --catalog lists the built-in ones", name);
    *device = architecture_device(architecture);
    return true;
}
