#include "base/text.h"
#include "model/search.h"
#include "ui/result/phrases.h"
#include "ui/result/views.h"

enum { BAR_WIDTH = 24, PER_BLOCK_END = 25, PER_SM_END = 35, BLOCKS_END = 40, BLOCKS_HEADING = 38 };

static void print_gauge(Page *page, const Result *result)
{
    const Occupancy *occupancy = &result->occupancy;
    Phrase counts = residency_phrase(result);
    int indent = text_width("Occupancy  ");
    page_print(page, TONE_STRONG, "Occupancy  %s%s%s  ", is_upper_bound(result) ? "at most " : "",
               occupancy->basis == BASIS_ESTIMATE ? "about " : "",
               percent_text(occupancy->percent).text);
    int room = (int)smaller(page->width, PROSE_WIDTH) - page->column - 2 - text_width(counts.text);
    bool beside = room >= BAR_WIDTH / 2;
    print_bar(page, occupancy->percent, beside ? (int)smaller(room, BAR_WIDTH) : BAR_WIDTH);
    if (!beside)
        page_newline(page);
    print_phrase(page, beside ? page->column + 2 : indent, TONE_PLAIN, counts);
    print_phrase(page, indent, TONE_PLAIN, waves_per_simd_phrase(result));
}

void print_fit(Page *page, const Result *result)
{
    const Device *device = result->device;
    if (result_launchable(result) == ANSWER_UNKNOWN) {
        page_line(page, TONE_STRONG, "Occupancy unknown");
        return;
    }
    page_text(page, TONE_GOOD, "It fits");
    if (result->max_resident_blocks != UNKNOWN)
        page_print(page, TONE_PLAIN, ", and %s at once, one on each compute unit",
                   label_format(result->max_resident_blocks == 1 ? "%s runs" : "%s run",
                                counted(result->max_resident_blocks, "work-group").text)
                       .text);
    page_newline(page);
    page_line(page, TONE_PLAIN, "  Work-items     %s of at most %s",
              count_text(result->launch.inputs[INPUT_BLOCK]).text,
              count_text(block_range(device, &result->launch).last).text);
    if (device->smem_per_block > 0)
        page_line(page, TONE_PLAIN, "  Local memory   %s of at most %s",
                  size_text(result->launch.inputs[INPUT_SMEM]).text,
                  size_text(device->smem_per_block).text);
}

void print_refusal(Page *page, const Result *result)
{
    page_text(page, TONE_BAD, "Cannot launch:");
    page_paragraph(page, page->column + 1, TONE_STRONG, "%s", refusal_reason(result).text);
    print_phrase(page, 0, TONE_PLAIN, refusal_error(result));
}

static void print_resource(Page *page, const Result *result, Resource resource)
{
    const Usage *usage = &result->occupancy.usage[resource];
    bool limits = result->occupancy.limiters >> resource & 1;
    Tone tone = limits ? TONE_STRONG : TONE_PLAIN;
    page_text(page, tone, resource_label(result, resource).text);
    page_right(page, PER_BLOCK_END, tone, resource_amount(resource, usage->per_block).text);
    page_right(page, PER_SM_END, tone, resource_amount(resource, usage->per_sm).text);
    page_right(page, BLOCKS_END, tone, count_text(usage->blocks).text);
    if (limits)
        page_text(page, TONE_WARNING, "  ◀ limit");
    if (resource == RESOURCE_SHARED_MEMORY && result->device->smem_reserved > 0)
        page_print(page, TONE_FAINT, "  (%s %sreserved)",
                   size_text(result->device->smem_reserved).text,
                   limits ? "each is " : "per block is ");
    page_newline(page);
}

static void print_resources(Page *page, const Result *result)
{
    ResourceHeadings headings = resource_headings(result);
    page_text(page, TONE_FAINT, "Resource");
    page_right(page, PER_BLOCK_END, TONE_FAINT, headings.per_block.text);
    page_right(page, PER_SM_END, TONE_FAINT, headings.per_sm.text);
    page_move(page, BLOCKS_HEADING);
    page_line(page, TONE_FAINT, "%s", headings.blocks.text);

    Resource order[RESOURCE_COUNT];
    for (int i = 0, count = tightest_resources(result, order); i < count; i++)
        print_resource(page, result, order[i]);
}

static void print_change(Page *page, const Result *result, const Change *change, int outcome_column,
                         int code_column)
{
    page_print(page, TONE_STRONG, "  %s", change_options(result, change).text);
    page_move(page, outcome_column);
    page_text(page, TONE_PLAIN, change_outcome(result, change).text);
    bool beside = true;
    for (Input input = 0; input < INPUT_COUNT; input++) {
        if (!(change->changed >> input & 1))
            continue;
        Phrase code = change_code(result, change, input);
        beside &= code_column + text_width(code.text) <= smaller(page->width, PROSE_WIDTH);
        if (!beside && page->column)
            page_newline(page);
        print_phrase(page, beside ? code_column : 6, TONE_PLAIN, code);
    }
    if (page->column)
        page_newline(page);
}

static void print_changes(Page *page, const Result *result, const Advice *advice)
{
    int options_width = 0, outcome_width = 0;
    for (int i = 0; i < advice->change_count; i++) {
        const Change *change = &advice->changes[i];
        options_width = larger(options_width, text_width(change_options(result, change).text));
        outcome_width = larger(outcome_width, text_width(change_outcome(result, change).text));
    }
    int outcome_column = 2 + options_width + 3;
    for (int i = 0; i < advice->change_count; i++)
        print_change(page, result, &advice->changes[i], outcome_column,
                     outcome_column + outcome_width + 3);
}

static void print_advice(Page *page, const Result *result)
{
    Advice advice = advice_for(result);
    const Occupancy *occupancy = &result->occupancy;
    bool modelled = can_launch(occupancy) && occupancy->percent != UNKNOWN;
    if (!modelled && !advice.change_count)
        return;
    page_newline(page);
    print_phrase(page, 0, TONE_PLAIN, ties_phrase(result, &advice));
    print_phrase(page, 0, TONE_STRONG, advice_heading(result, &advice));
    print_changes(page, result, &advice);
    Phrase room = room_phrase(result, &advice);
    if (*room.text)
        page_paragraph(page, 0, TONE_PLAIN, "Room before it drops: %s", room.text);
}

void print_explanation(Page *page, const Result *result)
{
    print_heading(page, result, 0);
    page_newline(page);
    if (result->request.min_blocks != UNKNOWN)
        print_budget(page, result);
    if (!can_launch(&result->occupancy)) {
        print_refusal(page, result);
    } else if (result->occupancy.percent == UNKNOWN) {
        print_fit(page, result);
    } else {
        print_gauge(page, result);
        page_newline(page);
        print_resources(page, result);
    }
    print_measurement(page, result);
    print_advice(page, result);
    print_device_use(page, result);

    Remarks remarks = result_remarks(result);
    if (remarks.count)
        page_newline(page);
    for (int i = 0; i < remarks.count; i++)
        print_remark(page, remarks.items[i].text);
}
