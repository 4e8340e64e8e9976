#include <stdlib.h>

#include "device/properties.h"
#include "device/readings.h"
#include "ui/report/report.h"

const char *device_field_name(size_t index)
{
    if (index <= property_count())
        return index < property_count() ? property_at(index)->name : "source";
    const ReadingSpec *spec = reading_spec_at(index - property_count() - 1, NULL);
    return spec ? spec->name : NULL;
}

static bool any_has_reading(const DeviceList *devices, const char *name)
{
    for (size_t i = 0; i < devices->count; i++)
        if (device_reading(&devices->items[i], name).kind != VALUE_NULL)
            return true;
    return false;
}

FieldList usual_device_fields(const DeviceList *devices, bool all)
{
    FieldList fields = {0};
    for (size_t i = 0; i < property_count(); i++)
        *APPEND(&fields) = i;
    for (size_t i = property_count() + 1; all && device_field_name(i); i++)
        if (any_has_reading(devices, device_field_name(i)))
            *APPEND(&fields) = i;
    return fields;
}

void write_device_records(Writer *out, TableStyle style, const FieldList *fields,
                          const DeviceList *devices, const char *const *sources)
{
    Table table = table_open(out, style, "devices", device_field_name, fields);
    Value *values = allocate(fields->count, sizeof *values);
    for (size_t row = 0; row < devices->count; row++) {
        const Device *device = &devices->items[row];
        for (size_t i = 0; i < fields->count; i++) {
            size_t field = fields->items[i];
            if (field < property_count())
                values[i] = property_get(property_at(field), device);
            else if (field == property_count())
                values[i] = value_text(sources ? sources[row] : NULL);
            else
                values[i] = device_reading(device, device_field_name(field));
        }
        table_start_row(&table, values);
        table_end_row(&table);
    }
    free(values);
    table_end_rows(&table);
    table_close(&table);
}
