#include "model/baseline.h"

#include <stdlib.h>
#include <string.h>

#include "model/search.h"

typedef LIST_OF(const Sample *) Unpaired;

Sample sample_of(const Result *result, const char *key, int64_t row)
{
    /* A saved row has the wave size in effect, whether or not anything set it. */
    Launch launch = result->launch;
    if (input_applies(result->device, INPUT_WARP_SIZE))
        launch.inputs[INPUT_WARP_SIZE] = result->occupancy.warp_size;
    return (Sample){
        .key = key,
        .arch = result->device->arch ? result->device->arch : "",
        .kernel = result->kernel,
        .launch = launch,
        .block_known = result->block_source != BLOCK_BEST,
        .dynamic_smem_assumed = result->assumed >> ASSUMED_DYNAMIC_SMEM & 1,
        .percent = result->occupancy.percent,
        .device = result->device,
        .row = row,
    };
}

static int compare_identity(const Sample *a, const Sample *b)
{
    int order = strcmp(a->key, b->key);
    return order ? order : strverscmp(a->arch, b->arch);
}

enum { FIGURE_COUNT = INPUT_COUNT + 5 };

static void list_figures(const Sample *sample, int64_t *figures)
{
    memcpy(figures, sample->launch.inputs, sizeof sample->launch.inputs);
    if (!sample->block_known)
        figures[INPUT_BLOCK] = UNKNOWN;
    int64_t *more = figures + INPUT_COUNT;
    more[0] = sample->launch.launch_bound;
    more[1] = sample->launch.reserved_regs;
    more[2] = sample->kernel->spills;
    more[3] = sample->kernel->spill_bytes;
    more[4] = sample->kernel->local_bytes;
}

