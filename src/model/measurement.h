/* What a live device said or showed about one launch. */
#pragma once

#include "base/numbers.h"

/* A figure that was not taken is UNKNOWN. */
typedef struct {
    int64_t driver_blocks_per_sm; /* the driver's own calculation */
    int64_t driver_clusters;      /* on the whole device, by the driver */
    int64_t blocks;               /* counted on the whole device */
    int64_t blocks_per_sm;        /* counted, where SMs can be told apart */
    int64_t busy_sms;             /* that held a block */
    int64_t probe_regs;           /* what the probe kernel really got */
} Measurement;

static inline Measurement measurement_new(void)
{
    return (Measurement){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN};
}
