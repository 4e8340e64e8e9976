/* The fields of a result, for JSON, CSV, -o and --sort. */
#pragma once

#include "model/plan.h"
#include "ui/table.h"

/* A FieldName. */
const char *column_name(size_t column);
/* One for each field. A value may point into `result`. */
void column_values(const FieldList *fields, const Result *result, Value *values);
/* The fields that mean something for this plan. */
FieldList usual_columns(const Plan *plan);

extern const char *const basis_names[];
