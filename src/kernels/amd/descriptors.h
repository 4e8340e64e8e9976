/* Kernel descriptors: the 64 bytes from which the hardware sets up a kernel's waves. */
#pragma once

#include "kernels/elf_file.h"

typedef struct {
    const char *symbol; /* the kernel's, with .kd after it */
    int vgpr_blocks;    /* allocated, AGPRs included */
    int first_agpr;     /* where the two share one file */
    bool wgp_mode;
} Descriptor;

typedef LIST_OF(Descriptor) DescriptorList;

/* `bytes` is all of `file`. The list borrows from it; free the items. */
DescriptorList descriptors_read(const ElfFile *file, Bytes bytes);
/* NULL if there is none. */
const Descriptor *descriptor_find(const DescriptorList *list, const char *symbol);
