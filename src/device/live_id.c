#include "device/live_id.h"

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
