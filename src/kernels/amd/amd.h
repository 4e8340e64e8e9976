/* Kernels in AMD code objects and HIP offload bundles. */
#pragma once

#include "kernels/amd/target.h"
#include "kernels/reader.h"

/* An EM_AMDGPU ELF file, an offload bundle or a compressed one. */
bool is_amd_code(Bytes bytes);
Reader read_amd_code;
/* The .hip_fatbin section of a host file: a bundle for each source file, with zeros between. */
Reader read_hip_section;
