#include "kernels/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "kernels/input.h"
#include "kernels/names.h"

static const char *message(Reading *reading, const char *format, va_list arguments)
{
    Error text;
    vsnprintf(text.message, sizeof text.message, format, arguments);
    return arena_format(&reading->set->arena, "%s: %s", reading->file, text.message);
}

void reading_problem(Reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *APPEND(&reading->set->problems) = message(reading, format, arguments);
    va_end(arguments);
}

void reading_note(Reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *APPEND(&reading->set->notes) = message(reading, format, arguments);
    va_end(arguments);
}

static const char *kept(Arena *arena, const char *text)
{
    return text ? arena_string(arena, text) : NULL;
}

static size_t slot_of(Bytes symbol)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < symbol.size; i += 8) {
        uint64_t word = 0;
        memcpy(&word, symbol.data + i, smaller(8, symbol.size - i));
        hash = (hash ^ (hash >> 29) ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return hash / (UINT64_MAX / NAME_SLOTS + 1);
}

static const Naming *naming_of(Reading *reading, const char *symbol, size_t length)
{
    size_t slot = slot_of((Bytes){(const unsigned char *)symbol, length});
    const Naming *known = reading->input->namings[slot];
    if (known && text_equal(known->symbol, symbol))
        return known;
    Arena *arena = &reading->set->arena;
    Naming *naming = arena_allocate(arena, sizeof *naming);
    naming->symbol = arena_copy(arena, symbol, length);
    naming->name = symbol_name(arena, naming->symbol);
    reading->input->namings[slot] = naming;
    return naming;
}

void reading_add_kernel(Reading *reading, Kernel kernel, uint32_t targets)
{
    if (!targets)
        return;
    size_t length = strnlen(kernel.symbol, MAX_SYMBOL_LENGTH + 1);
    if (length > MAX_SYMBOL_LENGTH) {
        reading_problem(reading, "the name of kernel %.40s... is over the limit of %d KiB",
                        kernel.symbol, MAX_SYMBOL_LENGTH / KIB);
        return;
    }
    KernelSet *set = reading->set;
    const char *last = set->kernels.count ? set->kernels.items[set->kernels.count - 1].image : NULL;
    bool same_image = last && kernel.image && text_equal(last, kernel.image);
    kernel.image = same_image ? last : kept(&set->arena, kernel.image);
    kernel.file = reading->file;
    const Naming *naming = naming_of(reading, kernel.symbol, length);
    kernel.symbol = naming->symbol;
    kernel.name = kernel.name ? kept(&set->arena, kernel.name) : naming->name;
    kernel.cache_key = kept(&set->arena, kernel.cache_key);
    kernel.targets = reading->request->target_count ? targets : 0;
    *APPEND(&set->kernels) = kernel;
    if (reading->request->progress)
        reading->request->progress->kernels_found++;
}

void reading_release(const Reading *reading, Bytes bytes)
{
    uintptr_t offset = (uintptr_t)bytes.data - (uintptr_t)reading->mapping.data;
    if (!bytes.size || !bytes_hold(reading->mapping, offset, bytes.size))
        return;
    size_t before = offset % (size_t)getpagesize();
    madvise((void *)(bytes.data - before), before + bytes.size, MADV_DONTNEED);
}

bool reading_cancelled(const Reading *reading)
{
    return reading->request->progress && reading->request->progress->cancel;
}
