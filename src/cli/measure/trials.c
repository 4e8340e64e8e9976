#include "cli/measure/trials.h"

#include <stdlib.h>
#include <string.h>

#include "model/kernel.h"
#include "model/occupancy.h"

enum { REGS_UNIT = 8 };

/* No device takes this many threads or bytes, so more is refused just the same. */
enum { TOO_MUCH = 1 << 30 };

static bool add_cuda_inputs(const Device *device, const Launch *launch, Trial *trial)
{
    const int64_t *inputs = launch->inputs;
    int64_t most_regs = smaller(known_or(device->max_regs_per_thread, MOST_REGS), MOST_REGS);
    if (inputs[INPUT_REGS] > most_regs || trial->barriers > MOST_BARRIERS)
        return false;
    trial->regs = known_or(inputs[INPUT_REGS], 0);
    /* Each count costs a compilation, and the driver's answer changes only with the unit. */
    if (!trial->runs)
        trial->regs = smaller(round_up(trial->regs, REGS_UNIT), most_regs);
    trial->carveout = smaller(inputs[INPUT_CARVEOUT], 100);
    trial->cluster = inputs[INPUT_CLUSTER] > 0 ? smaller(inputs[INPUT_CLUSTER], TOO_MUCH) : UNKNOWN;
    return true;
}

static bool add_opencl_inputs(const Launch *launch, Trial *trial)
{
    trial->barriers = smaller(trial->barriers, 1);
    return launch->inputs[INPUT_CLUSTER] == UNKNOWN && launch->inputs[INPUT_CARVEOUT] == UNKNOWN;
}

static bool make_trial(const Device *device, const Launch *launch, bool run, Trial *trial)
{
    *trial = (Trial){
        .barriers = known_or(launch->inputs[INPUT_BARRIERS], 1),
        .block = launch->inputs[INPUT_BLOCK] > TOO_MUCH ? shape_linear(TOO_MUCH) : launch->block,
        .smem = smaller(known_or(launch->inputs[INPUT_SMEM], 0), TOO_MUCH),
        .carveout = UNKNOWN,
        .cluster = UNKNOWN,
        .runs = run,
    };
    bool possible = device->backends & BACKEND_CUDA ? add_cuda_inputs(device, launch, trial)
                                                    : add_opencl_inputs(launch, trial);
    /* The probe has none of a kernel's bounds, so it would run where the kernel cannot. */
    return possible && kernel_refusal(launch).kind == REFUSAL_NONE &&
           (run || trial->cluster != UNKNOWN);
}

typedef struct {
    Trial trial;
    size_t launch;
} Candidate;

static int compare_trials(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(Trial));
}

TrialSet trials_for(const Device *device, const Launch *launches, size_t count, bool run)
{
    TrialSet set = {0};
    Candidate *candidates = allocate(count + 1, sizeof *candidates);
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        *APPEND(&set.of_launch) = UNKNOWN;
        if (make_trial(device, &launches[i], run, &candidates[found].trial))
            candidates[found++].launch = i;
    }
    qsort(candidates, found, sizeof *candidates, compare_trials);
    for (size_t i = 0; i < found; i++) {
        if (i == 0 || compare_trials(&candidates[i - 1], &candidates[i]) != 0)
            *APPEND(&set.trials) = candidates[i].trial;
        set.of_launch.items[candidates[i].launch] = (int64_t)set.trials.count - 1;
    }
    free(candidates);
    return set;
}

void trials_free(TrialSet *set)
{
    free(set->trials.items);
    free(set->of_launch.items);
}
