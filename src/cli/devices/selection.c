#include "cli/devices/selection.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "backends/request.h"
#include "catalog/architectures.h"
#include "cli/devices/stored.h"
#include "device/lookup.h"
#include "device/properties.h"
#include "ui/page.h"

enum { PATIENCE_MS = 3000 };

/* One item of -d, or what its absence means. */
typedef struct {
    const char *word;
    enum { CHOICE_STORED, CHOICE_LIVE, CHOICE_ALL } kind;
    LiveId id;
} Choice;

typedef struct {
    LIST_OF(Choice) choices;
    Arena arena;
    Wanted wanted;
    bool is_default, needs_drivers;
    Discovery *discovery;
    const Driver *blamed; /* the driver whose failure the error already tells of */
} Selector;

static void add_choice(Selector *selector, const char *word)
{
    Choice choice = {word, CHOICE_STORED};
    if (strcasecmp(word, "all") == 0)
        choice.kind = CHOICE_ALL;
    else if (live_id_parse(word, &choice.id))
        choice.kind = CHOICE_LIVE;
    selector->needs_drivers |= choice.kind != CHOICE_STORED;
    *APPEND(&selector->choices) = choice;
}

static Selector selector_new(const char *list, Wanted wanted)
{
    static const Choice defaults[] = {
        [WANT_EVERY_DEVICE] = {"all", CHOICE_ALL},
        [WANT_FIRST_GPU] = {"the first GPU", CHOICE_LIVE, {ID_FIRST_GPU}},
        [WANT_FIRST_OPENCL_DEVICE] = {"the first OpenCL device",
                                      CHOICE_LIVE,
                                      {ID_FIRST_OPENCL_DEVICE}},
    };
    Selector selector = {.wanted = wanted, .is_default = !list, .needs_drivers = !list};
    if (!list) {
        *APPEND(&selector.choices) = defaults[wanted];
        return selector;
    }
    /* A file's name may hold a comma. */
    const char *separators = strchr(list, ',') && access(list, F_OK) == 0 ? "" : ",";
    char *copy = arena_string(&selector.arena, list), *rest;
    for (char *word = strtok_r(copy, separators, &rest); word;
         word = strtok_r(NULL, separators, &rest)) {
        word += strspn(word, " \t");
        for (size_t length = strlen(word); length && strchr(" \t\r\n", word[length - 1]);)
            word[--length] = '\0';
        if (*word)
            add_choice(&selector, word);
    }
    return selector;
}

static void selector_free(Selector *selector)
{
    free(selector->choices.items);
    arena_free(&selector->arena);
}

static const Driver *first_driver(const Selector *selector, const char *prefix, DriverState state)
{
    const DriverList *drivers = &discovery_inventory(selector->discovery)->drivers;
    for (size_t i = 0; i < drivers->count; i++)
        if (drivers->items[i].state == state && driver_matches(&drivers->items[i], prefix))
            return &drivers->items[i];
    return NULL;
}

/* A launch needs only one backend's view of a device. A report and an OpenCL build need both. */
static bool needs_every_driver(const Selector *selector, const Choice *choice)
{
    if (choice->kind == CHOICE_ALL)
        return true;
    if (choice->id.kind == ID_OF_DRIVER)
        return selector->wanted == WANT_FIRST_OPENCL_DEVICE &&
               strcasecmp(choice->id.text.text, "cuda") == 0;
    return selector->wanted != WANT_FIRST_GPU && !selector->is_default;
}

/* Asks the drivers that a choice depends on. CUDA goes first and alone where it may settle the
   matter, since NVIDIA's ICD would slow its start. */
