/* Questions about a launch that are answered by searching the model, so that they hold for every
   vendor and cannot disagree with it. */
#pragma once

#include "model/occupancy.h"

/* Whether the launch runs with at least this many blocks resident, as far as is known. */
bool holds_blocks(const Occupancy *occupancy, int64_t blocks);

/* The value nearest `wanted` at which the launch holds `blocks`, given that it does at its own. */
int64_t nearest_value_holding(const Device *device, const Launch *launch, Input input,
                              int64_t wanted, int64_t blocks);
/* The most registers or shared memory at which the launch still holds `blocks`. UNKNOWN if the
   input does not apply, or if no value will do. */
int64_t most_holding(const Device *device, const Launch *launch, Input input, int64_t blocks);

/* The largest block that can launch, or 0. UNKNOWN if the device's limit is. */
int64_t largest_block(const Device *device, const Launch *launch);

/* The size with the most resident warps; of several, the one nearest 256. Sizes that hold
   `min_blocks` come first. */
int64_t best_block(const Device *device, const Launch *launch, int64_t min_blocks);

/* The sizes that whole warps make, as far as the kernel's launch bound. */
Range block_range(const Device *device, const Launch *launch);

/* The nearest value above (+1) or below (-1) at which the occupancy differs; else the same. */
int64_t next_change(const Device *device, const Launch *launch, Input input, int direction);
