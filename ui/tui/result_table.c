#include "ui/tui/result_table.h"

#include "base/text.h"
#include "ui/result/phrases.h"
#include "ui/tui/sections.h"
#include "ui/tui/widgets.h"

enum { GAP = 2, NARROW_CELL = 9, NARROWEST_NAME = 20, DEVICE_NAME = 28, WIDEST_NAME = 200 };
enum { NARROWEST_BAR = 8, WIDEST_BAR = 30, NAME_BEFORE_BAR = 44 };
enum { KERNELS = 1, DEVICES = 2, BOTH = KERNELS | DEVICES, ESSENTIAL = 5 };

/* From left to right. The lowest rank is dropped first. */
static const struct {
    Cell cell;
    const char *sort_field;
    unsigned tables;
    int rank;
} layout[] = {
    {CELL_FILE, "file", KERNELS, 0},
    {CELL_DEVICE, "device", KERNELS, 4},
    {CELL_ARCH, "arch", BOTH, 4},
    {CELL_CACHE_KEY, "cache_key", KERNELS, 1},
    {CELL_STAGES, "num_stages", KERNELS, 1},
    {CELL_REG_CAP, "reg_cap", KERNELS, 4},
    {CELL_REGS, "regs", BOTH, 4},
    {CELL_AGPRS, "agprs", KERNELS, 1},
    {CELL_SGPRS, "sgprs", KERNELS, 1},
    {CELL_SMEM, "smem", BOTH, 3},
    {CELL_LOCAL, "local_bytes", KERNELS, 3},
    {CELL_PRIVATE, "local_bytes", KERNELS, 3},
    {CELL_SPILLED, "spill_bytes", KERNELS, 2},
    {CELL_BLOCK, "block", BOTH, 3},
    {CELL_OCCUPANCY, "occupancy", BOTH, ESSENTIAL},
    {CELL_WARPS, "warps_per_sm", DEVICES, 0},
    {CELL_BLOCKS, "blocks_per_sm", BOTH, 1},
    {CELL_WAVES_PER_SIMD, "waves_per_simd", BOTH, 0},
    {CELL_CLUSTERS, "max_clusters", DEVICES, 2},
    {CELL_WAVES, "waves", BOTH, 1},
    {CELL_MAX_REGS, "max_regs", BOTH, 1},
    {CELL_MAX_SMEM, "max_smem", BOTH, 1},
    {CELL_LIMIT, "limiters", BOTH, 3},
};

enum { LAYOUT_COUNT = COUNT_OF(layout) };

void columns_add_name(Columns *columns, const char *name)
{
    if (columns->name_width < WIDEST_NAME)
        columns->name_width = (int)larger(columns->name_width, text_width(name));
}

void columns_add(Columns *columns, const Result *result)
{
    Writer text = writer_to_memory();
    for (int i = 0; i < LAYOUT_COUNT; i++) {
        Cell cell = layout[i].cell;
        if (!(layout[i].tables & (columns->of_kernels ? KERNELS : DEVICES)))
            continue;
        text.length = 0;
        write_cell(&text, cell, result);
        columns->widths[cell] = (int)larger(columns->widths[cell], text_width(writer_text(&text)));
        char *first = columns->first_texts[cell].text;
        if (!columns->rows)
            columns->first_texts[cell] = label_format("%s", text.data);
        columns->varies[cell] |= strncmp(first, text.data, sizeof(Label) - 1) != 0;
    }
    writer_free(&text);
    columns->on_devices |= result->device->origin != ORIGIN_ARCHITECTURE;
    columns->rows++;
}

/* What is the same in every row is said elsewhere. */
static bool is_worth_showing(const Columns *columns, Cell cell)
{
    if (cell == CELL_DEVICE)
        return columns->on_devices && columns->varies[cell];
    bool input = cell == CELL_REGS || cell == CELL_SMEM || cell == CELL_BLOCK;
    if (columns->of_kernels ? cell <= CELL_ARCH : input)
        return columns->varies[cell];
    return columns->widths[cell] > 0;
}

Columns columns_fit(const Columns *needed, int width)
{
    Columns columns = *needed;
    int room = width - 1;
    /* A few rows with many limits or a long file name must not take the room of all the names. */
    int widest = (int)larger(width / 9, NARROW_CELL);
    for (int i = 0; i < LAYOUT_COUNT; i++) {
        Cell cell = layout[i].cell;
        int natural = needed->widths[cell];
        natural = (int)larger(cell_is_number(cell) ? natural : smaller(natural, widest),
                              text_width(cell_heading(cell)));
        columns.widths[cell] = is_worth_showing(needed, cell) ? natural : 0;
        room -= columns.widths[cell] ? natural + GAP : 0;
    }
    int name = (int)larger(needed->name_width, text_width("Kernel ▲"));
    /* Devices are compared by their bars, so those come before the lesser columns. */
    int least = (int)(columns.of_kernels ? smaller(name, NARROWEST_NAME)
                                         : smaller(name, DEVICE_NAME) + NARROWEST_BAR + 1);
    for (int rank = 0; rank < ESSENTIAL; rank++)
        for (int i = LAYOUT_COUNT - 1; i >= 0 && room < least; i--)
            if (layout[i].rank == rank && columns.widths[layout[i].cell]) {
                room += columns.widths[layout[i].cell] + GAP;
                columns.widths[layout[i].cell] = 0;
            }
    int spare = room - 1 - (int)smaller(name, columns.of_kernels ? NAME_BEFORE_BAR : DEVICE_NAME);
    int bar = (int)smaller(larger(room - 1 - name, larger(spare / 6, NARROWEST_BAR)), WIDEST_BAR);
    columns.bar_width = spare < NARROWEST_BAR ? 0 : bar;
    columns.name_width = (int)larger(1, smaller(name, room - (columns.bar_width ? bar + 1 : 0)));
    return columns;
}

