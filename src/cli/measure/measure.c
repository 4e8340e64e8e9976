#include "cli/measure/measure.h"

#include "ui/page.h"

Status measure_launches(const Options *options, const Device *device, const Launch *launches,
                        size_t count, Measurement *measurements)
{
    (void)options, (void)device, (void)launches, (void)count, (void)measurements;
    complain("--measure is not built yet");
    return STATUS_BAD_INPUT;
}
