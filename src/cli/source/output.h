/* Reads what a compiler made or printed. */
#pragma once

#include "model/kernel.h"

/* Appends the kernels of a binary or a log, under the name `file`. With an `arch`, only those that
   it would load. */
void output_read(const char *file, const char *arch, const char *bytes, size_t size,
                 KernelSet *set);
/* Sorts a set for output_find. */
void output_sort(KernelSet *set);
/* NULL if the sorted set has no such kernel. */
const Kernel *output_find(const KernelSet *set, const char *symbol);
/* What ptxas's log says that it raised a register cap to, or 0. */
int32_t output_least_cap(const char *log);
