#include "ui/tui/sections.h"

#include "ui/result/views.h"

typedef struct {
    PageSink sink; /* first, so that it stands for the whole */
    Pen *pen;
    int indent;
    bool keeps_empty_lines;
} PenSink;

static void put(PageSink *sink, Tone tone, const char *text, int count)
{
    static const Ink inks[] = {
        [TONE_PLAIN] = INK_PLAIN, [TONE_STRONG] = INK_STRONG,   [TONE_FAINT] = INK_FAINT,
        [TONE_GOOD] = INK_GOOD,   [TONE_WARNING] = INK_WARNING, [TONE_BAD] = INK_BAD,
    };
    for (int i = 0; i < count; i++)
        pen_text(((PenSink *)sink)->pen, inks[tone], text);
}

static void newline(PageSink *sink)
{
    PenSink *to = (PenSink *)sink;
    to->pen->y += to->keeps_empty_lines || to->pen->x > to->indent;
    to->pen->x = to->indent;
}

static Page page_on(PenSink *sink, Pen *pen, bool keeps_empty_lines)
{
    *sink = (PenSink){{put, newline}, pen, pen->x, keeps_empty_lines};
    return (Page){.sink = &sink->sink,
                  .scratch = writer_to_memory(),
                  .width = (int)larger(pen->area.width - pen->x, 1)};
}

void draw_bar(Pen *pen, int64_t percent, int width)
{
    PenSink sink;
    Page page = page_on(&sink, pen, false);
    print_bar(&page, percent, width);
    page_close(&page);
}

static void draw_on_page(Pen *pen, Section *section, const Result *result, bool keeps_empty_lines)
{
    PenSink sink;
    Page page = page_on(&sink, pen, keeps_empty_lines);
    section(&page, result);
    page_close(&page);
    pen->x = 0;
}

void draw_section(Pen *pen, Section *section, const Result *result)
{
    draw_on_page(pen, section, result, true);
}

void draw_section_tightly(Pen *pen, Section *section, const Result *result)
{
    draw_on_page(pen, section, result, false);
}
