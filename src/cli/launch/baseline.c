#include "cli/launch/baseline.h"

#include <stdlib.h>

#include "base/file.h"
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

static bool is_same_file(const Options *options)
{
    enum { LARGEST = 1024 * MIB };
    Writer old = writer_to_memory(), new = writer_to_memory();
    const char *path = options->files.items[0], *old_path = options->checks.baseline;
    Error error;
    bool same = options->files.count == 1 && is_regular_file(path) && is_regular_file(old_path) &&
                read_whole_file(path, LARGEST, &new, &error) &&
                read_whole_file(old_path, LARGEST, &old, &error) &&
                old.length == new.length &&memcmp(old.data, new.data, old.length) == 0;
    writer_free(&old);
    writer_free(&new);
    return same;
}

/* What an unlinked kernel calls may have changed although none of its own figures did. */
static void check_linked(const Options *options, const Samples *samples, Findings *findings)
{
    size_t before = findings->count;
    for (size_t i = 0; i < samples->count; i++)
        if (samples->items[i].kernel->calls_unlinked)
            add_finding(findings, FAULT_UNLINKED_CHANGE, samples->items[i].row);
    if (findings->count > before && is_same_file(options))
        findings->count = before;
}

void baseline_compare(Baseline *baseline, const Options *options, const Plan *plan,
                      Findings *findings)
{
    add_samples(plan, &baseline->old.kernels.arena, &baseline->after);
    check_linked(options, &baseline->after, findings);
    baseline->comparison = compare_samples(&baseline->before, &baseline->after, findings);
}

void baseline_free(Baseline *baseline)
{
    free(baseline->comparison.differences.items);
    free(baseline->before.items);
    free(baseline->after.items);
    inputs_free(&baseline->old);
}