const char *sort_field_beside(const Columns *columns, const char *field, int direction)
{
    /* The name, each column, and then the order of the files. */
    const char *fields[LAYOUT_COUNT + 2] = {"kernel"};
    int count = 1;
    for (int i = 0; i < LAYOUT_COUNT; i++)
        if (columns->widths[layout[i].cell] && !text_equal(fields[count - 1], layout[i].sort_field))
            fields[count++] = layout[i].sort_field;
    int at = 0;
    while (at < count && !(field && text_equal(field, fields[at])))
        at++;
    return fields[(at + direction + count + 1) % (count + 1)];
}

/* `end` is where the column before ended, and moves on. */
static void draw_in_column(Pen *pen, const Columns *columns, Cell cell, int *end, Ink ink,
                           const char *text)
{
    int start = *end + GAP;
    pen->x = cell_is_number(cell) ? *end : start;
    *end = start + columns->widths[cell];
    (cell_is_number(cell) ? pen_right : pen_cell)(pen, *end, ink, text);
    if (cell == CELL_OCCUPANCY && columns->bar_width)
        *end += columns->bar_width + 1;
}

void draw_headings(Pen *pen, const Columns *columns, const char *sort_field, bool descending)
{
    const char *arrow = descending ? "▼" : "▲";
    bool sorted = sort_field && text_equal(sort_field, "kernel");
    pen_print(pen, sorted ? INK_ACCENT : INK_FAINT, " %s%s",
              columns->of_kernels ? "Kernel" : "Device", sorted ? arrow : "");
    for (int i = 0, end = 1 + columns->name_width; i < LAYOUT_COUNT; i++) {
        Cell cell = layout[i].cell;
        if (!columns->widths[cell])
            continue;
        sorted = sort_field && text_equal(sort_field, layout[i].sort_field);
        int start = end + GAP, width = text_width(cell_heading(cell));
        draw_in_column(pen, columns, cell, &end, sorted ? INK_ACCENT : INK_FAINT,
                       cell_heading(cell));
        pen->x = cell_is_number(cell) ? start + columns->widths[cell] - width - 1 : start - 1;
        pen_repeat(pen, INK_ACCENT, arrow, sorted);
    }
    pen_newline(pen);
}

void draw_row_name(Pen *pen, const Columns *columns, const char *name, bool selected)
{
    Writer text = writer_to_memory();
    if (columns->of_kernels)
        write_short_name(&text, name, columns->name_width);
    else
        write_text(&text, short_device_name(name, columns->name_width));
    pen_text(pen, INK_PLAIN, selected ? "▶" : " ");
    pen_cell(pen, 1 + columns->name_width, INK_PLAIN, writer_text(&text));
    if (selected)
        pen_highlight(pen, 0, pen->x + 1, INK_SELECTED);
    writer_free(&text);
}

static Ink cell_ink(Cell cell, const Result *result)
{
    if (!can_launch(&result->occupancy) && (cell == CELL_OCCUPANCY || cell == CELL_LIMIT))
        return INK_BAD;
    if ((cell == CELL_LOCAL || cell == CELL_PRIVATE) && result->kernel->spills == ANSWER_YES)
        return INK_WARNING;
    return cell == CELL_OCCUPANCY ? INK_STRONG : cell <= CELL_CACHE_KEY ? INK_FAINT : INK_PLAIN;
}

void draw_row_cells(Pen *pen, const Columns *columns, const Result *result)
{
    Writer text = writer_to_memory();
    for (int i = 0, end = pen->x; i < LAYOUT_COUNT; i++) {
        Cell cell = layout[i].cell;
        if (!columns->widths[cell])
            continue;
        text.length = 0;
        write_cell(&text, cell, result);
        draw_in_column(pen, columns, cell, &end, cell_ink(cell, result), writer_text(&text));
        if (cell == CELL_OCCUPANCY && columns->bar_width && result->occupancy.percent != UNKNOWN) {
            pen->x++;
            draw_bar(pen, result->occupancy.percent, columns->bar_width);
        }
    }
    writer_free(&text);
    pen_newline(pen);
}
