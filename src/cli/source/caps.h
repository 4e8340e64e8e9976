/* --max-regs: the caps to compile under, and what became of them. */
#pragma once

#include "cli/source/builds.h"

enum { HIGHEST_CAP = 255 };

typedef struct {
    int32_t values[HIGHEST_CAP];
    size_t count;
} Caps;

/* In the order given, each once. Without the option, one UNKNOWN. */
bool caps_list(const Axis *axis, Caps *caps, Error *error);
/* Adds notes to the first of one device's builds where the compiler did not keep to a cap. */
void caps_explain(const Source *source, Build *builds, size_t count);
