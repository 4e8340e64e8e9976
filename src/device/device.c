#include "device/device.h"

#include <stdlib.h>

Device device_new(Origin origin)
{
    return (Device){
        .origin = origin,
        .sm_count = UNKNOWN,
        .lanes_per_sm = UNKNOWN,
        .warp_size = UNKNOWN,
        .max_threads_per_sm = UNKNOWN,
        .max_threads_per_block = UNKNOWN,
        .max_blocks_per_sm = UNKNOWN,
        .regs_per_sm = UNKNOWN,
        .regs_per_block = UNKNOWN,
        .max_regs_per_thread = UNKNOWN,
        .smem_per_sm = UNKNOWN,
        .smem_per_block = UNKNOWN,
        .smem_per_block_optin = UNKNOWN,
        .smem_reserved = UNKNOWN,
        .memory_bytes = UNKNOWN,
    };
}

void device_free(Device *device)
{
    arena_free(&device->arena);
}

void device_list_free(DeviceList *devices)
{
    for (size_t i = 0; i < devices->count; i++)
        device_free(&devices->items[i]);
    free(devices->items);
    *devices = (DeviceList){0};
}
