/* Loads the OLD of --baseline, and compares the plan with it. */
#pragma once

#include "cli/launch/inputs.h"
#include "model/baseline.h"

/* It starts zeroed. */
typedef struct {
    Inputs old;
    Samples before, after;
    Comparison comparison;
} Baseline;

/* A binary or log is read with the same devices and launch as the FILEs. Complains itself. */
Status baseline_load(const Options *options, const Inputs *inputs, Baseline *baseline);
void baseline_compare(Baseline *baseline, const Plan *plan, Findings *findings);
void baseline_free(Baseline *baseline);