static int compare_figures(const Sample *a, const Sample *b)
{
    int64_t left[FIGURE_COUNT], right[FIGURE_COUNT];
    list_figures(a, left);
    list_figures(b, right);
    for (int i = 0; i < FIGURE_COUNT; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

static int compare_whole(const void *a, const void *b)
{
    int order = compare_identity(a, b);
    return order ? order : compare_figures(a, b);
}

static int64_t percent_at(const Device *device, Launch launch, int64_t threads)
{
    launch.required_block = (Shape){{0}};
    launch_set_block(&launch, shape_linear(threads));
    return occupancy_compute(device, &launch).percent;
}

/* Both sides go through today's model, so that a fix to the model is no regression. */
static bool check_size(const Difference *pair, int64_t old_block, int64_t new_block,
                       Findings *findings)
{
    const Sample *after = pair->after;
    int64_t was = percent_at(after->device, pair->before->launch, old_block);
    int64_t now = percent_at(after->device, after->launch, new_block);
    if (now < was)
        *APPEND(findings) = (Finding){FAULT_OCCUPANCY_FELL,
                                      after->row,
                                      NULL,
                                      was,
                                      now,
                                      after->block_known ? UNKNOWN : new_block};
    return now >= was;
}

static void check_occupancy(const Difference *pair, Findings *findings)
{
    const Sample *before = pair->before, *after = pair->after;
    int64_t old_block = before->launch.inputs[INPUT_BLOCK],
            new_block = after->launch.inputs[INPUT_BLOCK];
    if (after->block_known) {
        check_size(pair, before->block_known ? old_block : new_block, new_block, findings);
        return;
    }
    /* The old build's own size first, as the most telling one. */
    Range range = block_range(after->device, &after->launch);
    bool holds = check_size(pair, old_block, old_block, findings);
    for (int64_t threads = range.first; holds && threads <= range.last; threads += range.step)
        holds = check_size(pair, threads, threads, findings);
}

static void check_spills(const Difference *pair, Findings *findings)
{
    const Kernel *old = pair->before->kernel, *new = pair->after->kernel;
    int64_t row = pair->after->row;
    if (new->spills == ANSWER_NO)
        return;
    if (old->spill_bytes != UNKNOWN && new->spill_bytes != UNKNOWN) {
        if (new->spill_bytes > old->spill_bytes)
            *APPEND(findings) =
                (Finding){FAULT_SPILLS_GREW, row, NULL, old->spill_bytes, new->spill_bytes};
    } else if (old->spills == ANSWER_NO && new->spills == ANSWER_YES) {
        *APPEND(findings) = (Finding){FAULT_SPILLS_GREW, row, NULL, 0, new->spill_bytes};
    } else if (old->local_bytes == UNKNOWN || new->local_bytes == UNKNOWN) {
        add_finding(findings, FAULT_INCOMPARABLE, row);
    } else if (new->local_bytes > old->local_bytes) {
        *APPEND(findings) =
            (Finding){FAULT_STACK_GREW, row, NULL, old->local_bytes, new->local_bytes};
    }
}

static void check_pair(const Difference *pair, Findings *findings)
{
    const Sample *before = pair->before, *after = pair->after;
    bool had_dynamic = before->launch.inputs[INPUT_SMEM] > before->launch.own_smem;
    if (after->percent == UNKNOWN || after->launch.inputs[INPUT_REGS] == UNKNOWN)
        add_finding(findings, FAULT_INCOMPARABLE, after->row);
    else if (had_dynamic && after->dynamic_smem_assumed)
        add_finding(findings, FAULT_LAUNCH_MISSING, after->row);
    else
        check_occupancy(pair, findings);
    check_spills(pair, findings);
}

/* Copies of one kernel that found no equal: the largest of each side meet, as they matter most. */
static void pair_off(Unpaired *before, Unpaired *after, Comparison *comparison)
{
    while (before->count || after->count) {
        const Sample *old = before->count ? before->items[--before->count] : NULL;
        const Sample *new = after->count ? after->items[--after->count] : NULL;
        *APPEND(&comparison->differences) = (Difference){old, new, new ? new : old};
    }
}

static int compare_bare_names(const void *a, const void *b)
{
    const Sample *left = (*(Difference *const *)a)->newest,
                 *right = (*(Difference *const *)b)->newest;
    size_t left_length = parameters_start(left->kernel->name);
    size_t right_length = parameters_start(right->kernel->name);
    if (left_length != right_length)
        return left_length < right_length ? -1 : 1;
    int order = memcmp(left->kernel->name, right->kernel->name, left_length);
    return order ? order : strcmp(left->arch, right->arch);
}

/* Within a name: what went, then what came, each in the order in which they were paired off. */
static int compare_lone(const void *a, const void *b)
{
    const Difference *left = *(Difference *const *)a, *right = *(Difference *const *)b;
    int order = compare_bare_names(a, b);
    order = order ? order : !left->before - !right->before;
    return order ? order : (left > right) - (left < right);
}

static bool share_a_key(Difference *const *first, size_t count)
{
    return count && strcmp(first[0]->newest->key, first[count - 1]->newest->key) == 0;
}

/* A kernel whose parameters changed has a new symbol. It is the same kernel if just one symbol of
   its name went and one came. The differences that it replaces are left empty. */
static void pair_by_name(Comparison *comparison)
{
    Difference **lone = allocate(comparison->differences.count, sizeof *lone);
    size_t count = 0;
    for (size_t i = 0; i < comparison->differences.count; i++)
        if (!comparison->differences.items[i].before || !comparison->differences.items[i].after)
            lone[count++] = &comparison->differences.items[i];
    qsort((void *)lone, count, sizeof *lone, compare_lone);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t went = 0, came = 0;
        for (; end < count && compare_bare_names(&lone[first], &lone[end]) == 0; end++)
            ++*(lone[end]->before ? &went : &came);
        Difference **removed = lone + first, **added = removed + went;
        if (!share_a_key(removed, went) || !share_a_key(added, came))
            continue;
        for (size_t i = 0; i < went && i < came; i++) {
            added[i]->before = removed[i]->before;
            removed[i]->before = NULL;
        }
    }
    free((void *)lone);
}

static void check_differences(Comparison *comparison, Findings *findings)
{
    size_t kept = 0;
    for (size_t i = 0; i < comparison->differences.count; i++) {
        Difference pair = comparison->differences.items[i];
        if (!pair.before && !pair.after)
            continue;
        comparison->differences.items[kept++] = pair;
        ++*(!pair.before  ? &comparison->added
            : !pair.after ? &comparison->removed
                          : &comparison->changed);
        if (pair.before && pair.after)
            check_pair(&pair, findings);
    }
    comparison->differences.count = kept;
}

/* What an unlinked kernel calls may have changed although none of its own figures did. */
static void check_linked(const Samples *before, const Samples *after, Findings *findings)
{
    int64_t digest = UNKNOWN;
    for (size_t i = 0; i < before->count; i++)
        digest = known_or(before->items[i].kernel->unlinked_digest, digest);
    for (size_t i = 0; i < after->count; i++) {
        const Kernel *kernel = after->items[i].kernel;
        if (kernel->calls_unlinked && (digest == UNKNOWN || kernel->unlinked_digest != digest))
            add_finding(findings, FAULT_UNLINKED_CHANGE, after->items[i].row);
    }
}

static void sort_samples(Samples *samples)
{
    if (samples->count)
        qsort(samples->items, samples->count, sizeof *samples->items, compare_whole);
}

Comparison compare_samples(Samples *before, Samples *after, Findings *findings)
{
    sort_samples(before);
    sort_samples(after);
    Comparison comparison = {.unchanged = 0};
    Unpaired old_rest = {0}, new_rest = {0};
    const Sample *group = NULL;
    for (size_t at_old = 0, at_new = 0; at_old < before->count || at_new < after->count;) {
        int order = at_old == before->count ? 1
                    : at_new == after->count
                        ? -1
                        : compare_whole(&before->items[at_old], &after->items[at_new]);
        const Sample *next = order <= 0 ? &before->items[at_old++] : &after->items[at_new++];
        if (group && compare_identity(group, next) != 0)
            pair_off(&old_rest, &new_rest, &comparison);
        group = next;
        if (order < 0) {
            *APPEND(&old_rest) = next;
        } else if (order > 0) {
            *APPEND(&new_rest) = next;
        } else {
            comparison.unchanged++;
            if (after->items[at_new].percent == UNKNOWN)
                add_finding(findings, FAULT_INCOMPARABLE, after->items[at_new].row);
            at_new++;
        }
    }
    pair_off(&old_rest, &new_rest, &comparison);
    pair_by_name(&comparison);
    check_differences(&comparison, findings);
    check_linked(before, after, findings);
    if (!comparison.changed && !comparison.unchanged && after->count)
        add_finding(findings, FAULT_NOTHING_IN_COMMON, UNKNOWN);
    free(old_rest.items);
    free(new_rest.items);
    return comparison;
}
