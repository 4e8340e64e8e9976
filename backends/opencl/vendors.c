#include "backends/opencl/opencl.h"

void opencl_recognise_vendor(Device *device)
{
    (void)device;
}
