/* Kernels in AMD code objects and HIP offload bundles. */
#pragma once

#include "kernels/reader.h"

/* An EM_AMDGPU ELF file, an offload bundle or a compressed one. */
bool is_amd_code(Bytes bytes);
Reader read_amd_code;
/* The .hip_fatbin section of a host file. */
Reader read_hip_section;

/* As image_rank, where both names start with gfx. */
int amd_image_rank(const char *image, const char *target);
