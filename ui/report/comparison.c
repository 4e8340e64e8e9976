#include <stdlib.h>

#include "base/text.h"
#include "device/properties.h"
#include "ui/report/report.h"

enum { FIRST_COLUMN = 29, GAP = 2, NARROWEST = 13, WIDEST = 44, MOST_COLUMNS = 16 };

/* The devices that fit beside one another. Differences are judged over all of them. */
typedef struct {
    Page *page;
    const Sheet *sheets;
    size_t sheet_count, first, count;
    int width;
} Panel;

static void print_cells(const Panel *panel, const char **texts, Tone tone)
{
    Page *page = panel->page;
    if (page->column >= FIRST_COLUMN)
        page_newline(page);
    for (bool more = true; more; page_newline(page)) {
        more = false;
        for (size_t i = 0; i < panel->count; i++) {
            size_t length = smaller(text_line_length(texts[i], panel->width - GAP),
                                    text_fit(texts[i], panel->width - GAP));
            page_move(page, FIRST_COLUMN + i * panel->width);
            page_print(page, tone, "%.*s", (int)length, texts[i]);
            texts[i] += length + strspn(texts[i] + length, " ");
            more |= *texts[i] != '\0';
        }
    }
}

static const char *text_in(const Sheet *sheet, const char *name)
{
    const SheetEntry *entry = sheet_find(sheet, name);
    return entry ? entry->text : "-";
}

/* What is not known of a device is no difference. Two sizes can round to the same text. */
static bool differs(const Panel *panel, const SheetEntry *entry)
{
    for (size_t i = 0; i < panel->sheet_count; i++) {
        const SheetEntry *other = sheet_find(&panel->sheets[i], entry->name);
        if (other && value_compare(entry->value, other->value) != 0)
            return true;
    }
    return false;
}

static void print_row(const Panel *panel, const SheetEntry *entry)
{
    const char *texts[MOST_COLUMNS];
    for (size_t i = 0; i < panel->count; i++)
        texts[i] = text_in(&panel->sheets[panel->first + i], entry->name);
    bool marked = differs(panel, entry);
    page_text(panel->page, TONE_WARNING, marked ? "*" : "");
    page_move(panel->page, 2);
    page_text(panel->page, TONE_PLAIN, entry->label);
    print_cells(panel, texts, marked ? TONE_STRONG : TONE_PLAIN);
}

static void print_panel(const Panel *panel, const DeviceList *devices, bool all)
{
    const char *ids[MOST_COLUMNS], *group = "";
    for (size_t i = 0; i < panel->count; i++)
        ids[i] = devices->items[panel->first + i].id;
    page_text(panel->page, TONE_FAINT, "* marks a difference");
    print_cells(panel, ids, TONE_STRONG);

    const char *name;
    for (size_t field = 0; (name = device_field_name(field)) && (all || field < property_count());
         field++) {
        const SheetEntry *entry = NULL;
        for (size_t i = 0; i < panel->count && !entry; i++)
            entry = sheet_find(&panel->sheets[panel->first + i], name);
        if (!entry)
            continue;
        if (!text_equal(group, entry->group)) {
            group = entry->group;
            page_newline(panel->page);
            page_line(panel->page, TONE_STRONG, "%s", group);
        }
        print_row(panel, entry);
    }
}

void print_comparison(Page *page, const DeviceList *devices, bool all)
{
    Sheet *sheets = allocate(devices->count, sizeof *sheets);
    for (size_t i = 0; i < devices->count; i++)
        sheets[i] = sheet_in_words_of(&devices->items[0], &devices->items[i], all);
    int room = larger(page->width + GAP - FIRST_COLUMN, 2 * NARROWEST);
    size_t panels = divide_up(devices->count, smaller(room / NARROWEST, MOST_COLUMNS));
    size_t columns = divide_up(devices->count, panels);
    for (size_t first = 0; first < devices->count; first += columns) {
        Panel panel = {page,
                       sheets,
                       devices->count,
                       first,
                       smaller(columns, devices->count - first),
                       smaller(room / columns, WIDEST)};
        if (first)
            page_newline(page);
        print_panel(&panel, devices, all);
    }
    for (size_t i = 0; i < devices->count; i++)
        sheet_free(&sheets[i]);
    free(sheets);
}
