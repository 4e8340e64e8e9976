/* Why a device is missing. It only looks, and changes nothing. */
#pragma once

#include "backends/doctor/host.h"
#include "device/diagnosis.h"
#include "device/inventory.h"

/* `backends` has BACKEND_ bits, and the time limit may be UNKNOWN. */
Checkup checkup_run(unsigned backends, int64_t timeout_ms);
void checkup_free(Checkup *checkup);

/* Its parts. Each copies the texts that it is given. */
void checkup_add(Checkup *checkup, Diagnosis diagnosis);
/* Whether the host has a GPU that no device stands for, and that nothing holds back on purpose. */
bool misses_a_gpu(const Host *host, const DeviceList *devices, unsigned backends);
void check_host(Checkup *checkup, const Host *host, const DeviceList *devices, unsigned backends);
