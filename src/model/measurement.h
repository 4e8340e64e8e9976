/* What a live device is asked about one launch, and what it said or showed. */
#pragma once

#include "base/numbers.h"

/* A launch as a probe kernel stands in for it. Every number fits in 32 bits. The inputs that the
   probe is compiled for come first, so that sorted trials need each probe once. */
typedef struct {
    int64_t regs, barriers;
    Shape block;
    int64_t smem;
    int64_t carveout, cluster; /* or UNKNOWN */
    int64_t runs;              /* 0 only asks the driver how many clusters fit */
} Trial;

/* A figure that was not taken is UNKNOWN. A launch that the device refuses counts 0. */
typedef struct {
    int64_t driver_blocks_per_sm; /* the driver's own calculation, which knows no clusters */
    int64_t driver_clusters;      /* on the whole device, by the driver */
    int64_t blocks;               /* counted on the whole device */
    int64_t blocks_per_sm;        /* counted on the fullest SM, where SMs can be told apart */
    int64_t busy_sms;             /* that held a block */
    int64_t probe_regs;           /* what the probe kernel really got */
} Measurement;

static inline Measurement measurement_new(void)
{
    return (Measurement){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
}
