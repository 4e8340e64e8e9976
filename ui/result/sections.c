/* The parts of an explanation that an option asks for. */
#include <inttypes.h>

#include "base/text.h"
#include "ui/result/phrases.h"
#include "ui/result/views.h"

/* Starts a section, and gives the column at which its lines start. */
static int start_section(Page *page, const char *title)
{
    page_text(page, TONE_STRONG, title);
    return page->column + 2;
}

static void print_impossible_budget(Page *page, const Result *result, int indent)
{
    const Budget *budget = &result->budget;
    const Occupancy *occupancy = &result->occupancy;
    Words words = result_words(result);
    int64_t wanted = result->request.min_blocks, threads = result->launch.inputs[INPUT_BLOCK];
    Phrase reason = phrase_format("its %s allow %d", limiters_phrase(result, budget->limiters).text,
                                  (int)budget->max_blocks);
    if (budget->max_blocks == 0)
        reason = phrase_format("such a %s cannot launch", words.block);
    else if (budget->limiters >> RESOURCE_WARPS & 1)
        reason = phrase_format("it holds %s %ss, so %d fit",
                               count_text(occupancy->max_warps_per_sm * occupancy->warp_size).text,
                               words.thread, (int)budget->max_blocks);
    page_paragraph(page, indent, TONE_BAD, "Nothing keeps %s of %s on one %s: %s.",
                   counted(wanted, words.block).text, counted(threads, words.thread).text, words.sm,
                   reason.text);
}

void print_budget(Page *page, const Result *result)
{
    const Budget *budget = &result->budget;
    Words words = result_words(result);
    int indent = start_section(page, "Budget");
    if (result->occupancy.percent == UNKNOWN) {
        page_paragraph(page, indent, TONE_PLAIN, "unknown, as this device has no occupancy model");
    } else if (budget->max_regs == UNKNOWN) {
        print_impossible_budget(page, result, indent);
    } else {
        bool opt_in = budget->max_smem > result->device->smem_per_block;
        page_paragraph(page, indent, TONE_STRONG, "%s per %s: at most %s and %s",
                       counted(result->request.min_blocks, words.block).text, words.sm,
                       input_amount(result, INPUT_REGS, budget->max_regs).text,
                       input_amount(result, INPUT_SMEM, budget->max_smem).text);
        Change change = {launch_with(&result->launch, INPUT_REGS, budget->max_regs)};
        change.occupancy = result->occupancy;
        change.occupancy.blocks_per_sm = result->request.min_blocks;
        change.occupancy.warps_per_sm =
            result->request.min_blocks * change.occupancy.warps_per_block;
        page_paragraph(page, indent, TONE_PLAIN, "%s%s",
                       change_code(result, &change, INPUT_REGS).text,
                       opt_in ? "; that much memory needs the opt-in" : "");
        if (result->occupancy.blocks_per_sm < result->request.min_blocks)
            page_paragraph(page, indent, TONE_WARNING, "The launch below is over that budget.");
    }
    page_newline(page);
}

static void print_counts(Page *page, const Result *result, int indent)
{
    const Measurement *measured = &result->measurement;
    const Occupancy *occupancy = &result->occupancy;
    Words words = result_words(result);
    Tone tone = result_fell_short(result) ? TONE_BAD : TONE_GOOD;
    if (measured->blocks_per_sm == UNKNOWN) {
        page_paragraph(page, indent, tone, "at least %s at once%s%s",
                       counted(measured->blocks, words.block).text,
                       result->max_resident_blocks == UNKNOWN ? "" : "; the model says ",
                       result->max_resident_blocks == UNKNOWN
                           ? ""
                           : count_text(result->max_resident_blocks).text);
        page_paragraph(page, indent, TONE_PLAIN,
                       "OpenCL cannot set a register count, so registers were not part of it.");
        return;
    }
    Phrase others = phrase_format("model %d", (int)occupancy->blocks_per_sm);
    if (occupancy->expected_blocks_per_sm != occupancy->blocks_per_sm)
        phrase_add(&others, " ",
                   label_format("(%d expected)", (int)occupancy->expected_blocks_per_sm).text);
    if (measured->driver_blocks_per_sm != UNKNOWN)
        phrase_add(&others, ", ",
                   label_format("driver %d", (int)measured->driver_blocks_per_sm).text);
    page_paragraph(page, indent, tone, "%s per %s counted; %s",
                   counted(measured->blocks_per_sm, words.block).text, words.sm, others.text);
    page_paragraph(page, indent, TONE_PLAIN, "%s at once on %s, by a probe of %s",
                   counted(measured->blocks, words.block).text,
                   counted(known_or(measured->busy_sms, 0), words.sm).text,
                   counted(measured->probe_regs, words.reg).text);
}

