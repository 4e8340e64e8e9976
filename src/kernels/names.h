/* From a kernel's symbol to a name for people. */
#pragma once

#include "base/memory.h"

/* Demangled in full, in the arena; or else `symbol` itself. */
const char *symbol_name(Arena *arena, const char *symbol);
