/* C++ demangling with limits of our own: libiberty's refuses real symbols from 1,025 bytes on. */
#pragma once

enum { LONGEST_DEMANGLED_SYMBOL = 32 * 1024, LONGEST_NAME = 256 * 1024 };

/* To be freed. NULL for a symbol that is not C++'s or is past a limit. */
char *demangle(const char *symbol);
