/* Checks for a user's CI. None passes on a figure that its FILE should give and does not. */
#pragma once

#include "model/plan.h"

typedef struct {
    int64_t min_occupancy; /* hundredths of a percent, or UNKNOWN */
    bool no_spills, require_launchable;
    const char *baseline;
} Checks;

static inline bool has_check(const Checks *checks)
{
    return checks->min_occupancy != UNKNOWN || checks->no_spills || checks->require_launchable ||
           checks->baseline;
}

typedef enum {
    FAULT_CANNOT_LAUNCH,
    FAULT_UNKNOWN_LIMITS,
    FAULT_NO_KERNELS,
    FAULT_NO_KERNELS_FOR_DEVICE,
    FAULT_MISSED_CODE,
    FAULT_UNREADABLE,
    FAULT_UNMATCHED_RULE,
    FAULT_BELOW_MINIMUM,
    FAULT_UNKNOWN_OCCUPANCY,
    FAULT_CHOSEN_BLOCK,
    FAULT_UNKNOWN_RESOURCES,
    FAULT_UNLINKED,
    FAULT_SPILLS,
    FAULT_UNKNOWN_SPILLS,
    FAULT_OCCUPANCY_FELL,
    FAULT_SPILLS_GREW,
    FAULT_STACK_GREW,
    FAULT_INCOMPARABLE,
    FAULT_UNLINKED_CHANGE,
    FAULT_LAUNCH_MISSING,
    FAULT_NOTHING_IN_COMMON,
} Fault;

typedef struct {
    Fault fault;
    int64_t row;          /* of the plan; UNKNOWN if it is about no one row */
    const Device *device; /* FAULT_NO_KERNELS_FOR_DEVICE */
    int64_t before, after, at_block;
} Finding;

typedef LIST_OF(Finding) Findings;

void add_finding(Findings *findings, Fault fault, int64_t row);

/* All checks but the baseline, on each row. */
void check_rows(const Checks *checks, const Plan *plan, Findings *findings);
/* Whether the rows cover what was asked about. */
void check_coverage(const Plan *plan, const KernelSet *kernels, const DeviceList *devices,
                    bool needs_all_code, Findings *findings);
