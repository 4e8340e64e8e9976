/* Reads what --json wrote, as people save and copy it. Errors leave out the file's name. */
#pragma once

#include <jansson.h>

#include "base/error.h"

typedef struct {
    const char *key;     /* of the array that the document must have */
    const char *command; /* that saves one */
    size_t largest;      /* in bytes */
} SavedKind;

/* NULL if it is truncated, foreign or of a newer schema; else free it with json_decref. */
json_t *parse_saved_json(const char *text, size_t size, const SavedKind *kind, Error *error);
/* The path - is standard input. */
json_t *load_saved_json(const char *path, const SavedKind *kind, Error *error);
