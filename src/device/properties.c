#include "device/properties.h"

#include "base/text.h"

static const char *const type_names[] = {"gpu", "cpu", "accelerator", "other"};
static const char *const backend_names[BACKEND_COUNT] = {"cuda", "opencl"};

const Property *property_named(const char *name)
{
    const Property *property;
    for (size_t i = 0; (property = property_at(i)) && !text_equal(property->name, name);)
        i++;
    return property;
}

Value property_get(const Property *property, const Device *device)
{
    const void *field = (const char *)device + property->offset;
    switch (property->storage) {
    case STORED_TEXT:
        return value_text(*(const char *const *)field);
    case STORED_NUMBER:
        return value_count(*(const int64_t *)field);
    case STORED_ANSWER:
        return value_answer(*(const Answer *)field);
    case STORED_SHAPE:
        return value_shape(field);
    case STORED_TYPE:
        return value_text(type_names[device->type]);
    case STORED_BACKENDS:
        return value_flags(device->backends, backend_names);
    case STORED_NOWHERE:
        break;
    }
    return property->derive(device);
}

static int position_of(Value value, const char *const *names, int count)
{
    for (int i = 0; value.kind == VALUE_TEXT && i < count; i++)
        if (text_equal(value.text, names[i]))
            return i;
    return UNKNOWN;
}

static bool is_sensible(const Property *property, int64_t number)
{
    return number >= property->least && number <= property->most;
}

static bool set_shape(const Property *property, Shape *shape, Value value)
{
    if (value.kind != VALUE_INTEGERS || value.number < 3)
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (!is_sensible(property, value.integers[axis]))
            return false;
    memcpy(shape->size, value.integers, sizeof shape->size);
    return true;
}

/* A backend that only a later devinfo has is left out. */
static bool add_backends(Device *device, Value list)
{
    Value item;
    for (int64_t at = 0; value_is_list(list) && value_next_item(list, &at, &item);) {
        int bit = position_of(item, backend_names, BACKEND_COUNT);
        device->backends |= bit == UNKNOWN ? 0 : 1U << bit;
    }
    return value_is_list(list);
}

bool property_set(const Property *property, Device *device, Value value)
{
    void *field = (char *)device + property->offset;
    Storage storage = property->storage;
    int type = position_of(value, type_names, COUNT_OF(type_names));
    if (value.kind == VALUE_NULL || storage == STORED_NOWHERE)
        return true;
    if (storage == STORED_SHAPE)
        return set_shape(property, field, value);
    if (storage == STORED_BACKENDS)
        return add_backends(device, value);

    if (storage == STORED_TEXT && value.kind == VALUE_TEXT)
        *(const char **)field = arena_string(&device->arena, value.text);
    else if (storage == STORED_NUMBER && value.kind == VALUE_INTEGER &&
             is_sensible(property, value.number))
        *(int64_t *)field = value.number;
    else if (storage == STORED_ANSWER && value.kind == VALUE_BOOLEAN)
        *(Answer *)field = value.number ? ANSWER_YES : ANSWER_NO;
    else if (storage == STORED_TYPE && type != UNKNOWN)
        device->type = type;
    else
        return false;
    return true;
}

bool device_set(Device *device, const char *name, Value value)
{
    return property_set(property_named(name), device, value);
}

static void add_driver_details(Device *device, const Device *other)
{
    for (size_t i = 0; i < other->readings.count; i++)
        device_add_reading(device, other->readings.items[i]);
    for (int i = 0; i < BACKEND_COUNT; i++) {
        Route route = other->routes[i];
        if (route.library)
            device->routes[i] =
                (Route){arena_string(&device->arena, route.library), route.position};
    }
}

Device device_copy(const Device *device)
{
    Device copy = *device;
    copy.arena = (Arena){0};
    memset(&copy.readings, 0, sizeof copy.readings);
    const Property *property;
    for (size_t i = 0; (property = property_at(i)); i++)
        if (property->storage == STORED_TEXT)
            property_set(property, &copy, property_get(property, device));
    add_driver_details(&copy, device);
    return copy;
}

void device_merge(Device *device, const Device *other)
{
    const Property *property;
    for (size_t i = 0; (property = property_at(i)); i++)
        if (property_get(property, device).kind == VALUE_NULL)
            property_set(property, device, property_get(property, other));
    device->backends |= other->backends;
    add_driver_details(device, other);
}
