#include <sanitizer/asan_interface.h>

#include "kernels/amd/amd.h"
#include "tests/fuzz/fuzz.h"

/* msgpack-c reserves room for as many items as a list claims, and copes with being refused. */
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=64";
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(read_amd_code, data, size);
}
