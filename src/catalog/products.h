/* GPUs by the names that they are sold under. */
#pragma once

#include "device/device.h"

size_t product_count(void);
Device product_device(size_t index);
/* Where the product's architecture and SM count were read. */
const char *product_source(size_t index);

/* The built-in device that a product or architecture name means. The error offers the nearest
   names. */
bool catalog_find(const char *name, Device *device, Error *error);
/* Every product, then every architecture. */
DeviceList built_in_devices(void);
