#include "cli/commands.h"
#include "ui/page.h"

Status command_occupancy(const Options *options, Writer *out)
{
    (void)options, (void)out;
    complain("--occupancy is not built yet");
    return STATUS_BAD_INPUT;
}
