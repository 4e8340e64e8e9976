#include "device/readings.h"

#include <inttypes.h>

#include "base/text.h"

static const ReadingTable *const tables[] = {&cuda_readings, &opencl_platform_readings,
                                             &opencl_device_readings};

const ReadingSpec *reading_spec_at(size_t index, const ReadingTable **table)
{
    for (size_t i = 0; i < COUNT_OF(tables); index -= tables[i++]->count) {
        if (index >= tables[i]->count)
            continue;
        if (table)
            *table = tables[i];
        return &tables[i]->specs[index];
    }
    return NULL;
}

const ReadingSpec *reading_spec_named(const char *name, const ReadingTable **table)
{
    const ReadingSpec *spec;
    for (size_t i = 0; (spec = reading_spec_at(i, table)) && !text_equal(spec->name, name);)
        i++;
    return spec;
}

const char *constant_name(const ReadingSpec *spec, uint64_t value, Arena *arena)
{
    for (const Constant *constant = spec->constants; constant->name; constant++)
        if (constant->value == value)
            return constant->name;
    return arena_format(arena, "0x%" PRIx64, value);
}

Value bit_names(const ReadingSpec *spec, uint64_t bits, Arena *arena)
{
    int count = __builtin_popcountll(bits);
    const char **names = arena_allocate(arena, count * sizeof *names);
    for (int i = 0; i < count; i++, bits &= bits - 1)
        names[i] = constant_name(spec, bits & -bits, arena);
    return (Value){VALUE_TEXTS, count, .texts = names};
}
