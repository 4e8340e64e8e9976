#include "kernels/triton.h"
#include "tests/fuzz/fuzz.h"

static void read_for_one_kernel(Reading *reading, Bytes bytes)
{
    Kernel kernel = kernel_new();
    kernel.symbol = "product";
    reading_add_kernel(reading, kernel, reading->targets);
    read_triton_metadata(reading, bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(read_for_one_kernel, data, size);
}
