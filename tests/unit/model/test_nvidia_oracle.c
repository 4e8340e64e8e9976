/* The model against the CUDA toolkit's own calculation. */
#include "tests/unit/unit.h"

#include "catalog/architectures.h"
#include "model/occupancy.h"

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>

enum { LAUNCHES_PER_ARCHITECTURE = 450000 };

static Launch random_launch(uint64_t *seed, const Device *device)
{
    Launch launch = empty_launch;
    int64_t block = random_between(seed, 0, 1) ? 32 * random_between(seed, 1, 33)
                                               : random_between(seed, 1, 1100);
    launch_set_block(&launch, shape_linear(block));
    launch.inputs[INPUT_REGS] = random_between(seed, 1, random_between(seed, 0, 1) ? 64 : 257);
    /* Most sizes lie within a few bytes of where one block fewer fits. */
    int64_t edge =
        device->smem_per_sm / random_between(seed, 1, 40) / 128 * 128 - device->smem_reserved;
    int64_t sizes[] = {0, random_between(seed, 0, device->smem_per_sm + KIB),
                       larger(0, edge + random_between(seed, -2, 2)),
                       128 * random_between(seed, 0, 64) + random_between(seed, 0, 1)};
    launch.inputs[INPUT_SMEM] = sizes[random_between(seed, 0, 3)];
    launch.inputs[INPUT_BARRIERS] = random_between(seed, 0, 1) ? 1 : random_between(seed, 0, 16);
    if (random_between(seed, 0, 1) && input_applies(device, INPUT_CARVEOUT))
        launch.inputs[INPUT_CARVEOUT] = random_between(seed, 0, 100);
    return launch;
}

static cudaOccError ask_oracle(const Device *device, const Launch *launch, cudaOccResult *answer)
{
    int capability = device->rules->nvidia.capability,
        percent = (int)launch->inputs[INPUT_CARVEOUT];
    cudaOccDeviceProp properties = {
        .computeMajor = capability / 10,
        .computeMinor = capability % 10,
        .maxThreadsPerBlock = (int)device->max_threads_per_block,
        .maxThreadsPerMultiprocessor = (int)device->max_threads_per_sm,
        .regsPerBlock = (int)device->regs_per_block,
        .regsPerMultiprocessor = (int)device->regs_per_sm,
        .warpSize = (int)device->warp_size,
        .sharedMemPerBlock = device->smem_per_block,
        .sharedMemPerMultiprocessor = device->smem_per_sm,
        .numSms = 1,
        .sharedMemPerBlockOptin = device->smem_per_block_optin,
        .reservedSharedMemPerBlock = device->smem_reserved,
    };
    cudaOccFuncAttributes attributes = {
        .maxThreadsPerBlock = INT32_MAX,
        .numRegs = (int)launch->inputs[INPUT_REGS],
        .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
        .maxDynamicSharedSizeBytes = launch->inputs[INPUT_SMEM],
        .numBlockBarriers = (int)launch->inputs[INPUT_BARRIERS],
    };
    cudaOccDeviceState preference = {.carveoutConfig = percent};
    if (capability < FIRST_WITH_CARVEOUT_PERCENT && percent != UNKNOWN)
        preference.cacheConfig = percent == 0    ? CACHE_PREFER_L1
                                 : percent <= 50 ? CACHE_PREFER_EQUAL
                                                 : CACHE_PREFER_SHARED;
    return cudaOccMaxActiveBlocksPerMultiprocessor(answer, &properties, &attributes, &preference,
                                                   (int)launch->inputs[INPUT_BLOCK],
                                                   launch->inputs[INPUT_SMEM]);
}

static void compare(const Device *device, const Launch *launch, const cudaOccResult *answer)
{
    Occupancy ours = occupancy_compute(device, launch);
    /* The header lets a thread have more registers than the hardware does. */
    bool impossible = launch->inputs[INPUT_REGS] > device->max_regs_per_thread;
    int64_t blocks = impossible ? 0 : answer->activeBlocksPerMultiprocessor;
    bool same = ours.blocks_per_sm == blocks && can_launch(&ours) == (blocks > 0);
    int limits[] = {[RESOURCE_WARPS] = answer->blockLimitWarps,
                    [RESOURCE_BLOCKS] = answer->blockLimitBlocks,
                    [RESOURCE_REGISTERS] = answer->blockLimitRegs,
                    [RESOURCE_SHARED_MEMORY] = answer->blockLimitSharedMem,
                    [RESOURCE_BARRIERS] = answer->blockLimitBarriers};
    for (size_t resource = 0; blocks && resource < COUNT_OF(limits); resource++)
        same = same && known_or(ours.usage[resource].blocks, INT32_MAX) == limits[resource];
    if (!same)
        fail_msg("-d %s %s %s %s %s %s: %d blocks, and the header has %d, or a limit differs",
                 device->id, input_argument(launch, INPUT_BLOCK).text,
                 input_argument(launch, INPUT_REGS).text, input_argument(launch, INPUT_SMEM).text,
                 input_argument(launch, INPUT_BARRIERS).text,
                 input_argument(launch, INPUT_CARVEOUT).text, (int)ours.blocks_per_sm, (int)blocks);
}

static void blocks_and_limits_equal_the_toolkits(void **state)
{
    (void)state;
    uint64_t seed = 4;
    int compared = 0, architectures = 0;
    const Architecture *architecture;
    for (size_t i = 0; (architecture = architecture_at(i)); i++) {
        if (architecture->family != FAMILY_NVIDIA || architecture->basis != BASIS_EXACT)
            continue;
        Device device = architecture_device(architecture);
        int before = compared;
        for (int round = 0; round < LAUNCHES_PER_ARCHITECTURE; round++) {
            Launch launch = random_launch(&seed, &device);
            cudaOccResult answer = {0};
            cudaOccError status = ask_oracle(&device, &launch, &answer);
            if (status == CUDA_OCC_ERROR_UNKNOWN_DEVICE)
                break;
            assert_int_equal(status, CUDA_OCC_SUCCESS);
            compare(&device, &launch, &answer);
            compared++;
        }
        architectures += compared > before;
        device_free(&device);
    }
    print_message("%d launches on %d architectures\n", compared, architectures);
    assert_true(compared > 0);
}
#else
static void blocks_and_limits_equal_the_toolkits(void **state)
{
    (void)state;
    skip();
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(blocks_and_limits_equal_the_toolkits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
