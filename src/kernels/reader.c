#include "kernels/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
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
    kernel.symbol = arena_copy(&set->arena, kernel.symbol, length);
    kernel.name =
        kernel.name ? kept(&set->arena, kernel.name) : symbol_name(&set->arena, kernel.symbol);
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
