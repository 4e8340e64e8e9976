#include "kernels/names.h"

#include <stdlib.h>

#include "kernels/demangle.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *symbol = strndup((const char *)data, size);
    Arena arena = {0};
    if (strlen(symbol_key(&arena, symbol)) > size ||
        strlen(symbol_name(&arena, symbol)) > size + LONGEST_NAME)
        abort();
    arena_free(&arena);
    free(symbol);
    return 0;
}
