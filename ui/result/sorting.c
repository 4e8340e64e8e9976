#include "ui/result/sorting.h"

#include <stdlib.h>

#include "ui/result/columns.h"

typedef struct {
    Value key;
    int64_t row;
} SortItem;

static int compare_items(const void *left, const void *right, void *descending)
{
    const SortItem *a = left, *b = right;
    int order = value_compare(a->key, b->key);
    if (*(bool *)descending && a->key.kind == b->key.kind)
        order = -order;
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

void sort_plan(Plan *plan, size_t column, bool descending)
{
    free(plan->order);
    plan->order = NULL;
    SortItem *items = allocate(plan->row_count, sizeof *items);
    PlanReader reader = plan_reader_open(plan);
    for (int64_t row = 0; row < plan->row_count; row++) {
        Result result = plan_read(&reader, row);
        Value key;
        column_values(&(FieldList){.items = &column, .count = 1}, &result, &key);
        /* A shape lies in the result, which is not kept. */
        if (key.kind == VALUE_INTEGERS)
            key = value_count(key.integers[0] * key.integers[1] * key.integers[2]);
        items[row] = (SortItem){key, row};
    }
    plan_reader_close(&reader);
    qsort_r(items, plan->row_count, sizeof *items, compare_items, &descending);
    plan->order = allocate(plan->row_count, sizeof *plan->order);
    for (int64_t i = 0; i < plan->row_count; i++)
        plan->order[i] = items[i].row;
    free(items);
}
