/* Which live device an id means, given the drivers that have answered so far. */
#pragma once

#include "base/units.h"
#include "device/inventory.h"

typedef enum {
    ID_INDEX,
    ID_OF_DRIVER, /* cuda:1, opencl:0, opencl:pocl:0 */
    ID_UUID,
    ID_PCI_ADDRESS,
    ID_FIRST_GPU,
    ID_FIRST_OPENCL_DEVICE, /* a GPU if there is one */
} IdKind;

typedef struct {
    IdKind kind;
    int64_t number;
    Label text; /* the driver's prefix, or the UUID or address as devices spell it */
} LiveId;

/* False for a word that does not have the form of a live device's id. */
bool live_id_parse(const char *word, LiveId *id);

/* With neither `device` nor `doubt`, no device has the id. */
typedef struct {
    const Device *device;
    const Device *rival; /* a second device that the id fits */
    const Driver *doubt; /* the answer depends on this driver, which has failed or not answered */
} Lookup;

Lookup inventory_lookup(const Inventory *inventory, const LiveId *id);

Label uuid_text(const unsigned char *bytes, size_t count);
Label pci_address_text(unsigned domain, unsigned bus, unsigned device, unsigned function);
