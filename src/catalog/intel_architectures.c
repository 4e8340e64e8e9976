#include "catalog/tables.h"

static const Architecture *find(const char *name)
{
    (void)name;
    return NULL;
}

const ArchitectureTable intel_architectures = {NULL, 0, find};
