#include "cli/source/output.h"

#include <stdlib.h>

#include "kernels/scan.h"

void output_read(const char *file, const char *arch, const char *bytes, size_t size, KernelSet *set)
{
    ScanRequest request = {&file, 1, &arch, arch != NULL};
    scan_memory(&request, (Bytes){(const unsigned char *)bytes, size}, set);
}

static int by_symbol(const void *a, const void *b)
{
    return strcmp(((const Kernel *)a)->symbol, ((const Kernel *)b)->symbol);
}

void output_sort(KernelSet *set)
{
    if (set->kernels.count)
        qsort(set->kernels.items, set->kernels.count, sizeof(Kernel), by_symbol);
}

const Kernel *output_find(const KernelSet *set, const char *symbol)
{
    return set->kernels.count ? bsearch(&(Kernel){.symbol = symbol}, set->kernels.items,
                                        set->kernels.count, sizeof(Kernel), by_symbol)
                              : NULL;
}

int32_t output_least_cap(const char *log)
{
    static const char warning[] = " to lower bound of ";
    const char *found = strstr(log, warning);
    return found ? (int32_t)strtol(found + strlen(warning), NULL, 10) : 0;
}
