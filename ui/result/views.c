#include "ui/result/views.h"

#include "ui/result/phrases.h"

Tone occupancy_tone(int64_t percent)
{
    return percent >= 5000 ? TONE_GOOD : percent > 0 ? TONE_WARNING : TONE_BAD;
}

void print_bar(Page *page, int64_t percent, int width)
{
    int filled = (int)((percent * width + 5000) / 10000);
    filled = (int)smaller(larger(filled, percent > 0), width - (percent < 10000));
    page_repeat(page, occupancy_tone(percent), "█", filled);
    page_repeat(page, TONE_FAINT, "░", width - filled);
}

void print_phrase(Page *page, int indent, Tone tone, Phrase phrase)
{
    if (*phrase.text)
        page_paragraph(page, indent, tone, "%s", phrase.text);
}

void print_remark(Page *page, const char *text)
{
    if (!*text)
        return;
    page_text(page, TONE_FAINT, "-");
    page_paragraph(page, 2, TONE_PLAIN, "%s", text);
}

void print_assumptions(Page *page, const Result *result, unsigned assumed)
{
    for (Assumption assumption = 0; assumption < ASSUMED_COUNT; assumption++)
        if (assumed >> assumption & 1)
            print_remark(page, assumption_remark(result, assumption).text);
}

void print_heading(Page *page, const Result *result, unsigned left_out)
{
    if (result->kernel) {
        page_paragraph(page, 0, TONE_STRONG, "%s", result->kernel->name);
        page_paragraph(page, 0, TONE_PLAIN, "%s: %s", result->kernel->file,
                       kernel_facts(result->kernel).text);
        page_newline(page);
    }
    page_paragraph(page, 0, TONE_STRONG, "%s", device_title(result->device).text);
    print_phrase(page, 0, TONE_PLAIN, capitalized_phrase(launch_summary(result, left_out)));
}

/* A chart shows occupancy and nothing else, and in the order of its axes. */
static bool suits_charts(const Plan *plan)
{
    const Request *request = plan->request;
    if (plan->order || plan->measurements || request->min_blocks != UNKNOWN ||
        request->size.size[0] || request->grid.size[0])
        return false;
    const Subject *first = plan->subjects.items;
    for (size_t i = 0; i < plan->subjects.count; i++)
        if (!first[i].device->rules || first[i].kernel != first->kernel)
            return false;
    return true;
}

typedef struct {
    Input inputs[AXIS_COUNT];
    int count;
} Swept;

static Swept swept_inputs(const Subject *subject)
{
    Swept swept = {.count = 0};
    for (int input = 0; input < AXIS_COUNT; input++)
        if (subject->lengths[input] > 1)
            swept.inputs[swept.count++] = input;
    return swept;
}

static bool print_charts(Page *page, const Plan *plan)
{
    for (size_t i = 0; i < plan->subjects.count; i++) {
        int count = swept_inputs(&plan->subjects.items[i]).count;
        if (count != 1 && count != 2)
            return false;
    }
    for (size_t i = 0; i < plan->subjects.count; i++) {
        const Subject *subject = &plan->subjects.items[i];
        Swept swept = swept_inputs(subject);
        if (i)
            page_newline(page);
        if (swept.count == 1)
            print_bar_chart(page, plan, subject, swept.inputs[0]);
        else
            print_shaded_grid(page, plan, subject, swept.inputs[0], swept.inputs[1]);
    }
    return true;
}

void print_plan(Page *page, const Plan *plan, bool own_architectures)
{
    if (plan->row_count == 1) {
        Result result = plan_result(plan, 0);
        print_explanation(page, &result);
    } else if (plan->row_count && !(suits_charts(plan) && print_charts(page, plan))) {
        print_listing(page, plan, own_architectures);
    }
}
