#include "cli/commands.h"
#include "ui/page.h"

Status command_catalog(const Options *options, Writer *out)
{
    (void)options, (void)out;
    complain("--catalog is not built yet");
    return STATUS_BAD_INPUT;
}
