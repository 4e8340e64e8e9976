#include "backends/opencl/opencl.h"

bool opencl_build(const Job *job, Error *error)
{
    (void)job;
    return FAIL(error, "building is not built yet");
}
