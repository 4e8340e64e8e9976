#include "cli/source/source.h"

SourceKind source_kind(const char *path)
{
    (void)path;
    return SOURCE_NONE;
}

Status source_build(const char *path, const Options *options, const DeviceList *devices,
                    KernelSet *set)
{
    (void)path, (void)options, (void)devices, (void)set;
    return STATUS_BAD_INPUT;
}
