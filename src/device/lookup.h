/* Which live device an id means, given the drivers that have answered so far. */
#pragma once

#include "device/inventory.h"
#include "device/live_id.h"

/* With neither `device` nor `doubt`, no device has the id. */
typedef struct {
    const Device *device;
    const Device *rival; /* a second device that the id fits */
    const Driver *doubt; /* the answer depends on this driver, which has failed or not answered */
} Lookup;

Lookup inventory_lookup(const Inventory *inventory, const LiveId *id);