static bool must_wait(const Selector *selector, const Choice *choice)
{
    if (choice->kind == CHOICE_STORED)
        return false;
    if (needs_every_driver(selector, choice)) {
        discovery_ask(selector->discovery, NULL);
        return first_driver(selector, NULL, DRIVER_BUSY);
    }
    const Inventory *inventory = discovery_inventory(selector->discovery);
    const Driver *doubt;
    while ((doubt = inventory_lookup(inventory, &choice->id).doubt) &&
           doubt->state == DRIVER_UNASKED) {
        const char *backend = backend_registry[__builtin_ctz(doubt->backend)]->name;
        discovery_ask(selector->discovery,
                      choice->id.kind == ID_OF_DRIVER ? choice->id.text.text : backend);
    }
    return doubt && doubt->state == DRIVER_BUSY;
}

static bool is_pending(const Selector *selector)
{
    bool pending = false;
    for (size_t i = 0; i < selector->choices.count; i++)
        pending |= must_wait(selector, &selector->choices.items[i]);
    return pending;
}

static void describe_failure(const Driver *driver, Error *error)
{
    error_set(error, "%s: %s; see --doctor", driver->prefix, driver->cause);
}

static Status blame(Selector *selector, const Choice *choice, const Driver *driver, Error *error)
{
    selector->blamed = driver;
    describe_failure(driver, error);
    bool is_its_own =
        choice->id.kind == ID_OF_DRIVER && strcasecmp(choice->id.text.text, driver->prefix) == 0;
    if (choice->kind == CHOICE_LIVE && !is_its_own)
        error_set(error,
                  "cannot tell which device is %s, as %s failed: %s; give -d an id from --list, or "
                  "see --doctor",
                  choice->word, driver->prefix, driver->cause);
    return STATUS_NO_DEVICE;
}

static Status fail_missing(const Selector *selector, const Choice *choice, Error *error)
{
    const char *prefix = choice->id.kind == ID_OF_DRIVER ? choice->id.text.text : NULL;
    const Driver *empty = first_driver(selector, prefix, DRIVER_EMPTY);
    const char *advice = "--list shows the live ones";
    if (!first_driver(selector, prefix, DRIVER_ANSWERED))
        advice = prefix && empty ? empty->cause : "see --list and --doctor";
    Label architecture = label_format("sm_%.2s", choice->word);
    if (choice->id.kind == ID_INDEX && choice->kind == CHOICE_LIVE &&
        architecture_find(architecture.text))
        error_set(error, "there is no live device '%s'; the architecture is %s", choice->word,
                  architecture.text);
    else if (selector->is_default)
        error_set(error, "no OpenCL device was found; %s", advice);
    else if (choice->kind == CHOICE_ALL)
        error_set(error, "no live device was found; %s", advice);
    else
        error_set(error, "there is no live device '%s'; %s", choice->word, advice);
    return STATUS_NO_DEVICE;
}

static Status add_all(Selector *selector, const Choice *choice, DeviceList *devices, Error *error)
{
    const DeviceList *live = &discovery_inventory(selector->discovery)->devices;
    for (size_t i = 0; i < live->count; i++)
        *APPEND(devices) = device_copy(&live->items[i]);
    const Driver *failed = first_driver(selector, NULL, DRIVER_FAILED);
    if (!live->count && failed)
        return blame(selector, choice, failed, error);
    /* That there is none answers a report. */
    bool may_be_empty = selector->is_default || selector->wanted == WANT_EVERY_DEVICE;
    return live->count || may_be_empty ? STATUS_ANSWERED : fail_missing(selector, choice, error);
}

/* The entry that also has OpenCL's view of a CUDA device. */
static const Device *merged_entry(const Inventory *inventory, const Device *device)
{
    for (size_t i = 0; i < inventory->devices.count; i++)
        if (strcmp(inventory->devices.items[i].id, device->id) == 0)
            return &inventory->devices.items[i];
    return device;
}

