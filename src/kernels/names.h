/* From a kernel's symbol to a name for people, and to a key for comparing builds. Each result is
   in the arena, or is a part of `symbol` itself. */
#pragma once

#include "base/memory.h"

/* Demangled in full, less the hashes that make a symbol unique to its source file. */
const char *symbol_name(Arena *arena, const char *symbol);

/* The same for a kernel wherever and whenever it is built, with or without -rdc. Kernels in
   anonymous namespaces keep their source file's name; static ones of one name share a key. */
const char *symbol_key(Arena *arena, const char *symbol);
