/* Orders rows by any column. */
#pragma once

#include "model/plan.h"

/* Sets the plan's order. Equal rows keep theirs, and null comes last either way. */
void sort_plan(Plan *plan, size_t column, bool descending);