static Status add_live(Selector *selector, const Choice *choice, Selection *selection, Error *error)
{
    const Inventory *inventory = discovery_inventory(selector->discovery);
    Lookup lookup = inventory_lookup(inventory, &choice->id);
    if (lookup.doubt)
        return blame(selector, choice, lookup.doubt, error);
    if (lookup.rival) {
        error_set(error, "'%s' fits both %s and %s; name one of them", choice->word,
                  lookup.device->id, lookup.rival->id);
        return STATUS_BAD_INPUT;
    }
    selection->no_gpu = !lookup.device && choice->id.kind == ID_FIRST_GPU;
    if (selection->no_gpu)
        return add_all(selector, choice, &selection->devices, error);
    if (!lookup.device)
        return fail_missing(selector, choice, error);
    *APPEND(&selection->devices) =
        device_copy(needs_every_driver(selector, choice) ? merged_entry(inventory, lookup.device)
                                                         : lookup.device);
    return STATUS_ANSWERED;
}

static Status resolve(Selector *selector, Selection *selection, Error *error)
{
    Status status = STATUS_ANSWERED;
    if (!selector->choices.count) {
        error_set(error, "-d names no device");
        status = STATUS_BAD_INPUT;
    }
    for (size_t i = 0; i < selector->choices.count && !status; i++) {
        const Choice *choice = &selector->choices.items[i];
        if (choice->kind == CHOICE_ALL)
            status = add_all(selector, choice, &selection->devices, error);
        else if (choice->kind == CHOICE_LIVE)
            status = add_live(selector, choice, selection, error);
        else if (!add_stored_devices(choice->word, selector->wanted == WANT_EVERY_DEVICE,
                                     &selection->devices, error))
            status = STATUS_BAD_INPUT;
    }
    if (status)
        device_list_free(&selection->devices);
    return status;
}

Status select_known(const Options *options, Wanted wanted, Discovery *discovery,
                    Selection *selection, bool *pending, Error *error)
{
    *selection = (Selection){0};
    Selector selector = selector_new(options->devices, wanted);
    selector.discovery = discovery;
    *pending = is_pending(&selector);
    Status status = *pending ? STATUS_ANSWERED : resolve(&selector, selection, error);
    selector_free(&selector);
    return status;
}

static void wait_for_drivers(const Selector *selector)
{
    int64_t started_ms = monotonic_ms();
    bool silent = !isatty(STDERR_FILENO);
    while (is_pending(selector)) {
        if (!silent && monotonic_ms() - started_ms > PATIENCE_MS) {
            complain("still waiting for %s; --timeout sets the limit",
                     first_driver(selector, NULL, DRIVER_BUSY)->prefix);
            silent = true;
        }
        wait_readable(discovery_fd(selector->discovery));
        discovery_step(selector->discovery);
    }
}

static void complain_of_drivers(const Selector *selector)
{
    const DriverList *drivers = &discovery_inventory(selector->discovery)->drivers;
    for (size_t i = 0; i < drivers->count; i++) {
        const Driver *driver = &drivers->items[i];
        Error error;
        if (driver->state == DRIVER_FAILED && driver != selector->blamed) {
            describe_failure(driver, &error);
            complain("%s", error.message);
        } else if (driver->state != DRIVER_FAILED && driver->chatter) {
            complain("%s: the driver printed \"%s\"", driver->prefix, driver->chatter);
        }
    }
}

Status select_devices(const Options *options, Wanted wanted, Selection *selection)
{
    *selection = (Selection){0};
    unsigned backends;
    Error error;
    if (!backends_parse(options->backends, &backends, &error))
        return refuse_with(&error);
    Selector selector = selector_new(options->devices, wanted);
    if (selector.needs_drivers) {
        selector.discovery = discovery_new(backends, options->timeout_ms);
        wait_for_drivers(&selector);
    }
    Status status = resolve(&selector, selection, &error);
    if (selector.discovery)
        complain_of_drivers(&selector);
    if (status)
        complain("%s", error.message);
    discovery_free(selector.discovery);
    selector_free(&selector);
    return status;
}
