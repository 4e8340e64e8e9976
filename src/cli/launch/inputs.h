/* From the command line to a plan: the devices, the kernels in the FILEs, and the rows. */
#pragma once

#include "cli/devices/selection.h"
#include "kernels/scan.h"
#include "model/plan.h"

/* It starts zeroed, and stays where it is: the plan points into it. */
typedef struct {
    Selection selection;
    KernelSet kernels;        /* with `targets` 0 where a kernel goes on its own architecture */
    DeviceList architectures; /* those architectures */
    Plan plan;
} Inputs;

/* Whether any FILE has to be built, which starts child processes. */
bool has_source(const Options *options);

/* What can be refused before any driver starts or any file is read. */
bool inputs_check_options(const Options *options, Error *error);
/* The device that no -d means. */
Wanted inputs_wanted(const Options *options);

/* The steps, in order. This one complains itself. */
Status inputs_select_devices(const Options *options, Inputs *inputs);
/* Leaves its complaints in `kernels`. Without source it may run on any thread. */
Status inputs_read_files(const Options *options, Inputs *inputs, ScanProgress *progress);
/* Applies -k. */
bool inputs_plan(const Options *options, Inputs *inputs, Error *error);
bool inputs_sort(const Options *options, Inputs *inputs, Error *error);

/* In a comparison, an input that one device has no use for is only marked. So are registers on a
   device with no model, so that one command line works on any machine. */
bool inputs_check_devices(const Options *options, const DeviceList *devices, Error *error);

/* Complains of each --launch that fits no kernel. */
Status report_unmatched_rules(const Options *options, const KernelSet *set);

void inputs_free(Inputs *inputs);
