#include "device/inventory.h"

#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "device/properties.h"

static bool both_equal(const char *a, const char *b)
{
    return a && b && text_equal(a, b);
}

/* MIG slices share their card's PCI address, and identical cards share everything else. */
static bool look_alike(const Device *a, const Device *b)
{
    if (a->uuid && b->uuid)
        return text_equal(a->uuid, b->uuid) && a->sm_count == b->sm_count;
    return both_equal(a->pci_address, b->pci_address) && a->sm_count == b->sm_count;
}

static size_t count_alike(const DeviceList *devices, const Device *device)
{
    size_t count = 0;
    for (size_t i = 0; i < devices->count; i++)
        count += look_alike(&devices->items[i], device);
    return count;
}

/* The one entry of another backend that a driver's device can be, or NULL if there is any doubt. */
static Device *find_twin(DeviceList *entries, const Driver *driver, const Device *device)
{
    Device *twin = NULL;
    for (size_t i = 0; i < entries->count; i++) {
        Device *entry = &entries->items[i];
        if (entry->backends & driver->backend || !look_alike(entry, device))
            continue;
        if (twin)
            return NULL;
        twin = entry;
    }
    return twin && count_alike(&driver->devices, twin) == 1 ? twin : NULL;
}

void inventory_rebuild(Inventory *inventory)
{
    DeviceList *entries = &inventory->devices;
    device_list_free(entries);
    bool in_order = true;
    for (size_t i = 0; i < inventory->drivers.count; i++) {
        const Driver *driver = &inventory->drivers.items[i];
        in_order &= driver->state == DRIVER_ANSWERED || driver->state == DRIVER_EMPTY;
        for (size_t at = 0; at < driver->devices.count; at++) {
            const Device *device = &driver->devices.items[at];
            Device *twin = find_twin(entries, driver, device);
            if (twin) {
                device_merge(twin, device);
                continue;
            }
            Device entry = device_copy(device);
            entry.index = in_order ? (int64_t)entries->count : UNKNOWN;
            *APPEND(entries) = entry;
        }
    }
}

void inventory_free(Inventory *inventory)
{
    device_list_free(&inventory->devices);
    for (size_t i = 0; i < inventory->drivers.count; i++)
        device_list_free(&inventory->drivers.items[i].devices);
    free(inventory->drivers.items);
}

bool driver_matches(const Driver *driver, const char *prefix)
{
    size_t length = prefix ? strlen(prefix) : 0;
    return !prefix || (strncasecmp(driver->prefix, prefix, length) == 0 &&
                       (driver->prefix[length] == ':' || driver->prefix[length] == '\0'));
}
