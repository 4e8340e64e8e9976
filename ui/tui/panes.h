/* The panes of the Occupancy view. Those that take a pen can be measured with it. */
#pragma once

#include "model/advice.h"
#include "ui/tui/canvas.h"

/* The gauge and the picture of one SM, or why there is none. It spreads over the rows it has. */
void draw_summary(Pen *pen, const Result *result);
void draw_limits(Pen *pen, const Result *result);

/* Occupancy against block size, registers and shared memory. `selected` is any field. */
void draw_charts(Canvas *canvas, Rect area, const Result *result, int selected);
/* Occupancy against block size and registers together. */
void draw_occupancy_table(Canvas *canvas, Rect area, const Result *result);

/* In `brief`, each change and each answer keeps to its first line, and the rest is left out. */
void draw_advice(Pen *pen, const Result *result, const Advice *advice, bool brief);
/* What the fields ask for: the count, the clusters, the grid and the budget. */
void draw_answers(Pen *pen, const Result *result, bool brief);
void draw_remarks(Pen *pen, const Result *result);
