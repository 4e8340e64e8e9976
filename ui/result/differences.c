/* What changed since the baseline. */
#include "ui/result/findings.h"
#include "ui/result/views.h"

typedef struct {
    const char *name;
    Value value;
} Figure;

enum { LAUNCH_BOUND = INPUT_COUNT, RESERVED_REGS, FIGURE_COUNT = INPUT_COUNT + 6 };

typedef struct {
    Figure items[FIGURE_COUNT];
} Figures;

static Figures figures_of(const Sample *sample)
{
    const Launch *launch = &sample->launch;
    Figures figures = {{
        [LAUNCH_BOUND] = {"launch_bound", value_count(launch->launch_bound)},
        [RESERVED_REGS] = {"reserved_regs",
                           value_count(launch->reserved_regs ? launch->reserved_regs : UNKNOWN)},
        {"local_bytes", value_count(sample->kernel->local_bytes)},
        {"spills", value_answer(sample->kernel->spills)},
        {"spill_bytes", value_count(sample->kernel->spill_bytes)},
        {"occupancy", value_hundredths(sample->percent)},
    }};
    for (Input input = 0; input < INPUT_COUNT; input++)
        figures.items[input] = (Figure){input_fields[input], value_count(launch->inputs[input])};
    if (!sample->block_known)
        figures.items[INPUT_BLOCK].value = value_null();
    return figures;
}

static const char *kind_of(const Difference *difference)
{
    return !difference->before ? "added" : !difference->after ? "removed" : "changed";
}

static void emit_side(Emitter *json, const char *key, const Sample *sample)
{
    if (!sample) {
        emit_value(json, key, value_null());
        return;
    }
    Figures figures = figures_of(sample);
    emit_open(json, key, '{');
    for (int i = 0; i < FIGURE_COUNT; i++)
        emit_value(json, figures.items[i].name, figures.items[i].value);
    emit_close(json, '}');
}

void emit_differences(Emitter *json, const Comparison *comparison)
{
    emit_open(json, "changes", '[');
    for (size_t i = 0; i < comparison->differences.count; i++) {
        const Difference *difference = &comparison->differences.items[i];
        const Sample *sample = difference->newest;
        emit_open(json, NULL, '{');
        emit_value(json, "change", value_text(kind_of(difference)));
        emit_value(json, "kernel", value_text(sample->kernel->name));
        emit_value(json, "symbol", value_text(sample->kernel->symbol));
        emit_value(json, "arch", value_text(*sample->arch ? sample->arch : NULL));
        emit_side(json, "before", difference->before);
        emit_side(json, "after", difference->after);
        emit_close(json, '}');
    }
    emit_close(json, ']');
}

static void write_figure(Writer *out, const Sample *sample, const Figures *figures, int index)
{
    Value value = figures->items[index].value;
    bool percent = value.kind == VALUE_HUNDREDTHS;
    if (value.kind == VALUE_NULL)
        write_text(out, index == INPUT_CLUSTER || index == LAUNCH_BOUND || index == RESERVED_REGS
                            ? "none"
                            : "?");
    else if (percent)
        write_format(out, "%s%s",
                     sample->block_known && !sample->dynamic_smem_assumed ? "" : at_most_mark(),
                     percent_text(value.number).text);
    else
        value_write(out, value);
}

/* The figures that differ, and always the occupancy; for one side alone, its main figures. */
static void write_figures(Writer *out, const Difference *difference)
{
    const Sample *sample = difference->newest, *old = difference->after ? difference->before : NULL;
    Figures now = figures_of(sample), was = old ? figures_of(old) : now;
    out->length = 0;
    for (int i = 0; i < FIGURE_COUNT; i++) {
        bool differs = value_compare(was.items[i].value, now.items[i].value) != 0;
        if (!differs && i != FIGURE_COUNT - 1 && (old || (i != INPUT_REGS && i != INPUT_SMEM)))
            continue;
        write_format(out, "%s%s ", out->length ? ", " : "", now.items[i].name);
        if (differs && old) {
            write_figure(out, old, &was, i);
            write_text(out, " → ");
        }
        write_figure(out, sample, &now, i);
    }
}

void print_differences(Page *page, const Comparison *comparison)
{
    enum { NAME_COLUMN = 9 };
    Writer text = writer_to_memory();
    int64_t count = (int64_t)comparison->differences.count;
    for (int64_t i = 0; i < count; i++) {
        const Difference *difference = &comparison->differences.items[i];
        const Sample *sample = difference->newest;
        text.length = 0;
        write_short_name(&text, sample->kernel->name,
                         page->width - NAME_COLUMN - (int)strlen(sample->arch) - 2);
        page_text(page, TONE_PLAIN, kind_of(difference));
        page_move(page, NAME_COLUMN);
        page_line(page, TONE_STRONG, "%s  %s", writer_text(&text), sample->arch);
        write_figures(&text, difference);
        page_paragraph(page, NAME_COLUMN, TONE_PLAIN, "%s", writer_text(&text));
    }
    if (count)
        page_newline(page);
    page_line(page, TONE_PLAIN, "Since the baseline: %s changed, %s added, %s removed, %s the same",
              count_text(comparison->changed).text, count_text(comparison->added).text,
              count_text(comparison->removed).text, count_text(comparison->unchanged).text);
    writer_free(&text);
}
