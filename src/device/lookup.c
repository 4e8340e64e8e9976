#include "device/lookup.h"

#include <stdlib.h>
#include <strings.h>

#include "base/text.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

enum { UUID_LENGTH = 36 };

Label uuid_text(const unsigned char *bytes, size_t count)
{
    Label label = {0};
    for (size_t i = 0; i < count; i++) {
        bool starts_group = count == 16 && i >= 4 && i <= 10 && i % 2 == 0;
        label = label_format("%s%s%02x", label.text, starts_group ? "-" : "", bytes[i]);
    }
    return label;
}

Label pci_address_text(unsigned domain, unsigned bus, unsigned device, unsigned function)
{
    return label_format("%04x:%02x:%02x.%x", domain, bus, device, function);
}

static bool is_number(const char *text, size_t most_digits)
{
    size_t digits = strspn(text, DIGITS);
    return digits && digits <= most_digits && !text[digits];
}

/* "cuda" and "opencl:pocl" mean the driver's first device. */
static bool parse_driver_id(const char *word, LiveId *id)
{
    size_t length = strcspn(word, ":");
    if (!(length == 4 && strncasecmp(word, "cuda", length) == 0) &&
        !(length == 6 && strncasecmp(word, "opencl", length) == 0))
        return false;
    const char *colon = strrchr(word, ':');
    bool numbered = colon && is_number(colon + 1, 9);
    *id = (LiveId){
        ID_OF_DRIVER, numbered ? strtol(colon + 1, NULL, 10) : 0,
        label_format("%.*s", (int)(numbered ? (size_t)(colon - word) : strlen(word)), word)};
    return true;
}

/* As in CUDA_VISIBLE_DEVICES, a UUID that starts with GPU- or MIG- may be cut short. */
static bool parse_uuid(const char *word, LiveId *id)
{
    bool marked = strncasecmp(word, "GPU-", 4) == 0 || strncasecmp(word, "MIG-", 4) == 0;
    const char *uuid = marked ? word + 4 : word;
    size_t length = strspn(uuid, HEX_DIGITS "-");
    *id = (LiveId){ID_UUID, .text = label_format("%s", uuid)};
    return !uuid[length] && (length == UUID_LENGTH || (marked && length && length < UUID_LENGTH));
}

static bool take_hex(const char **text, char end, unsigned *number)
{
    size_t digits = strspn(*text, HEX_DIGITS);
    if (!digits || digits > 8 || (*text)[digits] != end)
        return false;
    *number = strtoul(*text, NULL, 16);
    *text += digits + 1;
    return true;
}

/* nvidia-smi writes eight digits of domain, and lspci none. */
static bool parse_pci_address(const char *word, LiveId *id)
{
    unsigned domain = 0, bus, device, function;
    bool has_domain = strchr(word, ':') != strrchr(word, ':');
    if ((has_domain && !take_hex(&word, ':', &domain)) || !take_hex(&word, ':', &bus) ||
        !take_hex(&word, '.', &device) || !take_hex(&word, '\0', &function))
        return false;
    *id = (LiveId){ID_PCI_ADDRESS, .text = pci_address_text(domain, bus, device, function)};
    return true;
}

bool live_id_parse(const char *word, LiveId *id)
{
    if (!is_number(word, 2))
        return parse_driver_id(word, id) || parse_uuid(word, id) || parse_pci_address(word, id);
    *id = (LiveId){ID_INDEX, strtol(word, NULL, 10)};
    return true;
}

static bool is_settled(const Driver *driver)
{
    return driver->state == DRIVER_ANSWERED || driver->state == DRIVER_EMPTY;
}

/* Walks the devices of some drivers in order, up to the first driver that is in doubt. */
static Lookup find_among(const Inventory *inventory, const char *prefix, int64_t number,
                         bool only_gpus)
{
    for (size_t i = 0; i < inventory->drivers.count; i++) {
        const Driver *driver = &inventory->drivers.items[i];
        if (!driver_matches(driver, prefix))
            continue;
        if (!is_settled(driver))
            return (Lookup){.doubt = driver};
        for (size_t at = 0; at < driver->devices.count; at++) {
            const Device *device = &driver->devices.items[at];
            if ((!only_gpus || device->type == DEVICE_GPU) && number-- == 0)
                return (Lookup){.device = device};
        }
    }
    return (Lookup){0};
}

static bool fits(const Device *device, const LiveId *id)
{
    const char *text = id->text.text;
    if (id->kind == ID_UUID)
        return device->uuid && strncasecmp(device->uuid, text, strlen(text)) == 0;
    if (id->kind == ID_PCI_ADDRESS)
        return device->pci_address && text_equal(device->pci_address, text);
    if (id->kind == ID_FIRST_GPU)
        return device->index != UNKNOWN && device->type == DEVICE_GPU;
    return device->index == id->number;
}

static Lookup find_entry(const Inventory *inventory, const LiveId *id)
{
    Lookup lookup = {0};
    for (size_t i = 0; i < inventory->devices.count && !lookup.rival; i++) {
        const Device *device = &inventory->devices.items[i];
        if (!fits(device, id))
            continue;
        if (!lookup.device)
            lookup.device = device;
        else if (id->kind != ID_FIRST_GPU)
            lookup.rival = device;
    }
    /* Any driver may have a UUID or an address, so a failed one is blamed only in the end. */
    bool anywhere = id->kind == ID_UUID || id->kind == ID_PCI_ADDRESS;
    bool certain = lookup.device && (!anywhere || lookup.device->backends & BACKEND_CUDA);
    for (size_t i = 0; i < inventory->drivers.count && !certain; i++) {
        const Driver *driver = &inventory->drivers.items[i];
        if (!is_settled(driver) && (!anywhere || driver->state != DRIVER_FAILED))
            return (Lookup){.doubt = driver};
        if (!is_settled(driver) && !lookup.device && !lookup.doubt)
            lookup.doubt = driver;
    }
    return lookup;
}

Lookup inventory_lookup(const Inventory *inventory, const LiveId *id)
{
    if (id->kind == ID_OF_DRIVER)
        return find_among(inventory, id->text.text, id->number, false);
    if (id->kind != ID_FIRST_OPENCL_DEVICE)
        return find_entry(inventory, id);
    Lookup gpu = find_among(inventory, "opencl", 0, true);
    return gpu.device || gpu.doubt ? gpu : find_among(inventory, "opencl", 0, false);
}
