#include "model/checks.h"

void add_finding(Findings *findings, Fault fault, int64_t row)
{
    *APPEND(findings) = (Finding){fault, row, NULL, UNKNOWN, UNKNOWN, UNKNOWN};
}

static void check_minimum(const Checks *checks, const Result *result, int64_t row,
                          Findings *findings)
{
    const Kernel *kernel = result->kernel;
    bool regs_assumed = result->assumed >> ASSUMED_REGS & 1;
    if (result->occupancy.percent == UNKNOWN)
        add_finding(findings, FAULT_UNKNOWN_OCCUPANCY, row);
    else if (result->occupancy.percent < checks->min_occupancy)
        *APPEND(findings) = (Finding){FAULT_BELOW_MINIMUM, row, .before = checks->min_occupancy};
    else if (result->block_source == BLOCK_BEST)
        add_finding(findings, FAULT_CHOSEN_BLOCK, row);
    else if (kernel &&
             (result->assumed >> ASSUMED_STATIC_SMEM & 1 || (regs_assumed && !kernel->unlinked)))
        add_finding(findings, FAULT_UNKNOWN_RESOURCES, row);
    else if (kernel && kernel->calls_unlinked)
        add_finding(findings, FAULT_UNLINKED, row);
}

void check_rows(const Checks *checks, const Plan *plan, Findings *findings)
{
    PlanReader reader = plan_reader_open(plan);
    for (int64_t row = 0; row < plan->row_count; row++) {
        Result result = plan_read(&reader, row);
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
    plan_reader_close(&reader);
}

static bool has_rows_on(const Plan *plan, const Device *device)
{
    for (size_t i = 0; i < plan->subjects.count; i++)
        if (plan->subjects.items[i].device == device)
            return true;
    return false;
}

void check_coverage(const Plan *plan, const KernelSet *kernels, const DeviceList *devices,
                    bool needs_all_code, Findings *findings)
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
    if (kernels->missed_modules && needs_all_code && findings->count == before)
        add_finding(findings, FAULT_MISSED_CODE, UNKNOWN);
    for (size_t i = 0; i < plan->rule_count; i++)
        if (!kernel_set_has_match(kernels, plan->rules[i].text))
            add_finding(findings, FAULT_UNMATCHED_RULE, UNKNOWN);
}
