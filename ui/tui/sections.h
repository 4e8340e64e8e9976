/* Parts of the text output, drawn on a canvas. */
#pragma once

#include "model/result.h"
#include "ui/page.h"
#include "ui/tui/canvas.h"

void draw_bar(Pen *pen, int64_t percent, int width);

/* Draws one part of the text output from the pen's column on, and ends its line. */
typedef void Section(Page *page, const Result *result);
void draw_section(Pen *pen, Section *section, const Result *result);
/* The same without its empty lines. */
void draw_section_tightly(Pen *pen, Section *section, const Result *result);
