#include "backends/cuda/cuda.h"

bool cuda_measure(const Job *job, Error *error)
{
    (void)job;
    return FAIL(error, "measuring is not built yet");
}
