#include "cli/commands.h"
#include "ui/page.h"

Status command_doctor(const Options *options, Writer *out)
{
    (void)options, (void)out;
    complain("--doctor is not built yet");
    return STATUS_BAD_INPUT;
}
