/* A row for each result, in the columns that tell the rows apart. */
#include <stdlib.h>

#include "base/text.h"
#include "ui/result/cells.h"
#include "ui/result/phrases.h"
#include "ui/result/tally.h"
#include "ui/result/views.h"

enum { NARROWEST_NAME = 16, BAR_WIDTH = 10, REMEMBERED_NAMES = 8191 };

/* A kernel's builds for each architecture share one name, which may be kilobytes long. */
typedef struct {
    const char *name, *shortened;
} ShortName;

typedef struct {
    int width;
    bool varies;
    size_t first_text; /* in Listing.cells */
} Column;

typedef struct {
    const Kernel *kernel;
    const Device *device;
    int32_t percent;
    bool at_fault;
} Row;

typedef struct {
    const Plan *plan;
    bool of_kernels;
    bool left_out[CELL_COUNT]; /* never written */
    Column columns[CELL_COUNT];
    Row *rows;
    Writer cells; /* each row's texts, each with its NUL */
    Writer name, short_name;
    ShortName *remembered;
    Arena arena;
    int name_width, gap;
    bool has_bars;
} Listing;

/* Valid until the next call. A live device is told from its twins by its id. */
static const char *row_name(Listing *listing, const Row *row)
{
    const Device *device = row->device;
    if (row->kernel)
        return row->kernel->name;
    if (device->origin > ORIGIN_SNAPSHOT)
        return device->name;
    listing->name.length = 0;
    write_format(&listing->name, "%s %s", device->id, device->name ? device->name : "");
    return writer_text(&listing->name);
}

static void leave_out_cells(Listing *listing, bool own_architectures)
{
    bool kernels = listing->of_kernels, *left_out = listing->left_out;
    /* In their own order, rows stand under the name of their file. */
    left_out[CELL_FILE] = !listing->plan->order;
    left_out[CELL_DEVICE] = !kernels || own_architectures;
    left_out[CELL_WARPS] = kernels || listing->plan->measurements;
    left_out[CELL_PROBE_REGS] = kernels;
    /* The counts take the room of these. */
    left_out[CELL_BOUND] = left_out[CELL_LOCAL] = left_out[CELL_PRIVATE] = left_out[CELL_CLUSTERS] =
        kernels && listing->plan->measurements;
    left_out[CELL_BLOCKS] = kernels && !listing->plan->measurements;
}

static void hold_row(Listing *listing, const Result *result, int64_t index)
{
    listing->rows[index] = (Row){result->kernel, result->device, result->occupancy.percent,
                                 !can_launch(&result->occupancy) || result_fell_short(result)};
    Writer *cells = &listing->cells;
    for (Cell cell = 0; cell < CELL_COUNT; cell++) {
        if (listing->left_out[cell])
            continue;
        Column *column = &listing->columns[cell];
        size_t start = cells->length;
        write_cell(cells, cell, result);
        write_char(cells, '\0');
        column->first_text = index ? column->first_text : start;
        if (cells->data[start])
            column->width = larger(column->width, text_width(cells->data + start));
        if (!column->varies && (cells->data[start] || column->width))
            column->varies = !text_equal(cells->data + start, cells->data + column->first_text);
    }
}

/* What is the same in every row goes in the heading. */
static bool only_when_varying(const Listing *listing, Cell cell)
{
    bool input = cell == CELL_REGS || cell == CELL_SMEM || cell == CELL_BLOCK ||
                 cell == CELL_AGPRS || cell == CELL_SGPRS;
    return cell <= CELL_ARCH || (input && !listing->of_kernels);
}

static void lay_out(Listing *listing, int page_width)
{
    int used = 0, shown = 0, longest = 0;
    for (Cell cell = 0; cell < CELL_COUNT; cell++) {
        Column *column = &listing->columns[cell];
        if (!column->varies && only_when_varying(listing, cell))
            column->width = 0;
        if (column->width)
            column->width = larger(column->width, text_width(cell_heading(cell)));
        used += column->width;
        shown += column->width > 0;
    }
    bool named = listing->plan->subjects.count > 1 || listing->of_kernels;
    for (int64_t i = 0; named && i < listing->plan->row_count && longest < page_width; i++)
        longest = larger(longest, larger(text_width(row_name(listing, &listing->rows[i])), 6));
    listing->gap = page_width - used - 2 * shown >= smaller(longest, 2 * NARROWEST_NAME) ? 2 : 1;
    int room = page_width - used - listing->gap * shown;
    listing->name_width = smaller(longest, larger(room, NARROWEST_NAME));
    listing->has_bars = room - listing->name_width > BAR_WIDTH;
}

static void print_cell(Page *page, const Listing *listing, Cell cell, int *end, Tone tone,
                       const char *text)
{
    int start = *end ? *end + listing->gap : 0;
    *end = start + listing->columns[cell].width;
    if (cell_is_number(cell)) {
        page_right(page, *end, tone, text);
    } else {
        page_move(page, start);
        page_text(page, tone, text);
    }
    if (cell == CELL_OCCUPANCY && listing->has_bars)
        *end += BAR_WIDTH + 1;
}

static void print_headings(Page *page, const Listing *listing)
{
    int end = listing->name_width;
    if (end)
        page_text(page, TONE_FAINT, listing->of_kernels ? "Kernel" : "Device");
    for (Cell cell = 0; cell < CELL_COUNT; cell++)
        if (listing->columns[cell].width)
            print_cell(page, listing, cell, &end, TONE_FAINT, cell_heading(cell));
    page_newline(page);
}

