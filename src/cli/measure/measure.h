/* Asks a live device about launches. */
#pragma once

#include "cli/commands.h"
#include "device/device.h"
#include "model/launch.h"
#include "model/measurement.h"

/* With --measure, runs a probe for each launch. Without it, only asks the driver how many
   clusters fit. Shows progress on a terminal, and complains itself. Whatever the status, every
   measurement is filled in. */
Status measure_launches(const Options *options, const Device *device, const Launch *launches,
                        size_t count, Measurement *measurements);
