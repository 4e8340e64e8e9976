/* The MessagePack note in which a code object describes its kernels. */
#pragma once

#include "device/architecture.h"
#include "kernels/amd/descriptors.h"

typedef struct {
    const char *image;
    uint32_t targets;
    const AmdRules *rules; /* NULL for a processor that devinfo does not know */
    DescriptorList descriptors;
} CodeObject;

/* Adds the note's kernels. False if it is corrupt. */
bool read_metadata(Reading *reading, const CodeObject *code, Bytes note);
