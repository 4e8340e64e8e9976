#include "model/kernel.h"

#include <stdlib.h>

Kernel kernel_new(void)
{
    return (Kernel){
        .regs = UNKNOWN,
        .sgprs = UNKNOWN,
        .agprs = UNKNOWN,
        .warp_size = UNKNOWN,
        .barriers = UNKNOWN,
        .static_smem = UNKNOWN,
        .dynamic_smem = UNKNOWN,
        .local_bytes = UNKNOWN,
        .spill_bytes = UNKNOWN,
        .launch_bound = UNKNOWN,
        .stages = UNKNOWN,
        .preferred_multiple = UNKNOWN,
        .reg_cap = UNKNOWN,
    };
}

void kernel_set_adopt(KernelSet *set, KernelSet *from)
{
    for (size_t i = 0; i < from->kernels.count; i++)
        *APPEND(&set->kernels) = from->kernels.items[i];
    for (size_t i = 0; i < from->problems.count; i++)
        *APPEND(&set->problems) = from->problems.items[i];
    for (size_t i = 0; i < from->notes.count; i++)
        *APPEND(&set->notes) = from->notes.items[i];
    set->missed_modules += from->missed_modules;
    arena_adopt(&set->arena, &from->arena);
    kernel_set_free(from);
}

void kernel_set_free(KernelSet *set)
{
    free(set->kernels.items);
    free(set->problems.items);
    free(set->notes.items);
    arena_free(&set->arena);
    *set = (KernelSet){0};
}
