/* Triton, and so torch.compile, keeps each kernel's launch in a JSON file beside its binary. */
#pragma once

#include "kernels/reader.h"

/* Completes the kernels just read from the file reading->file, if it is part of such a cache. */
void add_triton_launch(Reading *reading);
/* Completes every kernel in the set that this JSON describes. */
Reader read_triton_metadata;
