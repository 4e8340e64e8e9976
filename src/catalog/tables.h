/* Each vendor's architecture rows. Only src/catalog includes this. */
#pragma once

#include <stddef.h>

#include "device/architecture.h"

typedef struct {
    const Architecture *rows;
    size_t count;
    /* The row that a name means, in the ways that this vendor spells it, or NULL. */
    const Architecture *(*find)(const char *name);
} ArchitectureTable;

extern const ArchitectureTable nvidia_architectures, amd_architectures, intel_architectures;
/* For a GPU newer than the table: the rules that have not changed in years. */
extern const Architecture nvidia_unknown_architecture;
