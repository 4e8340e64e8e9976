#include "device/snapshot.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <unistd.h>

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"
#include "device/properties.h"
#include "device/readings.h"

#define SAVE_AGAIN "save one with devinfo --info --json"

enum { MOST_READINGS = 4096 };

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

static bool read_document(const json_t *document, DeviceList *devices, Error *error)
{
    const json_t *list = json_object_get(document, "devices");
    int64_t schema;
    if (!read_integer(json_object_get(document, "schema"), &schema) || schema < 1)
        return FAIL(error, "it is JSON, but not devinfo's; " SAVE_AGAIN);
    if (schema > JSON_SCHEMA)
        return FAIL(error, "a newer devinfo saved it, with schema %s; this one reads schema %d",
                    count_text(schema).text, JSON_SCHEMA);
    if (!json_is_array(list))
        return FAIL(error, "it holds %s; " SAVE_AGAIN,
                    json_object_get(document, "results") ? "results, not devices" : "no devices");
    if (json_array_size(list) > MOST_DEVICES)
        return FAIL(error, "it holds more than %d devices", MOST_DEVICES);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!read_device(json_array_get(list, i), APPEND(devices), error))
            return FAIL(error, "its device %zu %s", i, error->message);
    return true;
}

/* Whether the parser stopped at the end, perhaps inside a word or a character. */
static bool is_cut_short(const json_error_t *problem, const char *text, size_t size)
{
    enum { LONGEST_CHARACTER = 4 };
    enum json_error_code code = json_error_code(problem);
    size_t left = size - problem->position;
    return code == json_error_premature_end_of_input ||
           (code == json_error_invalid_utf8 && left < LONGEST_CHARACTER) ||
           (left == 0 && text[0] == '{' && text[size - 1] != '}' && text[size - 1] != '\n');
}

bool snapshot_parse(const char *text, size_t size, DeviceList *devices, Error *error)
{
    *devices = (DeviceList){0};
    size_t mark = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    text += mark;
    size -= mark;
    if (size == 0)
        return FAIL(error, "it is empty; " SAVE_AGAIN);
    if (memchr(text, '\0', smaller(size, 4)))
        return FAIL(error, "it is not UTF-8 text; " SAVE_AGAIN);
    json_error_t problem;
    json_t *document = json_loadb(text, size, JSON_REJECT_DUPLICATES, &problem);
    if (!document && is_cut_short(&problem, text, size))
        return FAIL(error, "it is truncated at line %d; copy or save it again", problem.line);
    if (!document)
        return FAIL(error, "it is not JSON (line %d: %s); " SAVE_AGAIN, problem.line, problem.text);
    bool read = read_document(document, devices, error);
    json_decref(document);
    if (!read)
        device_list_free(devices);
    return read;
}

static bool read_whole(int fd, Writer *text, Error *error)
{
    enum { CHUNK = 64 * KIB };
    while (text->length <= LARGEST_SNAPSHOT) {
        writer_make_room(text, CHUNK);
        ssize_t count = read(fd, text->data + text->length, CHUNK);
        if (count <= 0)
            return count == 0 || FAIL(error, "%s", strerror(errno));
        text->length += count;
    }
    return FAIL(error, "it is larger than %s", size_text(LARGEST_SNAPSHOT).text);
}

bool snapshot_load(const char *path, DeviceList *devices, Error *error)
{
    *devices = (DeviceList){0};
    int fd = text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL(error, "%s: %s", path, strerror(errno));
    Writer text = writer_to_memory();
    bool read =
        read_whole(fd, &text, error) && snapshot_parse(text.data, text.length, devices, error);
    close(fd);
    writer_free(&text);
    return read || FAIL(error, "%s: %s", path, error->message);
}
