/* Results for programs: JSON, CSV and -o. */
#pragma once

#include "model/plan.h"
#include "ui/table.h"

/* Leaves the table open after its rows, for the findings of a check. */
Table write_results(Writer *out, TableStyle style, const Plan *plan, const FieldList *fields);
