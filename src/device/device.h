/* One device, whether a driver, the catalogue or a snapshot described it. */
#pragma once

#include "base/memory.h"
#include "base/numbers.h"
#include "device/architecture.h"

typedef enum { ORIGIN_LIVE, ORIGIN_SNAPSHOT, ORIGIN_PRODUCT, ORIGIN_ARCHITECTURE } Origin;
typedef enum { DEVICE_GPU, DEVICE_CPU, DEVICE_ACCELERATOR, DEVICE_OTHER } DeviceType;
enum { BACKEND_CUDA = 1 << 0, BACKEND_OPENCL = 1 << 1 };

/* An unknown number is UNKNOWN and an unknown text is NULL. "SM" also stands for a CU or an
   Xe-core, "warp" for a wave, and "smem" for local memory. Sizes are bytes. */
typedef struct {
    Arena arena;    /* owns whatever the device points to that is not static */
    const char *id; /* what -d takes to mean this device again */
    const char *name, *vendor;
    const char *arch; /* sm_90, gfx942, xe-hpc */
    Origin origin;
    DeviceType type;
    unsigned backends;

    /* Set by catalog_complete. Without rules, only a block's own limits are checked. */
    Family family;
    const Architecture *rules;

    int64_t sm_count, lanes_per_sm, warp_size;
    int64_t max_threads_per_sm, max_threads_per_block, max_blocks_per_sm;
    Shape max_block_dims, max_grid_dims;
    int64_t regs_per_sm, regs_per_block, max_regs_per_thread;
    int64_t smem_per_sm, smem_per_block, smem_per_block_optin, smem_reserved;
    int64_t memory_bytes;
} Device;

typedef LIST_OF(Device) DeviceList;

/* A GPU of which nothing is known yet. */
Device device_new(Origin origin);
void device_free(Device *device);
void device_list_free(DeviceList *devices);
