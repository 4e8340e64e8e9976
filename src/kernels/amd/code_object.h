/* An EM_AMDGPU ELF file. */
#pragma once

#include "kernels/reader.h"

Reader read_code_object;
