/* The fields of a result, for JSON, CSV, -o and --sort. */
#pragma once

#include "model/plan.h"
#include "ui/table.h"

/* A FieldName. */
const char *column_name(size_t column);
/* The value may point into `result`. */
Value column_value(size_t column, const Result *result);
/* The fields that mean something for this plan. */
FieldList usual_columns(const Plan *plan);

extern const char *const assumption_names[ASSUMED_COUNT];

/* Sets the plan's order. Equal rows keep theirs, and null comes last either way. */
void sort_plan(Plan *plan, size_t column, bool descending);