void print_measurement(Page *page, const Result *result)
{
    if (result->measurement.blocks == UNKNOWN)
        return;
    page_newline(page);
    int indent = start_section(page, "Measured");
    if (result->measurement.blocks == 0)
        page_paragraph(page, indent, TONE_PLAIN, "the device refused this launch");
    else
        print_counts(page, result, indent);
    if (result_fell_short(result))
        page_paragraph(page, indent, TONE_PLAIN, "%s", shortfall_remark);
}

static void print_clusters(Page *page, const Result *result)
{
    page_newline(page);
    int indent = start_section(page, "Clusters");
    bool bound = result->assumed >> ASSUMED_CLUSTER_LAYOUT & 1;
    page_paragraph(page, indent, TONE_PLAIN, "%s%s at once, which is %s%s", bound ? "at most " : "",
                   count_text(result->max_clusters).text,
                   counted(result->max_resident_blocks, "block").text,
                   result->measurement.driver_clusters == UNKNOWN ? "" : " (from the driver)");
    /* With several blocks to an SM, the spare room is spread over more SMs than it would fill. */
    if (result->cluster_idle_sms > 0)
        page_paragraph(page, indent, TONE_WARNING, "this size leaves %s%s%d of the %d SMs idle",
                       bound ? "at least " : "",
                       result->occupancy.blocks_per_sm > 1 ? "the room of " : "",
                       (int)result->cluster_idle_sms, (int)result->occupancy.sm_count);
}

static Label dimensions(Shape shape, int rank, const char *open, const char *close)
{
    Label list = label_format("%" PRId64, shape.size[0]);
    for (int axis = 1; axis < rank; axis++)
        list = label_format("%s, %" PRId64, list.text, shape.size[axis]);
    return label_format("%s%s%s", open, list.text, close);
}

static Label dim3(Shape shape)
{
    int rank = shape_rank(shape);
    return rank > 1 ? dimensions(shape, rank, "dim3(", ")") : dimensions(shape, 1, "", "");
}

static void print_launch_code(Page *page, const Result *result, int indent)
{
    const Grid *grid = &result->grid;
    Family family = result->device->family;
    int64_t dynamic = result->launch.inputs[INPUT_SMEM] -
                      (result->kernel ? known_or(result->kernel->static_smem, 0) : 0);
    if (family == FAMILY_NVIDIA || family == FAMILY_AMD)
        page_paragraph(page, indent, TONE_PLAIN, "%-7s kernel<<<%s, %s%s>>>",
                       family == FAMILY_AMD ? "HIP" : "CUDA", dim3(grid->shape).text,
                       dim3(result->launch.block).text,
                       dynamic ? label_format(", %d", (int)dynamic).text : "");
    int rank = shape_rank(grid->global_size);
    if (grid->global_size.size[0])
        page_paragraph(page, indent, TONE_PLAIN, "OpenCL  global size %s, local size %s",
                       dimensions(grid->global_size, rank, "{", "}").text,
                       dimensions(result->launch.block, rank, "{", "}").text);
}

static void print_grid(Page *page, const Result *result)
{
    const Grid *grid = &result->grid;
    Words words = result_words(result);
    page_newline(page);
    int indent = start_section(page, "Grid");
    page_paragraph(page, indent, TONE_PLAIN, "%s", waves_phrase(result).text);
    if (grid->idle_sms > 0)
        page_paragraph(page, indent, TONE_WARNING, "%d of the %d %ss are idle %s",
                       (int)grid->idle_sms, (int)result->occupancy.sm_count, words.sm,
                       grid->waves > 100 ? "at the end" : "throughout");
    if (grid->excess_threads > 0)
        page_paragraph(
            page, indent, TONE_PLAIN, "%s fall%s past the end, so the kernel needs a bounds check",
            counted(grid->excess_threads, words.thread).text, grid->excess_threads == 1 ? "s" : "");
    print_launch_code(page, result, indent);
    if (result->device->family == FAMILY_NVIDIA && result->max_resident_blocks > 0)
        page_paragraph(page, indent, TONE_PLAIN,
                       "A cooperative launch takes at most %s, so this grid %s",
                       counted(result->max_resident_blocks, words.block).text,
                       grid->blocks > result->max_resident_blocks ? "is too large"
                       : is_upper_bound(result)                   ? "may fit"
                                                                  : "fits");
}

void print_device_use(Page *page, const Result *result)
{
    RefusalKind refusal = result->occupancy.refusal.kind;
    if (refusal == REFUSAL_GRID_DIMENSION)
        page_paragraph(
            page, 0, TONE_PLAIN,
            "Put the grid's long side on x, or let each thread loop over several items.");
    if (refusal != REFUSAL_NONE)
        return;
    if (result->max_clusters != UNKNOWN)
        print_clusters(page, result);
    if (result->grid.blocks != UNKNOWN)
        print_grid(page, result);
}
