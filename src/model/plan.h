/* Every row of an answer: each kernel on each of its devices, at each point of the sweep. Rows are
   worked out when they are asked for, so a sweep of any length takes no memory. */
#pragma once

#include "model/result.h"

typedef struct {
    const Device *device;
    const Kernel *kernel; /* NULL without a FILE */
    int64_t first_row;
    int64_t rows_per_block; /* at each block size of the sweep */
} Subject;

/* It borrows what it was opened with, and owns the rest. */
typedef struct {
    const Request *request;
    const Axis *axes; /* AXIS_COUNT of them; the last varies fastest */
    const LaunchRule *rules;
    size_t rule_count;

    LIST_OF(Subject) subjects;
    int64_t row_count;
    int64_t *order;            /* NULL, or the rows in the order to show them */
    Measurement *measurements; /* NULL, or one for each row before ordering */
} Plan;

#define MAX_PLAN_ROWS INT64_C(1000000000)

/* False if the plan would then have more than MAX_PLAN_ROWS rows. */
bool plan_add(Plan *plan, const Device *device, const Kernel *kernel);
Result plan_result(const Plan *plan, int64_t row);
void plan_free(Plan *plan);

/* For reading many rows. A row's largest block takes a search and is the same at every block size,
   so a sweep remembers it. */
typedef struct {
    const Plan *plan;
    struct LargestBlock *largest_blocks;
} PlanReader;

PlanReader plan_reader_open(const Plan *plan);
Result plan_read(PlanReader *reader, int64_t row);
void plan_reader_close(PlanReader *reader);

/* How many values one input takes on a device: 1 unless it is swept. */
int64_t plan_axis_length(const Plan *plan, const Device *device, Input input);
/* A range with no step of its own goes by multiples of `usual_step`. */
int64_t axis_length(const Axis *axis, int64_t usual_step);
Shape axis_value(const Axis *axis, int64_t usual_step, int64_t position);

/* Whether a kernel's readable name or its symbol holds `text`. */
bool kernel_matches(const Kernel *kernel, const char *text);
