/* The ways in which text shows results. */
#pragma once

#include "model/plan.h"
#include "ui/page.h"
#include "ui/result/phrases.h"

/* Text holds its rows, to fold and align them. */
enum { MAX_TEXT_ROWS = 2000000 };

/* Chooses among the views below. `own_architectures`: each kernel is on the one it was built for.
 */
void print_plan(Page *page, const Plan *plan, bool own_architectures);

/* One result: the answer, then why, then what to do. */
void print_explanation(Page *page, const Result *result);
/* Its answer for a device with no percentage, and for a launch that cannot run. */
void print_fit(Page *page, const Result *result);
void print_refusal(Page *page, const Result *result);
/* Its parts that an option asks for: the budget, the count, and clusters and the grid. */
void print_budget(Page *page, const Result *result);
void print_measurement(Page *page, const Result *result);
void print_device_use(Page *page, const Result *result);
/* One subject's sweep over one input, and over two. */
void print_bar_chart(Page *page, const Plan *plan, const Subject *subject, Input input);
void print_shaded_grid(Page *page, const Plan *plan, const Subject *subject, Input outer,
                       Input inner);
/* A row each: kernels, or else devices and launches. */
void print_listing(Page *page, const Plan *plan, bool own_architectures);

/* The device, the kernel and the launch, less the inputs in `left_out`. */
void print_heading(Page *page, const Result *result, unsigned left_out);
/* These two print nothing for an empty text. */
void print_phrase(Page *page, int indent, Tone tone, Phrase phrase);
void print_remark(Page *page, const char *text);
/* `assumed` has a bit for each Assumption. */
void print_assumptions(Page *page, const Result *result, unsigned assumed);
void print_bar(Page *page, int64_t percent, int width);
Tone occupancy_tone(int64_t percent);
