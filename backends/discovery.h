/* Asks every driver for its devices, side by side, each in a child process of its own. */
#pragma once

#include "device/inventory.h"

typedef struct Discovery Discovery;

/* Finds the drivers of `backends` (BACKEND_ bits) and loads none. The limit may be UNKNOWN. */
Discovery *discovery_new(unsigned backends, int64_t timeout_ms);
/* Adds a driver that no backend lists. Its texts must outlast the discovery. Call it before
   asking any. */
void discovery_add(Discovery *discovery, Driver driver);
/* Starts the drivers that have not been asked yet: all for NULL, else those at or below a prefix
   such as "opencl" or "opencl:pocl". */
void discovery_ask(Discovery *discovery, const char *prefix);
/* Readable whenever discovery_step has something to do. */
int discovery_fd(const Discovery *discovery);
/* Takes what has arrived, without blocking. True once no driver is busy. */
bool discovery_step(Discovery *discovery);
/* Asks all and blocks until none is busy. */
void discovery_finish(Discovery *discovery);
/* What is known so far, through catalog_complete. A step may replace the devices in it, so keep
   one with device_copy. */
const Inventory *discovery_inventory(const Discovery *discovery);
/* Also stops the drivers that are still busy. */
void discovery_free(Discovery *discovery);
