/* What each family of devices adds to the model. Only src/model includes this. */
#pragma once

#include "model/occupancy.h"

typedef struct {
    /* Fills in warp_size, warps_per_block, max_warps_per_sm, partitions and the usage of each
       resource that sets a limit, and refuses what only this family refuses. The block's size
       and each input's range are checked for it. */
    void (*allocate)(const Device *device, const Launch *launch, Occupancy *occupancy);
    Range (*range)(const Device *device, const Launch *launch, Input input);
    Words (*words)(const Device *device, const Launch *launch);
} FamilyModel;

extern const FamilyModel nvidia_model, amd_model, intel_model, generic_model;

/* The resource then allows no block. */
void refuse(Occupancy *occupancy, Resource resource, Refusal refusal);

static inline Usage usage_divided(int64_t per_block, int64_t per_sm)
{
    return (Usage){per_block, per_sm, per_block > 0 ? per_sm / per_block : UNKNOWN};
}
