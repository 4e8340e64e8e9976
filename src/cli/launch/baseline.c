#include "cli/launch/baseline.h"

#include <stdlib.h>

#include "cli/launch/saved_results.h"
#include "kernels/names.h"
#include "ui/page.h"

static void add_samples(const Plan *plan, Arena *arena, Samples *samples)
{
    for (int64_t row = 0; row < plan->row_count; row++) {
        Result result = plan_result(plan, row);
        *APPEND(samples) = sample_of(&result, symbol_key(arena, result.kernel->symbol), row);
    }
}

static Status load_build(const Options *options, const Inputs *inputs, Baseline *baseline)
{
    Options for_old = *options;
    const char *path = options->checks.baseline;
    for_old.files.items = &path;
    for_old.files.count = 1;
    Inputs *old = &baseline->old;
    old->selection = inputs->selection;
    Error error;
    Status status = inputs_read_files(&for_old, old, NULL);
    for (size_t i = 0; i < old->kernels.problems.count; i++)
        complain("--baseline %s", old->kernels.problems.items[i]);
    if (old->kernels.problems.count && !old->kernels.kernels.count)
        complain("--baseline takes an earlier build, or results saved with --json");
    if (inputs_plan(&for_old, old, &error)) {
        add_samples(&old->plan, &old->kernels.arena, &baseline->before);
    } else {
        complain("--baseline: %s", error.message);
        status = STATUS_BAD_INPUT;
    }
    /* The devices were only borrowed. */
    old->selection = (Selection){.no_gpu = false};
    return status;
}

Status baseline_load(const Options *options, const Inputs *inputs, Baseline *baseline)
{
    const char *path = options->checks.baseline;
    if (!is_saved_results(path))
        return load_build(options, inputs, baseline);
    Error error;
    if (read_saved_results(path, options->kernel_filter, &baseline->old.kernels.arena,
                           &baseline->before, &error))
        return STATUS_ANSWERED;
    complain("--baseline %s: %s", path, error.message);
    return STATUS_BAD_INPUT;
}

void baseline_compare(Baseline *baseline, const Plan *plan, Findings *findings)
{
    add_samples(plan, &baseline->old.kernels.arena, &baseline->after);
    baseline->comparison = compare_samples(&baseline->before, &baseline->after, findings);
}

void baseline_free(Baseline *baseline)
{
    free(baseline->comparison.differences.items);
    free(baseline->before.items);
    free(baseline->after.items);
    inputs_free(&baseline->old);
}
