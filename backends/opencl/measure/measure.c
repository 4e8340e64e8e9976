#include "backends/opencl/opencl.h"

bool opencl_measure(const Job *job, Error *error)
{
    (void)job;
    return FAIL(error, "measuring is not built yet");
}
