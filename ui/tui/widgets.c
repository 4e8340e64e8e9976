#include "ui/tui/widgets.h"

#include <stdlib.h>

#include "base/text.h"
#include "ui/result/views.h"

bool cursor_move(Cursor *cursor, Intent intent, int64_t count)
{
    int64_t distance = intent.action == ACTION_MOVE          ? 1
                       : intent.action == ACTION_MOVE_PAGE   ? larger(cursor->page - 1, 1)
                       : intent.action == ACTION_MOVE_TO_END ? larger(count, 1)
                                                             : 0;
    cursor->at = larger(0, smaller(cursor->at + intent.direction * distance, count - 1));
    return distance > 0;
}

void cursor_follow(Cursor *cursor, int64_t line, int64_t line_count, int rows)
{
    /* A line of margin shows a group's name, and that there is more. */
    int64_t margin = rows > 3;
    cursor->top = larger(smaller(cursor->top, line - margin), line + margin - rows + 1);
    cursor->top = larger(0, smaller(cursor->top, line_count - rows));
    cursor->page = rows;
}

static bool starts_group(const GroupedList *list, int64_t index)
{
    return !index ||
           !text_equal(list->group_of(list->items, index), list->group_of(list->items, index - 1));
}

void draw_grouped_list(Canvas *canvas, Rect area, const GroupedList *list, Cursor *cursor,
                       bool focused)
{
    cursor->at = larger(0, smaller(cursor->at, list->count - 1));
    int64_t lines = 0, cursor_line = 0;
    for (int64_t i = 0; i < list->count; i++, lines++) {
        lines += starts_group(list, i);
        cursor_line = i == cursor->at ? lines : cursor_line;
    }
    cursor_follow(cursor, cursor_line, lines, area.height);

    Pen pen = {canvas, area, 0, (int)-cursor->top};
    for (int64_t i = 0; i < list->count && pen.y < area.height; i++) {
        if (starts_group(list, i)) {
            pen_text(&pen, INK_ACCENT, list->group_of(list->items, i));
            pen_newline(&pen);
        }
        pen_text(&pen, INK_ACCENT, i == cursor->at && focused ? "▶" : " ");
        if (pen.y >= 0)
            list->draw(&pen, list->items, i);
        if (i == cursor->at)
            pen_highlight(&pen, 0, area.width, focused ? INK_SELECTED : INK_STRONG);
        pen_newline(&pen);
    }
}

Rect draw_pane(Canvas *canvas, Rect area, const char *title, const char *note)
{
    Pen pen = pen_in(canvas, cut_top(&area, 1));
    int note_width = *note ? text_width(note) + 3 : 0;
    if (*title) {
        pen_text(&pen, INK_STRONG, title);
        pen_text(&pen, INK_PLAIN, " ");
    }
    bool note_fits = *note && pen.x + note_width <= area.width;
    pen_repeat(&pen, INK_FAINT, "─", area.width - pen.x - (note_fits ? note_width : 0));
    if (note_fits)
        pen_print(&pen, INK_FAINT, " %s ─", note);
    return area;
}

void draw_notice(Canvas *canvas, Rect area, const char *text)
{
    enum { WIDEST = 64 };
    int width = (int)smaller(smaller(text_width(text), WIDEST), area.width);
    cut_left(&area, (area.width - width) / 2);
    cut_top(&area, (area.height - 1) / 3);
    Pen pen = pen_in(canvas, cut_left(&area, width));
    pen_paragraph(&pen, INK_PLAIN, text);
}

/* A page makes all text safe, so the only escapes in its output are those of its own tones. */
static Page recording_page(Writer *out, int width)
{
    return (Page){out, writer_to_memory(), (int)larger(width, 1), .color = true, .unicode = true};
}

static Ink ink_for_escape(const char *code)
{
    static const struct {
        const char *code;
        Ink ink;
    } inks[] = {{"[1m", INK_STRONG},
                {"[2m", INK_FAINT},
                {"[32m", INK_GOOD},
                {"[33m", INK_WARNING},
                {"[1;31m", INK_BAD}};
    for (size_t i = 0; i < COUNT_OF(inks); i++)
        if (text_starts_with(code, inks[i].code))
            return inks[i].ink;
    return INK_PLAIN;
}

/* Closes the page too. */
static void play_back(Pen *pen, Page *page, bool keep_empty_lines)
{
    writer_text(page->out);
    int indent = pen->x;
    Ink ink = INK_PLAIN;
    for (char *rest = page->out->data, end = 1; end;) {
        size_t length = strcspn(rest, "\033\n");
        end = rest[length];
        rest[length] = '\0';
        pen_text(pen, ink, rest);
        rest += length + 1;
        if (end == '\033') {
            ink = ink_for_escape(rest);
            rest += strcspn(rest, "m") + 1;
        } else if (end && (keep_empty_lines || pen->x > indent)) {
            pen->y++;
            pen->x = indent;
        }
    }
    writer_free(page->out);
    page_close(page);
}

void draw_bar(Pen *pen, int64_t percent, int width)
{
    Writer out = writer_to_memory();
    Page page = recording_page(&out, width);
    print_bar(&page, percent, width);
    play_back(pen, &page, false);
}

static void record_section(Pen *pen, Section *section, const Result *result, bool keep_empty_lines)
{
    Writer out = writer_to_memory();
    Page page = recording_page(&out, pen->area.width - pen->x);
    section(&page, result);
    play_back(pen, &page, keep_empty_lines);
    pen->x = 0;
}

void draw_section(Pen *pen, Section *section, const Result *result)
{
    record_section(pen, section, result, true);
}

void draw_section_tightly(Pen *pen, Section *section, const Result *result)
{
    record_section(pen, section, result, false);
}

bool matches_words(const char *text, const char *search)
{
    char *words = string_copy(search), *rest;
    const char *word = strtok_r(words, " ", &rest);
    while (word && strcasestr(text, word))
        word = strtok_r(NULL, " ", &rest);
    bool all_found = !word;
    free(words);
    return all_found;
}
