/* The ways to name a live device, read and written. */
#pragma once

#include <stddef.h>

#include "base/units.h"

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

Label uuid_text(const unsigned char *bytes, size_t count);
Label pci_address_text(unsigned domain, unsigned bus, unsigned device, unsigned function);
