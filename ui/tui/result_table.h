/* Results in rows, for the Kernels and Compare views. */
#pragma once

#include "ui/result/cells.h"
#include "ui/tui/canvas.h"

/* What a set of rows needs. It starts zeroed, apart from `of_kernels`. */
typedef struct {
    bool of_kernels;
    int name_width;
    int widths[CELL_COUNT]; /* 0 for a column that is not shown */
    int bar_width;
    bool varies[CELL_COUNT];
    Label first_texts[CELL_COUNT];
    bool on_devices; /* and not only on architectures */
    int64_t rows;
} Columns;

void columns_add_name(Columns *columns, const char *name);
void columns_add(Columns *columns, const Result *result);
/* Drops the columns that say least until the rest fit. */
Columns columns_fit(const Columns *needed, int width);

/* The --sort field of the shown column to the left (-1) or right (+1) of another, going round.
   NULL, for the order of the files, lies between the last column and the name. */
const char *sort_field_beside(const Columns *columns, const char *field, int direction);

/* `sort_field` may be NULL. */
void draw_headings(Pen *pen, const Columns *columns, const char *sort_field, bool descending);
/* Leaves the pen after the name. */
void draw_row_name(Pen *pen, const Columns *columns, const char *name, bool selected);
void draw_row_cells(Pen *pen, const Columns *columns, const Result *result);
