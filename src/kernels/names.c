#include "kernels/names.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

#include "base/text.h"

const char *symbol_name(Arena *arena, const char *symbol)
{
    char *demangled =
        text_starts_with(symbol, "_Z") ? cplus_demangle_v3(symbol, DMGL_PARAMS) : NULL;
    const char *name = demangled ? arena_string(arena, demangled) : symbol;
    free(demangled);
    return name;
}
