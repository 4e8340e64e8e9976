/* Compares the kernels of two builds. */
#pragma once

#include "model/checks.h"

/* One row of either build. */
typedef struct {
    const char *key; /* the same for one kernel in any build */
    const char *arch;
    const Kernel *kernel;
    Launch launch;
    bool block_known;
    bool dynamic_smem_assumed;
    int64_t percent;
    /* The new build only. */
    const Device *device;
    int64_t row;
} Sample;

typedef LIST_OF(Sample) Samples;

Sample sample_of(const Result *result, const char *key, int64_t row);

/* One side is NULL for a kernel that was added or removed. */
typedef struct {
    const Sample *before, *after;
    const Sample *newest; /* one of the two, never NULL */
} Difference;

typedef struct {
    LIST_OF(Difference) differences;
    int64_t changed, added, removed, unchanged;
} Comparison;

/* Sorts both lists, and points into them. */
Comparison compare_samples(Samples *before, Samples *after, Findings *findings);
