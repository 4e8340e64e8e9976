#include "cli/commands.h"
#include "ui/page.h"

Status command_info(const Options *options, Writer *out)
{
    (void)options, (void)out;
    complain("--info is not built yet");
    return STATUS_BAD_INPUT;
}
