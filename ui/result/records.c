#include "ui/result/records.h"

#include <stdlib.h>

#include "model/advice.h"
#include "ui/result/columns.h"
#include "ui/result/phrases.h"

static void emit_limits(Emitter *json, const Occupancy *occupancy)
{
    emit_open(json, "limits", '{');
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        emit_value(json, resource_names[resource], value_count(occupancy->usage[resource].blocks));
    emit_close(json, '}');
}

static void emit_settings(Emitter *json, const Change *change)
{
    const Launch *launch = &change->launch;
    emit_open(json, "set", '{');
    for (Input input = 0; input < INPUT_COUNT; input++) {
        if (!(change->changed >> input & 1))
            continue;
        int64_t value = input_option_value(launch, input);
        Shape shape = input_shape(launch, input);
        if (shape_rank(shape) > 1)
            emit_value(json, input_fields[input], value_text(shape_text(shape).text));
        else if (value < 0)
            emit_value(json, "total_smem", value_count(launch->inputs[input]));
        else
            emit_value(json, input_fields[input], value_count(value));
    }
    emit_close(json, '}');
}

static void emit_advice(Emitter *json, const Result *result)
{
    Advice advice = advice_for(result);
    emit_open(json, "advice", '[');
    for (int i = 0; i < advice.change_count; i++) {
        const Change *change = &advice.changes[i];
        emit_open(json, NULL, '{');
        emit_settings(json, change);
        emit_value(json, "blocks_per_sm", value_count(change->occupancy.blocks_per_sm));
        emit_value(json, "occupancy", value_hundredths(change->occupancy.percent));
        emit_close(json, '}');
    }
    emit_close(json, ']');
    emit_open(json, "headroom", '{');
    emit_value(json, "regs", value_count(advice.room_regs));
    emit_value(json, "smem", value_count(advice.room_smem));
    emit_close(json, '}');
    if (result->block_source == BLOCK_BEST)
        emit_value(json, "tied_blocks",
                   (Value){VALUE_INTEGERS, advice.tie_count, .integers = advice.ties});
    if (!can_launch(&result->occupancy))
        emit_value(json, "reason", value_text(refusal_reason(result).text));
}

Table write_results(Writer *out, TableStyle style, const Plan *plan, const FieldList *fields)
{
    Table table = table_open(out, style, "results", column_name, fields);
    bool detailed = style.format == FORMAT_JSON && plan->row_count == 1 &&
                    (!style.fields || *style.fields == '+');
    Value *values = allocate(fields->count, sizeof *values);
    PlanReader reader = plan_reader_open(plan);
    for (int64_t row = 0; row < plan->row_count && !out->failure; row++) {
        Result result = plan_read(&reader, row);
        column_values(fields, &result, values);
        table_start_row(&table, values);
        if (detailed) {
            emit_limits(&table.json, &result.occupancy);
            emit_advice(&table.json, &result);
        }
        table_end_row(&table);
    }
    plan_reader_close(&reader);
    free(values);
    table_end_rows(&table);
    return table;
}
