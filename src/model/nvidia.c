#include "model/family.h"
#include "model/kernel.h"

enum {
    REGISTER_UNIT = 256, /* a warp's registers come in multiples of this */
    LARGEST_CLUSTER = 16,
    HOPPER = 90,
    HOPPER_CLUSTERED_BLOCKS = 8, /* measured: the most that an SM holds, at any cluster size */
};

static void allocate_registers(const Device *device, int64_t regs, Occupancy *occupancy)
{
    int64_t warps = occupancy->warps_per_block, partitions = occupancy->partitions;
    int64_t per_warp = round_up(regs * device->warp_size, REGISTER_UNIT);
    /* A warp's registers all lie in one sub-partition, so what is left over in each is lost. */
    int64_t warps_that_fit = partitions * (device->regs_per_sm / partitions / per_warp);
    occupancy->usage[RESOURCE_REGISTERS] =
        (Usage){per_warp * warps, device->regs_per_sm, warps_that_fit / warps};

    int64_t charged = per_warp * round_up(warps, device->rules->nvidia.launch_partitions);
    if (charged > device->regs_per_block)
        refuse(occupancy, RESOURCE_REGISTERS,
               (Refusal){REFUSAL_REGISTERS_PER_BLOCK, charged, device->regs_per_block});
}

/* The smallest carve-out that holds `bytes`, or else all of the SM's shared memory. */
static int64_t carveout_holding(const Device *device, int64_t bytes)
{
    const NvidiaRules *rules = &device->rules->nvidia;
    for (int i = 0; i < rules->carveout_count; i++)
        if (rules->carveouts_kib[i] * KIB >= bytes)
            return smaller(rules->carveouts_kib[i] * KIB, device->smem_per_sm);
    return device->smem_per_sm;
}

/* Kepler has three cache settings in place of a percentage: L1, equal and shared. A block that
   does not fit the preferred one gets the largest. */
static int64_t kepler_pool(const Device *device, int64_t percent, int64_t per_block)
{
    int64_t preferred = device->rules->nvidia.carveouts_kib[divide_up(percent, 50)] * KIB;
    return preferred >= per_block ? preferred : device->smem_per_sm;
}

/* The driver counts the blocks that the preference holds without their reserve, and then finds
   room for that many with it. */
static int64_t grown_pool(const Device *device, int64_t preferred, int64_t per_block)
{
    int64_t own = per_block - device->smem_reserved;
    if (own <= 0)
        return device->smem_per_sm;
    return carveout_holding(device, larger(preferred, larger(1, preferred / own) * per_block));
}

static void allocate_shared_memory(const Device *device, const Launch *launch, Occupancy *occupancy)
{
    const NvidiaRules *rules = &device->rules->nvidia;
    int64_t bytes = known_or(launch->inputs[INPUT_SMEM], 0);
    int64_t per_block = round_up(bytes + device->smem_reserved, device->rules->smem_unit);
    int64_t percent = smaller(launch->inputs[INPUT_CARVEOUT], 100), pool = device->smem_per_sm;

    if (percent != UNKNOWN && rules->capability >= FIRST_WITH_CARVEOUT_PERCENT) {
        int64_t preferred = device->smem_per_sm * percent / 100;
        pool = carveout_holding(device, larger(preferred, per_block));
        if (rules->grows_carveout && per_block > 0)
            occupancy->blocks_by_real_smem = grown_pool(device, preferred, per_block) / per_block;
    } else if (percent != UNKNOWN && rules->carveout_count) {
        pool = kepler_pool(device, percent, per_block);
    }
    occupancy->usage[RESOURCE_SHARED_MEMORY] = usage_divided(per_block, pool);
    occupancy->needs_opt_in =
        bytes > device->smem_per_block && bytes <= device->smem_per_block_optin;
}

static int64_t block_slots(const Device *device, const Launch *launch)
{
    bool clustered = launch->inputs[INPUT_CLUSTER] > 0;
    return clustered && device->rules->nvidia.capability == HOPPER ? HOPPER_CLUSTERED_BLOCKS
                                                                   : device->max_blocks_per_sm;
}

static void allocate_sm(const Device *device, const Launch *launch, Occupancy *occupancy)
{
    occupancy->warp_size = device->warp_size;
    occupancy->warps_per_block = divide_up(launch->inputs[INPUT_BLOCK], device->warp_size);
    occupancy->max_warps_per_sm = device->max_threads_per_sm / device->warp_size;
    occupancy->partitions = device->rules->partitions;

    Usage *usage = occupancy->usage;
    usage[RESOURCE_WARPS] = usage_divided(occupancy->warps_per_block, occupancy->max_warps_per_sm);
    usage[RESOURCE_BLOCKS] = usage_divided(1, block_slots(device, launch));
    if (launch->inputs[INPUT_REGS] > 0)
        allocate_registers(device, launch->inputs[INPUT_REGS], occupancy);
    allocate_shared_memory(device, launch, occupancy);
    if (device->rules->nvidia.barriers)
        usage[RESOURCE_BARRIERS] = usage_divided(known_or(launch->inputs[INPUT_BARRIERS], 1),
                                                 device->rules->nvidia.barriers);
}

static Range range(const Device *device, const Launch *launch, Input input)
{
    (void)launch;
    const NvidiaRules *rules = &device->rules->nvidia;
    switch (input) {
    case INPUT_BLOCK:
        return (Range){device->warp_size, device->max_threads_per_block, device->warp_size};
    case INPUT_REGS:
        return (Range){1, device->max_regs_per_thread, 1};
    case INPUT_SMEM:
        return (Range){0, larger(device->smem_per_block, device->smem_per_block_optin), KIB};
    case INPUT_BARRIERS:
        return (Range){0, MOST_BARRIERS, 1};
    case INPUT_CARVEOUT:
        return rules->carveout_count ? (Range){0, 100, 1} : (Range){0};
    case INPUT_CLUSTER:
        return rules->has_clusters ? (Range){1, LARGEST_CLUSTER, 1} : (Range){0};
    default:
        return (Range){0};
    }
}

static Words words(const Device *device, const Launch *launch)
{
    (void)device, (void)launch;
    return (Words){"SM", "sub-partition", "warp", "block", "thread", "register", "shared memory"};
}

const FamilyModel nvidia_model = {allocate_sm, range, words};
