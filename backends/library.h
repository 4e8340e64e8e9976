/* Functions of a library that is opened at run time. */
#pragma once

#include <stddef.h>

#include "base/error.h"

typedef struct {
    const char *name;
    size_t offset; /* of its pointer in a struct of functions */
} Symbol;

/* For a member that has the function's own name. */
#define SYMBOL(Functions, function)                                                                \
    {                                                                                              \
#function, offsetof(Functions, function)                                                   \
    }

/* Writes the file that holds a symbol, behind all links, to `path` of PATH_MAX bytes. */
bool library_file(void *library, const char *symbol, char *path);
/* Fills in `functions`. The error names the first symbol that the library lacks. */
bool library_bind(void *library, const Symbol *symbols, size_t count, void *functions,
                  Error *error);
