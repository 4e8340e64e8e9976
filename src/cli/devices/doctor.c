#include "backends/doctor/doctor.h"
#include "backends/backend.h"
#include "cli/commands.h"
#include "ui/report/checkup.h"

Status command_doctor(const Options *options, Writer *out)
{
    unsigned backends;
    Error error;
    if (!backends_parse(options->backends, &backends, &error))
        return refuse_with(&error);
    Checkup checkup = checkup_run(backends, options->timeout_ms);
    Status status = checkup.faults ? STATUS_FAILED_CHECK : STATUS_ANSWERED;
    if (!is_for_programs(&options->style)) {
        Page page = page_open(out);
        print_checkup(&page, &checkup);
        page_close(&page);
    } else if (!write_checkup_records(out, options->style, &checkup, &error)) {
        status = refuse_with(&error);
    }
    checkup_free(&checkup);
    return status;
}
