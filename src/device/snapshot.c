#include "device/snapshot.h"

#include "base/json.h"
#include "base/json_file.h"
#include "device/properties.h"
#include "device/readings.h"

enum { MOST_READINGS = 4096 };

static const SavedKind snapshot_kind = {"devices", "devinfo --info --json", 64 * MIB};

static void write_readings(Emitter *json, const Device *device)
{
    emit_open(json, "properties", '{');
    for (size_t i = 0; i < device->readings.count; i++) {
        const DriverValue *reading = &device->readings.items[i];
        if (reading->failure) {
            emit_open(json, reading->name, '{');
            emit_value(json, "failed", value_text(reading->failure));
            emit_close(json, '}');
        } else {
            emit_value(json, reading->name, reading->value);
        }
    }
    emit_close(json, '}');
}

void snapshot_write(Writer *out, const DeviceList *devices, bool with_readings)
{
    Emitter json = emit_document(out, 4);
    emit_open(&json, "devices", '[');
    for (size_t i = 0; i < devices->count; i++) {
        const Device *device = &devices->items[i];
        const Property *property;
        emit_open(&json, NULL, '{');
        for (size_t at = 0; (property = property_at(at)); at++)
            emit_value(&json, property->name, property_get(property, device));
        if (with_readings)
            write_readings(&json, device);
        emit_close(&json, '}');
    }
    emit_close(&json, ']');
    emit_document_end(&json);
}

/* A tool that reformats JSON may write 1000000 as 1e6 or 1000000.0. */
static bool read_integer(const json_t *json, int64_t *number)
{
    double real = json_number_value(json);
    bool whole =
        json_is_real(json) && real > -0x1p63 && real < 0x1p63 && real == (double)(int64_t)real;
    *number = whole ? (int64_t)real : json_integer_value(json);
    return whole || json_is_integer(json);
}

static bool read_list(const json_t *json, Arena *arena, Value *value)
{
    size_t count = json_array_size(json);
    bool numeric = json_is_number(json_array_get(json, 0));
    int64_t *integers = arena_allocate(arena, count * sizeof *integers);
    const char **texts = arena_allocate(arena, count * sizeof *texts);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(json, i);
        texts[i] = json_string_value(item);
        if (numeric ? !read_integer(item, &integers[i]) : !texts[i])
            return false;
    }
    *value = numeric ? (Value){VALUE_INTEGERS, count, .integers = integers}
                     : (Value){VALUE_TEXTS, count, .texts = texts};
    return true;
}

static bool read_value(const json_t *json, Arena *arena, Value *value)
{
    *value = json_is_boolean(json) ? value_boolean(json_is_true(json))
                                   : value_text(json_string_value(json));
    if (json_is_number(json)) {
        value->kind = VALUE_INTEGER;
        return read_integer(json, &value->number);
    }
    return json_is_array(json) ? read_list(json, arena, value) : !json_is_object(json);
}

static bool read_reading(const char *name, const json_t *json, Arena *arena, Device *device,
                         Error *error)
{
    DriverValue reading = {name, .failure = json_string_value(json_object_get(json, "failed"))};
    if (!reading.failure && !read_value(json, arena, &reading.value))
        return FAIL(error, "has an impossible \"%.100s\"", name);
    device_add_reading(device, reading);
    return true;
}

/* In the tables' order, however the file was sorted, and then those of a later devinfo. */
static bool read_readings(json_t *object, Arena *arena, Device *device, Error *error)
{
    if (json_object_size(object) > MOST_READINGS)
        return FAIL(error, "has more than %d properties", MOST_READINGS);
    const ReadingSpec *spec;
    for (size_t i = 0; object && (spec = reading_spec_at(i, NULL)); i++) {
        const json_t *json = json_object_get(object, spec->name);
        if (json && !read_reading(spec->name, json, arena, device, error))
            return false;
        json_object_del(object, spec->name);
    }
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (!read_reading(json_object_iter_key(at), json_object_iter_value(at), arena, device,
                          error))
            return false;
    return true;
}

static bool read_device(const json_t *object, Device *device, Error *error)
{
    *device = device_new(ORIGIN_SNAPSHOT);
    if (!json_is_string(json_object_get(object, "name")) ||
        !json_is_string(json_object_get(object, "type")))
        return FAIL(error, "has no \"name\" or no \"type\"");
    Arena arena = {0};
    const Property *property;
    bool read = true;
    for (size_t i = 0; read && (property = property_at(i)); i++) {
        Value value;
        read = property->storage == STORED_NOWHERE ||
               (read_value(json_object_get(object, property->name), &arena, &value) &&
                property_set(property, device, value)) ||
               FAIL(error, "has an impossible \"%s\"", property->name);
    }
    read = read && read_readings(json_object_get(object, "properties"), &arena, device, error);
    arena_free(&arena);
    return read;
}

/* Takes over the document, which is NULL if it could not be read. */
static bool read_document(json_t *document, DeviceList *devices, Error *error)
{
    *devices = (DeviceList){0};
    const json_t *list = json_object_get(document, "devices");
    bool read = document && (json_array_size(list) <= MOST_DEVICES ||
                             FAIL(error, "it holds more than %d devices", MOST_DEVICES));
    for (size_t i = 0; read && i < json_array_size(list); i++)
        read = read_device(json_array_get(list, i), APPEND(devices), error) ||
               FAIL(error, "its device %zu %s", i, error->message);
    json_decref(document);
    if (!read)
        device_list_free(devices);
    return read;
}

bool snapshot_parse(const char *text, size_t size, DeviceList *devices, Error *error)
{
    return read_document(parse_saved_json(text, size, &snapshot_kind, error), devices, error);
}

bool snapshot_load(const char *path, DeviceList *devices, Error *error)
{
    return read_document(load_saved_json(path, &snapshot_kind, error), devices, error) ||
           FAIL(error, "%s: %s", path, error->message);
}
