#include "model/checks.h"

void add_finding(Findings *findings, Fault fault, int64_t row)
{
    *APPEND(findings) = (Finding){fault, row, NULL, UNKNOWN, UNKNOWN, UNKNOWN};
}

static void check_minimum(const Checks *checks, const Result *result, int64_t row,
                          Findings *findings)
{
    if (result->occupancy.percent == UNKNOWN)
        add_finding(findings, FAULT_UNKNOWN_OCCUPANCY, row);
    else if (result->occupancy.percent < checks->min_occupancy)
        *APPEND(findings) = (Finding){FAULT_BELOW_MINIMUM, row, .before = checks->min_occupancy};
    else if (result->block_source == BLOCK_BEST)
        add_finding(findings, FAULT_CHOSEN_BLOCK, row);
}

void check_rows(const Checks *checks, const Plan *plan, Findings *findings)
{
    for (int64_t row = 0; row < plan->row_count; row++) {
        Result result = plan_result(plan, row);
        Answer launchable = result_launchable(&result);
        if (launchable != ANSWER_YES)
            add_finding(findings,
                        launchable == ANSWER_NO ? FAULT_CANNOT_LAUNCH : FAULT_UNKNOWN_LIMITS, row);
        else if (checks->min_occupancy != UNKNOWN)
            check_minimum(checks, &result, row, findings);
        Answer spills = result.kernel ? result.kernel->spills : ANSWER_UNKNOWN;
        if (checks->no_spills && spills != ANSWER_NO)
            add_finding(findings, spills == ANSWER_YES ? FAULT_SPILLS : FAULT_UNKNOWN_SPILLS, row);
    }
}

static bool has_rows_on(const Plan *plan, const Device *device)
{
    for (size_t i = 0; i < plan->subjects.count; i++)
        if (plan->subjects.items[i].device == device)
            return true;
    return false;
}

void check_coverage(const Checks *checks, const Plan *plan, const KernelSet *kernels,
                    const DeviceList *devices, bool narrowed, Findings *findings)
{
    if (kernels->problems.count)
        add_finding(findings, FAULT_UNREADABLE, UNKNOWN);
    if (!plan->row_count) {
        add_finding(findings, FAULT_NO_KERNELS, UNKNOWN);
        return;
    }
    size_t before = findings->count;
    for (size_t i = 0; i < devices->count; i++)
        if (!has_rows_on(plan, &devices->items[i]))
            *APPEND(findings) = (Finding){FAULT_NO_KERNELS_FOR_DEVICE, UNKNOWN, &devices->items[i]};
    /* Libraries keep modules for single architectures, and a baseline shows what went missing. */
    bool only_baseline =
        checks->min_occupancy == UNKNOWN && !checks->no_spills && !checks->require_launchable;
    if (kernels->missed_modules && !narrowed && !only_baseline && findings->count == before)
        add_finding(findings, FAULT_MISSED_CODE, UNKNOWN);
}