static const char *short_name(Listing *listing, const Row *row)
{
    const char *name = row_name(listing, row);
    ShortName *known = &listing->remembered[(uintptr_t)name % REMEMBERED_NAMES];
    if (!row->kernel || known->name != name) {
        int width = listing->name_width;
        listing->short_name.length = 0;
        write_short_name(&listing->short_name, row->kernel ? name : short_device_name(name, width),
                         width);
        *known =
            (ShortName){name, arena_string(&listing->arena, writer_text(&listing->short_name))};
    }
    return known->shortened;
}

/* Gives the next row's texts. */
static const char *print_row(Page *page, Listing *listing, const Row *row, const char *text)
{
    int end = listing->name_width;
    if (end)
        page_text(page, TONE_PLAIN, short_name(listing, row));
    for (Cell cell = 0; cell < CELL_COUNT; cell++) {
        if (listing->left_out[cell])
            continue;
        if (listing->columns[cell].width) {
            bool verdict = cell == CELL_OCCUPANCY || cell == CELL_COUNTED || cell == CELL_LIMIT;
            print_cell(page, listing, cell, &end, row->at_fault && verdict ? TONE_BAD : TONE_PLAIN,
                       text);
        }
        if (cell == CELL_OCCUPANCY && listing->has_bars && row->percent != UNKNOWN) {
            page_move(page, end - BAR_WIDTH);
            print_bar(page, row->percent, BAR_WIDTH);
        }
        text += strlen(text) + 1;
    }
    page_newline(page);
    return text;
}

static void print_rows(Page *page, Listing *listing, bool under_files)
{
    const char *text = listing->cells.data;
    for (const Row *row = listing->rows; row < listing->rows + listing->plan->row_count; row++) {
        /* The key names a Triton kernel's folder. */
        if (under_files && !row->kernel->cache_key &&
            (row == listing->rows || !text_equal(row->kernel->file, row[-1].kernel->file)))
            page_line(page, TONE_STRONG, "%s", row->kernel->file);
        text = print_row(page, listing, row, text);
    }
}

static bool has_several_files(const Plan *plan)
{
    const Subject *subjects = plan->subjects.items;
    for (size_t i = 1; subjects->kernel && i < plan->subjects.count; i++)
        if (!text_equal(subjects[i].kernel->file, subjects->kernel->file))
            return true;
    return false;
}

static void print_title(Page *page, const Listing *listing, const Tally *tally, bool several_files,
                        bool own_architectures)
{
    static const Cell input_cells[AXIS_COUNT] = {CELL_BLOCK, CELL_REGS, CELL_SMEM};
    const Result row = plan_result(listing->plan, 0), *first = &row;
    if (first->kernel && !several_files)
        page_line(page, TONE_STRONG, "%s", first->kernel->file);
    if (tally->devices.count == 1 && !own_architectures)
        page_paragraph(page, 0, TONE_STRONG, "%s", device_title(first->device).text);
    if (first->kernel) {
        if (!listing->columns[CELL_ARCH].width && first->kernel->image)
            page_line(page, TONE_PLAIN, "Built for %s", first->kernel->image);
    } else {
        unsigned in_columns = 0;
        for (int input = 0; input < AXIS_COUNT; input++)
            in_columns |= (unsigned)(listing->columns[input_cells[input]].width > 0) << input;
        /* Several devices share only what was asked. The headings have NVIDIA's words. */
        Result shown = *first;
        for (size_t i = 0; i < tally->devices.count; i++)
            if (tally->devices.items[i].device->family == FAMILY_NVIDIA)
                shown.device = tally->devices.items[i].device;
        if (tally->devices.count > 1) {
            launch_override(&shown.launch, &first->request.launch);
            in_columns |= (first->request.launch.inputs[INPUT_WARP_SIZE] == UNKNOWN)
                          << INPUT_WARP_SIZE;
            shown.occupancy.warp_size = first->request.launch.inputs[INPUT_WARP_SIZE];
        }
        print_phrase(page, 0, TONE_PLAIN, capitalized_phrase(launch_summary(&shown, in_columns)));
    }
    page_newline(page);
}

void print_listing(Page *page, const Plan *plan, bool own_architectures)
{
    Listing listing = {.plan = plan,
                       .of_kernels = plan->subjects.items->kernel != NULL,
                       .rows = allocate(plan->row_count, sizeof *listing.rows),
                       .remembered = allocate(REMEMBERED_NAMES, sizeof *listing.remembered),
                       .cells = writer_to_memory(),
                       .name = writer_to_memory(),
                       .short_name = writer_to_memory()};
    leave_out_cells(&listing, own_architectures);
    Tally tally = {0};
    PlanReader reader = plan_reader_open(plan);
    for (int64_t row = 0; row < plan->row_count; row++) {
        Result result = plan_read(&reader, row);
        hold_row(&listing, &result, row);
        tally_add(&tally, &result);
    }
    plan_reader_close(&reader);
    lay_out(&listing, page->width);

    bool several_files = has_several_files(plan);
    print_title(page, &listing, &tally, several_files, own_architectures);
    print_headings(page, &listing);
    print_rows(page, &listing, several_files && !plan->order);
    if (!listing.columns[CELL_BLOCK].width)
        tally.block_sources = 0;
    print_tally(page, &tally);
    writer_free(&listing.cells);
    writer_free(&listing.name);
    writer_free(&listing.short_name);
    arena_free(&listing.arena);
    free(listing.remembered);
    free(listing.rows);
}
