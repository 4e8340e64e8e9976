/* Kernels from source files, which a compiler or a driver has to build first. */
#pragma once

#include "cli/devices/selection.h"
#include "model/kernel.h"

typedef enum { SOURCE_NONE, SOURCE_CUDA, SOURCE_PTX, SOURCE_OPENCL } SourceKind;

/* By the name's ending. Only a regular file is source. */
SourceKind source_kind(const char *path);

/* Builds one file for each device, and appends its kernels with their `targets` set. Prints
   nothing: a failed build is a problem in `set`, followed by the compiler's log as notes. Returns
   the exit status that a failure calls for. */
Status source_build(const char *path, const Options *options, const DeviceList *devices,
                    KernelSet *set);
