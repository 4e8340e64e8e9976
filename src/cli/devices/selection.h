/* Turns -d into devices, asking drivers only for live ones. */
#pragma once

#include "backends/discovery.h"
#include "cli/commands.h"

/* What no -d means. */
typedef enum {
    WANT_EVERY_DEVICE,
    WANT_FIRST_GPU,           /* where there is no GPU: the other live devices, and `no_gpu` */
    WANT_FIRST_OPENCL_DEVICE, /* a GPU if there is one */
} Wanted;

typedef struct {
    DeviceList devices;
    bool no_gpu;
} Selection;

/* Complains itself, and then the selection is empty. Free it with device_list_free. */
Status select_devices(const Options *options, Wanted wanted, Selection *selection);

/* The same without waiting or printing, for a poll loop. While `*pending`, a driver that it needs
   is busy and the selection is empty: call it again after discovery_step. */
Status select_known(const Options *options, Wanted wanted, Discovery *discovery,
                    Selection *selection, bool *pending, Error *error);
