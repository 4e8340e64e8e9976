#include "cli/commands.h"
#include "ui/page.h"

Status command_list(const Options *options, Writer *out)
{
    (void)options, (void)out;
    complain("--list is not built yet");
    return STATUS_BAD_INPUT;
}
