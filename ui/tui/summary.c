/* How full one SM is, and what keeps it from being fuller. */
#include "base/text.h"
#include "ui/result/columns.h"
#include "ui/result/views.h"
#include "ui/tui/panes.h"
#include "ui/tui/sections.h"
#include "ui/tui/widgets.h"

enum { GAUGE_START = 8, ROOMY_SUMMARY = 9 };

/* How the warp slots lie on the screen. */
typedef struct {
    int rows, per_row, pitch;
} SlotGrid;

/* Spaced out and in rows of equal length, as far as the room allows. */
static SlotGrid slot_grid(int slots, int width, int rows_free)
{
    for (int pitch = 2; pitch > 0; pitch--)
        for (int rows = 1; rows <= rows_free; rows++)
            if (slots % rows == 0 && slots / rows * pitch <= width)
                return (SlotGrid){rows, slots / rows, pitch};
    int rows = (int)divide_up(slots, larger(width, 1));
    return (SlotGrid){rows, (int)divide_up(slots, rows), 1};
}

/* Neighbouring blocks differ in shape as well as in colour. */
static void draw_slots(Pen *pen, const Occupancy *occupancy, int rows_free)
{
    int slots = (int)occupancy->max_warps_per_sm;
    SlotGrid grid = slot_grid(slots, pen->area.width, rows_free);
    for (int slot = 0; slot < slots; slot++) {
        int block = slot / (int)occupancy->warps_per_block;
        Pen at = {pen->canvas, pen->area, slot % grid.per_row * grid.pitch,
                  pen->y + slot / grid.per_row};
        if (slot < occupancy->warps_per_sm)
            pen_repeat(&at, INK_FIRST_BLOCK + block % BLOCK_INKS, block % 2 ? "●" : "■", 1);
        else
            pen_repeat(&at, INK_FAINT, "·", 1);
    }
    pen->y += grid.rows;
}

static void draw_gauge(Pen *pen, const Result *result)
{
    bool exact = result->occupancy.basis == BASIS_EXACT;
    Label basis = label_format(" %s", basis_names[result->occupancy.basis]);
    pen_text(pen, INK_STRONG, is_upper_bound(result) ? "at most " : "");
    pen_text(pen, INK_STRONG, percent_text(result->occupancy.percent).text);
    pen->x = (int)larger(pen->x + 1, GAUGE_START - 1);
    draw_bar(pen, result->occupancy.percent,
             pen->area.width - pen->x - (exact ? 0 : text_width(basis.text)));
    pen_text(pen, INK_FAINT, exact ? "" : basis.text);
    pen_newline(pen);
}

void draw_summary(Pen *pen, const Result *result)
{
    const Occupancy *occupancy = &result->occupancy;
    if (!can_launch(occupancy) || occupancy->percent == UNKNOWN) {
        draw_section(pen, can_launch(occupancy) ? print_fit : print_refusal, result);
        return;
    }
    bool roomy = pen->area.height >= ROOMY_SUMMARY;
    draw_gauge(pen, result);
    Phrase counts = residency_phrase(result), per_simd = waves_per_simd_phrase(result);
    pen_paragraph(pen, INK_PLAIN, counts.text);
    pen_paragraph(pen, INK_PLAIN, per_simd.text);
    pen->y += roomy;
    draw_slots(pen, occupancy, pen->area.height - pen->y - 2 * roomy);
    if (roomy) {
        Words words = result_words(result);
        pen_newline(pen);
        pen_print(pen, INK_FAINT, "■● %ss, by %s   · free", words.warp, words.block);
    }
}

/* Where each column ends. The bars may have no width. */
typedef struct {
    int per_block, per_sm, blocks, bar;
} LimitColumns;

static void draw_limit(Pen *pen, const Result *result, Resource resource, LimitColumns ends,
                       int64_t most_blocks)
{
    const Usage *usage = &result->occupancy.usage[resource];
    bool binds = result->occupancy.limiters >> resource & 1;
    Ink ink = binds ? INK_STRONG : INK_PLAIN;
    pen_text(pen, ink, resource_label(result, resource).text);
    pen->x++;
    pen_right(pen, ends.per_block, ink, resource_amount(resource, usage->per_block).text);
    pen->x++;
    pen_right(pen, ends.per_sm, ink, resource_amount(resource, usage->per_sm).text);
    pen->x++;
    pen_right(pen, ends.blocks, ink, count_text(usage->blocks).text);
    int64_t bar = divide_up(usage->blocks * (ends.bar - ends.blocks), larger(most_blocks, 1));
    pen->x += bar > 0;
    pen_repeat(pen, binds ? INK_WARNING : INK_AREA, "▬", (int)smaller(bar, ends.bar - ends.blocks));
    pen_text(pen, INK_WARNING, binds ? " ◀ limit" : "");
    Label reserve =
        label_format(" (%s reserved)", size_argument(result->device->smem_reserved).text);
    if (resource == RESOURCE_SHARED_MEMORY && result->device->smem_reserved > 0 &&
        pen->x + text_width(reserve.text) <= pen->area.width && ends.bar == ends.blocks)
        pen_text(pen, INK_FAINT, reserve.text);
    pen_newline(pen);
}

void draw_limits(Pen *pen, const Result *result)
{
    enum { ROOMY = 60, WIDEST = 84 };
    if (result->occupancy.percent == UNKNOWN)
        return;
    bool roomy = pen->area.width >= ROOMY;
    int bar_end = (int)smaller(pen->area.width, WIDEST) - text_width("  ◀ limit");
    LimitColumns ends =
        roomy ? (LimitColumns){24, 34, 39, bar_end} : (LimitColumns){23, 32, 36, 36};
    ResourceHeadings headings = resource_headings(result);
    pen_text(pen, INK_FAINT, "Resource");
    pen_right(pen, ends.per_block, INK_FAINT, headings.per_block.text);
    pen_right(pen, ends.per_sm, INK_FAINT, headings.per_sm.text);
    pen->x = ends.blocks - 2;
    pen_text(pen, INK_FAINT, headings.blocks.text);
    pen_newline(pen);

    Resource order[RESOURCE_COUNT];
    int count = tightest_resources(result, order);
    for (int i = 0; i < count; i++)
        draw_limit(pen, result, order[i], ends, result->occupancy.usage[order[count - 1]].blocks);
    /* It takes no row of its own, so it shows only where one is spare. */
    if (roomy && result->device->smem_reserved > 0)
        pen_print(&(Pen){pen->canvas, pen->area, 0, pen->y + 1}, INK_FAINT,
                  "Each block's %s includes %s that is reserved.", result_words(result).smem,
                  size_text(result->device->smem_reserved).text);
}
