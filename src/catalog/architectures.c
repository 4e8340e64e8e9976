#include "catalog/architectures.h"

#include "base/text.h"
#include "catalog/tables.h"

static const ArchitectureTable *const tables[] = {&nvidia_architectures, &amd_architectures,
                                                  &intel_architectures};

static const char *const vendor_names[] = {
    [FAMILY_NVIDIA] = "NVIDIA", [FAMILY_AMD] = "AMD", [FAMILY_INTEL] = "Intel"};

const Architecture *architecture_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        if (index < tables[i]->count)
            return &tables[i]->rows[index];
        index -= tables[i]->count;
    }
    return NULL;
}

const Architecture *architecture_find(const char *name)
{
    const Architecture *found = NULL;
    for (size_t i = 0; i < COUNT_OF(tables) && !found; i++)
        found = tables[i]->find(name);
    return found;
}

Device architecture_device(const Architecture *architecture)
{
    Device device = device_new(ORIGIN_ARCHITECTURE);
    device.id = device.name = device.arch = architecture->name;
    catalog_complete(&device);
    return device;
}

static void fill(int64_t *value, int64_t from_table)
{
    *value = known_or(*value, from_table);
}

static void fill_limits(Device *device, const Architecture *rules)
{
    fill(&device->lanes_per_sm, rules->lanes);
    fill(&device->warp_size, rules->warp_size);
    if (rules->max_warps != UNKNOWN)
        fill(&device->max_threads_per_sm, rules->max_warps * rules->warp_size);
    fill(&device->max_threads_per_block, rules->max_threads_per_block);
    fill(&device->max_blocks_per_sm, rules->max_blocks);
    fill(&device->regs_per_sm, rules->regs_per_sm);
    fill(&device->regs_per_block, rules->regs_per_block);
    fill(&device->max_regs_per_thread, rules->max_regs_per_thread);
    fill(&device->smem_per_sm, rules->smem_per_sm);
    fill(&device->smem_per_block, rules->smem_per_block);
    fill(&device->smem_per_block_optin, rules->smem_per_block_optin);
    fill(&device->smem_reserved, rules->smem_reserved);

    bool nvidia = rules->family == FAMILY_NVIDIA;
    int64_t threads = device->max_threads_per_block;
    if (!shape_volume(device->max_block_dims))
        device->max_block_dims = (Shape){{threads, threads, nvidia ? 64 : threads}};
    if (nvidia && !device->max_grid_dims.size[0])
        device->max_grid_dims = (Shape){{INT32_MAX, UINT16_MAX, UINT16_MAX}};
}

/* The model divides by these, and a driver may have left them out or reported nonsense. */
static bool can_be_modelled(const Device *device)
{
    return device->warp_size > 0 && device->max_threads_per_sm >= device->warp_size &&
           device->max_threads_per_block > 0 && device->max_blocks_per_sm > 0 &&
           device->regs_per_sm > 0 && device->regs_per_block > 0 &&
           device->max_regs_per_thread > 0 && device->smem_per_sm > 0 &&
           device->smem_per_block > 0 && device->smem_per_block_optin > 0 &&
           device->smem_reserved >= 0;
}

void catalog_complete(Device *device)
{
    device->family = device->type == DEVICE_CPU ? FAMILY_CPU : FAMILY_OTHER;
    device->rules = NULL;
    if (device->type == DEVICE_CPU || !device->arch)
        return;
    const Architecture *rules = architecture_find(device->arch);
    if (!rules && text_starts_with(device->arch, "sm_"))
        rules = &nvidia_unknown_architecture;
    if (!rules)
        return;
    if (!device->vendor)
        device->vendor = vendor_names[rules->family];
    fill_limits(device, rules);
    if (can_be_modelled(device)) {
        device->family = rules->family;
        device->rules = rules;
    }
}
