#include "cli/commands.h"
#include "ui/page.h"

Status command_tui(const Options *options, Writer *out)
{
    (void)options, (void)out;
    complain("--tui is not built yet");
    return STATUS_BAD_INPUT;
}
